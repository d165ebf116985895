#include "support/laser.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/random.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WALKERS = 8 };

static const double cell = 0.05, scan_seconds = 0.1, walker_radius = 0.2, walker_stride = 0.08;

test_rig test_hobby_rig(void) {
    return (test_rig){
        .beams = 360, .range = 8, .noise = 0.02f, .odometry_error = 0.05f, .stride = 0.1};
}

void test_plan_block(fv_grid *plan, double x, double y, double width, double height) {
    for (long row = lrint(y / cell); row < lrint((y + height) / cell); row++)
        memset(plan->cells + row * plan->width + lrint(x / cell), 100, (size_t)lrint(width / cell));
}

fv_grid test_plan(double width, double height) {
    const double wall = 0.1;
    fv_grid plan;
    assert_ok(fv_grid_create((int)lrint(width / cell), (int)lrint(height / cell), cell,
                             (fv_pose2){0}, &plan, &test_error));
    memset(plan.cells, 0, fv_grid_area(&plan));
    test_plan_block(&plan, 0, 0, width, wall);
    test_plan_block(&plan, 0, height - wall, width, wall);
    test_plan_block(&plan, 0, 0, wall, height);
    test_plan_block(&plan, width - wall, 0, wall, height);
    return plan;
}

fv_grid test_ring_plan(void) {
    static const double blocks[][4] = {{3, 3, 10, 4},       {2.5, 0, 0.4, 0.7},  {7, 0, 1.5, 0.6},
                                       {11, 2.3, 0.5, 0.7}, {15.2, 4, 0.8, 1.2}, {13, 6, 0.6, 0.4},
                                       {10, 9.2, 0.6, 0.8}, {5, 7, 2, 0.6},      {0, 8.5, 0.7, 1.5},
                                       {0, 4, 0.5, 0.4},    {14.5, 0, 1.5, 0.5}};
    fv_grid plan = test_plan(16, 10);
    for (size_t i = 0; i < FV_COUNT(blocks); i++)
        test_plan_block(&plan, blocks[i][0], blocks[i][1], blocks[i][2], blocks[i][3]);
    return plan;
}

test_drive test_ring_drive(const fv_grid *plan, test_rig rig) {
    static const fv_point2 route[] = {{1.5, 1.4}, {14.4, 1.6}, {14.4, 8.4},
                                      {1.6, 8.4}, {1.5, 1.5},  {6, 1.5}};
    return test_drive_through(plan, rig, route, FV_COUNT(route));
}

typedef struct {
    const fv_grid *plan;
    test_rig rig;
    fv_random random;
    fv_pose2 truth, odometry, walkers[MOST_WALKERS];
    test_drive drive;
} driving;

/* Exact: it steps from one cell border to the next. */
static double range_to_wall(const driving *run, double dx, double dy) {
    double side = run->plan->resolution, range = 0;
    fv_cell at = fv_grid_cell(run->plan, fv_pose2_position(run->truth));
    while (range < run->rig.range && fv_grid_at(run->plan, at) == FV_FREE) {
        double to_x = dx == 0 ? INFINITY : ((at.x + (dx > 0)) * side - run->truth.x) / dx;
        double to_y = dy == 0 ? INFINITY : ((at.y + (dy > 0)) * side - run->truth.y) / dy;
        if (to_x < to_y)
            at.x += dx > 0 ? 1 : -1;
        else
            at.y += dy > 0 ? 1 : -1;
        range = FV_MIN(to_x, to_y);
    }
    return range;
}

static float measure(driving *run, double bearing) {
    double dx = cos(bearing), dy = sin(bearing), range = range_to_wall(run, dx, dy);
    for (const fv_pose2 *walker = run->walkers; walker < run->walkers + run->rig.walkers;
         walker++) {
        double x = walker->x - run->truth.x, y = walker->y - run->truth.y;
        double aside = x * dy - y * dx, inside = walker_radius * walker_radius - aside * aside;
        double front = inside > 0 ? x * dx + y * dy - sqrt(inside) : 0;
        if (front > walker_radius) range = FV_MIN(range, front);
    }
    if (range >= run->rig.range) return INFINITY;
    return (float)range + run->rig.noise * fv_random_normal(&run->random);
}

