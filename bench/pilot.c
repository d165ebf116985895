/* Measures the pilot: short moves, saved maps, robots with few sensors, and its slowest step.
 *
 *     bench-pilot DATA [hops] [maps] [plain] [steps]
 *
 * DATA holds plans/ and meshes/. With no part named, all of them run. */
#include "trials.h"

#include "mapping/grid.h"
#include "mapping/pose.h"
#include "robot/sim/simulation.h"

#include <stdio.h>

typedef struct {
    int hops, arrivals;
    double time, miss, worst_miss, aim, worst_aim;
    size_t collisions;
} hop_tally;

/* A place that the planner can reach in a few steps, and a hazard close to it. */
static fv_status choose_hop(fv_pilot *pilot, fv_random *random, fv_point2 *goal, fv_point2 *face,
                            fv_error *err) {
    const double longest = 0.8, close_by = 0.5;
    fv_planner *planner;
    const fv_point2 *hazards;
    size_t count;
    fv_point2 here = fv_pose2_position(fv_pilot_pose(pilot));
    FV_TRY(fv_pilot_planner(pilot, &planner, err));
    FV_TRY(fv_planner_spread(planner, here, err));
    FV_TRY(fv_pilot_hazards(pilot, &hazards, &count, err));
    for (int tries = 0; tries < 100000; tries++) {
        float reach = (float)(longest * (1 + tries / 1e4));
        *goal = (fv_point2){here.x + fv_random_uniform(random, -reach, reach),
                            here.y + fv_random_uniform(random, -reach, reach)};
        *face = hazards[fv_random_below(random, count)];
        if (fv_point2_distance(*goal, *face) < close_by &&
            fv_planner_cost(planner, *goal) < 5 * reach)
            break;
    }
    return FV_OK;
}

static fv_status hop(run *one, fv_random *random, hop_tally *total, fv_error *err) {
    enum { SETTLING_STEPS = 4 };
    fv_point2 goal, face;
    FV_TRY(choose_hop(one->pilot, random, &goal, &face, err));
    double began = fv_pilot_time(one->pilot);
    fv_pilot_go(one->pilot, goal, &face);
    FV_TRY(finish_order(one->pilot, err));
    total->hops++;
    if (fv_pilot_status(one->pilot) != FV_PILOT_DONE) return FV_OK;
    total->arrivals++;
    total->time += fv_pilot_time(one->pilot) - began;
    for (int i = 0; i < SETTLING_STEPS; i++) FV_TRY(fv_pilot_step(one->pilot, err));
    fv_pose2 pose = fv_pilot_pose(one->pilot);
    fv_point2 seen = fv_pose2_to_local(pose, face);
    double miss = fv_point2_distance(fv_pose2_position(pose), goal);
    double aim = fabs(atan2(seen.y, seen.x)) / FV_DEGREE;
    total->miss += miss;
    total->aim += aim;
    total->worst_miss = fmax(total->worst_miss, miss);
    total->worst_aim = fmax(total->worst_aim, aim);
    return FV_OK;
}

static fv_status bench_hops(const places *at, fv_error *err) {
    enum { WORLDS = 4, HOPS = 50 };
    hop_tally total = {0};
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        FV_SCOPED(close_run) run one = {0};
        fv_explore_report report;
        fv_random random = {seed};
        FV_TRY(open_world(at, NULL, seed, 0, &one.sim, err));
        FV_TRY(map_building(&one, &report, err));
        for (int i = 0; i < HOPS; i++) FV_TRY(hop(&one, &random, &total, err));
        total.collisions += fv_sim_truth(one.sim).collisions;
    }
    printf(
        "short moves beside furniture: %d of %d arrived, in %.1f s each, %.1f cm (at worst %.0f) "
        "and %.1f degrees (%.1f) off, %zu collisions\n",
        total.arrivals, total.hops, total.time / total.arrivals, 100 * total.miss / total.arrivals,
        100 * total.worst_miss, total.aim / total.arrivals, total.worst_aim, total.collisions);
    return FV_OK;
}

typedef enum { EARLIER, BARE, HALF, REFURNISHED, FOREIGN, MAP_KINDS } map_kind;

typedef struct {
    int runs, right, wrong, errands, arrivals;
    double time, worst_error;
    size_t collisions;
} map_tally;

