/* What must not change an answer, and what must move it in step. */
#include "classroom.h"

#include "base/box.h"
#include "image/resize.h"

#include <sqlite3.h>
#include <stdio.h>

typedef struct {
    fv_box cereal, ball;
} truth;

static fv_image breakfast(truth *boxes) {
    fv_image scene = cluttered_table();
    boxes->cereal = test_put(&test_cereal, (fv_placement){130, 140, 1, 0.25f}, &scene);
    boxes->ball = test_put(&test_ball, (fv_placement){370, 90, 0.8f, 0}, &scene);
    test_put(&test_soap, (fv_placement){320, 260, 0.9f, 0}, &scene);
    test_add_grain(&scene, 1);
    return scene;
}

static void a_grey_query_matches_colour_lessons(void **state) {
    (void)state;
    teach(&test_cereal, 2);
    teach(&test_tea, 2);
    teach(&test_ball, 2);
    const test_thing *things[] = {&test_cereal, &test_tea, &test_ball, &test_soap};
    for (size_t i = 0; i < 4; i++) {
        PICTURE photo = test_portrait(things[i], 3, NULL);
        test_drain_colour(&photo);
        assert_named(name_picture(&photo), i < 3 ? things[i]->name : "unknown");
    }
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    test_drain_colour(&scene);
    search(&scene);
    assert_found("cereal", boxes.cereal, 0.8);
}

static void a_colour_query_matches_grey_lessons(void **state) {
    (void)state;
    const test_thing *things[] = {&test_cereal, &test_tea, &test_ball};
    for (int i = 0; i < 6; i++) {
        PICTURE photo = test_portrait(things[i / 2], i % 2, NULL);
        test_drain_colour(&photo);
        teach_picture(things[i / 2]->name, &photo);
    }
    for (int i = 0; i < 3; i++) assert_named(name_thing(things[i]), things[i]->name);
    assert_named(name_thing(&test_soap), "unknown");
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    search(&scene);
    assert_found("cereal", boxes.cereal, 0.8);
}

static void one_view_of_one_object_is_enough(void **state) {
    (void)state;
    const test_thing *things[] = {&test_cereal, &test_ball};
    for (int i = 0; i < 2; i++) {
        use_memory(things[i]->name);
        teach(things[i], 1);
        assert_named(name_thing(things[i]), things[i]->name);
        assert_named(name_thing(things[1 - i]), "unknown");
        assert_named(name_thing(&test_tea), "unknown");
        truth boxes;
        PICTURE scene = breakfast(&boxes);
        assert_int_equal(search(&scene), 1);
        assert_found(things[i]->name, i ? boxes.ball : boxes.cereal, 0.75);
    }
}

static void turn_clockwise(fv_image *picture, truth *boxes) {
    PICTURE before = *picture;
    assert_ok(fv_image_create(before.height, before.width, 3, picture, &test_error));
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++)
            memcpy(fv_image_row(picture, y) + 3 * x,
                   fv_image_row(&before, before.height - 1 - x) + 3 * y, 3);
    fv_box *each[] = {&boxes->cereal, &boxes->ball};
    for (int i = 0; i < 2; i++) {
        fv_box box = *each[i];
        *each[i] = (fv_box){(float)before.height - box.y - box.h, box.x, box.h, box.w};
    }
}

static void a_turned_scene_gives_the_turned_boxes(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_ball, 1);
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    for (int quarter = 1; quarter < 4; quarter++) {
        turn_clockwise(&scene, &boxes);
        assert_int_equal(search(&scene), 2);
        assert_found("cereal", boxes.cereal, 0.85);
        assert_found("ball", boxes.ball, 0.75);
    }
}

static void a_scaled_scene_gives_the_scaled_boxes(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_ball, 1);
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    const float factors[] = {0.5f, 1.7f, 4.5f}; /* The last is past the size that is searched. */
    for (size_t i = 0; i < FV_COUNT(factors); i++) {
        float factor = factors[i];
        PICTURE scaled = {0};
        assert_ok(fv_resize_by(&scene, factor, &scaled, &test_error));
        assert_int_equal(search(&scaled), 2);
        assert_found("cereal", fv_box_scale(boxes.cereal, factor, factor), 0.85);
        assert_found("ball", fv_box_scale(boxes.ball, factor, factor), 0.75);
    }
}

