/* `fovea eval`, on small sets of drawn things. */
#include "base/maths.h"
#include "io/file.h"
#include "jobs/eval/light.h"
#include "jobs/eval/paper_a.h"
#include "support/command.h"
#include "support/studio.h"

#include <fovea/photo.h>

#include <string.h>

enum { THINGS = 4 };

static const test_thing *const things[THINGS] = {&test_ball, &test_cereal, &test_soap, &test_tea};

static void save(const fv_image *picture, char *made_path) {
    FV_OWNED char *path = made_path;
    assert_ok(fv_make_parent_folders(path, &test_error));
    assert_ok(fv_photo_write(path, picture, &test_error));
}

static void save_views(const char *tree, const test_thing *thing, int first, int end) {
    for (int view = first; view < end; view++) {
        FV_SCOPED(fv_image_free) fv_image portrait = test_portrait(thing, view, NULL);
        save(&portrait, fv_format("set/%s/%s/%d.jpg", tree, thing->name, view));
    }
}

/* The ball and the cereal are taught. */
static void draw_object_set(void) {
    for (size_t i = 0; i < THINGS; i++) {
        if (i < 2) save_views("teach", things[i], 0, 2);
        save_views("test", things[i], 2, 4);
    }
}

/* All have teaching views. Scene 1 has the first two, and scene 2 all four. */
static void draw_clutter_set(void) {
    for (size_t i = 0; i < THINGS; i++) save_views("teach", things[i], 0, 2);
    FV_SCOPED(fv_image_free) fv_image scene = test_backdrop(480, 400, TEST_TABLE, 0);
    for (int i = 0; i < 4; i++) {
        fv_placement at = {i % 2 ? 360 : 120, i / 2 ? 300 : 100, 1, 0};
        test_put(things[i], at, &scene);
        if (i % 2) save(&scene, fv_format("set/scenes/%d.png", (i + 1) / 2));
    }
    test_write_text("set/truth.csv", "image,object,x,y,w,h\n"
                                     "1.png,ball,65,45,110,110\n1.png,cereal,305,25,110,150\n"
                                     "2.png,ball,65,45,110,110\n2.png,cereal,305,25,110,150\n"
                                     "2.png,soap,58,240,124,120\n2.png,tea,285,248,150,104\n");
}

#define run_eval(status, ...)                                                                      \
    run_fovea((status), "eval", "set", "--features", "histogram,sift", __VA_ARGS__)

static json_t *table_named(const char *name) {
    for (size_t i = 1; i < test_line_count(); i++)
        if (strcmp(test_text(test_line(i), "experiment"), name) == 0) return test_line(i);
    fail_msg("there is no table %s", name);
    return NULL;
}

static json_t *row_of(const char *table, size_t index) {
    return json_array_get(test_array(table_named(table), "rows"), index);
}

static double cell(const char *table, size_t row, const char *column, const char *measure) {
    return test_number(json_object_get(row_of(table, row), column), measure);
}

static bool is_composed(const char *table) {
    return json_is_true(json_object_get(table_named(table), "composed"));
}

static int lines_with(const char *path, const char *words) {
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file(path);
    int count = 0;
    for (const uint8_t *at = file.data, *end = at + file.size;
         (at = memmem(at, (size_t)(end - at), words, strlen(words))); at++)
        count++;
    return count;
}

static void an_object_set_gets_every_table_with_its_plots_and_trials(void **state) {
    (void)state;
    draw_object_set();
    run_eval(0, "--json");
    assert_int_equal(test_line_count(), 8);
    assert_near(test_number(test_line(0), "taught"), 2, 0);
    assert_near(test_number(test_line(0), "unknown"), 2, 0);
    assert_string_equal(test_text(row_of("recognition", 3), "label"), "combined PL-PR");
    assert_near(cell("recognition", 3, "paper", "precision"), 68.75, 0);
    assert_near(test_number(row_of("recognition", 0), "trials"), 2, 0);
    assert_near(test_number(row_of("recognition", 1), "trials"), 4, 0);
    assert_near(cell("recognition", 1, "fovea", "f"), 100, 0);
    assert_near(cell("novelty", 1, "fovea", "rejected"), 100, 0);
    assert_near(cell("novelty", 1, "published", "rejected"), 100, 0);
    assert_near(cell("clutter", 8, "fovea", "recall"), 100, 0);
    assert_near(cell("modalities", 3, "fovea", "f"), 100, 0);
    assert_near(cell("views", 1, "fovea", "f"), 100, 0);
    assert_null(row_of("views", 2));
    assert_near(test_number(row_of("localisation", 3), "trials"), 8, 0);
    assert_near(cell("localisation", 0, "fovea", "precision"), 100, 0);
    assert_near(cell("localisation", 0, "fovea", "tight"), 100, 0);
    assert_false(is_composed("recognition"));
    assert_true(is_composed("light") && is_composed("clutter") && is_composed("localisation"));

    for (size_t i = 1; i < test_line_count(); i++) {
        const char *plot = json_string_value(json_array_get(test_array(test_line(i), "plots"), 0));
        FV_SCOPED(fv_photo_free) fv_photo photo = {0};
        assert_ok(fv_photo_read(plot, 0, &photo, &test_error));
        assert_int_equal(lines_with("fovea-eval/report.md", fv_path_name(plot)), 1);
    }
    const char *trials = "fovea-eval/trials.csv";
    assert_int_equal(lines_with(trials, "\n\"recognition\","), 2 * 4 * (2 + 4));
    assert_int_equal(lines_with(trials, "\"light\",\"combined IL-AR\",\"fovea\",\"set/test/cereal/"
                                        "2.jpg\",\"mixed\",\"cereal\","),
                     1);
    assert_false(test_file_exists("memory.fovea") || test_file_exists("fovea-eval/.scratch.fovea"));
}