static fv_status survey(const places *at, const char *plan, uint64_t seed, fv_grid *saved,
                        fv_error *err) {
    FV_SCOPED(close_run) run one = {0};
    fv_explore_report report;
    const fv_grid *map;
    FV_TRY(open_world(at, plan, seed, 0, &one.sim, err));
    FV_TRY(map_building(&one, &report, err));
    FV_TRY(fv_pilot_refine(one.pilot, err));
    FV_TRY(fv_pilot_map(one.pilot, &map, err));
    return fv_grid_copy(map, saved, err);
}

/* The robot is put down anywhere, and its odometry knows nothing. With no map, it gets the plan. */
static fv_status wake_on(const places *at, const char *plan, uint64_t seed, const fv_grid *map,
                         map_tally *total, fv_error *err) {
    enum { ERRANDS = 3 };
    FV_SCOPED(close_run) run one = {0};
    fv_random random = fv_random_seeded(seed, (uint64_t)total->runs++);
    fv_point2 place;
    FV_TRY(open_world(at, plan, seed, 0, &one.sim, err));
    FV_TRY(any_place(one.sim, &random, &place, err));
    one.sim->truth.pose = (fv_pose2){place.x, place.y, fv_random_uniform(&random, -3, 3)};
    one.sim->odometry = (fv_pose2){-100, 0, 0};
    fv_pilot_options options = fv_pilot_defaults();
    options.map = map ? map : &one.sim->world.plan;
    FV_TRY(fv_pilot_create(fv_sim_robot(one.sim), &options, &one.pilot, err));
    fv_pilot_localise(one.pilot);
    fv_status status = finish_order(one.pilot, err);
    total->time += fv_pilot_time(one.pilot);
    if (status != FV_OK) return status == FV_ERR_NOT_FOUND ? FV_OK : status;
    bool right = fv_pose2_near(fv_pilot_pose(one.pilot), one.sim->truth.pose, 0.3, 0.1);
    *(right ? &total->right : &total->wrong) += 1;
    for (int i = 0; right && i < ERRANDS; i++, total->errands++) {
        FV_TRY(run_errands(&one, fv_random_bits(&random), 1, &total->arrivals, err));
        total->worst_error = fmax(total->worst_error,
                                  fv_pose2_distance(fv_pilot_pose(one.pilot), one.sim->truth.pose));
    }
    total->collisions += fv_sim_truth(one.sim).collisions;
    return FV_OK;
}

static fv_status wake_on_each(const places *at, const char *plan, uint64_t seed, fv_grid *previous,
                              map_tally *totals, fv_error *err) {
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    FV_TRY(survey(at, plan, seed, &map, err));
    if (previous->cells)
        FV_TRY(wake_on(at, plan, seed, previous, &totals[plan ? REFURNISHED : FOREIGN], err));
    fv_grid_free(previous);
    FV_TRY(fv_grid_copy(&map, previous, err));
    FV_TRY(wake_on(at, plan, seed, &map, &totals[EARLIER], err));
    FV_TRY(wake_on(at, plan, seed, NULL, &totals[BARE], err));
    map.height /= 2;
    return wake_on(at, plan, seed, &map, &totals[HALF], err);
}

static fv_status bench_maps(const places *at, fv_error *err) {
    enum { FLATS = 12, HOUSES = 4 };
    static const char *const names[MAP_KINDS] = {"an earlier run's map", "the bare plan",
                                                 "half of a map", "a map with all furniture moved",
                                                 "another flat's map"};
    FV_SCOPED(fv_grid_free) fv_grid previous = {0};
    map_tally totals[MAP_KINDS] = {0};
    for (uint64_t seed = 1; seed <= FLATS; seed++)
        FV_TRY(wake_on_each(at, NULL, seed, &previous, totals, err));
    fv_grid_free(&previous);
    for (uint64_t seed = 1; seed <= HOUSES; seed++)
        FV_TRY(wake_on_each(at, at->house, seed, &previous, totals, err));
    for (const map_tally *total = totals; total < totals + MAP_KINDS; total++)
        printf("%s, no start guess: %d found, %d wrong, %d refused, in %.0f s; %d of %d errands, "
               "within %.0f cm, %zu collisions\n",
               names[total - totals], total->right, total->wrong,
               total->runs - total->right - total->wrong, total->time / total->runs,
               total->arrivals, total->errands, 100 * total->worst_error, total->collisions);
    return FV_OK;
}

