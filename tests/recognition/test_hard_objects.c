/* Objects and scenes that trip up programs of this kind. */
#include "classroom.h"

static void a_plain_ball_is_found(void **state) {
    (void)state;
    teach(&test_ball, 1);
    teach(&test_cereal, 1);
    assert_named(name_thing(&test_ball), "ball");
    PICTURE scene = cluttered_table();
    test_put(&test_tea, (fv_placement){110, 100, 1, 0.2f}, &scene);
    test_put(&test_soap, (fv_placement){380, 260, 1, -0.3f}, &scene);
    fv_box ball = test_put(&test_ball, (fv_placement){245, 180, 0.7f, 1}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 1);
    assert_found("ball", ball, 0.7);
}

static void a_small_plain_item_is_found_from_a_new_angle(void **state) {
    (void)state;
    test_thing eraser = {"eraser", TEST_ERASER, 0xe0709a, 90, 44};
    teach(&eraser, 1);
    eraser.width *= 0.8f;
    PICTURE scene = cluttered_table();
    fv_box box = test_put(&eraser, (fv_placement){300, 140, 0.6f, 0.9f}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 1);
    assert_found("eraser", box, 0.5);
}

static void what_cannot_be_learned_is_refused_when_teaching(void **state) {
    (void)state;
    PICTURE wall = test_backdrop(200, 160, TEST_TABLE, 0);
    test_add_grain(&wall, 1);
    fv_lesson *lesson;
    assert_fails(
        fv_lesson_create(&(fv_example){.picture = &wall}, 1, &class.options, &lesson, &test_error),
        FV_ERR_ARGUMENT, "nothing to learn");
}

static const test_thing screwdriver = {"screwdriver", TEST_TOOL, 0xd8401c, 260, 18};

static void a_thin_tool_on_white_is_learned_whole(void **state) {
    (void)state;
    const float angles[] = {0, 0.6f, FV_PI / 2};
    for (size_t i = 0; i < FV_COUNT(angles); i++) {
        PICTURE photo = test_backdrop(360, 320, TEST_WHITE, 0);
        fv_box tool = test_put(&screwdriver, (fv_placement){180, 160, 1, angles[i]}, &photo);
        test_add_grain(&photo, i);
        assert_near(fv_box_overlap(teach_picture("screwdriver", &photo), tool), 1, 0.3);
    }
}

static void a_thin_tool_on_white_is_found_whole(void **state) {
    (void)state;
    PICTURE photo = test_backdrop(360, 240, TEST_WHITE, 0);
    test_put(&screwdriver, (fv_placement){180, 120, 1, 0.1f}, &photo);
    test_add_grain(&photo, 0);
    teach_picture("screwdriver", &photo);
    const float angles[] = {0.1f, 0.75f, -2};
    for (size_t i = 0; i < FV_COUNT(angles); i++) {
        PICTURE scene = test_backdrop(480, 360, TEST_WHITE, 0);
        fv_box tool = test_put(&screwdriver, (fv_placement){270, 190, 0.85f, angles[i]}, &scene);
        test_add_grain(&scene, 1);
        assert_int_equal(search(&scene), 1);
        assert_found("screwdriver", tool, 0.6);
    }
}

static void a_hollow_stool_is_found_against_another_wall(void **state) {
    (void)state;
    const test_thing stool = {"stool", TEST_STOOL, 0x9c4a12, 130, 170};
    fv_box taught;
    PICTURE photo = test_portrait(&stool, 0, &taught);
    assert_near(fv_box_overlap(teach_picture("stool", &photo), taught), 1, 0.15);
    PICTURE scene = test_backdrop(480, 360, 0x9fc3d9, 20);
    fv_box box = test_put(&stool, (fv_placement){170, 200, 0.9f, 0}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 1);
    assert_found("stool", box, 0.7);
}