static void a_clutter_set_is_tested_on_its_own_scenes(void **state) {
    (void)state;
    draw_clutter_set();
    run_eval(0, "--json", "--only", "clutter", "--only", "novelty", "--only", "localisation");
    assert_int_equal(test_line_count(), 5);
    assert_near(test_number(test_line(0), "taught"), 2, 0);
    assert_near(test_number(test_line(0), "test_views"), 6, 0);
    assert_near(test_number(row_of("novelty", 1), "trials"), 3, 0);
    assert_false(is_composed("clutter") || is_composed("localisation"));
    assert_true(is_composed("localisation_composed"));
    assert_near(test_number(row_of("clutter", 1), "trials"), 6, 0);
    assert_near(cell("clutter", 1, "fovea", "f"), 100, 0);
    assert_near(cell("clutter", 8, "fovea", "f"), 100, 0);
    assert_near(cell("localisation", 1, "fovea", "recall"), 100, 0);
    assert_true(json_is_null(
        json_object_get(json_object_get(row_of("localisation", 0), "fovea"), "tight")));
}

static void the_thread_count_changes_nothing_and_a_run_may_be_repeated(void **state) {
    (void)state;
    draw_object_set();
    run_eval(0, "--only", "localisation", "--only", "light", "--objects", "1", "--threads", "1");
    assert_contains(test_stdout(), "## Table III: changed light (composed)");
    assert_contains(test_stdout(), "| combined IL-AR |     1 |  90.0 100.0  94.7 |");
    assert_contains(test_stdout(), "--objects would bring in up to 2 more");
    test_copy_file("fovea-eval/trials.csv", "first.csv");
    run_eval(0, "--only", "localisation", "--only", "light", "--objects", "1", "--threads", "3");
    assert_true(test_files_equal("fovea-eval/trials.csv", "first.csv"));
}

static void trials_are_scored_as_the_paper_scores_them(void **state) {
    (void)state;
    /* Table I's PL-AR, 85.71 and 97.67, is 42 right, 7 wrong and 1 unknown among 50. */
    fv_trial items[54];
    for (size_t i = 0; i < FV_COUNT(items); i++)
        items[i] =
            (fv_trial){.object = "a \"b\", c",
                       .sought = i < 50,
                       .answer.object = i < 42 ? "a \"b\", c" : (i < 49 || i == 50 ? "d" : NULL)};
    fv_study study = {.trials = fopen("trials.csv", "w")};
    fv_trial_labels labels = {"e", "c", "m"};
    fv_score known = fv_trials_record(&study, labels, &(fv_trials){items, .count = 50});
    fv_score unknown = fv_trials_record(&study, labels, &(fv_trials){items + 50, .count = 4});
    fclose(study.trials);
    assert_near(known.precision, 85.71, 0.01);
    assert_near(known.recall, 97.67, 0.01);
    assert_near(known.f, 91.3, 0.01);
    assert_true(isnan(known.rejected));
    assert_near(unknown.rejected, 75, 0);
    assert_int_equal(lines_with("trials.csv", ",\"a \"\"b\"\", c\",\"d\",,1,0,0.000000,wrong\n"),
                     7);
}

static void keep_text(void *user, const char *json, const char *text) {
    (void)json;
    *(char **)user = fv_duplicate_text(text);
}

static void a_claim_is_judged_only_on_more_than_one_trial(void **state) {
    (void)state;
    FV_OWNED char *text = NULL;
    fv_job job = {.on_result = keep_text, .user = &text};
    fv_study study = {.job = &job, .output = ".", .report = fopen("report.md", "w")};
    fv_table table = fv_paper_table("t", "Title", "row");
    fv_table_add_row(&table, "only")->trials = 20;
    const fv_claim claims[] = {{"a", 90, 80}, {"b", 80, 90}, {"c", 90, 85}, {"d", NAN, 85}};
    memcpy(table.claims, claims, sizeof claims);
    assert_ok(fv_table_publish(&study, &table, &test_error));
    fclose(study.report);
    assert_contains(text, "a: holds (90.0 against 80.0).");
    assert_contains(text, "b: does not hold");
    assert_contains(text, "c: too close to call");
    assert_contains(text, "d: cannot be tested here.");
}

