/* Searches by robots that lack a part, or whose parts fall short. */
#include "sim/searches.h"

#define PASSAGE                                                                                    \
    "{shape: box, size: [3.9, 0.2, 2], at: [2, 1.2]}, {shape: box, size: [3.9, 0.2, 2], at: [2, "  \
    "0.2]}"
#define SLIPPER(x, y) "{shape: box, size: [0.25, 0.25, 0.08], at: [" #x ", " #y "]}, "

static void calibration_leaves_the_stereo_baseline_alone(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "head_error: {shift: [0, -0.03, 0]}", CEREAL_ON_THE_TABLE);
    run.robot.body.has_camera[FV_CAMERA_DEPTH] = false;
    fv_gaze gaze;
    assert_ok(fv_gaze_nominal(&run.robot, &gaze, &test_error));
    gaze.neck.origin.y -= 0.03f;
    gaze.learned = true;
    run.options.gaze = &gaze;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
}

static fv_status sense_head_on_guard(void *sim, fv_robot_state *state, fv_error *err) {
    fv_status status = fv_sim_robot(sim)->sense(sim, state, err);
    if (state->velocity.forward > 0.15f)
        assert_true(fabsf(state->head.pan) < 0.2f && state->head.tilt < -0.5f);
    return status;
}

static void with_no_floor_camera_the_head_watches_the_way(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "floor_camera: false",
            SLIPPER(1.3, 1.3) SLIPPER(2.7, 2) SLIPPER(3, 1.2) CEREAL_IN_THE_CORNER);
    run.robot.sense = sense_head_on_guard;
    run.options.return_home = true;
    run_to_the_end(&run, false);
    assert_found_at(&run, in_the_corner);
    assert_true(run.view.home);
}

static fv_status aim_short(void *sim, fv_head target, fv_error *err) {
    target.tilt -= 4 * (float)FV_DEGREE;
    return fv_sim_robot(sim)->aim(sim, target, err);
}

static void a_head_that_sags_still_takes_pictures(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_ON_THE_TABLE);
    run.robot.aim = aim_short;
    run.options.time_limit = 120;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
}

/* As over ROS 2, where each command starts a move that takes a while, however short it is. */
static int cycles_since_aim;

static fv_status aim_afresh(void *sim, fv_head target, fv_error *err) {
    cycles_since_aim = 0;
    return fv_sim_robot(sim)->aim(sim, target, err);
}

static fv_status sense_slow_head(void *sim, fv_robot_state *state, fv_error *err) {
    fv_status status = fv_sim_robot(sim)->sense(sim, state, err);
    state->head_moving = state->head_moving || ++cycles_since_aim < 3;
    return status;
}

static void a_head_is_left_to_come_to_rest(void **state) {
    (void)state;
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_ON_THE_TABLE);
    run.robot.aim = aim_afresh;
    run.robot.sense = sense_slow_head;
    run.options.time_limit = 120;
    run_to_the_end(&run, false);
    assert_found_at(&run, on_the_table);
}

static void a_head_needs_neither_zoom_nor_depth(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    for (int zooms = 0; zooms < 2; zooms++) {
        TRIAL(run);
        prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", CEREAL_ON_THE_TABLE);
        bool *has_camera = run.robot.body.has_camera;
        has_camera[FV_CAMERA_ZOOM] = zooms;
        has_camera[FV_CAMERA_DEPTH] = has_camera[FV_CAMERA_RIGHT] = !zooms;
        run_to_the_end(&run, false);
        assert_found_at(&run, on_the_table);
    }
}

static void a_low_fixed_camera_finds_what_is_on_the_floor(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT,
            "rig: fixed, height: 0.3, radius: 0.17, camera_tilt: 0, floor_camera: false",
            CEREAL_IN_THE_CORNER);
    run_to_the_end(&run, false);
    assert_found_at(&run, in_the_corner);
}

static void a_remembered_place_out_of_reach_is_not_recalled(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_PAPER, "rig: foveal", TABLE ", {" OTHER_CEREAL ", " ON_THE_TABLE "}");
    run.options.last_seen = &(fv_last_seen){"cereal", {30, 30, 0.1f}};
    run.options.last_seen_count = 1;
    run.options.coverage = 0.4;
    run.options.time_limit = 100;
    run_to_the_end(&run, false);
    assert_true(run.view.look_count > 0);
    for (size_t i = 0; i < run.phase_count; i++)
        assert_int_not_equal(run.phases[i], FV_SEARCH_RECALLING);
}

/* Someone stands in its way for a while, once it has set out. */
static fv_status drive_held(void *sim, fv_velocity velocity, fv_error *err) {
    static int held_cycles;
    if (velocity.forward > 0 && fv_sim_truth(sim).distance > 0.2 && held_cycles++ < 600)
        velocity.forward = 0;
    return fv_sim_robot(sim)->drive(sim, velocity, err);
}

static void being_held_up_does_not_end_the_search(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(run);
    prepare(&run, FV_METHOD_DEFAULT, "rig: foveal", PASSAGE);
    run.robot.drive = drive_held;
    run_to_the_end(&run, false);
    assert_int_equal(run.view.end, FV_SEARCH_EXHAUSTED);
    assert_true(run.view.covered > 0.7);
}

static void it_gets_home_when_time_is_up_before_it_is_localised(void **state) {
    (void)state;
    test_skip_if_sanitized();
    teach_cereal();
    TRIAL(mapping);
    TRIAL(run);
    prepare(&mapping, FV_METHOD_DEFAULT, "rig: fixed", PARTITION);
    prepare(&run, FV_METHOD_DEFAULT, "rig: fixed", PARTITION);
    mapping.options.time_limit = 40;
    run_to_the_end(&mapping, false);
    fv_grid turned = *mapping.view.map;
    turned.origin = (fv_pose2){2, -1, 1.2};
    fv_pilot_options piloting = fv_pilot_defaults();
    piloting.map = &turned;
    fv_pilot_destroy(run.pilot);
    assert_ok(fv_pilot_create(&run.robot, &piloting, &run.pilot, &test_error));
    assert_false(fv_pilot_is_localised(run.pilot));
    run.options.time_limit = 0.5;
    run.options.return_home = true;
    run_to_the_end(&run, false);
    assert_true(run.view.home);
    assert_near(fv_sim_truth(run.sim).pose.x, 0.7, 0.3);
    assert_near(fv_sim_truth(run.sim).pose.y, 0.7, 0.3);
}

int main(void) {
    setenv("FOVEA_FEATURES", "histogram,sift", 1);
    const struct CMUnitTest tests[] = {
        scratch_test(calibration_leaves_the_stereo_baseline_alone),
        scratch_test(with_no_floor_camera_the_head_watches_the_way),
        scratch_test(a_head_that_sags_still_takes_pictures),
        scratch_test(a_head_is_left_to_come_to_rest),
        scratch_test(a_head_needs_neither_zoom_nor_depth),
        scratch_test(a_low_fixed_camera_finds_what_is_on_the_floor),
        scratch_test(a_remembered_place_out_of_reach_is_not_recalled),
        scratch_test(being_held_up_does_not_end_the_search),
        scratch_test(it_gets_home_when_time_is_up_before_it_is_localised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
