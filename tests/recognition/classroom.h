/* Teaching drawn things, and asking about them, through the public API. */
#pragma once

#include "base/maths.h"
#include "support/scratch.h"
#include "support/studio.h"

#include <fovea/memory.h>
#include <fovea/recognition.h>

#include <string.h>

#define PICTURE FV_SCOPED(fv_image_free) fv_image

/** What a class_test works on. Answers last until the next lesson or search. */
static struct {
    fv_recognition_options options;
    fv_memory *memory;
    fv_recognizer *recognizer;
    fv_detections found;
} class;

/** The options that each class_test starts with. */
static fv_recognition_options class_options;

static inline fv_recognition_options histogram_and_sift(void) {
    fv_recognition_options options = fv_recognition_defaults();
    options.features = FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT;
    return options;
}

/** Call it after changing the options or the memory. */
static inline void drop_recognizer(void) {
    fv_recognizer_destroy(class.recognizer);
    class.recognizer = NULL;
}

static inline void use_memory(const char *path) {
    drop_recognizer();
    fv_memory_close(class.memory);
    assert_ok(fv_memory_open(path, FV_MEMORY_CREATE, &class.memory, &test_error));
}

#define class_test(function) cmocka_unit_test_setup_teardown(function, begin_class, end_class)

static inline int begin_class(void **state) {
    if (test_enter_scratch(state) != 0) return -1;
    class.options = class_options;
    use_memory("class.fovea");
    return 0;
}

static inline int end_class(void **state) {
    fv_detections_free(&class.found);
    drop_recognizer();
    fv_memory_close(class.memory);
    class.memory = NULL;
    fv_set_threads(0);
    return test_leave_scratch(state);
}

static inline const fv_recognizer *recognizer(void) {
    if (!class.recognizer)
        assert_ok(
            fv_recognizer_create(class.memory, &class.options, &class.recognizer, &test_error));
    return class.recognizer;
}

static inline void drop_lesson(fv_lesson **lesson) {
    fv_lesson_destroy(*lesson);
}

#define LESSON FV_SCOPED(drop_lesson) fv_lesson

static inline fv_lesson *lesson_from(fv_example example) {
    fv_lesson *lesson;
    assert_ok(fv_lesson_create(&example, 1, &class.options, &lesson, &test_error));
    return lesson;
}

/** Returns how many views the object has now. */
static inline size_t teach_lesson(const char *name, const fv_lesson *lesson) {
    size_t views;
    drop_recognizer();
    assert_ok(fv_lesson_teach(lesson, class.memory, name, &views, &test_error));
    return views;
}

/** Returns where the object was found. */
static inline fv_box teach_picture(const char *name, const fv_image *picture) {
    LESSON *lesson = lesson_from((fv_example){.picture = picture});
    teach_lesson(name, lesson);
    return fv_lesson_box(lesson, 0);
}

/** From its first `views` portraits. */
static inline void teach(const test_thing *thing, int views) {
    for (int view = 0; view < views; view++) {
        PICTURE portrait = test_portrait(thing, view, NULL);
        teach_picture(thing->name, &portrait);
    }
}

static inline fv_answer name_picture(const fv_image *picture) {
    fv_answer answer;
    assert_ok(fv_recognize(recognizer(), picture, 1, &answer, &test_error));
    return answer;
}

/** From a portrait that `teach` does not use. */
static inline fv_answer name_thing(const test_thing *thing) {
    PICTURE portrait = test_portrait(thing, 3, NULL);
    return name_picture(&portrait);
}

/** Fills class.found, and returns how many there are. */
static inline size_t search_with(const fv_image *scene, const fv_find_options *options) {
    fv_detections_free(&class.found);
    assert_ok(fv_find(recognizer(), scene, options, &class.found, &test_error));
    return class.found.count;
}

static inline size_t search(const fv_image *scene) {
    return search_with(scene, NULL);
}

/** The best overlap of `box` with a trusted detection of `name`. */
static inline float overlap_found(const char *name, fv_box box) {
    float best = 0;
    for (size_t i = 0; i < class.found.count; i++) {
        const fv_detection *item = &class.found.items[i];
        if (item->trusted && strcmp(item->object, name) == 0)
            best = FV_MAX(best, fv_box_overlap(item->box, box));
    }
    return best;
}

#define assert_found(name, box, least_overlap)                                                     \
    assert_near(overlap_found((name), (box)), 1, 1 - (least_overlap))

#define assert_named(call, name)                                                                   \
    do {                                                                                           \
        const char *given = (call).object;                                                         \
        assert_string_equal(given ? given : "unknown", (name));                                    \
    } while (0)

static inline fv_image cluttered_table(void) {
    return test_backdrop(480, 360, TEST_TABLE, 50);
}