static void two_identical_objects_get_two_boxes(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_ball, 1);
    PICTURE scene = cluttered_table();
    fv_box boxes[] = {test_put(&test_cereal, (fv_placement){100, 110, 0.9f, 0}, &scene),
                      test_put(&test_cereal, (fv_placement){202, 110, 0.9f, 0}, &scene),
                      test_put(&test_ball, (fv_placement){390, 100, 0.8f, 0}, &scene),
                      test_put(&test_ball, (fv_placement){300, 270, 0.8f, 0}, &scene)};
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 4);
    for (int i = 0; i < 4; i++) assert_found(i < 2 ? "cereal" : "ball", boxes[i], 0.7);
}

static void an_absent_object_gets_no_sure_score(void **state) {
    (void)state;
    const test_thing lime = {"lime", TEST_BALL, 0x86b818, 100, 100};
    teach(&test_cereal, 2);
    teach(&test_ball, 2);
    fv_answer answer = name_thing(&test_tea);
    assert_named(answer, "unknown");
    assert_non_null(answer.best);
    assert_near(answer.score, 0, 0.3);
    PICTURE scene = cluttered_table();
    test_put(&test_tea, (fv_placement){130, 120, 1, 0.1f}, &scene);
    test_put(&lime, (fv_placement){350, 230, 1, 0}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 0);
    for (size_t i = search_with(&scene, &(fv_find_options){.untrusted = true}); i-- > 0;)
        assert_near(class.found.items[i].score, 0, 0.5);
}

static void a_repeating_texture_does_not_pass_for_an_object(void **state) {
    (void)state;
    const test_thing grille = {"grille", TEST_GRILLE, 0x58a4c4, 120, 140};
    const test_thing one_hole = {"", TEST_GRILLE, 0x58a4c4, 20, 20};
    const test_thing one_row = {"", TEST_GRILLE, 0x58a4c4, 200, 20};
    teach(&grille, 1);
    PICTURE scene = cluttered_table();
    test_put(&one_hole, (fv_placement){80, 80, 1, 0}, &scene);
    test_put(&one_row, (fv_placement){130, 300, 1, 0}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 0);
    fv_box box = test_put(&grille, (fv_placement){340, 150, 1.1f, 0.15f}, &scene);
    assert_int_equal(search(&scene), 1);
    assert_found("grille", box, 0.7);
}

static void check_look_alikes(test_thing red) {
    red.name = "red", red.colour = 0xc81e1e;
    test_thing blue = red, green = red;
    blue.name = "blue", blue.colour = 0x1f5fd0;
    green.colour = 0x1e9632;
    teach(&red, 2);
    teach(&blue, 2);
    assert_named(name_thing(&red), "red");
    assert_named(name_thing(&blue), "blue");
    assert_named(name_thing(&green), "unknown");
    assert_null(fv_recognizer_twin(recognizer(), "red"));
    PICTURE scene = cluttered_table();
    fv_box red_box = test_put(&red, (fv_placement){90, 110, 0.9f, 0.1f}, &scene);
    fv_box blue_box = test_put(&blue, (fv_placement){380, 120, 0.9f, -0.1f}, &scene);
    test_put(&green, (fv_placement){235, 250, 0.9f, 0}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 2);
    assert_found("red", red_box, 0.7);
    assert_found("blue", blue_box, 0.7);
}

static void plain_look_alikes_are_told_apart_by_colour(void **state) {
    (void)state;
    check_look_alikes(test_ball);
}

static void printed_look_alikes_are_told_apart_by_colour(void **state) {
    (void)state;
    check_look_alikes(test_cereal);
}

