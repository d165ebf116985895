/* Users' descriptors. The packets here differ only in the hue of their paper, at one brightness,
 * which SIFT cannot see. */
#include "io/file.h"
#include "recognition/appraisal.h"
#include "recognition/classroom.h"
#include "recognition/custom/distance_kernels.h"
#include "recognition/recognizer.h"

#include <fovea/descriptor.h>
#include <fovea/jobs.h>
#include <fovea/photo.h>

#include <jansson.h>
#include <stdatomic.h>

static const test_thing red = {"red", TEST_PACKET, 0xe06048, 110, 150};
static const test_thing green = {"green", TEST_PACKET, 0x38b050, 110, 150};
static const test_thing blue = {"blue", TEST_PACKET, 0x4890ff, 110, 150};

static atomic_int calls;
static enum { SOUND, FAILING, SILENT, NOT_A_NUMBER } behaviour;
static unsigned tint_bit;

/* Two colour differences, which may be negative, and a column that is always empty. */
static fv_status mean_tint(void *user, const fv_image *picture, const fv_image *mask, float *vector,
                           fv_error *err) {
    ++*(atomic_int *)user;
    if (behaviour == FAILING) return fv_fail(err, FV_ERR_IO, "the lamp is out");
    if (behaviour == SILENT) return FV_ERR_LIMIT;
    if (picture->channels != 3 || mask->width != picture->width || mask->height != picture->height)
        return fv_fail(err, FV_ERR_ARGUMENT, "wrong shapes");
    float area = 0;
    for (int y = 0; y < picture->height; y++)
        for (int x = 0; x < picture->width; x++) {
            const uint8_t *rgb = fv_image_row(picture, y) + 3 * x;
            if (fv_image_row(mask, y)[x] != 255) continue;
            vector[0] += (float)(rgb[0] - rgb[1]);
            vector[1] += (float)(rgb[2] - rgb[1]);
            area++;
        }
    vector[0] /= area;
    vector[1] = behaviour == NOT_A_NUMBER ? NAN : vector[1] / area;
    return FV_OK;
}

static const fv_descriptor tint = {"tint", 1, 3, mean_tint, &calls};

static int begin(void **state) {
    behaviour = SOUND;
    assert_ok(fv_descriptor_register(&tint, &tint_bit, &test_error));
    class_options = fv_recognition_defaults();
    class_options.features = tint_bit;
    return begin_class(state);
}

#define descriptor_test(function) cmocka_unit_test_setup_teardown(function, begin, end_class)

static void use(unsigned features, fv_method method) {
    drop_recognizer();
    class.options.features = features;
    class.options.method = method;
}

static void teach_two(void) {
    teach(&red, 2);
    teach(&green, 2);
}

static void assert_tells_them_apart(void) {
    assert_named(name_thing(&red), "red");
    fv_answer answer = name_thing(&green);
    assert_named(answer, "green");
    assert_null(answer.rival);
    assert_named(name_thing(&blue), "unknown");
}

static void it_tells_apart_what_sift_cannot(void **state) {
    (void)state;
    use(FV_FEATURE_SIFT, FV_METHOD_DEFAULT);
    teach_two();
    assert_non_null(name_thing(&blue).object); /* By its print, it passes for a taught one. */
    use(FV_FEATURE_SIFT | tint_bit, FV_METHOD_DEFAULT);
    assert_tells_them_apart();
    use(FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT | tint_bit, FV_METHOD_DEFAULT);
    assert_tells_them_apart();
    use(tint_bit, FV_METHOD_DEFAULT);
    assert_tells_them_apart();
}

static void one_view_of_one_object_is_enough(void **state) {
    (void)state;
    teach(&red, 1);
    assert_named(name_thing(&red), "red");
    assert_named(name_thing(&blue), "unknown");
}

static void only_what_it_cannot_tell_apart_are_twins(void **state) {
    (void)state;
    teach_two();
    assert_null(fv_recognizer_twin(recognizer(), "red"));
    teach(&(test_thing){"crimson", red.form, red.colour, red.width, red.height}, 2);
    assert_string_equal(fv_recognizer_twin(recognizer(), "red"), "crimson");
    assert_non_null(name_thing(&red).rival);
}

