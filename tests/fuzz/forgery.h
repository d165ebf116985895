/* Caches as someone would leave them who changed them and then mended their checksums. An input is
 * a list of changes. */
#pragma once

#include "harness.h"

#include "memory/views.h"
#include "support/wares.h"

#include <fovea/memory.h>

typedef struct {
    uint8_t cache;
    uint8_t cuts;  /* At its highest, the cache ends at the word. */
    int16_t place; /* In words; from the end if it is below 0. */
    uint32_t word;
} fuzz_change;

/** A copy of `sound`, which is number `cache` of `caches`, with the input's changes. */
static inline fv_bytes fuzz_forge(fv_bytes sound, size_t cache, size_t caches, fv_bytes input) {
    fv_bytes forged = {fv_duplicate(sound.data, sound.size, 1), sound.size};
    ptrdiff_t words = (ptrdiff_t)(sound.size / sizeof(uint32_t));
    fuzz_change change;
    for (size_t at = 0; at + sizeof change <= input.size; at += sizeof change) {
        memcpy(&change, input.data + at, sizeof change);
        if (change.cache % caches != cache) continue;
        size_t offset = sizeof change.word * (size_t)((change.place % words + words) % words);
        memcpy(forged.data + offset, &change.word, sizeof change.word);
        if (change.cuts == UINT8_MAX) forged.size = offset;
    }
    return forged;
}

static inline fv_recognition_options fuzz_options(void) {
    fv_recognition_options options = fv_recognition_defaults();
    options.features = FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
    return options;
}

/** The new memory "m", with one view of each of so many wares. */
static inline fv_memory *fuzz_memory_of_wares(size_t count) {
    fv_recognition_options options = fuzz_options();
    fv_memory *memory;
    fv_set_threads(1);
    remove("m");
    fuzz_require(fv_memory_open("m", FV_MEMORY_CREATE, &memory, NULL) == FV_OK);
    for (size_t ware = 0, views; ware < count; ware++) {
        fv_lesson *lesson = NULL;
        fuzz_require(test_ware_lesson(ware, 1, &options, &lesson, NULL) == FV_OK &&
                     fv_lesson_teach(lesson, memory, test_name_of_ware(ware).text, &views, NULL) ==
                         FV_OK);
        fv_lesson_destroy(lesson);
    }
    return memory;
}

/** The first ware as it was taught, with nothing round it. */
static inline fv_image fuzz_first_view(fv_memory *memory) {
    fv_image picture;
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    fuzz_require(fv_memory_view(memory, test_name_of_ware(0).text, 0, &picture, &mask, NULL) ==
                 FV_OK);
    return picture;
}
