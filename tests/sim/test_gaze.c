#include "jobs/job_gaze.h"
#include "sim/gaze_truth.h"
#include "sim/worlds.h"
#include "support/command.h"

#include <fovea/calibrate_job.h>

#include <stdlib.h>
#include <string.h>

#define MISFITS                                                                                    \
    "head_error: {shift: [0.012, -0.012, 0.012], pan: 3, tilt: -3},"                               \
    "zoom_error: {shift: [-0.012, 0.012, 0.012], pan: -3, tilt: 3}"
#define ROOM(robot)                                                                                \
    "room: [4, 3.5]\nrobot: {at: [1.5, 1.7], " robot "}\nthings:\n"                                \
    "  - {shape: box, size: [0.2, 0.5, 0.6], print: 3, at: [3.3, 1.2]}\n"                          \
    "  - {shape: box, size: [0.4, 0.2, 0.4], print: 5, at: [2, 2.9]}\n"
#define SMALL "camera_width: 240, max_zoom: 2"

/* The simulated robot, with a fault put in between. */
static struct {
    const fv_robot *real;
    float pan_gain; /* The head turns this much further than it says. */
    bool stuck;
    fv_camera covered; /* FV_CAMERA_COUNT: none. */
    fv_head last_aim;
} fault;

static fv_status faulty_sense(void *self, fv_robot_state *state, fv_error *err) {
    FV_TRY(fault.real->sense(self, state, err));
    state->head.pan /= fault.pan_gain;
    return FV_OK;
}

static fv_status faulty_aim(void *self, fv_head target, fv_error *err) {
    fault.last_aim = target;
    target.pan *= fault.pan_gain;
    return fault.stuck ? FV_OK : fault.real->aim(self, target, err);
}

static fv_status faulty_capture(void *self, fv_camera camera, int shrink, fv_shot *shot,
                                fv_error *err) {
    FV_TRY(fault.real->capture(self, camera, shrink, shot, err));
    if (camera == fault.covered)
        memset(shot->colour.pixels, 128, shot->colour.stride * (size_t)shot->height);
    return FV_OK;
}

static fv_robot faulty(fv_sim *sim) {
    fv_robot robot = *fv_sim_robot(sim);
    fault.real = fv_sim_robot(sim), fault.pan_gain = 1, fault.stuck = false,
    fault.covered = FV_CAMERA_COUNT;
    robot.sense = faulty_sense, robot.aim = faulty_aim, robot.capture = faulty_capture;
    return robot;
}

static fv_gaze gaze;
static fv_gaze_report report;

static fv_status calibrate(const fv_robot *robot) {
    return fv_gaze_calibrate(robot, &(fv_gaze_options){0}, &gaze, &report, &test_error);
}

static void the_nominal_gaze_suits_a_true_head(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM("camera_width: 64"));
    assert_ok(fv_sim_robot(sim)->aim(sim, (fv_head){0.7f, 0.2f, 3}, &test_error));
    test_wait(sim, 20);
    assert_ok(fv_gaze_nominal(fv_sim_robot(sim), &gaze, &test_error));
    test_gaze_errors errors = test_judge_gaze(sim, &gaze, FV_CAMERA_ZOOM);
    assert_near(errors.worst, 0, 0.01);
    assert_near(errors.worst_scale, 0, 1e-4);
    assert_near(fv_gaze_saccade(&gaze, gaze.head_max, 0, 0, 0).tilt, gaze.head_max.tilt, 0);

    assert_near(fv_gaze_zoom(&gaze, 2, 2).zoom, 6, 1e-4);
    assert_near(fv_gaze_zoom(&gaze, 100, 2).zoom, 1, 0);
    assert_near(fv_gaze_zoom(&gaze, 10, 16).zoom, powf(6, 4.0f / 7), 1e-3);
    assert_near(fv_gaze_scale(&gaze, 4), 4, 1e-3);
}

static void one_learned_saccade_centres_a_target(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM("camera_width: 320, " MISFITS));
    fv_robot robot = *fv_sim_robot(sim);
    robot.body.has_camera[FV_CAMERA_DEPTH] = false;
    assert_ok(fv_gaze_nominal(&robot, &gaze, &test_error));
    assert_true(test_judge_gaze(sim, &gaze, FV_CAMERA_ZOOM).median > 3);

    assert_ok(calibrate(&robot));
    test_gaze_errors errors = test_judge_gaze(sim, &gaze, FV_CAMERA_ZOOM);
    assert_near(errors.worst, 0, 0.5);
    assert_near(errors.worst_scale, 0, 0.01);
    assert_int_equal(report.measured_steps, gaze.step_count);
    assert_true(report.levelled && report.aligned);
    assert_near(gaze.neck.x.y / FV_DEGREE, 3, 0.7);
    assert_near(gaze.neck.x.z / FV_DEGREE, -3, 0.7);
    assert_near(report.nominal_miss / FV_DEGREE, 4.4, 0.6);
    assert_near(fv_sim_truth(sim).distance, 0, 0);
}

static void a_lone_camera_on_a_head_that_overshoots_is_learned(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM(SMALL));
    fv_robot robot = faulty(sim);
    fault.pan_gain = 1.08f;
    robot.body.has_camera[FV_CAMERA_ZOOM] = robot.body.has_camera[FV_CAMERA_RIGHT] = false;
    assert_ok(calibrate(&robot));
    assert_int_equal(gaze.step_count, 1);
    assert_near(gaze.pan_gain, 1.08, 0.005);
    gaze.pan_gain /= fault.pan_gain;
    assert_near(test_judge_gaze(sim, &gaze, FV_CAMERA_MAIN).worst, 0, 0.6);
}