static void find_goes_by_it(void **state) {
    (void)state;
    teach_two();
    PICTURE scene = test_backdrop(480, 360, TEST_TABLE, 10);
    fv_box red_box = test_put(&red, (fv_placement){90, 120, 0.9f, 0.1f}, &scene);
    test_put(&blue, (fv_placement){240, 240, 1, 0}, &scene);
    fv_box green_box = test_put(&green, (fv_placement){390, 120, 1, -0.1f}, &scene);
    use(FV_FEATURE_SIFT, FV_METHOD_DEFAULT);
    assert_true(search(&scene) >= 3);
    const unsigned others[] = {0, FV_FEATURE_SIFT, FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT};
    for (size_t i = 0; i < FV_COUNT(others); i++) {
        use(others[i] | tint_bit, FV_METHOD_DEFAULT);
        assert_int_equal(search(&scene), 2);
        assert_found("red", red_box, 0.7);
        assert_found("green", green_box, 0.7);
    }
    /* With the index, which knows nothing of it. */
    teach(&test_ball, 1);
    class.options.shortlist = 1;
    use(tint_bit, FV_METHOD_DEFAULT);
    search_with(&scene, &(fv_find_options){.only = (const char *[]){"red"}, .only_count = 1});
    assert_found("red", red_box, 0.7);
}

static void the_robot_appraises_by_it(void **state) {
    (void)state;
    teach_two();
    const test_thing *things[] = {&red, &green, &blue};
    for (unsigned others = 0; others <= FV_FEATURE_SIFT; others += FV_FEATURE_SIFT) {
        use(others | tint_bit, FV_METHOD_DEFAULT);
        FV_SCOPED(fv_panel_free) fv_panel panel = {0};
        assert_ok(fv_panel_create(recognizer(), &red.name, 1, &panel, &test_error));
        for (size_t i = 0; i < FV_COUNT(things); i++) {
            fv_box box;
            PICTURE picture = test_portrait(things[i], 3, &box);
            float score;
            fv_appraisal appraisal = {.scores = &score};
            calls = 0;
            assert_ok(fv_appraise_quickly(&panel, &picture, box, &appraisal, &test_error));
            assert_int_equal(score > 0, things[i] == &red);
            assert_ok(fv_appraise_closely(&panel, &picture, box, &appraisal, &test_error));
            assert_int_equal(score > 0, things[i] == &red);
            assert_int_equal(calls, 2);
            fv_image_free(&appraisal.mask);
        }
    }
}

static const float (*next_row)[2];

static fv_status from_table(void *user, const fv_image *picture, const fv_image *mask,
                            float *vector, fv_error *err) {
    (void)user, (void)picture, (void)mask, (void)err;
    memcpy(vector, *next_row, sizeof *next_row);
    return FV_OK;
}

static fv_answer name_row(float first, float second) {
    const float row[2] = {first, second};
    next_row = &row;
    fv_answer answer = name_thing(&red);
    next_row = NULL;
    return answer;
}

static void the_paper_weighs_votes_and_doubts_by_it(void **state) {
    (void)state;
    static const float rows[4][2] = {{1, -2}, {2, -2}, {4, 0}, {5, 0}};
    unsigned bit;
    assert_ok(
        fv_descriptor_register(&(fv_descriptor){"table", 1, 2, from_table, NULL}, &bit, NULL));
    use(bit, FV_METHOD_PAPER);
    for (int i = 0; i < 4; i++) {
        PICTURE portrait = test_portrait(&red, i, NULL);
        next_row = &rows[i];
        teach_picture(i < 2 ? "low" : "high", &portrait);
    }
    /* Eq. 3 to 8 by hand: m = 5, mean = 0.6, deviation = 0.316; and, shifted, 2, 0.5 and 0.5. */
    const float *gains =
        recognizer()->metric.scales[__builtin_ctz(bit) - FV_FIRST_CUSTOM_BIT].gains;
    assert_near(gains[0], log2(sqrt(0.1) / 0.6 + 2) / 0.6 / 5, 1e-6);
    assert_near(gains[1], log2(3) / 0.5 / 2, 1e-6);
    assert_named(name_row(1.5f, -2), "low");
    assert_named(name_row(4.5f, 0), "high");
    /* Eq. 11: views of one object lie 1 apart in the first column, and these are 2 on average. */
    assert_near(name_row(6.5f, 0).score, 1.0 / 3, 1e-4);
    assert_named(name_row(6.5f, 0), "unknown");
    assert_ok(fv_descriptor_unregister("table", NULL));
}

