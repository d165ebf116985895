#include "base/maths.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "support/laser.h"

#include <string.h>

typedef struct {
    fv_grid plan;
    test_drive drive;
} ring;

static int drive_ring(void **state) {
    static ring shared;
    shared.plan = test_ring_plan();
    shared.drive = test_ring_drive(&shared.plan, test_hobby_rig());
    *state = &shared;
    return 0;
}

static int free_ring(void **state) {
    ring *shared = *state;
    test_drive_free(&shared->drive);
    fv_grid_free(&shared->plan);
    return 0;
}

/* Maps a drive, frees it, and returns the worst error of the refined path. */
static double worst_error_of(test_drive drive, fv_slam_options options) {
    fv_slam *slam = test_map_drive(&drive, options);
    assert_ok(fv_slam_refine(slam, &test_error));
    double worst = test_worst_error(&drive, slam);
    fv_slam_destroy(slam);
    test_drive_free(&drive);
    return worst;
}

static void maps_a_ring_that_odometry_loses(void **state) {
    const ring *shared = *state;
    const test_reading *last = &shared->drive.items[shared->drive.count - 1];
    assert_true(fv_pose2_distance(last->odometry, last->truth) > 2);

    fv_slam *slam = test_map_drive(&shared->drive, fv_slam_defaults());
    assert_near(fv_pose2_distance(fv_slam_pose(slam), last->truth), 0, 0.04);
    assert_ok(fv_slam_refine(slam, &test_error));
    assert_near(test_worst_error(&shared->drive, slam), 0, 0.06);

    const fv_grid *map, *plan = &shared->plan;
    assert_ok(fv_slam_map(slam, &map, &test_error));
    double floor_cells = 0, mapped_free = 0;
    for (fv_cell at = {0}; at.y < plan->height; at.y++)
        for (at.x = 0; at.x < plan->width; at.x++) {
            if (fv_grid_at(plan, at) != FV_FREE) continue;
            floor_cells++;
            mapped_free += fv_grid_occupancy(map, fv_grid_centre(plan, at)) == FV_FREE;
        }
    assert_near(mapped_free / floor_cells, 1, 0.05);
    assert_int_equal(fv_grid_occupancy(map, (fv_point2){8, 5}), FV_UNKNOWN);
    assert_true(fv_grid_occupancy(map, (fv_point2){8, 2.98}) == FV_OCCUPIED ||
                fv_grid_occupancy(map, (fv_point2){8, 3.02}) == FV_OCCUPIED);
    fv_slam_destroy(slam);
}

static void the_papers_method_maps_it_too(void **state) {
    const ring *shared = *state;
    fv_slam_options options = fv_slam_defaults();
    options.method = FV_METHOD_PAPER;
    assert_near(worst_error_of(test_ring_drive(&shared->plan, test_hobby_rig()), options), 0, 0.08);
}

static void the_thread_count_changes_nothing(void **state) {
    const ring *shared = *state;
    fv_slam *slams[2];
    for (int i = 0; i < 2; i++) {
        fv_set_threads(i == 0 ? 1 : 5);
        slams[i] = test_map_drive(&shared->drive, fv_slam_defaults());
        assert_ok(fv_slam_refine(slams[i], &test_error));
    }
    fv_set_threads(0);
    for (size_t scan = 0; scan < shared->drive.count; scan++) {
        fv_timed_pose one = fv_slam_scan_pose(slams[0], scan),
                      many = fv_slam_scan_pose(slams[1], scan);
        assert_memory_equal(&one, &many, sizeof one);
    }
    for (int i = 0; i < 2; i++) fv_slam_destroy(slams[i]);
}

/* Its corridors are bare and longer than the laser's range, and the wheels slip only in them. */
static test_drive drive_with_slip(void) {
    static const fv_point2 route[] = {{1, 1}, {29, 1}, {29, 9}, {1, 9}, {1, 1}, {4, 1}};
    fv_grid plan = test_plan(30, 10);
    test_plan_block(&plan, 2, 2, 26, 6);
    test_plan_block(&plan, 0, 2.5, 0.4, 0.6);
    test_rig rig = test_hobby_rig();
    rig.range = 3.5f;
    test_drive drive = test_drive_through(&plan, rig, route, FV_COUNT(route));
    fv_grid_free(&plan);
    fv_pose2 before = drive.items[0].odometry;
    for (test_reading *at = drive.items + 1; at < drive.items + drive.count; at++) {
        fv_pose2 step = fv_pose2_between(before, at->odometry);
        if (at->truth.y > 8 && fabs(at->truth.x - 15) < 7.5) step.x *= 1.1;
        before = at->odometry;
        at->odometry = fv_pose2_compose(at[-1].odometry, step);
    }
    return drive;
}

