/* Measures navigation and the simulator.
 *
 *     bench-robot DATA [route] [render] [house] [flats] [errands] [willow]
 *
 * DATA holds plans/ and meshes/. With no part named, all of them run. */
#include "trials.h"

#include "mapping/grid.h"
#include "mapping/pose.h"
#include "robot/sim/simulation.h"

#include <fovea/fovea.h>

#include <stdio.h>

enum { FLATS = 20, HOUSES = 3 };

static fv_point2 costliest(const fv_planner *planner, const fv_grid *map) {
    fv_point2 best = {0};
    double most = 0;
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            double cost = fv_planner_cost(planner, fv_grid_centre(map, cell));
            if (isinf(cost) || cost <= most) continue;
            most = cost;
            best = fv_grid_centre(map, cell);
        }
    return best;
}

static void close_planner(fv_planner **planner) {
    fv_planner_destroy(*planner);
}

/* Between the two places of the building that lie farthest apart. */
static fv_status bench_route(const places *at, fv_error *err) {
    enum { REPEATS = 50 };
    const fv_point2 in_the_corridor = {33.4, 21.0};
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    FV_SCOPED(close_planner) fv_planner *planner = NULL;
    FV_TRY(fv_map_load(at->willow, &map, NULL, err));
    for (size_t i = 0; i < fv_grid_area(&map); i++)
        if (fv_grid_classify(&map, map.cells[i]) != FV_FREE) map.cells[i] = 100;
    FV_TRY(fv_planner_create(0.22, &planner, err));
    FV_TRY(fv_planner_set_map(planner, &map, NULL, 0, err));
    FV_TRY(fv_planner_spread(planner, in_the_corridor, err));
    fv_point2 from = costliest(planner, &map);
    FV_TRY(fv_planner_spread(planner, from, err));
    fv_point2 to = costliest(planner, &map);

    fv_route route;
    double weighing = INFINITY, searching = INFINITY;
    for (int i = 0; i < REPEATS; i++) {
        double start = seconds(CLOCK_MONOTONIC);
        FV_TRY(fv_planner_set_map(planner, &map, NULL, 0, err));
        double weighed = seconds(CLOCK_MONOTONIC);
        FV_TRY(fv_planner_route(planner, from, to, 0, &route, err));
        weighing = fmin(weighing, weighed - start);
        searching = fmin(searching, seconds(CLOCK_MONOTONIC) - weighed);
    }
    printf("A* across willow-garage, %.0f m: %.2f ms, after %.2f ms for the weights\n",
           route.length, 1e3 * searching, 1e3 * weighing);
    return FV_OK;
}

static void close_sim(fv_sim **sim) {
    fv_sim_close(*sim);
}

/* While the robot turns once round. */
static fv_status bench_render(const places *at, fv_error *err) {
    enum { FRAMES = 60 };
    FV_SCOPED(close_sim) fv_sim *sim = NULL;
    FV_TRY(open_world(at, at->house, 1, 2, &sim, err));
    const fv_robot *robot = fv_sim_robot(sim);
    FV_TRY(robot->drive(robot->self, (fv_velocity){.turn = robot->body.max_speed.turn}, err));
    double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    for (int i = 0; i < FRAMES; i++) {
        fv_robot_state state;
        fv_shot shot;
        FV_TRY(robot->sense(robot->self, &state, err));
        FV_TRY(robot->capture(robot->self, FV_CAMERA_MAIN, 1, &shot, err));
    }
    printf("VGA in aws-small-house on %d threads: %.1f frames a second, %.1f ms of CPU each\n",
           fv_threads(), FRAMES / (seconds(CLOCK_MONOTONIC) - wall),
           1e3 * (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / FRAMES);
    return FV_OK;
}

/* Every other flat has walkers. */
static fv_status bench_errands(const places *at, fv_error *err) {
    enum { WORLDS = 10, ERRANDS = 20 };
    int arrivals = 0;
    fv_truth total = {0};
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        FV_SCOPED(close_run) run one = {0};
        fv_explore_report report;
        FV_TRY(open_world(at, NULL, seed, seed % 2 ? 0 : 3, &one.sim, err));
        FV_TRY(map_building(&one, &report, err));
        FV_TRY(run_errands(&one, seed, ERRANDS, &arrivals, err));
        total.distance += fv_sim_truth(one.sim).distance;
        total.collisions += fv_sim_truth(one.sim).collisions;
    }
    printf("errands in generated flats: arrived at %d of %d, %zu collisions in %.0f m\n", arrivals,
           WORLDS * ERRANDS, total.collisions, total.distance);
    return FV_OK;
}

