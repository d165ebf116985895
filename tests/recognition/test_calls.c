/* Each option of the public calls, their edge cases, and their refusals. */
#include "classroom.h"

#include "base/box.h"
#include "recognition/lesson.h"
#include "support/noise.h"

static const unsigned feature_sets[] = {FV_FEATURE_HISTOGRAM, FV_FEATURE_SIFT,
                                        FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT};

static void choose(fv_method method, unsigned features) {
    class.options.method = method;
    class.options.features = features;
    drop_recognizer();
}

static void each_choice_of_features_names_and_finds(void **state) {
    (void)state;
    choose(FV_METHOD_DEFAULT, FV_FEATURE_HISTOGRAM); /* The others then make their own caches. */
    teach(&test_cereal, 2);
    teach(&test_tea, 2);
    PICTURE scene = cluttered_table();
    fv_box box = test_put(&test_tea, (fv_placement){300, 200, 1, 0.1f}, &scene);
    test_put(&test_soap, (fv_placement){100, 110, 1, 0}, &scene);
    test_add_grain(&scene, 1);
    for (size_t i = 0; i < FV_COUNT(feature_sets); i++) {
        choose(FV_METHOD_DEFAULT, feature_sets[i]);
        assert_named(name_thing(&test_cereal), "cereal");
        assert_named(name_thing(&test_soap), "unknown");
        assert_int_equal(search(&scene), 1);
        assert_found("tea", box, 0.7);
    }
}

static void the_published_methods_name_and_find(void **state) {
    (void)state;
    teach(&test_cereal, 3);
    teach(&test_tea, 3);
    PICTURE scene = test_backdrop(480, 360, TEST_TABLE, 0);
    fv_box box = test_put(&test_tea, (fv_placement){300, 200, 1, 0.1f}, &scene);
    test_add_grain(&scene, 1);
    for (size_t i = 0; i < FV_COUNT(feature_sets); i++) {
        choose(FV_METHOD_PAPER, feature_sets[i]);
        assert_string_equal(name_thing(&test_cereal).best, "cereal");
        assert_string_equal(name_thing(&test_tea).best, "tea");
        if (feature_sets[i] != FV_FEATURE_SIFT) assert_named(name_thing(&test_ball), "unknown");
        assert_true(search_with(&scene, &(fv_find_options){.untrusted = true}) > 0);
        assert_string_equal(class.found.items->object, "tea");
        /* Without SIFT the box is a salient region, which may be only a part. */
        assert_near(fv_box_overlap(fv_box_union(class.found.items->box, box), box), 1, 0.15);
        if (feature_sets[i] & FV_FEATURE_SIFT) assert_found("tea", box, 0.85);
    }
}

static void a_box_or_a_mask_says_which_thing_is_meant(void **state) {
    (void)state;
    const fv_placement corner = {90, 280, 0.8f, 0};
    PICTURE scene = cluttered_table();
    test_put(&test_cereal, (fv_placement){260, 160, 1.3f, 0}, &scene);
    fv_box ball = test_put(&test_ball, corner, &scene);
    test_add_grain(&scene, 1);
    LESSON *boxed = lesson_from((fv_example){&scene, .box = fv_box_pad(ball, 8)});
    assert_near(fv_box_overlap(fv_lesson_box(boxed, 0), ball), 1, 0.1);
    assert_near(fv_box_area(fv_lesson_box(boxed, 1)), 0, 0);

    PICTURE mask = test_cover(&test_ball, corner, scene.width, scene.height);
    LESSON *masked = lesson_from((fv_example){&scene, .mask = &mask});
    assert_near(fv_box_overlap(fv_lesson_box(masked, 0), ball), 1, 0);
    assert_int_equal(teach_lesson("ball", masked), 1);
    assert_int_equal(teach_lesson("ball", masked), 1);
    assert_named(name_thing(&test_ball), "ball");
    fv_answer answer;
    assert_ok(fv_recognize_lesson(recognizer(), boxed, &answer, &test_error));
    assert_named(answer, "ball");
}

