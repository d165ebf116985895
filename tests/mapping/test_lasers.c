/* Scans as real drivers send them. */
#include "base/maths.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "support/laser.h"

enum { BEAMS = 360, QUARTER = BEAMS / 4 };

/* Along one side of the ring and around a corner. */
static test_drive drive_with(int beams) {
    static const fv_point2 route[] = {{9, 1.4}, {14.4, 1.6}, {14.4, 5}};
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    test_rig rig = test_hobby_rig();
    rig.beams = beams;
    return test_drive_through(&plan, rig, route, FV_COUNT(route));
}

static fv_grid map_of(const test_drive *drive) {
    fv_slam *slam = test_map_drive(drive, fv_slam_defaults());
    const fv_grid *map;
    fv_grid copy;
    assert_ok(fv_slam_map(slam, &map, &test_error));
    assert_ok(fv_grid_copy(map, &copy, &test_error));
    fv_slam_destroy(slam);
    return copy;
}

static void assert_followed(const test_drive *drive) {
    fv_slam *slam = test_map_drive(drive, fv_slam_defaults());
    assert_near(test_worst_error(drive, slam), 0, 0.04);
    for (size_t i = 0; i < drive->count; i++)
        assert_near(fv_slam_scan_pose(slam, i).time, drive->items[i].scan.time, 0);
    fv_slam_destroy(slam);
}

static void the_beam_count_may_vary(void **state) {
    (void)state;
    test_drive drives[] = {drive_with(455), drive_with(460), drive_with(453)};
    for (size_t i = 0; i < drives[0].count; i++)
        drives[0].items[i].scan = drives[i % 3].items[i].scan;
    drives[0].items[20].scan.count = 0;
    assert_followed(&drives[0]);
    for (size_t i = 0; i < FV_COUNT(drives); i++) test_drive_free(&drives[i]);
}

/* The map of a robot that stands at the origin and gets the same scan some times. */
static fv_grid stand_with(const float *ranges, size_t count, size_t times) {
    test_reading readings[8];
    for (size_t i = 0; i < times; i++)
        readings[i] = (test_reading){.scan = {.ranges = ranges,
                                              .count = count,
                                              .angle_step = 2 * FV_PI / BEAMS,
                                              .range_min = 0.2f,
                                              .range_max = 10}};
    return map_of(&(test_drive){.items = readings, .count = times});
}

static size_t count_cells(const fv_grid *map, fv_occupancy kind) {
    size_t count = 0;
    for (size_t i = 0; i < fv_grid_area(map); i++)
        count += fv_grid_classify(map, map->cells[i]) == kind;
    return count;
}

static void no_return_is_weak_evidence_of_free_space_nearby(void **state) {
    (void)state;
    const float none = INFINITY;
    FV_SCOPED(fv_grid_free) fv_grid once = stand_with(&none, 1, 1);
    assert_int_equal(count_cells(&once, FV_FREE), 0);
    FV_SCOPED(fv_grid_free) fv_grid often = stand_with(&none, 1, 4);
    assert_int_equal(fv_grid_occupancy(&often, (fv_point2){2, 0.01}), FV_FREE);
    assert_int_equal(fv_grid_occupancy(&often, (fv_point2){3.2, 0.01}), FV_UNKNOWN);
    assert_int_equal(count_cells(&often, FV_OCCUPIED), 0);
}

static void glass_that_seldom_returns_stays_an_obstacle(void **state) {
    (void)state;
    const float ranges[] = {INFINITY, 1.02f};
    test_reading readings[8];
    for (size_t i = 0; i < FV_COUNT(readings); i++)
        readings[i] =
            (test_reading){.scan = {.ranges = &ranges[i == 0], .count = 1, .range_max = 10}};
    FV_SCOPED(fv_grid_free)
    fv_grid map = map_of(&(test_drive){.items = readings, .count = FV_COUNT(readings)});
    assert_int_equal(fv_grid_occupancy(&map, (fv_point2){1.02, 0.01}), FV_OCCUPIED);
}

static void invalid_ranges_neither_mark_nor_clear(void **state) {
    (void)state;
    const float ranges[] = {NAN, 0, -1, 0.1f, 10.5f, -INFINITY, 1e30f};
    FV_SCOPED(fv_grid_free) fv_grid map = stand_with(ranges, FV_COUNT(ranges), 8);
    for (size_t i = 0; i < fv_grid_area(&map); i++) assert_int_equal(map.cells[i], FV_CELL_UNKNOWN);
}