static void the_paper_finds_by_it(void **state) {
    (void)state;
    teach_two();
    use(FV_FEATURE_SIFT | tint_bit, FV_METHOD_PAPER);
    const test_thing *things[] = {&red, &green};
    for (size_t i = 0; i < FV_COUNT(things); i++) {
        PICTURE scene = test_portrait(things[i], 3, NULL);
        assert_true(search_with(&scene, &(fv_find_options){.untrusted = true}) > 0);
        assert_string_equal(class.found.items->object, things[i]->name);
    }
}

static int calls_to_open(void) {
    drop_recognizer();
    calls = 0;
    recognizer();
    return calls;
}

static void vectors_are_kept_by_name_and_version(void **state) {
    (void)state;
    teach_two();
    assert_int_equal(calls_to_open(), 0);
    float score = name_thing(&red).score;
    drop_recognizer();
    fv_descriptor newer = tint;
    newer.version = 2;
    assert_ok(fv_descriptor_register(&newer, &class.options.features, &test_error));
    assert_int_equal(class.options.features, tint_bit);
    assert_int_equal(calls_to_open(), 4);
    assert_int_equal(calls_to_open(), 0);
    assert_near(name_thing(&red).score, score, 0);
    newer.length = 4;
    assert_ok(fv_descriptor_register(&newer, &class.options.features, &test_error));
    assert_int_equal(calls_to_open(), 4);
}

static void the_memory_is_whole_without_it(void **state) {
    (void)state;
    teach_two();
    assert_ok(fv_descriptor_unregister("tint", &test_error));
    assert_fails(fv_recognizer_create(class.memory, &class.options, &class.recognizer, &test_error),
                 FV_ERR_ARGUMENT, "not registered");
    use(FV_FEATURE_HISTOGRAM, FV_METHOD_DEFAULT);
    fv_answer answer = name_thing(&green);
    assert_named(answer, "green");
    use_memory("never.fovea");
    teach_two();
    assert_near(name_thing(&green).score, answer.score, 0);
}

static void a_recogniser_keeps_the_one_that_was_replaced(void **state) {
    (void)state;
    teach_two();
    const fv_recognizer *old = recognizer();
    fv_descriptor longer = {"tint", 2, 100, mean_tint, &calls};
    assert_ok(fv_descriptor_register(&longer, &class.options.features, &test_error));
    assert_int_not_equal(class.options.features, tint_bit);
    assert_tells_them_apart();
    PICTURE portrait = test_portrait(&red, 3, NULL);
    LESSON *lesson = lesson_from((fv_example){.picture = &portrait});
    fv_answer answer;
    assert_fails(fv_recognize_lesson(old, lesson, &answer, &test_error), FV_ERR_ARGUMENT,
                 "made without descriptor \"tint\"");
}

static void its_failures_are_passed_on(void **state) {
    (void)state;
    teach_two();
    const fv_recognizer *ready = recognizer();
    PICTURE portrait = test_portrait(&red, 3, NULL);
    fv_answer answer;
    fv_lesson *lesson;
    behaviour = FAILING;
    assert_fails(fv_recognize(ready, &portrait, 1, &answer, &test_error), FV_ERR_IO,
                 "descriptor \"tint\" failed: the lamp is out");
    behaviour = SILENT;
    assert_fails(fv_find(ready, &portrait, NULL, &class.found, &test_error), FV_ERR_LIMIT,
                 "it gave no reason");
    behaviour = NOT_A_NUMBER;
    assert_fails(fv_lesson_create(&(fv_example){.picture = &portrait}, 1, &class.options, &lesson,
                                  &test_error),
                 FV_ERR_ARGUMENT, "descriptor \"tint\" gave nan at index 1");
    behaviour = SOUND;
    assert_tells_them_apart();
}

static fv_status register_as(const char *name, size_t length) {
    return fv_descriptor_register(&(fv_descriptor){name, 1, length, mean_tint, &calls}, NULL,
                                  &test_error);
}

