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

static fv_status explore_without(const places *at, bool head_depth, fv_error *err) {
    enum { WORLDS = 8 };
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
        collisions += fv_sim_truth(one.sim).collisions;
        least = fmin(least, mapped);
        time += report.time / WORLDS;
    }
    printf("%d flats with %s: mapped %.1f%% at the least, in %.0f s each, %zu collisions\n", WORLDS,
           head_depth ? "depth on the head alone" : "no depth", 100 * least, time, collisions);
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
        {"hops", bench_hops}, {"plain", bench_plain}, {"steps", bench_steps}};
    return run_parts(argc, argv, parts, FV_COUNT(parts));
}