static void a_crop_with_no_background_teaches_the_object(void **state) {
    (void)state;
    fv_box box;
    PICTURE photo = test_portrait(&test_cereal, 0, &box);
    fv_image crop = fv_image_window(&photo, box);
    teach_picture("cereal", &crop);
    assert_named(name_thing(&test_cereal), "cereal");
    assert_int_equal(search(&photo), 1);
    assert_found("cereal", box, 0.5);
}

static void a_lesson_may_have_more_features_than_the_recognizer(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    PICTURE photo = test_portrait(&test_cereal, 3, NULL);
    LESSON *lesson = lesson_from((fv_example){.picture = &photo});
    lesson->descriptions->parts[FV_PART_CUT_OUT] =
        (fv_bytes){fv_alloc_zero(1, sizeof(fv_embedding)), sizeof(fv_embedding)};
    for (size_t i = 0; i < FV_COUNT(feature_sets); i++) {
        choose(FV_METHOD_DEFAULT, feature_sets[i]);
        fv_answer answer;
        assert_ok(fv_recognize_lesson(recognizer(), lesson, &answer, &test_error));
        assert_named(answer, "cereal");
    }
}

static void a_showing_outvotes_one_bad_picture(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_tea, 1);
    fv_image photos[4];
    for (int i = 0; i < 4; i++) photos[i] = test_portrait(i ? &test_tea : &test_soap, i, NULL);
    fv_answer answer;
    assert_ok(fv_recognize(recognizer(), photos, 4, &answer, &test_error));
    for (int i = 0; i < 4; i++) fv_image_free(&photos[i]);
    assert_named(answer, "tea");
}

static void only_views_that_are_new_and_its_own_are_kept(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_tea, 1);
    PICTURE same = test_portrait(&test_cereal, 0, NULL);
    PICTURE other = test_portrait(&test_tea, 1, NULL);
    PICTURE turned = test_backdrop(240, 240, TEST_TABLE, 0);
    fv_box box = test_put(&test_cereal, (fv_placement){120, 120, 1, 0.8f}, &turned);
    const fv_example examples[] = {{.picture = &same}, {.picture = &turned}, {.picture = &other}};
    LESSON *lesson = NULL;
    assert_ok(fv_lesson_create(examples, 3, &class.options, &lesson, &test_error));
    size_t kept;
    assert_fails(fv_lesson_keep_new_views(lesson, recognizer(), "cerael", &kept, &test_error),
                 FV_ERR_NOT_FOUND, "cereal");
    assert_ok(fv_lesson_keep_new_views(lesson, recognizer(), "cereal", &kept, &test_error));
    assert_int_equal(kept, 1);
    assert_near(fv_box_overlap(fv_lesson_box(lesson, 1), box), 1, 0.15);
    fv_answer answer;
    assert_ok(fv_recognize_lesson(recognizer(), lesson, &answer, &test_error));
    assert_named(answer, "cereal");
    assert_int_equal(teach_lesson("cereal", lesson), 2);
}

static void names_and_thresholds_filter_the_answers(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_tea, 1);
    PICTURE scene = cluttered_table();
    test_put(&test_cereal, (fv_placement){110, 120, 1, 0}, &scene);
    fv_box tea = test_put(&test_tea, (fv_placement){330, 220, 1, 0}, &scene);
    fv_find_options only = {.only = (const char *[]){"tea", "tee"}, .only_count = 1};
    assert_int_equal(search_with(&scene, &only), 1);
    assert_found("tea", tea, 0.85);
    only.only_count = 2;
    fv_detections none;
    assert_fails(fv_find(recognizer(), &scene, &only, &none, &test_error), FV_ERR_NOT_FOUND, "tea");

    class.options.threshold = class.options.trust = 0;
    drop_recognizer();
    assert_non_null(name_thing(&test_ball).object);
    size_t all = search_with(&scene, &(fv_find_options){.untrusted = true});
    assert_int_equal(search(&scene), all);
}

