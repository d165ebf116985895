#include "robot/space.h"
#include "rosmsg/scans.h"
#include "support/check.h"

static fv_tf *tf;
static fv_scans scans;

static int make_tree(void **state) {
    (void)state;
    scans = (fv_scans){0};
    return fv_tf_create(&tf, NULL);
}

static int free_tree(void **state) {
    (void)state;
    fv_scans_free(&scans);
    fv_tf_destroy(tf);
    return 0;
}

static fv_status add(const char *parent, const char *child, double time, fv_msg_transform pose) {
    fv_msg_transform_stamped link = {{fv_msg_time_at(time), parent}, child, pose};
    return fv_tf_add(tf, &(fv_msg_tf){{&link, 1}}, time < 0, &test_error);
}

/* A time below 0 makes it static. */
static void put(const char *parent, const char *child, double time, fv_pose2 pose) {
    assert_ok(add(parent, child, time, fv_transform_from_pose2(pose)));
}

static void assert_pose(fv_pose2 got, fv_pose2 want) {
    assert_near(hypot(got.x - want.x, got.y - want.y), 0, 1e-6);
    assert_near(remainder(got.yaw - want.yaw, 2 * M_PI), 0, 1e-6);
}

static fv_pose2 find(const char *frame, const char *child, double time, fv_tf_answer answer) {
    fv_msg_transform transform;
    assert_int_equal(fv_tf_find(tf, frame, child, time, &transform), answer);
    return fv_transform_to_pose2(transform);
}

static void a_chain_is_interpolated_the_short_way_round(void **state) {
    (void)state;
    put("base", "laser", -1, (fv_pose2){1, 0, 0});
    put("/base", "camera", -1, (fv_pose2){0, 1, M_PI / 2});
    put("odom", "base", 10.4, (fv_pose2){4, 0, -3});
    put("odom", "base", 10, (fv_pose2){2, 0, 3});
    assert_pose(find("odom", "laser", 10.2, FV_TF_FOUND), (fv_pose2){2, 0, M_PI});
    assert_pose(find("laser", "odom", 10.2, FV_TF_FOUND), (fv_pose2){2, 0, M_PI});
    assert_pose(find("camera", "laser", 99, FV_TF_FOUND), (fv_pose2){-1, -1, -M_PI / 2});
    assert_pose(find("odom", "base", 11, FV_TF_NOT_YET), (fv_pose2){4, 0, -3});
    assert_pose(find("odom", "base", INFINITY, FV_TF_FOUND), (fv_pose2){4, 0, -3});
    assert_pose(find("odom", "base", 9, FV_TF_FORGOTTEN), (fv_pose2){2, 0, 3});
    find("map", "base", 10, FV_TF_UNCONNECTED);
}

static void history_is_bounded_and_restarts_when_the_clock_jumps_back(void **state) {
    (void)state;
    put("base", "laser", -1, (fv_pose2){1, 0, 0});
    for (int i = 0; i <= 2000; i++) put("odom", "base", i / 10.0, (fv_pose2){.x = i});
    assert_near(find("odom", "base", 170.05, FV_TF_FOUND).x, 1700.5, 1e-6);
    find("odom", "base", 100, FV_TF_FORGOTTEN);
    put("odom", "base", 180, (fv_pose2){0});
    assert_int_equal(fv_tf_jumps(tf), 1);
    assert_pose(find("odom", "laser", 190, FV_TF_NOT_YET), (fv_pose2){1, 0, 0});
}

static void loops_and_nonsense_are_refused(void **state) {
    (void)state;
    put("a", "b", 1, (fv_pose2){.x = 1});
    assert_fails(add("b", "a", 1, FV_TRANSFORM_IDENTITY), FV_ERR_FORMAT, "own ancestor");
    assert_fails(add("c", "c", 1, FV_TRANSFORM_IDENTITY), FV_ERR_FORMAT, "own ancestor");
    assert_fails(add("", "b", 1, FV_TRANSFORM_IDENTITY), FV_ERR_FORMAT, "no name");
    assert_fails(add("a", "b", 1, (fv_msg_transform){0}), FV_ERR_FORMAT, "not a pose");
    assert_fails(add("a", "b", 1, (fv_msg_transform){{NAN, 0, 0}, {.w = 1}}), FV_ERR_FORMAT,
                 "pose");
    assert_near(find("a", "b", 1, FV_TF_FOUND).x, 1, 0);
}

static void odometry_stands_in_until_tf_speaks(void **state) {
    (void)state;
    put("footprint", "base_link", -1, (fv_pose2){.x = 0.5});
    fv_msg_odometry odometry = {
        {{5, 0}, "wheels"}, "base_link", .pose.pose = {{2, 0, 0}, {.w = 1}}};
    assert_ok(fv_tf_add_odometry(tf, &odometry, &test_error));
    assert_string_equal(fv_tf_base(tf, "base_link"), "footprint");
    assert_near(find("wheels", "footprint", 5, FV_TF_FOUND).x, 1.5, 1e-9);
    put("wheels", "footprint", 5, (fv_pose2){.x = 7});
    assert_ok(fv_tf_add_odometry(tf, &odometry, &test_error));
    assert_near(find("wheels", "footprint", 5, FV_TF_FOUND).x, 7, 0);
}