static void check_shelf_of(const test_thing *thing) {
    enum { COLUMNS = 5, COUNT = 20, CELL = 150 };
    teach(thing, 1);
    PICTURE shelf = test_backdrop(COLUMNS * CELL, COUNT / COLUMNS * CELL, TEST_TABLE, 30);
    fv_box boxes[COUNT];
    for (int i = 0; i < COUNT; i++) {
        int x = i % COLUMNS * CELL + CELL / 2, y = i / COLUMNS * CELL + CELL / 2;
        fv_placement at = {(float)x, (float)y, 0.75f, 0.1f * (float)(i % 3 - 1)};
        boxes[i] = test_put(thing, at, &shelf);
    }
    test_add_grain(&shelf, 1);
    assert_int_equal(search(&shelf), COUNT);
    for (int i = 0; i < COUNT; i++) assert_found(thing->name, boxes[i], 0.7);
    for (int i = 1; i < COUNT; i++)
        assert_true(class.found.items[i - 1].score >= class.found.items[i].score);
}

static void every_one_of_many_printed_instances_is_found(void **state) {
    (void)state;
    check_shelf_of(&test_cereal);
}

static void every_one_of_many_plain_instances_is_found(void **state) {
    (void)state;
    check_shelf_of(&test_ball);
}

typedef struct {
    char text[8192];
} transcript;

/* Every bit of a naming, and of all the candidates in a scene. */
static transcript all_answers(void) {
    transcript said = {{0}};
    FILE *out = fmemopen(said.text, sizeof said.text, "w");
    fv_answer answer = name_thing(&test_tea);
    fprintf(out, "%s %a\n", answer.best, answer.score);
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    assert_true(search_with(&scene, &(fv_find_options){.untrusted = true}) > 0);
    for (size_t i = 0; i < class.found.count; i++) {
        fv_detection item = class.found.items[i];
        fprintf(out, "%s %a %a %a %a %a\n", item.object, item.score, item.box.x, item.box.y,
                item.box.w, item.box.h);
    }
    fclose(out);
    return said;
}

static void teach_in_order(const char *path, bool reversed) {
    const test_thing *things[] = {&test_cereal, &test_tea, &test_ball};
    use_memory(path);
    for (int step = 0; step < 6; step++) {
        int i = reversed ? 5 - step : step;
        PICTURE photo = test_portrait(things[i % 3], i / 3, NULL);
        teach_picture(things[i % 3]->name, &photo);
    }
}

static void order_of_teaching_and_thread_count_change_no_answer(void **state) {
    (void)state;
    fv_set_threads(1);
    teach_in_order("forward.fovea", false);
    transcript first = all_answers();
    fv_set_threads(5);
    drop_recognizer();
    transcript on_threads = all_answers();
    assert_string_equal(on_threads.text, first.text);
    teach_in_order("reversed.fovea", true);
    transcript reversed = all_answers();
    assert_string_equal(reversed.text, first.text);
}

static void rebuilding_the_caches_changes_no_answer(void **state) {
    (void)state;
    teach_in_order("cached.fovea", false);
    transcript first = all_answers();
    const char *harms[] = {"DELETE FROM view_caches",
                           "UPDATE view_caches SET version = 0 WHERE kind = 'sift'",
                           "UPDATE view_caches SET bytes = x'00' WHERE kind = 'look'"};
    for (size_t i = 0; i < FV_COUNT(harms); i++) {
        sqlite3 *file;
        assert_int_equal(sqlite3_open("cached.fovea", &file), SQLITE_OK);
        assert_int_equal(sqlite3_exec(file, harms[i], NULL, NULL, NULL), SQLITE_OK);
        assert_true(sqlite3_changes(file) >= 6); /* So the last rebuild was kept, too. */
        sqlite3_close(file);
        use_memory("cached.fovea");
        transcript rebuilt = all_answers();
        assert_string_equal(rebuilt.text, first.text);
    }
}

static void padding_between_rows_changes_no_answer(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    truth boxes;
    PICTURE scene = breakfast(&boxes);
    PICTURE packed = {0};
    fv_image window = fv_image_window(&scene, fv_box_pad(boxes.cereal, 31));
    assert_ok(fv_image_copy(&window, &packed, &test_error));
    assert_near(name_picture(&window).score, name_picture(&packed).score, 0);
    assert_int_equal(search(&packed), 1);
    fv_box box = class.found.items->box;
    assert_int_equal(search(&window), 1);
    assert_memory_equal(&class.found.items->box, &box, sizeof box);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        class_test(a_grey_query_matches_colour_lessons),
        class_test(a_colour_query_matches_grey_lessons),
        class_test(one_view_of_one_object_is_enough),
        class_test(a_turned_scene_gives_the_turned_boxes),
        class_test(a_scaled_scene_gives_the_scaled_boxes),
        class_test(every_one_of_many_printed_instances_is_found),
        class_test(every_one_of_many_plain_instances_is_found),
        class_test(order_of_teaching_and_thread_count_change_no_answer),
        class_test(rebuilding_the_caches_changes_no_answer),
        class_test(padding_between_rows_changes_no_answer),
    };
    class_options = histogram_and_sift();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