static void wrong_descriptors_are_refused(void **state) {
    (void)state;
    assert_fails(register_as("sift", 3), FV_ERR_EXISTS, "built-in");
    assert_fails(register_as("a,b", 3), FV_ERR_ARGUMENT, "ASCII letters");
    assert_fails(register_as(NULL, 3), FV_ERR_ARGUMENT, "ASCII letters");
    assert_fails(register_as("empty", 0), FV_ERR_ARGUMENT, "length 0");
    assert_fails(fv_descriptor_unregister("empty", &test_error), FV_ERR_NOT_FOUND, "empty");
    unsigned features;
    assert_ok(fv_features_named("tint,sift", &features, &test_error));
    assert_int_equal(features, tint_bit | FV_FEATURE_SIFT);
    assert_fails(fv_features_named("tin", &features, &test_error), FV_ERR_ARGUMENT, ",tint");
    for (char name[] = "1"; *name < '0' + FV_MAX_DESCRIPTORS; ++*name)
        assert_ok(register_as(name, 3));
    assert_fails(register_as("ninth", 3), FV_ERR_LIMIT, "unregister one");
    for (char name[] = "1"; *name < '0' + FV_MAX_DESCRIPTORS; ++*name)
        assert_ok(fv_descriptor_unregister(name, &test_error));
}

static void save_views(const char *tree, const test_thing *thing, int first, int end) {
    for (int view = first; view < end; view++) {
        PICTURE portrait = test_portrait(thing, view, NULL);
        FV_OWNED char *path = fv_format("set/%s/%s/%d.png", tree, thing->name, view);
        assert_ok(fv_make_parent_folders(path, &test_error));
        assert_ok(fv_photo_write(path, &portrait, &test_error));
    }
}

static void keep_last(void *user, const char *json, const char *text) {
    (void)text;
    json_decref(*(json_t **)user);
    *(json_t **)user = json_loads(json, 0, NULL);
}

static double evaluated(const char *features, const char *experiment, size_t row,
                        const char *measure) {
    json_t *table = NULL;
    fv_job job = {.features = features, .on_result = keep_last, .user = &table};
    fv_eval_request request = {.data = "set", .output = "results", .only = {&experiment, 1}};
    assert_ok(fv_job_eval(&job, &request, &test_error));
    json_t *cells = json_array_get(json_object_get(table, "rows"), row);
    json_t *cell = json_object_get(json_object_get(cells, "fovea"), measure);
    assert_true(json_is_number(cell));
    double value = json_number_value(cell);
    json_decref(table);
    return value;
}

static void eval_measures_it(void **state) {
    (void)state;
    save_views("teach", &red, 0, 2);
    save_views("teach", &green, 0, 2);
    save_views("test", &red, 3, 4);
    save_views("test", &green, 3, 4);
    save_views("test", &blue, 3, 4);
    assert_near(evaluated("sift,tint", "novelty", 0, "rejected"), 100, 0);
    assert_near(evaluated("tint", "modalities", 4, "f"), 100, 0);
}

static void each_kernel_gives_the_weighted_distance(void **state) {
    (void)state;
    enum { LONGEST = 53 };
    float first[LONGEST], second[LONGEST], gains[LONGEST];
    double total = 0;
    for (size_t i = 0; i < LONGEST; i++) {
        first[i] = sinf((float)i);
        second[i] = cosf(3 * (float)i);
        gains[i] = (float)(i % 5);
        total += gains[i] * fabs((double)first[i] - second[i]);
        for (fv_isa isa = FV_ISA_BASELINE; isa <= fv_isa_best(); isa++)
            assert_near(fv_distance_kernels_for(isa)->weighted_l1(first, second, gains, i + 1),
                        total, 1e-4);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        descriptor_test(it_tells_apart_what_sift_cannot),
        descriptor_test(one_view_of_one_object_is_enough),
        descriptor_test(only_what_it_cannot_tell_apart_are_twins),
        descriptor_test(find_goes_by_it),
        descriptor_test(the_robot_appraises_by_it),
        descriptor_test(the_paper_weighs_votes_and_doubts_by_it),
        descriptor_test(the_paper_finds_by_it),
        descriptor_test(vectors_are_kept_by_name_and_version),
        descriptor_test(the_memory_is_whole_without_it),
        descriptor_test(a_recogniser_keeps_the_one_that_was_replaced),
        descriptor_test(its_failures_are_passed_on),
        descriptor_test(wrong_descriptors_are_refused),
        descriptor_test(eval_measures_it),
        cmocka_unit_test(each_kernel_gives_the_weighted_distance),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
