#include "mapping/pose.h"
#include "robot/sim/simulation.h"
#include "sim/worlds.h"

#define ROOM "room: [6, 4]\nrobot: {at: [1, 2]}\n"

static void the_base_speeds_up_within_its_limits_and_holds_its_command(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM);
    assert_near(test_drive(sim, 5, 0, 1).velocity.forward, 0.08, 1e-6);
    fv_robot_state later = test_wait(sim, 99);
    assert_near(later.time, 10, 1e-9);
    assert_near(later.velocity.forward, 0.3, 1e-6);
    assert_near(fv_sim_truth(sim).pose.x, 1 + 3 - 0.3 * 0.3 / (2 * 0.8), 0.005);
    assert_near(test_drive(sim, 0, -9, 10).velocity.turn, -M_PI / 3, 1e-6);
    assert_fails(fv_sim_robot(sim)->drive(sim, (fv_velocity){NAN, 0}, &test_error), FV_ERR_ARGUMENT,
                 "not a number");
    assert_near(test_wait(sim, 10).velocity.turn, 0, 0);
}

static void odometry_is_off_by_about_a_twentieth(void **state) {
    (void)state;
    enum { RUNS = 24 };
    test_write_text("world.yaml", ROOM);
    double squares = 0;
    for (uint64_t seed = 0; seed < RUNS; seed++) {
        FV_SCOPED(test_close_world) fv_sim *sim = NULL;
        assert_ok(fv_sim_open("world.yaml", seed, &sim, &test_error));
        assert_near(test_wait(sim, 1).odometry.x, 1, 0);
        double believed = test_drive(sim, 0.3f, 0, 35).odometry.x;
        squares += pow((believed - fv_sim_truth(sim).pose.x) / fv_sim_truth(sim).distance, 2);
    }
    assert_near(sqrt(squares / RUNS), 0.055, 0.015);
}

static void ram(const char *yaml, size_t collisions, double end) {
    TEST_WORLD(sim, yaml);
    assert_int_equal(test_drive(sim, 0.3f, 0, 130).bumper, collisions);
    assert_int_equal(fv_sim_truth(sim).collisions, collisions);
    assert_near(fv_sim_truth(sim).pose.x, end, 0.01);
    assert_false(test_drive(sim, -0.1f, 0, 12).bumper);
}

static void collisions_follow_the_true_shapes(void **state) {
    (void)state;
    const double untouched = 4.85;
    ram("room: [3, 4]\nrobot: {at: [1, 2]}", 1, 2.78);
    ram(ROOM "things: [{shape: can, size: [0.1, 0.1, 0.04], at: [3, 2]}]", 1, 2.73);
    ram(ROOM "things: [{shape: table, size: [1, 2, 0.75], at: [3, 2]}]", 1, 2.28);
    ram(ROOM "things: [{shape: table, size: [1, 2, 1.3], at: [3, 2]}]", 0, untouched);
    ram(ROOM "things: [{shape: box, size: [1, 2, 0.01], at: [3, 2]}]", 0, untouched);
    ram(ROOM "walkers: [{at: [3, 2], speed: 0}]", 1, 2.56);
}

static void the_cliff_sensor_warns_before_the_fall(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM "things: [{shape: drop, size: [1, 1, 0.5], at: [2.5, 2]}]");
    while (!test_drive(sim, 0.3f, 0, 1).cliff) assert_true(fv_sim_truth(sim).pose.x < 1.78);
    assert_int_equal(fv_sim_truth(sim).collisions, 0);
    test_wait(sim, 20);
    assert_int_equal(fv_sim_truth(sim).collisions, 1);
    test_drive(sim, -0.3f, 0, 20);
    assert_near(fv_sim_truth(sim).pose.x, 1.93, 0.01);
}

static void the_head_takes_its_time(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM);
    assert_ok(fv_sim_robot(sim)->aim(sim, (fv_head){FV_PI / 2, 0, 100}, &test_error));
    assert_near(test_wait(sim, 5).head.pan, M_PI / 4, 1e-5);
    assert_true(test_wait(sim, 8).head_moving);
    fv_robot_state end = test_wait(sim, 2);
    assert_false(end.head_moving);
    assert_near(end.head.zoom, 6, 0);
}

static void walkers_roam_and_touch_nothing(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM "things: [{shape: table, size: [1, 1, 0.7], at: [3, 2]}]\n"
                         "walkers: [{at: [5, 1]}, {at: [5, 3], speed: 1.4}]");
    double walked = 0, closest = INFINITY;
    for (int i = 0; i < 1200; i++) {
        fv_point2 before = sim->walkers[0].position;
        fv_scan scan = test_wait(sim, 1).scan;
        fv_point2 place = sim->walkers[0].position;
        double distance = fv_point2_distance(place, (fv_point2){1, 2});
        walked += fv_point2_distance(before, place);
        closest = fmin(closest, distance);
        assert_true(fv_scene_has_room(&sim->scene, place, FV_PERSON_RADIUS));
        long beam = lround((atan2(place.y - 2, place.x - 1) - scan.angle_min) / scan.angle_step);
        assert_true(scan.ranges[beam % 360] < distance - 0.1);
    }
    assert_true(walked > 40);
    assert_true(closest < 1 && closest > 0.6);
    assert_int_equal(fv_sim_truth(sim).collisions, 0);
}

static void the_mapped_share_counts_only_floor_that_the_disc_can_cover(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM "things: [{shape: box, size: [0.1, 3.6, 2], at: [4.05, 1.8]}]");
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_grid_create(20, 80, 0.05, (fv_pose2){0}, &map, &test_error));
    for (int i = 0; i < 20 * 80; i++) map.cells[i] = 0;
    double share;
    assert_ok(fv_sim_mapped_share(sim, &map, 0, &share, &test_error));
    assert_near(share, 0.25, 0.005);
    assert_ok(fv_sim_mapped_share(sim, &map, 0.2, &share, &test_error));
    assert_near(share, 1.175 / 4, 0.005);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_base_speeds_up_within_its_limits_and_holds_its_command),
        scratch_test(odometry_is_off_by_about_a_twentieth),
        scratch_test(collisions_follow_the_true_shapes),
        scratch_test(the_cliff_sensor_warns_before_the_fall),
        scratch_test(the_head_takes_its_time),
        scratch_test(walkers_roam_and_touch_nothing),
        scratch_test(the_mapped_share_counts_only_floor_that_the_disc_can_cover),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