static void poses_survive_the_quaternion(void **state) {
    (void)state;
    for (int i = 0; i < 64; i++) {
        fv_pose3 pose = fv_pose3_aimed((fv_point3){1, 2, 3}, (float)(i % 8) * FV_PI / 4,
                                       (float)(i >> 3) * FV_PI / 4);
        if (i % 3 == 0) pose = fv_pose3_optical(pose);
        fv_pose3 back = fv_transform_to_pose3(fv_transform_from_pose3(pose));
        assert_near(fv_dot3(back.x, pose.x) + fv_dot3(back.y, pose.y) + fv_dot3(back.z, pose.z), 3,
                    1e-5);
    }
}

static fv_status add_scan(double time, float angle_step, float time_step) {
    static const float ranges[361];
    fv_msg_laser_scan scan = {{fv_msg_time_at(time), "laser"},
                              .angle_max = 99,
                              angle_step,
                              time_step,
                              .range_max = 5,
                              {ranges, 361}};
    return fv_scans_add(&scans, tf, fv_duplicate(&scan, 1, sizeof scan), &test_error);
}

static void a_scan_waits_for_its_odometry_and_takes_its_mount(void **state) {
    (void)state;
    fv_placed_scan placed;
    put("odom", "base", 1, (fv_pose2){0});
    assert_ok(add_scan(1.5, 0.01f, 0.0005f));
    assert_false(fv_scans_next(&scans, tf, false, &placed));
    assert_ok(add("base", "laser", -1, (fv_msg_transform){{0.2, 0, 1}, {.y = 1}}));
    assert_false(fv_scans_next(&scans, tf, false, &placed));
    put("odom", "base", 2, (fv_pose2){.x = 4});
    assert_true(fv_scans_next(&scans, tf, false, &placed));
    assert_pose(placed.odometry, (fv_pose2){.x = 2});
    assert_pose(placed.scan.mount, (fv_pose2){0.2, 0, M_PI});
    assert_true(placed.scan.upside_down && !placed.mount_guessed);
    assert_int_equal(placed.scan.count, 361);
    assert_near(placed.scan.time_step, 0.0005, 1e-9);

    assert_ok(add_scan(1.5, 0.01f, 0.2f));
    assert_true(fv_scans_next(&scans, tf, false, &placed));
    assert_near(placed.scan.time_step, 0, 0);
    assert_fails(add_scan(1.6, NAN, 0), FV_ERR_FORMAT, "finite");
}

static void a_scan_after_a_jump_does_not_take_the_old_odometry(void **state) {
    (void)state;
    fv_placed_scan placed;
    put("base", "laser", -1, (fv_pose2){0});
    for (int time = 0; time <= 10; time++) put("odom", "base", time, (fv_pose2){.x = 100});
    assert_ok(add_scan(10.1, 0.01f, 0));
    assert_false(fv_scans_next(&scans, tf, false, &placed));
    assert_ok(add_scan(1, 0.01f, 0));
    assert_true(fv_scans_next(&scans, tf, false, &placed));
    assert_near(placed.odometry.x, 100, 0);
    assert_false(fv_scans_next(&scans, tf, false, &placed));
    put("odom", "base", 1, (fv_pose2){.x = 3});
    assert_true(fv_scans_next(&scans, tf, false, &placed));
    assert_near(placed.odometry.x, 3, 0);
}

static void scans_on_another_clock_are_counted_out(void **state) {
    (void)state;
    fv_placed_scan placed;
    put("odom", "base", 1, (fv_pose2){0});
    for (int i = 0; i < 300; i++) {
        assert_ok(add_scan(50, 0.01f, 0));
        assert_false(fv_scans_next(&scans, tf, false, &placed));
    }
    assert_false(fv_scans_next(&scans, tf, true, &placed));
    assert_int_equal(scans.unplaced, 300);
    assert_false(scans.lacks_base);
}

#define tree_test(function) cmocka_unit_test_setup_teardown(function, make_tree, free_tree)

int main(void) {
    const struct CMUnitTest tests[] = {
        tree_test(a_chain_is_interpolated_the_short_way_round),
        tree_test(history_is_bounded_and_restarts_when_the_clock_jumps_back),
        tree_test(loops_and_nonsense_are_refused),
        tree_test(odometry_stands_in_until_tf_speaks),
        tree_test(poses_survive_the_quaternion),
        tree_test(a_scan_waits_for_its_odometry_and_takes_its_mount),
        tree_test(a_scan_after_a_jump_does_not_take_the_old_odometry),
        tree_test(scans_on_another_clock_are_counted_out),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
