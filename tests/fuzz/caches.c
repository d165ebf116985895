/* A memory whose caches were changed by someone who then mended their checksums. Each 8 bytes are
 * a change: the cache, a word's place in it in three bytes, and its new value. */
#include "harness.h"

#include "jobs/job_memory.h"
#include "jobs/job_recognizer.h"
#include "memory/views.h"
#include "recognition/description.h"
#include "support/wares.h"

enum { WARES = 2, PARTS = FV_PART_CUT_OUT, CHANGE_SIZE = 8, WORD = 4 };

static fv_recognition_options options;
static fv_memory *memory;
static fv_image photo;
static fv_bytes sound[PARTS];
static const int64_t first_view = 1;

static void prepare(void) {
    options = fv_recognition_defaults();
    options.features = FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
    fv_set_threads(1);
    remove("m");
    fuzz_require(fv_memory_open("m", FV_MEMORY_CREATE, &memory, NULL) == FV_OK &&
                 test_ware_photo(0, 1, &photo, NULL) == FV_OK);
    for (size_t ware = 0, views; ware < WARES; ware++) {
        fv_lesson *lesson = NULL;
        fuzz_require(test_ware_lesson(ware, 1, &options, &lesson, NULL) == FV_OK &&
                     fv_lesson_teach(lesson, memory, test_name_of_ware(ware).text, &views, NULL) ==
                         FV_OK);
        fv_lesson_destroy(lesson);
    }
    for (size_t part = 0; part < PARTS; part++)
        fuzz_require(fv_memory_read_view_cache(memory, first_view, fv_part_tags[part], &sound[part],
                                               NULL) == FV_OK);
}

static void store_changed(size_t part, const uint8_t *data, size_t size) {
    FV_SCOPED(fv_bytes_free)
    fv_bytes cache = {fv_duplicate(sound[part].data, sound[part].size, 1), sound[part].size};
    for (size_t at = 0; at + CHANGE_SIZE <= size; at += CHANGE_SIZE) {
        const uint8_t *change = data + at;
        size_t word = (size_t)(change[1] | change[2] << 8 | change[3] << 16) % (cache.size / WORD);
        if (change[0] % PARTS == part) memcpy(cache.data + WORD * word, change + WORD, WORD);
    }
    fv_memory_keep_view_caches(memory, fv_part_tags[part], &first_view, &cache, 1);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (!memory) prepare();
    for (size_t part = 0; part < PARTS; part++) store_changed(part, data, size);
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    fv_answer answer;
    fuzz_require(fv_recognizer_create(memory, &options, &recognizer, NULL) == FV_OK &&
                 fv_recognize(recognizer, &photo, 1, &answer, NULL) == FV_OK &&
                 fv_find(recognizer, &photo, NULL, &found, NULL) == FV_OK);
    fuzz_require(answer.score >= 0 && answer.score <= 1);
    return 0;
}
