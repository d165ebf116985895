/* The pilot and the explorer, on the simulated robot. */
#include "base/maths.h"
#include "sim/rig.h"

#include <stdio.h>

static size_t collisions_in_crossing(const char *robot, const char *things) {
    char yaml[512];
    snprintf(yaml, sizeof yaml, "room: [6, 3]\nrobot: {at: [0.8, 1.5], %s}\nthings: [%s]", robot,
             things);
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, yaml);
    assert_int_equal(go(&r, 5.2, 1.5), FV_PILOT_DONE);
    assert_int_equal(go(&r, 0.8, 1.5), FV_PILOT_DONE);
    return fv_sim_truth(r.sim).collisions;
}

static const char *const shoe = "{shape: shoe, size: [0.27, 0.1, 0.1], at: [3, 1.5]}";
static const char *const stairs = "{shape: drop, size: [1, 2, 1], at: [3, 1]}";

static void it_goes_round_what_the_laser_cannot_see(void **state) {
    (void)state;
    const char *const hazards[] = {shoe, stairs,
                                   "{shape: box, size: [0.06, 0.06, 0.03], at: [3, 1.5]}",
                                   "{shape: table, size: [0.8, 1.9, 0.75], at: [3, 1]}",
                                   "{shape: box, size: [0.3, 2, 0.03], above: 0.98, at: [3, 1]}"};
    for (size_t i = 0; i < FV_COUNT(hazards); i++)
        assert_int_equal(collisions_in_crossing("rig: fixed", hazards[i]), 0);
    assert_int_equal(collisions_in_crossing("floor_camera: no, camera_tilt: -35", shoe), 0);
}

static void with_no_depth_it_learns_from_its_bumper_and_cliff_sensors(void **state) {
    (void)state;
    assert_in_range(collisions_in_crossing("rig: fixed, floor_camera: no", shoe), 1, 3);
    assert_int_equal(collisions_in_crossing("rig: fixed, floor_camera: no", stairs), 0);
}

static void it_ends_facing_what_it_was_told_to(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, HALL);
    assert_int_equal(go(&r, 1.5, 1.5), FV_PILOT_DONE);
    fv_pilot_go(r.pilot, (fv_point2){2, 1}, &(fv_point2){2, 30});
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    assert_near(fv_sim_truth(r.sim).pose.yaw, M_PI / 2, 0.15);
}

static void a_way_that_is_closed_is_given_up(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, HALL "things: [{shape: box, size: [0.1, 3, 0.06], at: [4, 1.5]}]");
    assert_int_equal(go(&r, 5.2, 1.5), FV_PILOT_NO_ROUTE);
    assert_int_equal(go(&r, 50, 1.5), FV_PILOT_NO_ROUTE);
    assert_int_equal(fv_sim_truth(r.sim).collisions, 0);
}

static void it_does_not_drive_toward_minus_infinity(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.fault = TOO_CLOSE_AHEAD, .until = 200};
    open_rig(&r, HALL);
    assert_int_equal(go(&r, 5.2, 1.5), FV_PILOT_STUCK);
    assert_near(fv_sim_truth(r.sim).distance, 0, 0);
}

static void a_start_against_a_wall_with_half_a_laser_maps_it_all(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, TWO_ROOMS("at: [0.24, 0.24], turn: -135, laser_view: 180"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_true(mapped(&r) > 0.99);
}

static void it_waits_for_a_laser_that_starts_late(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.fault = BLIND, .until = 8};
    open_rig(&r, TWO_ROOMS("at: [1, 1]"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_true(mapped(&r) > 0.99);
}

static void it_gets_back_through_a_door_with_five_centimetres_on_each_side(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, HALL "things:\n- {shape: box, size: [0.1, 2, 2], at: [3, 1]}\n"
                      "- {shape: box, size: [0.1, 0.46, 2], at: [3, 2.77]}");
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_true(mapped(&r) > 0.99);
}

static void two_equal_frontiers_are_taken_in_turn(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.fault = CLOCK_STEPS_BACK, .from = 20, .until = INFINITY};
    open_rig(&r, "room: [12, 1.6]\nrobot: {at: [6, 0.8], turn: 90, laser_range: 3}\nthings:\n"
                 "- {shape: box, size: [0.3, 0.2, 2], at: [4.5, 0.1]}\n"
                 "- {shape: box, size: [0.3, 0.2, 2], at: [7.5, 0.1]}");
    fv_explore_report report = explore(&r, 600);
    assert_int_equal(report.end, FV_EXPLORE_COMPLETE);
    assert_near(report.time, fv_sim_truth(r.sim).time, 0.2);
    assert_true(fv_sim_truth(r.sim).distance < 19);
}

