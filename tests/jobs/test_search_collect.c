/* What the memory keeps of the views that a search collected. */
#include "jobs/search/collect.h"
#include "memory/batch.h"
#include "recognition/classroom.h"

static const test_thing stool = {"stool", TEST_STOOL, 0x3040c0, 110, 150};
static const test_thing grille = {"grille", TEST_GRILLE, 0x208040, 150, 110};

static fv_search_photo photo_of(const test_thing *thing, float angle) {
    fv_search_photo photo = {.picture = test_backdrop(240, 240, TEST_TABLE, 0)};
    photo.box = test_put(thing, (fv_placement){120, 120, 1, angle}, &photo.picture);
    return photo;
}

static size_t views_of(const char *name) {
    size_t views = 0;
    fv_memory_count_views(class.memory, name, &views, NULL);
    return views;
}

/* It frees the photos. */
static fv_gains collect(const fv_search_collection *collections, size_t count,
                        const char *setting) {
    fv_job job = {.features = "histogram,sift", .settings = {&setting, setting != NULL}};
    fv_settings settings;
    fv_gains gains = {0};
    fv_search_view view = {.collections = collections, .collection_count = count};
    assert_ok(fv_job_settings(&job, &settings, &test_error));
    assert_ok(fv_collect(&job, &settings, class.memory, &view, &gains, &test_error));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < collections[i].photo_count; j++)
            fv_image_free(&(fv_image){.pixels = collections[i].photos[j].picture.pixels});
    return gains;
}

static void teach_cereal(void) {
    PICTURE picture = test_portrait(&test_cereal, 0, NULL);
    LESSON *lesson = lesson_from((fv_example){.picture = &picture});
    assert_ok(fv_lesson_teach(lesson, class.memory, "cereal", &(size_t){0}, &test_error));
}

static void only_sure_views_are_added_and_one_undo_takes_all_back(void **state) {
    (void)state;
    teach_cereal();
    fv_search_photo blank = {test_backdrop(64, 64, TEST_WHITE, 0), .box = {8, 8, 40, 40}};
    fv_search_photo cereal[] = {photo_of(&test_ball, 0), photo_of(&test_cereal, 0.8f), blank,
                                photo_of(&test_tea, 0)};
    fv_search_photo unknown[] = {photo_of(&stool, 0), photo_of(&stool, 0.3f)};
    fv_search_collection collections[] = {{NULL, 0, unknown, 2}, {"cereal", 1, cereal, 4}};
    FV_SCOPED(fv_gains_free) fv_gains gains = collect(collections, 2, NULL);
    assert_int_equal(gains.count, 2);
    assert_int_equal(gains.items[0].added, 1);
    assert_true(gains.items[1].provisional);
    assert_int_equal(views_of("cereal"), 2);
    assert_int_equal(views_of("object-1"), 2);

    fv_change undone;
    assert_ok(fv_memory_check_writable(class.memory, &test_error));
    assert_ok(fv_memory_undo(class.memory, &undone, &test_error));
    assert_string_equal(undone.summary, "search --collect");
    assert_int_equal(views_of("cereal"), 1);
    assert_int_equal(views_of("object-1"), 0);
}

static void provisional_objects_are_capped_across_runs_and_not_learned_twice(void **state) {
    (void)state;
    teach_cereal();
    const test_thing *shown[] = {&stool, &stool, &test_cereal, &grille, &test_ball};
    for (size_t run = 0; run < FV_COUNT(shown); run++) {
        fv_search_photo photo = photo_of(shown[run], 0);
        fv_gains gains = collect(&(fv_search_collection){NULL, 0, &photo, 1}, 1, "unnamed=2");
        assert_int_equal(gains.count && gains.items[0].provisional, run == 0 || run == 3);
        fv_gains_free(&gains);
    }
    assert_int_equal(views_of("object-2"), 1);
    assert_int_equal(views_of("object-3"), 0);
}

static void a_view_that_boxes_only_a_part_is_left_out(void **state) {
    (void)state;
    teach_cereal();
    fv_search_photo photo = photo_of(&test_cereal, 0.8f), unknown = photo_of(&test_ball, 0);
    photo.box.h /= 2;
    unknown.box.w /= 2;
    fv_search_collection collections[] = {{"cereal", 0, &photo, 1}, {NULL, 1, &unknown, 1}};
    FV_SCOPED(fv_gains_free) fv_gains gains = collect(collections, 2, NULL);
    assert_int_equal(views_of("cereal"), 1);
    assert_int_equal(views_of("object-1"), 0);
}

static void a_full_gallery_gains_nothing(void **state) {
    (void)state;
    teach_cereal();
    fv_search_photo photo = photo_of(&test_cereal, 0.8f);
    fv_gains gains = collect(&(fv_search_collection){"cereal", 0, &photo, 1}, 1, "gallery=1");
    fv_gains_free(&gains);
    assert_int_equal(views_of("cereal"), 1);
}

int main(void) {
    class_options = histogram_and_sift();
    const struct CMUnitTest tests[] = {
        class_test(only_sure_views_are_added_and_one_undo_takes_all_back),
        class_test(provisional_objects_are_capped_across_runs_and_not_learned_twice),
        class_test(a_view_that_boxes_only_a_part_is_left_out),
        class_test(a_full_gallery_gains_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