static void twins_are_a_close_call_and_gain_no_views(void **state) {
    (void)state;
    const test_thing screw = {"m4x30", TEST_SCREW, 0x70757c, 150, 40};
    const test_thing longer = {"m4x35", TEST_SCREW, 0x70757c, 170, 40};
    const test_thing between = {"", TEST_SCREW, 0x70757c, 160, 40};
    teach(&screw, 2);
    teach(&longer, 2);
    teach(&test_ball, 2);
    const char *twin = fv_recognizer_twin(recognizer(), "m4x35");
    assert_non_null(twin);
    assert_string_equal(twin, "m4x30");
    assert_null(fv_recognizer_twin(recognizer(), "ball"));

    fv_answer answer = name_thing(&between);
    assert_non_null(answer.object);
    assert_non_null(answer.rival);
    assert_string_not_equal(answer.object, answer.rival);
    assert_memory_equal(answer.object, answer.rival, strlen("m4x3"));

    PICTURE photo = test_portrait(&between, 2, NULL);
    LESSON *lesson = lesson_from((fv_example){.picture = &photo});
    size_t kept;
    assert_ok(fv_lesson_keep_new_views(lesson, recognizer(), answer.object, &kept, &test_error));
    assert_int_equal(kept, 0);
}

static void the_teaching_photo_is_a_scene_too(void **state) {
    (void)state;
    const test_thing *things[] = {&test_cereal, &test_ball};
    for (size_t i = 0; i < 2; i++) {
        PICTURE photo = cluttered_table();
        fv_box box = test_put(things[i], (fv_placement){270, 170, 1, 0.1f}, &photo);
        test_add_grain(&photo, i);
        fv_box taught = teach_picture(things[i]->name, &photo);
        assert_near(fv_box_overlap(taught, box), 1, 0.2);
        assert_int_equal(search(&photo), 1);
        assert_found(things[i]->name, taught, 0.85);
        assert_named(name_picture(&photo), things[i]->name);
    }
}

static void several_photos_under_one_name_are_one_object(void **state) {
    (void)state;
    test_thing front = test_cereal, back = test_tea;
    front.name = back.name = "box";
    teach(&front, 3);
    teach(&back, 1);
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    assert_ok(fv_memory_list(class.memory, &objects, &test_error));
    assert_int_equal(objects.count, 1);
    assert_int_equal(objects.items->views, 4);
    assert_named(name_thing(&front), "box");
    assert_named(name_thing(&back), "box");
    PICTURE scene = cluttered_table();
    fv_box box = test_put(&front, (fv_placement){200, 190, 1, -0.3f}, &scene);
    test_add_grain(&scene, 1);
    assert_int_equal(search(&scene), 1);
    assert_found("box", box, 0.8);
}

static int run_with(const char *title, fv_recognition_options options) {
    const struct CMUnitTest tests[] = {
        class_test(a_plain_ball_is_found),
        class_test(a_small_plain_item_is_found_from_a_new_angle),
        class_test(what_cannot_be_learned_is_refused_when_teaching),
        class_test(a_thin_tool_on_white_is_learned_whole),
        class_test(a_thin_tool_on_white_is_found_whole),
        class_test(a_hollow_stool_is_found_against_another_wall),
        class_test(two_identical_objects_get_two_boxes),
        class_test(an_absent_object_gets_no_sure_score),
        class_test(a_repeating_texture_does_not_pass_for_an_object),
        class_test(plain_look_alikes_are_told_apart_by_colour),
        class_test(printed_look_alikes_are_told_apart_by_colour),
        class_test(twins_are_a_close_call_and_gain_no_views),
        class_test(the_teaching_photo_is_a_scene_too),
        class_test(several_photos_under_one_name_are_one_object),
    };
    class_options = options;
    return cmocka_run_group_tests_name(title, tests, NULL, NULL);
}

int main(void) {
    int failures = run_with("histogram and SIFT", histogram_and_sift());
#ifndef __SANITIZE_ADDRESS__ /* There the network would take minutes. */
    fv_recognition_options options = fv_recognition_defaults();
    fv_model *model = NULL;
    if (fv_model_open_default(NULL, &model, &test_error) != FV_OK)
        print_message("skipped with DINOv2: %s\n", test_error.message);
    options.model = model;
    if (model) failures += run_with("all features", options);
    fv_model_destroy(model);
#endif
    return failures;
}
