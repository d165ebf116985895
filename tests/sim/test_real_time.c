/* The pilot on robots that behave as real ones do, and beside other programs. */
#include "base/maths.h"
#include "sim/rig.h"

#include <stdio.h>

#define SHOE "- {shape: shoe, size: [0.27, 0.1, 0.1], at: [4.2, 2.6]}\n"

static void settle(rig *r) {
    for (double until = fv_sim_truth(r->sim).time + 1; fv_sim_truth(r->sim).time < until;)
        assert_ok(fv_pilot_step(r->pilot, &test_error));
}

static double aim_error(rig *r, fv_point2 face) {
    fv_point2 seen = fv_pose2_to_local(fv_sim_truth(r->sim).pose, face);
    return atan2(seen.y, seen.x) / FV_DEGREE;
}

static void scans_may_be_slow_fast_late_or_lost(void **state) {
    (void)state;
    static const struct {
        int rate, drops;
        size_t late;
        bool tells_age;
    } links[] = {{5, 0, 0, false}, {5, 2, 1, false}, {10, 3, 4, true}, {40, 1, 6, false}};
    for (size_t i = 0; i < FV_COUNT(links); i++) {
        char yaml[256];
        snprintf(yaml, sizeof yaml, TWO_ROOMS("at: [1, 1], laser_rate: %d") SHOE, links[i].rate);
        FV_SCOPED(close_rig)
        rig r = {.late = links[i].late, .drops = links[i].drops, .tells_age = links[i].tells_age};
        open_rig(&r, yaml);
        fv_explore_report report = explore(&r, 600);
        assert_int_equal(report.end, FV_EXPLORE_COMPLETE);
        assert_true(report.time < 100 && mapped(&r) > 0.99);
        const fv_point2 face = {1, 40};
        fv_pilot_go(r.pilot, (fv_point2){2, 1}, &face);
        assert_int_equal(finish_order(&r), FV_PILOT_DONE);
        settle(&r);
        assert_near(fv_pose2_distance(fv_sim_truth(r.sim).pose, (fv_pose2){2, 1, 0}), 0, 0.1);
        assert_near(aim_error(&r, face), 0, 3);
    }
}

static void a_laser_may_see_the_robots_own_posts(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.fault = POSTS, .until = INFINITY};
    open_rig(&r, TWO_ROOMS("at: [1, 1]"));
    assert_int_equal(explore(&r, 600).end, FV_EXPLORE_COMPLETE);
    assert_true(mapped(&r) > 0.99);
}

static void after_a_cut_link_it_goes_on_as_if_nothing_had_happened(void **state) {
    (void)state;
    double times[2];
    for (int cut = 0; cut < 2; cut++) {
        FV_SCOPED(close_rig) rig r = {.fault = cut ? LINK_CUT : SOUND, .from = 6, .until = 46};
        open_rig(&r, HALL);
        assert_int_equal(go(&r, 5.2, 1.5), FV_PILOT_DONE);
        assert_near(fv_sim_truth(r.sim).distance, 4.4, 0.15);
        times[cut] = fv_pilot_time(r.pilot);
    }
    assert_near(times[1] - times[0], 40, 1);
}

static void scans_that_are_too_old_are_not_driven_by(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.late = 15, .tells_age = true};
    open_rig(&r, HALL);
    fv_pilot_go(r.pilot, (fv_point2){3, 1.5}, NULL);
    assert_fails(try_order(&r), FV_ERR_IO, "1.5 s late");
    assert_near(fv_sim_truth(r.sim).distance, 0, 0);
}

static void short_moves_beside_a_table_are_quick_and_exact(void **state) {
    (void)state;
    static const fv_point2 goals[] = {{2.3, 1.5}, {2.3, 1.8}, {2.2, 1.4}, {2.3, 1.25}, {2, 1.25}};
    const fv_point2 face = {3.2, 1.5};
    FV_SCOPED(close_rig) rig r = {.robot.lockstep = true};
    open_rig(&r, HALL "things: [{shape: table, size: [0.8, 1.6, 0.75], at: [3, 1.5]}]");
    assert_int_equal(go(&r, 1.8, 1.5), FV_PILOT_DONE);
    for (size_t i = 0; i < FV_COUNT(goals); i++) {
        fv_pose2 from = fv_sim_truth(r.sim).pose;
        double way = atan2(goals[i].y - from.y, goals[i].x - from.x),
               began = fv_pilot_time(r.pilot);
        double turns = fabs(fv_wrap_yaw(way - from.yaw)) +
                       fabs(fv_wrap_yaw(atan2(face.y - goals[i].y, face.x - goals[i].x) - way));
        double at_top_speed =
            turns / r.robot.body.max_speed.turn +
            fv_point2_distance(fv_pose2_position(from), goals[i]) / r.robot.body.max_speed.forward;
        fv_pilot_go(r.pilot, goals[i], &face);
        assert_int_equal(finish_order(&r), FV_PILOT_DONE);
        assert_true(fv_pilot_time(r.pilot) - began < at_top_speed + 1.5);
        settle(&r);
        assert_near(fv_point2_distance(fv_pose2_position(fv_sim_truth(r.sim).pose), goals[i]), 0,
                    0.04);
        assert_near(aim_error(&r, face), 0, 1.5);
    }
    double yaw = fv_sim_truth(r.sim).pose.yaw;
    fv_pilot_turn(r.pilot, -7);
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    settle(&r);
    assert_near(fv_wrap_yaw(fv_sim_truth(r.sim).pose.yaw - yaw + 7), 0, 0.02);
    assert_int_equal(fv_sim_truth(r.sim).collisions, 0);
}