static void light_scales_linear_intensity_and_clips(void **state) {
    (void)state;
    uint8_t pixels[] = {100, 100, 250, 100, 100, 100};
    const fv_light light = {"", {1, 0.5f, 2}, 0.4f};
    FV_SCOPED(fv_image_free) fv_image lit = {0};
    assert_ok(fv_relight(&(fv_image){pixels, 2, 1, 3, 6}, &light, &lit, &test_error));
    assert_memory_equal(lit.pixels, ((uint8_t[]){109, 79, 255, 90, 66, 124}), 6);
}

static fv_status open_with_truth(const char *text, fv_data_set *set) {
    test_write_text("set/truth.csv", text);
    fv_data_set_free(set);
    *set = (fv_data_set){0};
    return fv_data_set_open("set", 20, set, &test_error);
}

static void truth_is_read_as_people_save_it_or_refused_by_row(void **state) {
    (void)state;
    test_copy_file(TEST_PHOTO("plain.jpg"), "set/teach/a, b/1.jpg");
    test_copy_file(TEST_PHOTO("plain.jpg"), "set/scenes/1.jpg");
    const char *const forms[] = {
        "image,object,x,y,w,h\n1.jpg,\"a, b\",1,2,3.5,4",
        "\xef\xbb\xbfImage;Object;X;Y;W;H\r\n1.jpg;a, b;1;2;3.5;4\r\n;;;;;\r\n",
        "My boxes\n\nh\tw\ty\tx\tnote\tobject\timage\n4\t3.5\t2\t1\t\ta, b\tscenes/1.jpg\n"};
    FV_SCOPED(fv_data_set_free) fv_data_set set = {0};
    for (size_t i = 0; i < FV_COUNT(forms); i++) {
        assert_ok(open_with_truth(forms[i], &set));
        assert_int_equal(set.count, 1);
        assert_int_equal(set.scenes.items->count, 1);
        assert_near(fv_box_overlap(set.scenes.items->instances->box, (fv_box){1, 2, 3.5f, 4}), 1,
                    0);
    }
    assert_fails(open_with_truth("", &set), FV_ERR_FORMAT, "image,object,x,y,w,h");
    assert_fails(open_with_truth("image,object,x,y,w,h\n1.jpg,a,1,2,3", &set), FV_ERR_FORMAT,
                 "truth.csv: row 2: h is \"\"");
    assert_fails(open_with_truth("image,object,x,y,w,h\n1.jpg,a,nan,2,3,4", &set), FV_ERR_FORMAT,
                 "x is \"nan\"");
    assert_fails(open_with_truth("image,object,x,y,w,h\n2.jpg,a,1,2,3,4", &set), FV_ERR_NOT_FOUND,
                 "no photo \"2.jpg\"");
    assert_fails(open_with_truth("image,object,x,y,w,h\n1.jpg,\"A, b\",1,2,3,4", &set),
                 FV_ERR_FORMAT, "row 2: \"A, b\" is \"a, b\" in teach/");
    assert_fails(open_with_truth("image,object,x,y,w,h\n", &set), FV_ERR_NOT_FOUND, "ever tested");
}

static void bad_calls_name_the_cause_and_lose_nothing(void **state) {
    (void)state;
    run_eval(1, "--quiet");
    assert_contains(test_stderr(), "set: there is no object to teach");
    assert_false(test_file_exists("fovea-eval"));
    run_eval(2, "--only", "tables");
    assert_contains(test_stderr(), "no experiment \"tables\"");
    run_eval(2, "--objects", "1.5");
    save_views("teach", &test_ball, 0, 1);
    test_copy_cut_short(TEST_PHOTO("plain.jpg"), "set/test/ball/cut.jpg");
    test_write_text("mine/report.md", "mine");
    run_eval(1, "--output", "mine");
    assert_contains(test_stderr(), "mine: the folder has files in it");
    assert_int_equal(lines_with("mine/report.md", "mine"), 1);
    run_eval(1, "--quiet");
    assert_contains(test_stderr(), "set/test/ball/cut.jpg");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(an_object_set_gets_every_table_with_its_plots_and_trials),
        scratch_test(a_clutter_set_is_tested_on_its_own_scenes),
        scratch_test(the_thread_count_changes_nothing_and_a_run_may_be_repeated),
        scratch_test(trials_are_scored_as_the_paper_scores_them),
        scratch_test(a_claim_is_judged_only_on_more_than_one_trial),
        cmocka_unit_test(light_scales_linear_intensity_and_clips),
        scratch_test(truth_is_read_as_people_save_it_or_refused_by_row),
        scratch_test(bad_calls_name_the_cause_and_lose_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