static const int odd_sizes[][2] = {{1, 1},   {2, 3},   {8, 8},   {9, 17},  {31, 19},
                                   {1, 700}, {700, 2}, {8, 900}, {3000, 9}};

static void tiny_and_thin_pictures_show_nothing_known(void **state) {
    (void)state;
    teach(&test_cereal, 1);
    teach(&test_ball, 1);
    for (fv_method method = FV_METHOD_DEFAULT; method <= FV_METHOD_PAPER; method++) {
        choose(method, class.options.features);
        for (size_t i = 0; i < FV_COUNT(odd_sizes); i++) {
            PICTURE noise = test_noise(odd_sizes[i][0], odd_sizes[i][1], i % 2 ? 1 : 3, 0, 256, i);
            fv_answer answer = name_picture(&noise);
            assert_near(answer.score, 0.5, 0.5);
            if (method == FV_METHOD_DEFAULT) assert_named(answer, "unknown");
            assert_int_equal(search(&noise), 0);
        }
    }
}

static void tiny_and_thin_pictures_can_be_taught(void **state) {
    (void)state;
    for (size_t i = 0; i < FV_COUNT(odd_sizes); i++) {
        int width = odd_sizes[i][0], height = odd_sizes[i][1];
        if (FV_MIN(width, height) < 8) continue;
        PICTURE noise = test_noise(width, height, 3, 0, 256, i);
        fv_box box = teach_picture("noise", &noise);
        assert_near(fv_box_overlap(box, fv_box_clip(box, width, height)), 1, 0);
    }
    PICTURE photo = test_portrait(&test_tea, 0, NULL);
    PICTURE dot = {0};
    assert_ok(fv_image_create(photo.width, photo.height, 1, &dot, &test_error));
    memset(fv_image_row(&dot, photo.height / 2) + photo.width / 2, UINT8_MAX, 4);
    LESSON *speck = lesson_from((fv_example){&photo, .mask = &dot});
    LESSON *sliver = lesson_from((fv_example){&photo, .box = {100, 119, 200, 2}});
    teach_lesson("speck", speck);
    teach_lesson("sliver", sliver);
    teach(&test_cereal, 1);
    fv_box box;
    PICTURE scene = test_portrait(&test_cereal, 3, &box);
    assert_named(name_picture(&scene), "cereal");
    search(&scene);
    assert_found("cereal", box, 0.8);
}

static void check_refused(fv_example bad, const char *words) {
    PICTURE photo = test_portrait(&test_ball, 0, NULL);
    const fv_example examples[] = {{.picture = &photo}, bad};
    fv_lesson *lesson;
    assert_fails(fv_lesson_create(examples, 2, &class.options, &lesson, &test_error),
                 FV_ERR_ARGUMENT, words);
    assert_non_null(strstr(test_error.message, "example 2"));
    assert_null(lesson);
}

static void bad_examples_are_refused_by_number(void **state) {
    (void)state;
    PICTURE photo = test_noise(40, 30, 3, 0, 256, 1);
    PICTURE empty = test_noise(40, 30, 1, 0, 1, 1);
    fv_image narrow = fv_image_window(&photo, (fv_box){0, 0, 7, 30});
    check_refused((fv_example){.picture = NULL}, "");
    check_refused((fv_example){.picture = &(fv_image){0}}, "");
    check_refused((fv_example){.picture = &narrow}, "too small");
    check_refused((fv_example){.picture = &empty}, "one flat colour");
    check_refused((fv_example){&photo, .mask = &empty}, "mask is empty");
    check_refused((fv_example){&photo, .mask = &photo}, "3 channels");
    check_refused((fv_example){&photo, .box = {10, 10, 3, 3}}, "too small to learn");
    PICTURE wall = test_backdrop(200, 200, TEST_TABLE, 0);
    fv_image_row(&wall, 0)[0] = 0;
    check_refused((fv_example){&wall, .box = {90, 90, 40, 40}}, "one flat colour");
    const fv_box boxes[] = {
        {50, 0, 10, 10}, {5, 5, 0, 10}, {20, 20, -10, -10}, {NAN, 0, 9, 9}, {0, 0, INFINITY, 9}};
    for (size_t i = 0; i < FV_COUNT(boxes); i++)
        check_refused((fv_example){&photo, .box = boxes[i]}, "box");
    fv_lesson *lesson;
    assert_fails(fv_lesson_create(NULL, 0, &class.options, &lesson, &test_error), FV_ERR_ARGUMENT,
                 "at least one");
}