/* ---- Another node's map, and another navigator ---- */

static const fv_pose2 their_frame = {10, 20, 0.5};
static fv_grid their_map;

static fv_status locate(void *self, fv_fix *fix, fv_error *err) {
    (void)err;
    rig *r = self;
    *fix = (fv_fix){fv_pose2_compose(their_frame, fv_sim_truth(r->sim).pose), &their_map, 1};
    return FV_OK;
}

static void another_nodes_pose_and_map_are_used_with_what_the_laser_adds(void **state) {
    (void)state;
    assert_ok(fv_grid_create(70, 40, 0.1, their_frame, &their_map, &test_error));
    paint(&their_map, (fv_point2){0, 0}, (fv_point2){7, 4}, 0);
    FV_SCOPED(close_rig) rig r = {.robot.locate = locate, .offset = {3, 3, 3}};
    open_rig(&r, TWO_ROOMS("at: [1, 1]") SHOE);
    assert_null(fv_pilot_slam(r.pilot));
    fv_point2 goal = fv_pose2_to_world(their_frame, (fv_point2){5, 1});
    fv_pilot_go(r.pilot, goal, NULL);
    assert_ok(fv_pilot_step(r.pilot, &test_error));
    fv_route route = fv_pilot_route(r.pilot);
    assert_near(route.length, 7, 1);
    assert_near(fv_point2_distance(route.points[route.count - 1], goal), 0, 0);
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    assert_int_equal(fv_pilot_route(r.pilot).count, 0);
    assert_near(fv_pose2_distance(fv_sim_truth(r.sim).pose, (fv_pose2){5, 1, 0}), 0, 0.05);
    assert_int_equal(fv_sim_truth(r.sim).collisions, 0);
    assert_int_equal(fv_pilot_path_count(r.pilot), r.cycles);

    FV_SCOPED(close_rig) rig both = {.robot.locate = locate, .options.map = &their_map};
    assert_fails(try_rig(&both, HALL), FV_ERR_ARGUMENT, "from another node");
    fv_grid_free(&their_map);
}

/* It drives straight at its goal, sees nothing, and stops 0.2 m short. */
static struct {
    bool active, broken;
    fv_pose2 goal;
    size_t goals, drives;
} navigator;

static fv_status navigate(void *self, const fv_pose2 *goal, fv_error *err) {
    (void)err;
    rig *r = self;
    if (navigator.active) assert_int_equal(r->drives, navigator.drives);
    navigator.active = goal != NULL;
    navigator.drives = r->drives;
    navigator.goals += navigator.active;
    if (goal) navigator.goal = *goal;
    return FV_OK;
}

static void run_navigator(rig *r) {
    if (!navigator.active || navigator.broken) return;
    fv_point2 to = fv_pose2_to_local(fv_sim_truth(r->sim).pose, fv_pose2_position(navigator.goal));
    float bearing = (float)atan2(to.y, to.x);
    fv_velocity command = {fabsf(bearing) < 0.3f ? 0.3f : 0, 2 * bearing};
    if (hypot(to.x, to.y) < 0.2) command = (fv_velocity){0};
    assert_ok(fv_sim_robot(r->sim)->drive(r->sim, command, &test_error));
}

static void another_navigator_drives_and_is_watched(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.robot.navigate = navigate, .watch = run_navigator};
    open_rig(&r, HALL);
    const fv_point2 face = {4, 30};
    fv_pilot_go(r.pilot, (fv_point2){4, 1.5}, &face);
    assert_int_equal(finish_order(&r), FV_PILOT_DONE);
    assert_true(navigator.goals == 1 && !navigator.active);
    assert_true(fv_pose2_near(navigator.goal, (fv_pose2){4, 1.5, M_PI / 2}, 0.01, 0.01));
    assert_near(fv_sim_truth(r.sim).pose.x, 3.85, 0.1);
    assert_near(aim_error(&r, face), 0, 2);

    fv_pilot_go(r.pilot, (fv_point2){1, 1.5}, NULL);
    settle(&r);
    assert_true(navigator.active);
    assert_ok(fv_pilot_stop(r.pilot, &test_error));
    assert_false(navigator.active);

    navigator.broken = true;
    double began = fv_pilot_time(r.pilot);
    assert_int_equal(go(&r, 1, 1.5), FV_PILOT_STUCK);
    assert_near(fv_pilot_time(r.pilot) - began, 32, 3);
    assert_false(navigator.active);
    navigator.broken = false;
}

static void the_pilot_takes_over_before_a_hazard_that_the_navigator_cannot_see(void **state) {
    (void)state;
    FV_SCOPED(close_rig) rig r = {.robot.navigate = navigate, .watch = run_navigator};
    open_rig(&r, HALL "things: [{shape: drop, size: [1, 2, 1], at: [3, 1]}]");
    navigator.goals = 0;
    assert_int_equal(go(&r, 5.2, 1.5), FV_PILOT_DONE);
    assert_int_equal(navigator.goals, 1);
    assert_int_equal(fv_sim_truth(r.sim).collisions, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(scans_may_be_slow_fast_late_or_lost),
        scratch_test(a_laser_may_see_the_robots_own_posts),
        scratch_test(after_a_cut_link_it_goes_on_as_if_nothing_had_happened),
        scratch_test(scans_that_are_too_old_are_not_driven_by),
        scratch_test(short_moves_beside_a_table_are_quick_and_exact),
        scratch_test(another_nodes_pose_and_map_are_used_with_what_the_laser_adds),
        scratch_test(another_navigator_drives_and_is_watched),
        scratch_test(the_pilot_takes_over_before_a_hazard_that_the_navigator_cannot_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