static void what_cannot_be_reached_is_reported(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, TWO_ROOMS("at: [1, 1]") "- {shape: drop, size: [0.6, 1, 1], at: [3, 3.5]}");
    fv_explore_report report = explore(&r, 600);
    assert_int_equal(report.end, FV_EXPLORE_UNREACHABLE);
    assert_true(report.time < 200);
    const fv_frontier *left;
    size_t count;
    assert_ok(fv_explorer_frontiers(r.explorer, &left, &count, &test_error));
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) assert_true(left[i].position.x > 3);
}

/* The laser gives no reading of anything past x = 4.5 m. */
static void blacken_far_end(rig *r) {
    size_t slot = (r->cycles - 1) % RIG_QUEUE;
    const fv_scan *scan = &r->queue[slot].scan;
    fv_pose2 pose = fv_sim_truth(r->sim).pose;
    for (int i = 0; i < RIG_BEAMS; i++) {
        double bearing = pose.yaw + scan->angle_min + (double)i * scan->angle_step;
        if (pose.x + r->ranges[slot][i] * cos(bearing) > 4.5) r->ranges[slot][i] = NAN;
    }
}

static void a_frontier_that_is_still_there_on_arrival_is_given_up(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.watch = blacken_far_end};
    open_rig(&r, HALL);
    fv_explore_report report = explore(&r, 600);
    assert_int_equal(report.end, FV_EXPLORE_UNREACHABLE);
    assert_true(report.distance > 4 && report.time < 200);
    const fv_frontier *left;
    size_t count;
    assert_ok(fv_explorer_frontiers(r.explorer, &left, &count, &test_error));
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++) assert_true(left[i].position.x > 4);
}

static void spoil_stamps(rig *r) {
    fv_robot_state *now = &r->queue[(r->cycles - 1) % RIG_QUEUE];
    if (r->cycles % 10) return;
    double before = r->queue[(r->cycles - 2) % RIG_QUEUE].time;
    now->scan.time = now->time = r->cycles % 20 ? before : before - 0.5;
}

static void a_stamp_that_repeats_or_steps_back_still_moves_time_on(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.watch = spoil_stamps};
    open_rig(&r, HALL);
    assert_int_equal(go(&r, 1.5, 1.5), FV_PILOT_DONE);
    fv_pilot_go(r.pilot, (fv_point2){5, 1.5}, NULL);
    while (fv_pilot_status(r.pilot) == FV_PILOT_BUSY) {
        double before = fv_pilot_time(r.pilot);
        assert_ok(fv_pilot_step(r.pilot, &test_error));
        assert_true(fv_pilot_time(r.pilot) > before);
    }
    assert_int_equal(fv_pilot_status(r.pilot), FV_PILOT_DONE);
    assert_near(fv_sim_truth(r.sim).pose.x, 5, 0.15);
}

static void the_time_limit_still_brings_it_home(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {0};
    open_rig(&r, TWO_ROOMS("at: [1, 1]"));
    fv_explore_report report = explore(&r, 14);
    assert_int_equal(report.end, FV_EXPLORE_TIME_LIMIT);
    assert_true(report.distance > 2);
}

static void a_laser_that_dies_stops_the_base(void **state) {
    (void)state;
    for (fault kind = BLIND; kind <= DEAD; kind++) {
        FV_SCOPED(close_rig) rig r = {.fault = kind, .from = 11, .until = INFINITY};
        open_rig(&r, TWO_ROOMS("at: [1, 1]"));
        fv_explore_options options = fv_explore_defaults();
        fv_explore_report report;
        assert_fails(fv_explore(r.explorer, &options, &report, &test_error), FV_ERR_IO,
                     "the laser");
        assert_int_equal(report.end, FV_EXPLORE_FAILED);
        assert_near(report.distance, 0.9, 0.6);
        assert_true(r.command.forward == 0 && r.command.turn == 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(it_goes_round_what_the_laser_cannot_see),
        scratch_test(with_no_depth_it_learns_from_its_bumper_and_cliff_sensors),
        scratch_test(it_gets_back_through_a_door_with_five_centimetres_on_each_side),
        scratch_test(it_ends_facing_what_it_was_told_to),
        scratch_test(a_way_that_is_closed_is_given_up),
        scratch_test(it_does_not_drive_toward_minus_infinity),
        scratch_test(a_start_against_a_wall_with_half_a_laser_maps_it_all),
        scratch_test(it_waits_for_a_laser_that_starts_late),
        scratch_test(two_equal_frontiers_are_taken_in_turn),
        scratch_test(what_cannot_be_reached_is_reported),
        scratch_test(a_frontier_that_is_still_there_on_arrival_is_given_up),
        scratch_test(a_stamp_that_repeats_or_steps_back_still_moves_time_on),
        scratch_test(the_time_limit_still_brings_it_home),
        scratch_test(a_laser_that_dies_stops_the_base),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
