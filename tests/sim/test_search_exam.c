/* Zoomed pictures of things that look like a red ball. */
#include "io/file.h"
#include "search/exam.h"
#include "sim/searches.h"

#define RED "colour: [209, 31, 28]"
#define CAN "shape: can, size: [0.087, 0.087, 0.128], print: 214132, " RED
#define BALL "shape: ball, size: [0.13, 0.13, 0.13], " RED

typedef struct {
    float score;
    bool part;
} verdict;

static void teach_ball(void) {
    fv_thing ball = {
        .shape = FV_FORM_BALL, .size = {0.15f, 0.15f, 0.15f}, .colour = {0.82f, 0.12f, 0.11f}};
    assert_ok(fv_photograph(&ball, 1, "ball", &test_error));
    run_fovea(0, "learn", "ball", "ball");
}

/* The thing is on the floor, in the middle of the picture. */
static verdict examine(const char *thing, fv_expectation expected) {
    FV_OWNED char *yaml =
        fv_format("room: [3, 3]\nrobot: {at: [1, 1.5], rig: fixed, camera_view: 20, camera_width: "
                  "320, camera_tilt: -50}\nthings: [{%s, at: [1.785, 1.5], turn: 90}]",
                  thing);
    TRIAL(run);
    run.sim = test_world(yaml);
    test_wait(run.sim, 1);
    fv_shot shot = test_capture(run.sim, FV_CAMERA_MAIN, 1);
    fv_recognition_options options = fv_recognition_defaults();
    assert_ok(fv_memory_open("memory.fovea", FV_MEMORY_EXISTING, &run.memory, &test_error));
    assert_ok(fv_recognizer_create(run.memory, &options, &run.recognizer, &test_error));
    FV_SCOPED(fv_panel_free) fv_panel panel = {0};
    assert_ok(fv_panel_create(run.recognizer, (const char *[]){"ball"}, 1, &panel, &test_error));
    float scores[FV_MOST_GLIMPSES];
    FV_SCOPED(fv_exam_clear)
    fv_exam exam = {&panel, .scores = scores, .zoomed = true, .expected = {expected},
                    .expected_count = 1};
    assert_ok(fv_exam_keep_shot(&shot, &exam.shot, &test_error));
    assert_ok(fv_exam_run(&exam, &test_error));
    if (exam.count == 0) return (verdict){FV_LEAST_SCORE, false};
    return (verdict){exam.glimpses->appraisal.scores[0], exam.glimpses->part};
}

static void the_lid_of_a_can_is_a_part_and_a_ball_is_whole(void **state) {
    (void)state;
    teach_ball();
    verdict ball = examine(BALL, (fv_expectation){.box = {112, 72, 96, 96}});
    assert_true(!ball.part && ball.score > 3);
    verdict lid = examine(CAN, (fv_expectation){.box = {127, 63, 66, 54}});
    assert_true(lid.part && lid.score < 0);
}

static void a_second_opinion_does_not_pick_the_lid_out_of_the_can(void **state) {
    (void)state;
    teach_ball();
    verdict can = examine(CAN, (fv_expectation){.box = {127, 63, 66, 112}, .came_for = true});
    assert_true(can.score < 0);
}

static void a_small_thing_in_the_place_of_a_large_one_is_not_that_one(void **state) {
    (void)state;
    teach_ball();
    const char *small = "shape: ball, size: [0.06, 0.06, 0.06], " RED;
    assert_true(
        examine(small, (fv_expectation){.box = {135, 110, 50, 50}, .came_for = true}).score > 2);
    assert_true(
        examine(small, (fv_expectation){.box = {90, 55, 140, 160}, .came_for = true}).score < 0);
}

int main(void) {
    setenv("FOVEA_FEATURES", "histogram,sift", 1);
    const struct CMUnitTest tests[] = {
        scratch_test(the_lid_of_a_can_is_a_part_and_a_ball_is_whole),
        scratch_test(a_second_opinion_does_not_pick_the_lid_out_of_the_can),
        scratch_test(a_small_thing_in_the_place_of_a_large_one_is_not_that_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