static fv_status explore_without(const places *at, bool head_depth, fv_error *err) {
    enum { WORLDS = 8, ERRANDS = 6 };
    int arrivals = 0;
    size_t collisions = 0;
    double least = 1, time = 0;
    for (uint64_t seed = 1; seed <= WORLDS; seed++) {
        FV_SCOPED(close_run) run one = {0};
        fv_explore_report report;
        const fv_grid *map;
        double mapped;
        FV_TRY(open_world(at, NULL, seed, 0, &one.sim, err));
        one.sim->robot.body.has_camera[FV_CAMERA_FLOOR] = false;
        one.sim->robot.body.has_camera[FV_CAMERA_DEPTH] = head_depth;
        FV_TRY(map_building(&one, &report, err));
        FV_TRY(fv_pilot_map(one.pilot, &map, err));
        FV_TRY(fv_sim_mapped_share(one.sim, map, FV_MAPPED_TOLERANCE, &mapped, err));
        FV_TRY(run_errands(&one, seed, ERRANDS, &arrivals, err));
        collisions += fv_sim_truth(one.sim).collisions;
        least = fmin(least, mapped);
        time += report.time / WORLDS;
    }
    printf("%d flats with %s: mapped %.1f%% at the least, in %.0f s each; %d of %d errands; %zu "
           "collisions\n",
           WORLDS, head_depth ? "depth on the head alone" : "no depth", 100 * least, time, arrivals,
           WORLDS * ERRANDS, collisions);
    return FV_OK;
}

static fv_status bench_plain(const places *at, fv_error *err) {
    FV_TRY(explore_without(at, true, err));
    return explore_without(at, false, err);
}

/* The simulated robot as a real one, with a stopwatch on each command that moves it. The time that
 * the simulator itself takes is left out. */
typedef struct {
    const fv_robot *robot;
    bool moving;
    double resumed, held, worst, total;
    size_t commands, long_holds;
} stopwatch;

static void pause_watch(stopwatch *watch) {
    watch->held += seconds(CLOCK_PROCESS_CPUTIME_ID) - watch->resumed;
}

static fv_status resume_watch(stopwatch *watch, fv_status status) {
    watch->resumed = seconds(CLOCK_PROCESS_CPUTIME_ID);
    return status;
}

static fv_status timed_sense(void *self, fv_robot_state *state, fv_error *err) {
    stopwatch *watch = self;
    pause_watch(watch);
    return resume_watch(watch, watch->robot->sense(watch->robot->self, state, err));
}

static fv_status timed_capture(void *self, fv_camera camera, int shrink, fv_shot *shot,
                               fv_error *err) {
    stopwatch *watch = self;
    pause_watch(watch);
    return resume_watch(watch,
                        watch->robot->capture(watch->robot->self, camera, shrink, shot, err));
}

static fv_status timed_drive(void *self, fv_velocity velocity, fv_error *err) {
    const double long_hold = 0.05;
    stopwatch *watch = self;
    pause_watch(watch);
    if (watch->moving) {
        watch->worst = fmax(watch->worst, watch->held);
        watch->total += watch->held;
        watch->long_holds += watch->held > long_hold;
        watch->commands++;
    }
    watch->held = 0;
    watch->moving = velocity.forward != 0 || velocity.turn != 0;
    return resume_watch(watch, watch->robot->drive(watch->robot->self, velocity, err));
}

static fv_status bench_steps(const places *at, fv_error *err) {
    stopwatch watch = {0};
    fv_robot robot = {
        .self = &watch, .sense = timed_sense, .drive = timed_drive, .capture = timed_capture};
    FV_SCOPED(close_run) run one = {0};
    FV_TRY(open_world(at, at->willow, 1, 0, &one.sim, err));
    watch.robot = fv_sim_robot(one.sim);
    robot.body = watch.robot->body;
    fv_pilot_options pilot_options = fv_pilot_defaults();
    fv_explore_options options = fv_explore_defaults();
    fv_explore_report report;
    FV_TRY(fv_pilot_create(&robot, &pilot_options, &one.pilot, err));
    FV_TRY(fv_explorer_create(one.pilot, &one.explorer, err));
    FV_TRY(fv_explore(one.explorer, &options, &report, err));
    printf("willow-garage, %.0f s: a moving base waits %.2f ms of CPU for its next command, at "
           "worst %.0f; %zu of %zu waits are over 50 ms; %zu collisions\n",
           report.time, 1e3 * watch.total / (double)watch.commands, 1e3 * watch.worst,
           watch.long_holds, watch.commands, fv_sim_truth(one.sim).collisions);
    return FV_OK;
}

int main(int argc, char **argv) {
    static const bench_part parts[] = {
        {"hops", bench_hops}, {"maps", bench_maps}, {"plain", bench_plain}, {"steps", bench_steps}};
    return run_parts(argc, argv, parts, FV_COUNT(parts));
}