/* One who is left behind turns up again near the robot. */
static void move_walker(driving *run, fv_pose2 *walker) {
    const float near = 4;
    if (fv_pose2_distance(*walker, run->truth) > 1.5 * near ||
        fv_grid_occupancy(run->plan, fv_pose2_position(*walker)) != FV_FREE) {
        walker->x = run->truth.x + fv_random_uniform(&run->random, -near, near);
        walker->y = run->truth.y + fv_random_uniform(&run->random, -near, near);
        walker->yaw = run->truth.yaw;
    }
    fv_point2 ahead = fv_pose2_to_world(*walker, (fv_point2){2 * walker_radius, 0});
    if (fv_grid_occupancy(run->plan, ahead) == FV_FREE)
        *walker = fv_pose2_compose(*walker, (fv_pose2){.x = walker_stride});
    else
        walker->yaw = fv_random_uniform(&run->random, -FV_PI, FV_PI);
}

static void record(driving *run, double last_turn) {
    test_drive *drive = &run->drive;
    size_t beams = (size_t)run->rig.beams;
    float *ranges = fv_alloc(beams, sizeof *ranges), step = 2 * FV_PI / (float)beams;
    if (!ranges || !FV_RESERVE(drive->items, drive->capacity, drive->count + 1)) abort();
    for (int i = 0; i < run->rig.walkers; i++) move_walker(run, &run->walkers[i]);
    double skew = run->rig.slow_sweep ? last_turn / (double)beams : 0;
    for (size_t i = 0; i < beams; i++)
        ranges[i] = measure(run, run->truth.yaw - M_PI + (double)i * (step + skew));
    fv_scan scan = {.time = 1000 + (double)drive->count * scan_seconds,
                    .ranges = ranges,
                    .count = beams,
                    .angle_min = -FV_PI,
                    .angle_step = step,
                    .range_min = 0.1f,
                    .range_max = run->rig.range,
                    .time_step = run->rig.slow_sweep ? (float)scan_seconds / (float)beams : 0};
    drive->items[drive->count++] = (test_reading){scan, ranges, run->truth, run->odometry};
}

static double misread(driving *run) {
    return run->rig.odometry_error * (0.5 + fv_random_normal(&run->random));
}

static void move(driving *run, double distance, double turn) {
    int steps = (int)ceil((distance + fabs(turn)) / run->rig.stride);
    for (int i = 0; i < steps; i++) {
        fv_pose2 step = {distance / steps, 0, turn / steps}, read = step;
        read.x += step.x * misread(run);
        read.yaw += (step.yaw + step.x) * misread(run);
        run->truth = fv_pose2_compose(run->truth, step);
        run->odometry = fv_pose2_compose(run->odometry, read);
        record(run, step.yaw);
    }
}

test_drive test_drive_through(const fv_grid *plan, test_rig rig, const fv_point2 *route,
                              size_t count) {
    assert_in_range(rig.walkers, 0, MOST_WALKERS);
    fv_pose2 start = {route[0].x, route[0].y,
                      atan2(route[1].y - route[0].y, route[1].x - route[0].x)};
    driving run = {plan, rig, fv_random_seeded(rig.seed, 0), .truth = start, .odometry = start};
    record(&run, 0);
    for (size_t i = 1; i < count; i++) {
        fv_point2 goal = fv_pose2_to_local(run.truth, route[i]);
        move(&run, 0, atan2(goal.y, goal.x));
        move(&run, hypot(goal.x, goal.y), 0);
    }
    return run.drive;
}

void test_drive_free(test_drive *drive) {
    for (size_t i = 0; i < drive->count; i++) fv_free(drive->items[i].ranges);
    fv_free(drive->items);
    *drive = (test_drive){0};
}

fv_slam *test_map_drive(const test_drive *drive, fv_slam_options options) {
    fv_slam *slam;
    assert_ok(fv_slam_create(&options, &slam, &test_error));
    for (const test_reading *at = drive->items; at < drive->items + drive->count; at++)
        assert_ok(fv_slam_add_scan(slam, &at->scan, at->odometry, &test_error));
    return slam;
}

double test_worst_error(const test_drive *drive, const fv_slam *slam) {
    assert_int_equal(fv_slam_scan_count(slam), drive->count);
    double worst = 0;
    for (size_t i = 0; i < drive->count; i++) {
        double error = fv_pose2_distance(drive->items[i].truth, fv_slam_scan_pose(slam, i).pose);
        if (!(error <= worst)) worst = error;
    }
    return worst;
}