static void bad_options_are_refused_by_name(void **state) {
    (void)state;
    const char *names[] = {"features",  "features", "modalities", "ratio", "ratio",
                           "threshold", "trust",    "votes",      "ratio", "method"};
    fv_recognition_options bad[FV_COUNT(names)];
    for (size_t i = 0; i < FV_COUNT(bad); i++) bad[i] = class.options;
    bad[0].features = 0;
    bad[1].features = 1U << 20;
    bad[2].modalities = 0;
    bad[3].ratio = 1.5f;
    bad[4].ratio = NAN;
    bad[5].threshold = -0.1f;
    bad[6].trust = 2;
    bad[7].votes = 0;
    bad[8].ratio = 0;
    bad[9].method = (fv_method)7;
    teach(&test_ball, 1);
    PICTURE photo = test_portrait(&test_ball, 0, NULL);
    for (size_t i = 0; i < FV_COUNT(bad); i++) {
        fv_lesson *lesson;
        assert_fails(
            fv_lesson_create(&(fv_example){.picture = &photo}, 1, &bad[i], &lesson, &test_error),
            FV_ERR_ARGUMENT, names[i]);
        assert_fails(fv_recognizer_create(class.memory, &bad[i], &class.recognizer, &test_error),
                     FV_ERR_ARGUMENT, names[i]);
    }
}

static void bad_questions_are_refused(void **state) {
    (void)state;
    assert_fails(fv_recognizer_create(class.memory, &class.options, &class.recognizer, &test_error),
                 FV_ERR_NOT_FOUND, "teach one first");
    PICTURE photo = test_portrait(&test_ball, 0, NULL);
    LESSON *lesson = lesson_from((fv_example){.picture = &photo});
    size_t views;
    assert_fails(fv_lesson_teach(lesson, class.memory, "", &views, &test_error), FV_ERR_ARGUMENT,
                 "name");
    teach_lesson("ball", lesson);
    fv_answer answer;
    assert_fails(fv_recognize(recognizer(), &photo, 0, &answer, &test_error), FV_ERR_ARGUMENT,
                 "at least one");
    fv_image broken[] = {{0}, photo, photo};
    broken[1].channels = 4;
    broken[2].stride = 10;
    for (size_t i = 0; i < FV_COUNT(broken); i++) {
        assert_int_equal(fv_recognize(recognizer(), &broken[i], 1, &answer, NULL), FV_ERR_ARGUMENT);
        assert_int_equal(fv_find(recognizer(), &broken[i], NULL, &class.found, NULL),
                         FV_ERR_ARGUMENT);
    }
    assert_null(fv_recognizer_twin(recognizer(), "untaught"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        class_test(each_choice_of_features_names_and_finds),
        class_test(the_published_methods_name_and_find),
        class_test(a_box_or_a_mask_says_which_thing_is_meant),
        class_test(a_crop_with_no_background_teaches_the_object),
        class_test(a_lesson_may_have_more_features_than_the_recognizer),
        class_test(a_showing_outvotes_one_bad_picture),
        class_test(only_views_that_are_new_and_its_own_are_kept),
        class_test(names_and_thresholds_filter_the_answers),
        class_test(tiny_and_thin_pictures_show_nothing_known),
        class_test(tiny_and_thin_pictures_can_be_taught),
        class_test(bad_examples_are_refused_by_number),
        class_test(bad_options_are_refused_by_name),
        class_test(bad_questions_are_refused),
    };
    class_options = histogram_and_sift();
    return cmocka_run_group_tests(tests, NULL, NULL);
}