static size_t count_differences(const fv_grid *map, const fv_grid *other) {
    size_t count = 0;
    for (fv_cell at = {0}; at.y < map->height; at.y++)
        for (at.x = 0; at.x < map->width; at.x++)
            count += fv_grid_at(map, at) != fv_grid_occupancy(other, fv_grid_centre(map, at));
    return count;
}

static void closing_a_loop_moves_anchors_and_redraws_the_map(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_with_slip();
    fv_slam *live = test_map_drive(&(test_drive){0}, fv_slam_defaults());
    const fv_grid *map, *fresh;
    fv_anchor anchor = {0};
    fv_pose2 seen = {0}, truth = {0}, ahead = {.x = 0.5};
    for (const test_reading *at = drive.items; at < drive.items + drive.count; at++) {
        assert_ok(fv_slam_add_scan(live, &at->scan, at->odometry, &test_error));
        assert_ok(fv_slam_map(live, &map, &test_error));
        if (anchor.scan > 0 || at->truth.x > 1.1 || at->truth.y < 8) continue;
        seen = fv_pose2_compose(fv_slam_pose(live), ahead);
        truth = fv_pose2_compose(at->truth, ahead);
        anchor = fv_slam_anchor(live, seen);
    }
    assert_true(fv_pose2_distance(seen, truth) > 1);
    assert_near(fv_pose2_distance(fv_slam_anchor_pose(live, anchor), truth), 0, 0.2);
    assert_near(fv_pose2_distance(fv_slam_pose(live), drive.items[drive.count - 1].truth), 0, 0.05);

    fv_slam *at_once = test_map_drive(&drive, fv_slam_defaults());
    assert_ok(fv_slam_map(live, &map, &test_error));
    assert_ok(fv_slam_map(at_once, &fresh, &test_error));
    assert_in_range(count_differences(map, fresh), 0, fv_grid_area(fresh) / 200);
    fv_slam_destroy(live);
    fv_slam_destroy(at_once);
}

static void walkers_do_not_drag_the_robot_along_a_bare_corridor(void **state) {
    (void)state;
    static const fv_point2 route[] = {{1, 1}, {29, 1.2}};
    FV_SCOPED(fv_grid_free) fv_grid plan = test_plan(30, 2.2);
    test_rig rig = test_hobby_rig();
    rig.walkers = 3;
    rig.stride = 0.05;
    FV_SCOPED(test_drive_free)
    test_drive drive = test_drive_through(&plan, rig, route, FV_COUNT(route));
    fv_slam *slam = test_map_drive(&drive, fv_slam_defaults());
    assert_near(test_worst_error(&drive, slam), 0, 0.5);
    const fv_grid *map;
    assert_ok(fv_slam_map(slam, &map, &test_error));
    for (int step = 20; step < 560; step++)
        assert_int_equal(fv_grid_occupancy(map, (fv_point2){0.05 * step, 1.1}), FV_FREE);
    fv_slam_destroy(slam);
}

static void odometry_that_stalls_or_is_reset_is_bridged(void **state) {
    const ring *shared = *state;
    test_drive drive = test_ring_drive(&shared->plan, test_hobby_rig());
    for (size_t i = 60; i < 66; i++) drive.items[i].odometry = drive.items[59].odometry;
    for (size_t reset = 100; reset <= 130; reset += 30) {
        fv_pose2 zero = drive.items[reset].odometry;
        for (size_t i = reset; i < drive.count; i++)
            drive.items[i].odometry = fv_pose2_between(zero, drive.items[i].odometry);
    }
    assert_near(worst_error_of(drive, fv_slam_defaults()), 0, 0.06);
}