typedef struct {
    double least, sum;
    size_t runs, collisions;
} tally;

static fv_status explore(const places *at, const char *plan, uint64_t seed, int walkers,
                         tally *total, fv_error *err) {
    static const char *const ends[] = {"complete", "unreachable", "time limit"};
    FV_SCOPED(close_run) run one = {0};
    FV_TRY(open_world(at, plan, seed, walkers, &one.sim, err));
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    fv_explore_report report;
    FV_TRY(map_building(&one, &report, err));
    FV_TRY(fv_slam_refine(fv_pilot_slam(one.pilot), err));
    cpu = seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu;

    const fv_grid *map;
    double mapped, exactly;
    fv_truth truth = fv_sim_truth(one.sim);
    FV_TRY(fv_slam_map(fv_pilot_slam(one.pilot), &map, err));
    FV_TRY(fv_sim_mapped_share(one.sim, map, FV_MAPPED_TOLERANCE, &mapped, err));
    FV_TRY(fv_sim_mapped_share(one.sim, map, 0, &exactly, err));
    printf("  seed %2d, %d walkers: mapped %.2f%% (%.2f%% cell for cell), %zu collisions, %.0f s, "
           "%.0f m, ends %.2f m off, %s, %.1f s of CPU\n",
           (int)seed, walkers, 100 * mapped, 100 * exactly, truth.collisions, truth.time,
           truth.distance, fv_pose2_distance(truth.pose, fv_slam_pose(fv_pilot_slam(one.pilot))),
           ends[report.end], cpu);
    *total = (tally){total->runs ? fmin(total->least, mapped) : mapped, total->sum + mapped,
                     total->runs + 1, total->collisions + truth.collisions};
    return FV_OK;
}

/* Each seed runs once alone and once among walkers. */
static fv_status explore_all(const places *at, const char *name, const char *plan, int seeds,
                             int walkers, fv_error *err) {
    tally total = {0};
    for (uint64_t seed = 1; seed <= (uint64_t)seeds; seed++) {
        FV_TRY(explore(at, plan, seed, 0, &total, err));
        FV_TRY(explore(at, plan, seed, walkers, &total, err));
    }
    printf("%s, %zu runs: mapped %.2f%% at the least and %.2f%% on average, %zu collisions\n", name,
           total.runs, 100 * total.least, 100 * total.sum / (double)total.runs, total.collisions);
    return FV_OK;
}

static fv_status bench_house(const places *at, fv_error *err) {
    return explore_all(at, "aws-small-house", at->house, HOUSES, 4, err);
}

static fv_status bench_flats(const places *at, fv_error *err) {
    return explore_all(at, "generated flats", NULL, FLATS, 3, err);
}

static fv_status bench_willow(const places *at, fv_error *err) {
    return explore_all(at, "willow-garage", at->willow, 1, 12, err);
}

int main(int argc, char **argv) {
    static const bench_part parts[] = {{"route", bench_route},     {"render", bench_render},
                                       {"house", bench_house},     {"flats", bench_flats},
                                       {"errands", bench_errands}, {"willow", bench_willow}};
    return run_parts(argc, argv, parts, FV_COUNT(parts));
}
