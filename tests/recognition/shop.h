/* A memory of generated wares, just too many to be read whole, for the tests of the index. */
#pragma once

#include "jobs/job_memory.h"
#include "jobs/job_recognizer.h"
#include "memory/batch.h"
#include "memory/database.h"
#include "recognition/index/shortlist.h"
#include "support/scratch.h"
#include "support/wares.h"

enum { WARES = 104, VIEWS = 5 };

static inline fv_recognition_options shop_options(void) {
    fv_recognition_options options = fv_recognition_defaults();
    options.features = FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
    return options;
}

static inline fv_memory *open_memory(const char *path) {
    fv_memory *memory;
    assert_ok(fv_memory_open(path, FV_MEMORY_CREATE, &memory, &test_error));
    return memory;
}

static inline void teach_as(fv_memory *memory, size_t ware, const char *name) {
    fv_recognition_options options = shop_options();
    fv_lesson *lesson;
    size_t views;
    assert_ok(test_ware_lesson(ware, VIEWS, &options, &lesson, &test_error));
    assert_ok(fv_lesson_teach(lesson, memory, name, &views, &test_error));
    fv_lesson_destroy(lesson);
}

static inline void teach_wares(const char *path, size_t first, size_t end) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory(path);
    assert_ok(fv_memory_begin_batch(memory, &test_error));
    for (size_t ware = first; ware < end; ware++)
        teach_as(memory, ware, test_name_of_ware(ware).text);
    assert_ok(fv_memory_end_batch(memory, &test_error));
}

/** The memory is closed again. */
static inline fv_recognizer *open_with(const char *path, fv_recognition_options options) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory(path);
    fv_recognizer *recognizer;
    assert_ok(fv_recognizer_create(memory, &options, &recognizer, &test_error));
    return recognizer;
}

#define SCOPED_RECOGNIZER FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer

static inline fv_image photo_of(size_t ware, uint64_t seed) {
    fv_image photo;
    assert_ok(test_ware_photo(ware, seed, &photo, &test_error));
    return photo;
}

static inline fv_answer name_ware(const fv_recognizer *recognizer, size_t ware) {
    FV_SCOPED(fv_image_free) fv_image photo = photo_of(ware, ware);
    fv_answer answer;
    assert_ok(fv_recognize(recognizer, &photo, 1, &answer, &test_error));
    return answer;
}

#define assert_knows(recognizer, ware)                                                             \
    assert_string_equal(name_ware((recognizer), (ware)).best, test_name_of_ware(ware).text)

/** Runs one statement, and returns the first number that it gives. */
static inline int64_t run_sql(const char *path, const char *sql) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = open_memory(path);
    int64_t result;
    assert_ok(fv_sql_integer(memory, sql, NULL, &result, &test_error));
    return result;
}

/** A group's setup: makes the file "shop", with its index, in a scratch folder. Its views lie in
 *  two shards. */
static inline int stock_shop(void **state) {
    if (test_enter_scratch(state)) return -1;
    teach_wares("shop", 0, WARES / 2);
    run_sql("shop", "UPDATE sqlite_sequence SET seq = 20000 WHERE name = 'views'");
    teach_wares("shop", WARES / 2, WARES);
    fv_recognizer_destroy(open_with("shop", shop_options()));
    return 0;
}