static void a_full_circle_has_no_gap_at_its_seam(void **state) {
    (void)state;
    float ranges[BEAMS + 1];
    for (size_t i = 0; i <= BEAMS; i++) ranges[i] = 1.52f;
    for (size_t count = BEAMS; count <= BEAMS + 1; count++) {
        FV_SCOPED(fv_grid_free) fv_grid map = stand_with(ranges, count, 1);
        for (int side = -3; side <= 3; side++) {
            assert_int_equal(fv_grid_occupancy(&map, (fv_point2){1.51, 0.05 * side + 0.01}),
                             FV_OCCUPIED);
            assert_int_equal(fv_grid_occupancy(&map, (fv_point2){1.2, 0.05 * side + 0.01}),
                             FV_FREE);
        }
    }
}

typedef struct {
    int first, direction; /* the upright beam that each new one is */
    float angle_min, mount_yaw;
    bool negative_step, upside_down;
} mounting;

static void remount(test_reading *reading, const mounting *how) {
    float upright[BEAMS];
    for (int i = 0; i < BEAMS; i++) upright[i] = reading->ranges[i];
    for (int i = 0; i < BEAMS; i++)
        reading->ranges[i] = upright[(BEAMS + how->first + how->direction * i) % BEAMS];
    reading->scan.angle_min = how->angle_min;
    reading->scan.angle_step *= how->negative_step ? -1 : 1;
    reading->scan.mount.yaw = how->mount_yaw;
    reading->scan.upside_down = how->upside_down;
}

static void any_mounting_gives_the_same_map(void **state) {
    (void)state;
    static const mounting mountings[] = {
        {0, -1, -FV_PI, .upside_down = true},
        {2 * QUARTER, 1, -FV_PI, .mount_yaw = FV_PI},
        {0, -1, FV_PI, .negative_step = true},
        {QUARTER, 1, FV_PI, FV_PI / 2, .negative_step = true, .upside_down = true}};
    FV_SCOPED(test_drive_free) test_drive upright = drive_with(BEAMS);
    FV_SCOPED(fv_grid_free) fv_grid expected = map_of(&upright);
    for (size_t m = 0; m < FV_COUNT(mountings); m++) {
        FV_SCOPED(test_drive_free) test_drive drive = drive_with(BEAMS);
        for (size_t i = 0; i < drive.count; i++) remount(&drive.items[i], &mountings[m]);
        FV_SCOPED(fv_grid_free) fv_grid map = map_of(&drive);
        size_t differing = 0;
        for (fv_cell at = {0}; at.y < map.height; at.y++)
            for (at.x = 0; at.x < map.width; at.x++)
                differing +=
                    fv_grid_at(&map, at) != fv_grid_occupancy(&expected, fv_grid_centre(&map, at));
        assert_in_range(differing, 0, count_cells(&expected, FV_FREE) / 50);
    }
}

static void a_laser_off_the_axle_gives_the_robots_pose(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_with(BEAMS);
    const fv_pose2 mount = {0.3, -0.1, 0};
    for (test_reading *at = drive.items; at < drive.items + drive.count; at++) {
        at->scan.mount = mount;
        at->truth = fv_pose2_compose(at->truth, fv_pose2_inverse(mount));
        at->odometry = fv_pose2_compose(at->odometry, fv_pose2_inverse(mount));
    }
    assert_followed(&drive);
}

static void stamps_may_repeat_or_step_back(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_with(BEAMS);
    drive.items[10].scan.time = drive.items[9].scan.time;
    drive.items[20].scan.time -= 0.9;
    for (size_t i = 60; i < drive.count; i++) drive.items[i].scan.time -= 500;
    assert_followed(&drive);
}

static void a_looped_recording_carries_on_from_its_start(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = drive_with(BEAMS);
    fv_slam *slam = test_map_drive(&drive, fv_slam_defaults());
    for (const test_reading *at = drive.items; at < drive.items + drive.count; at++) {
        assert_ok(fv_slam_add_scan(slam, &at->scan, at->odometry, &test_error));
        assert_near(fv_pose2_distance(fv_slam_pose(slam), at->truth), 0, 0.04);
    }
    assert_ok(fv_slam_refine(slam, &test_error));
    for (size_t i = 0; i < drive.count; i++)
        assert_true(fv_pose2_near(fv_slam_scan_pose(slam, i).pose,
                                  fv_slam_scan_pose(slam, drive.count + i).pose, 0.01, 0.005));
    fv_slam_destroy(slam);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_beam_count_may_vary),
        cmocka_unit_test(no_return_is_weak_evidence_of_free_space_nearby),
        cmocka_unit_test(glass_that_seldom_returns_stays_an_obstacle),
        cmocka_unit_test(invalid_ranges_neither_mark_nor_clear),
        cmocka_unit_test(a_full_circle_has_no_gap_at_its_seam),
        cmocka_unit_test(any_mounting_gives_the_same_map),
        cmocka_unit_test(a_laser_off_the_axle_gives_the_robots_pose),
        cmocka_unit_test(stamps_may_repeat_or_step_back),
        cmocka_unit_test(a_looped_recording_carries_on_from_its_start),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