static void faults_are_named(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM("camera_width: 200"));
    fv_robot robot = faulty(sim);
    fault.covered = FV_CAMERA_ZOOM;
    assert_fails(calibrate(&robot), FV_ERR_NOT_FOUND, "the zoom camera shares 0 features");
    robot.body.has_camera[FV_CAMERA_ZOOM] = false;
    fault.covered = FV_CAMERA_MAIN;
    assert_fails(calibrate(&robot), FV_ERR_NOT_FOUND, "sees too little to follow");
    fault.covered = FV_CAMERA_COUNT;
    fault.pan_gain = -1;
    assert_fails(calibrate(&robot), FV_ERR_NOT_FOUND, "pan is to the left");
    fault.stuck = true;
    assert_fails(calibrate(&robot), FV_ERR_IO, "did not come to rest");
}

static bool stops_soon(void *cycles) {
    return ++*(int *)cycles > 30;
}

static void stopping_saves_nothing_and_sends_the_head_back(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM("camera_width: 64"));
    fv_robot robot = faulty(sim);
    int cycles = 0;
    fv_job job = {.should_stop = stops_soon, .user = &cycles};
    assert_ok(fv_job_calibrate(
        &job, &(fv_calibrate_request){.driver = &robot, .output = "head.yaml"}, &test_error));
    assert_false(test_file_exists("head.yaml"));
    assert_near(fv_sim_truth(sim).time, 3.2, 0.2);
    assert_near(fault.last_aim.pan, 0, 0);
    assert_near(fault.last_aim.tilt / FV_DEGREE, -15, 1e-3);
}

static void keep_message(void *kept, fv_severity severity, const char *text) {
    (void)severity;
    fv_error_set(kept, "%s", text);
}

static void a_search_finds_its_robots_calibration_and_no_other(void **state) {
    (void)state;
    FV_OWNED char *home = fv_duplicate_text(realpath(".", (char[4096]){0}));
    setenv("XDG_DATA_HOME", home, 1);
    TEST_WORLD(sim, ROOM(SMALL ", " MISFITS));
    run_fovea(0, "calibrate", "--robot", "sim:world.yaml", "--json");
    assert_true(test_number(test_line(0), "miss") < 0.5);
    assert_int_equal(json_array_size(test_array(test_line(0), "steps")), 4);
    const char *path = test_text(test_line(0), "output");

    fv_error message;
    fv_job job = {.on_message = keep_message, .user = &message};
    assert_ok(fv_job_gaze(&job, "sim:./world.yaml", NULL, fv_sim_robot(sim), &gaze, &test_error));
    assert_true(gaze.learned);
    assert_near(test_judge_gaze(sim, &gaze, FV_CAMERA_ZOOM).worst, 0, 1);
    assert_ok(fv_job_gaze(&job, "sim:other.yaml", NULL, fv_sim_robot(sim), &gaze, &test_error));
    assert_false(gaze.learned);

    TEST_WORLD(changed, ROOM(SMALL ", camera_view: 70"));
    assert_ok(fv_job_gaze(&job, "sim:world.yaml", NULL, fv_sim_robot(changed), &gaze, &test_error));
    assert_false(gaze.learned);
    assert_contains(message.message, "run `fovea calibrate` again");
    assert_fails(fv_job_gaze(&job, NULL, path, fv_sim_robot(changed), &gaze, &test_error),
                 FV_ERR_FORMAT, "a main camera of 240x180");
}

static void the_command_refuses_what_it_cannot_do(void **state) {
    (void)state;
    test_write_text("world.yaml", ROOM("rig: fixed"));
    run_fovea(2, "calibrate");
    run_fovea(1, "calibrate", "--robot", "sim:world.yaml", "--output", "head.yaml");
    assert_contains(test_stderr(), "no pan-tilt head");
    run_fovea(1, "calibrate", "--robot", "sim:world.yaml", "--output", "world.yaml");
    assert_contains(test_stderr(), "is not a calibration");
}

static void assert_refused(const char *good, const char *bad, const char *words) {
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file("head.yaml");
    memcpy(memmem(file.data, file.size, good, strlen(good)), bad, strlen(good));
    test_write_file("bad.yaml", file.data, file.size);
    assert_fails(fv_gaze_load("bad.yaml", &gaze, &test_error), FV_ERR_FORMAT, words);
}

static void a_damaged_file_is_refused_by_its_line(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM("camera_width: 64"));
    assert_ok(fv_gaze_nominal(fv_sim_robot(sim), &gaze, &test_error));
    assert_ok(fv_gaze_save("head.yaml", &gaze, &test_error));
    assert_refused("fovea_gaze: 1", "fovea_gaze: 2", "newer Fovea");
    assert_refused("gains: [1", "gains: [0", "bad.yaml:7:");
    assert_refused("x_axis: [1", "x_axis: [2", "right angles");
    assert_refused("- [1.29", "- [0.29", "zoom further");
    assert_fails(fv_gaze_load("world.yaml", &gaze, &test_error), FV_ERR_FORMAT,
                 "not a calibration");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_nominal_gaze_suits_a_true_head),
        scratch_test(one_learned_saccade_centres_a_target),
        scratch_test(a_lone_camera_on_a_head_that_overshoots_is_learned),
        scratch_test(faults_are_named),
        scratch_test(stopping_saves_nothing_and_sends_the_head_back),
        scratch_test(a_search_finds_its_robots_calibration_and_no_other),
        scratch_test(the_command_refuses_what_it_cannot_do),
        scratch_test(a_damaged_file_is_refused_by_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