static void reversing_reported_as_forward_is_seen_through(void **state) {
    const ring *shared = *state;
    enum { OUT = 100 };
    test_drive drive = test_ring_drive(&shared->plan, test_hobby_rig());
    for (size_t i = 1; i <= OUT; i++) {
        test_reading *back = &drive.items[OUT + i];
        const test_reading *out = &drive.items[OUT - i];
        memcpy(back->ranges, out->ranges, out->scan.count * sizeof *out->ranges);
        back->truth = out->truth;
        fv_pose2 forward = {.x = fv_pose2_distance(out->truth, out[1].truth)};
        back->odometry = fv_pose2_compose(back[-1].odometry, forward);
    }
    test_drive there_and_back = {.items = drive.items, .count = 2 * OUT + 1};
    fv_slam *slam = test_map_drive(&there_and_back, fv_slam_defaults());
    assert_near(test_worst_error(&there_and_back, slam), 0, 0.06);
    fv_slam_destroy(slam);
    test_drive_free(&drive);
}

static double mean_heading_error(const test_drive *drive) {
    fv_slam *slam = test_map_drive(drive, fv_slam_defaults());
    double sum = 0;
    for (size_t i = 0; i < drive->count; i++)
        sum += fabs(fv_pose2_between(drive->items[i].truth, fv_slam_scan_pose(slam, i).pose).yaw);
    fv_slam_destroy(slam);
    return sum / (double)drive->count;
}

static void the_turn_during_a_slow_sweep_is_taken_out(void **state) {
    const ring *shared = *state;
    static const fv_point2 route[] = {{1.5, 1.4}, {2, 1.4}, {1.5, 1.5}, {2, 1.4}, {1.5, 1.5}};
    test_rig rig = test_hobby_rig();
    rig.slow_sweep = true;
    FV_SCOPED(test_drive_free)
    test_drive drive = test_drive_through(&shared->plan, rig, route, FV_COUNT(route));
    assert_near(mean_heading_error(&drive), 0, 0.004);
    for (size_t i = 0; i < drive.count; i++) drive.items[i].scan.time_step = 0;
    assert_true(mean_heading_error(&drive) > 0.02);
}

static void nonsense_is_refused_and_changes_nothing(void **state) {
    const ring *shared = *state;
    fv_slam *slam;
    fv_slam_options options = fv_slam_defaults();
    options.resolution = 0;
    assert_fails(fv_slam_create(&options, &slam, &test_error), FV_ERR_ARGUMENT, "resolution");

    slam = test_map_drive(&(test_drive){0}, fv_slam_defaults());
    fv_scan scan = shared->drive.items[0].scan;
    assert_fails(fv_slam_add_scan(slam, &scan, (fv_pose2){.x = NAN}, &test_error), FV_ERR_ARGUMENT,
                 "odometry");
    scan.angle_step = 0;
    assert_fails(fv_slam_add_scan(slam, &scan, (fv_pose2){0}, &test_error), FV_ERR_ARGUMENT,
                 "angle_step");
    scan.count = FV_MAX_BEAMS + 1;
    assert_fails(fv_slam_add_scan(slam, &scan, (fv_pose2){0}, &test_error), FV_ERR_ARGUMENT,
                 "limit");
    assert_int_equal(fv_slam_scan_count(slam), 0);

    const fv_grid *map;
    assert_ok(fv_slam_refine(slam, &test_error));
    assert_ok(fv_slam_map(slam, &map, &test_error));
    assert_int_equal(fv_grid_occupancy(map, (fv_point2){0}), FV_UNKNOWN);
    fv_slam_destroy(slam);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(maps_a_ring_that_odometry_loses),
        cmocka_unit_test(the_papers_method_maps_it_too),
        cmocka_unit_test(the_thread_count_changes_nothing),
        cmocka_unit_test(closing_a_loop_moves_anchors_and_redraws_the_map),
        cmocka_unit_test(walkers_do_not_drag_the_robot_along_a_bare_corridor),
        cmocka_unit_test(odometry_that_stalls_or_is_reset_is_bridged),
        cmocka_unit_test(reversing_reported_as_forward_is_seen_through),
        cmocka_unit_test(the_turn_during_a_slow_sweep_is_taken_out),
        cmocka_unit_test(nonsense_is_refused_and_changes_nothing),
    };
    return cmocka_run_group_tests(tests, drive_ring, free_ring);
}
