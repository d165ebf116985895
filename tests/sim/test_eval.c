#include "support/command.h"

static double cell(const json_t *table, size_t row, const char *column, const char *measure) {
    return test_number(json_object_get(json_array_get(test_array(table, "rows"), row), column),
                       measure);
}

static void the_scores_peak_at_one_angle_and_rank_the_object_first(void **state) {
    (void)state;
    run_fovea(0, "eval", "--only", "angles", "--only", "ranking", "--objects", "2", "--views", "8",
              "--features", "histogram,sift", "--json");
    assert_int_equal(test_line_count(), 2);
    const json_t *angles = test_line(0), *ranking = test_line(1);
    assert_int_equal(json_array_size(test_array(angles, "rows")), 8);
    size_t peak = 0, trough = 0;
    for (size_t i = 0; i < 8; i++) {
        double score = cell(angles, i, "the object", "geometric");
        if (score > cell(angles, peak, "the object", "geometric")) peak = i;
        if (score < cell(angles, trough, "the object", "geometric")) trough = i;
        assert_true(score <= cell(angles, i, "the object", "bag"));
    }
    assert_true(cell(angles, peak, "the object", "geometric") >
                3 * cell(angles, trough, "the object", "geometric"));
    assert_true(cell(angles, peak, "the object", "bag") >
                3 * cell(angles, peak, "others, best", "bag"));

    assert_near(cell(ranking, 0, "bag", "mean"), 4.02, 1e-9);
    assert_true(cell(ranking, 1, "bag", "mean") > 5);
    assert_true(cell(ranking, 2, "fused", "mean") > 9);
    assert_true(test_file_exists("fovea-eval/angles-geometric.png"));
    assert_true(test_file_exists("fovea-eval/ranking-mean.png"));
}

static void each_search_of_a_room_is_recorded_once(void **state) {
    (void)state;
    run_fovea(0, "eval", "--only", "attention", "--only", "looking-back", "--objects", "1",
              "--time-limit", "2", "--features", "histogram,sift", "--json");
    assert_int_equal(json_array_size(test_array(test_line(0), "rows")), 3);
    assert_near(cell(test_line(0), 2, "published", "time"), 100, 25);
    assert_near(cell(test_line(1), 0, "fovea", "time"), cell(test_line(0), 0, "fovea", "time"), 0);
    FV_SCOPED(fv_bytes_free) fv_bytes trials = test_read_file("fovea-eval/trials.csv");
    int lines = 0;
    for (size_t i = 0; i < trials.size; i++) lines += trials.data[i] == '\n';
    assert_int_equal(lines, 1 + 4 * 2);
}

static void options_that_do_not_go_together_are_refused(void **state) {
    (void)state;
    run_fovea(2, "eval");
    assert_contains(test_stderr(), "--simulate");
    run_fovea(2, "eval", "--only", "novelty");
    assert_contains(test_stderr(), "needs a data set");
    run_fovea(2, "eval", "set", "--rooms", "2");
    run_fovea(2, "eval", "--simulate", "--views", "66");
    run_fovea(1, "eval", "--simulate", "--meshes", "absent", "--features", "sift");
    assert_contains(test_stderr(), "absent");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_scores_peak_at_one_angle_and_rank_the_object_first),
        scratch_test(each_search_of_a_room_is_recorded_once),
        scratch_test(options_that_do_not_go_together_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
