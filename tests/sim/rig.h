/* A pilot on the simulated robot, behind a driver that can be made to misbehave. */
#pragma once

#include "mapping/pose.h"
#include "sim/worlds.h"

#include <fovea/navigation.h>

#include <string.h>

enum { RIG_BEAMS = 360, RIG_QUEUE = 16 };

typedef enum { SOUND, POSTS, TOO_CLOSE_AHEAD, BLIND, DEAD, CLOCK_STEPS_BACK, LINK_CUT } fault;

typedef struct rig {
    fault fault; /* It lasts from one time to another. */
    double from, until;
    size_t late;                     /* Each scan arrives so many cycles after it was taken. */
    bool tells_age;                  /* Of a late scan. */
    int drops;                       /* So many scans in each seven are lost, in a row. */
    fv_pose2 offset;                 /* Of the true frame, in the odometry frame. */
    fv_pilot_options options;        /* Only the optional ones count. */
    void (*watch)(struct rig *self); /* After each cycle of the simulator. */

    fv_sim *sim;
    fv_robot robot; /* Its optional calls may be set beforehand. */
    fv_pilot *pilot;
    fv_explorer *explorer;
    size_t cycles, drives;
    fv_robot_state queue[RIG_QUEUE];
    float ranges[RIG_QUEUE][RIG_BEAMS];
    fv_velocity command;
} rig;

static inline double rig_cycle(rig *r) {
    size_t slot = r->cycles++ % RIG_QUEUE;
    fv_robot_state *state = &r->queue[slot];
    *state = test_wait(r->sim, 1);
    state->scan.ranges = memcpy(r->ranges[slot], state->scan.ranges, sizeof r->ranges[slot]);
    state->odometry = fv_pose2_compose(r->offset, state->odometry);
    if (r->watch) r->watch(r);
    return state->time;
}

/* As a guard on board would, it stops the base once commands have not come for 0.3 s. */
static inline double rig_cut_link(rig *r, double time) {
    while (time < r->from + 0.3) time = rig_cycle(r);
    assert_ok(fv_sim_robot(r->sim)->drive(r->sim, (fv_velocity){0}, &test_error));
    while (time <= r->until) time = rig_cycle(r);
    return time;
}

static inline fv_status rig_sense(void *self, fv_robot_state *state, fv_error *err) {
    rig *r = self;
    double time = rig_cycle(r);
    while (r->cycles <= r->late || (int)(r->cycles % 7) < r->drops) time = rig_cycle(r);
    fault now = time < r->from || time > r->until ? SOUND : r->fault;
    if (now == LINK_CUT) time = rig_cut_link(r, time);
    size_t slot = (r->cycles - 1 - r->late) % RIG_QUEUE;
    *state = r->queue[slot];
    if (r->tells_age) state->time = time;
    if (now == DEAD) return fv_fail(err, FV_ERR_IO, "the laser is silent");
    if (now == CLOCK_STEPS_BACK) state->scan.time = state->time -= 100;
    for (int i = 0; i < RIG_BEAMS; i++) {
        if (now == POSTS && i % 90 >= 42 && i % 90 < 48) r->ranges[slot][i] = 0.14f;
        if (now == BLIND) r->ranges[slot][i] = NAN;
        if (now == TOO_CLOSE_AHEAD && i >= 178 && i <= 182) r->ranges[slot][i] = -INFINITY;
    }
    return FV_OK;
}

static inline fv_status rig_drive(void *self, fv_velocity velocity, fv_error *err) {
    rig *r = self;
    r->command = velocity;
    r->drives++;
    return fv_sim_robot(r->sim)->drive(r->sim, velocity, err);
}

static inline fv_status rig_capture(void *self, fv_camera camera, int shrink, fv_shot *shot,
                                    fv_error *err) {
    rig *r = self;
    FV_TRY(fv_sim_robot(r->sim)->capture(r->sim, camera, shrink, shot, err));
    shot->odometry = fv_pose2_compose(r->offset, shot->odometry);
    return FV_OK;
}

static inline fv_status try_rig(rig *r, const char *yaml) {
    if (!r->sim) r->sim = test_world(yaml);
    r->robot.self = r;
    r->robot.body = fv_sim_robot(r->sim)->body;
    r->robot.sense = rig_sense;
    r->robot.drive = rig_drive;
    r->robot.capture = rig_capture;
    r->options.slam = fv_pilot_defaults().slam;
    r->options.floor_tolerance = fv_pilot_defaults().floor_tolerance;
    FV_TRY(fv_pilot_create(&r->robot, &r->options, &r->pilot, &test_error));
    return fv_explorer_create(r->pilot, &r->explorer, &test_error);
}

static inline void open_rig(rig *r, const char *yaml) {
    assert_ok(try_rig(r, yaml));
}

static inline void close_rig(rig *r) {
    fv_explorer_destroy(r->explorer);
    fv_pilot_destroy(r->pilot);
    fv_sim_close(r->sim);
}

static inline fv_status try_order(rig *r) {
    while (fv_pilot_status(r->pilot) == FV_PILOT_BUSY) {
        FV_TRY(fv_pilot_step(r->pilot, &test_error));
        assert_true(fv_sim_truth(r->sim).time < 400);
    }
    return FV_OK;
}

static inline fv_pilot_outcome finish_order(rig *r) {
    assert_ok(try_order(r));
    return fv_pilot_status(r->pilot);
}

static inline fv_pilot_outcome go(rig *r, double x, double y) {
    fv_pilot_turn(r->pilot, 1);
    assert_int_equal(finish_order(r), FV_PILOT_DONE);
    fv_pilot_go(r->pilot, (fv_point2){x, y}, NULL);
    fv_pilot_outcome outcome = finish_order(r);
    if (outcome == FV_PILOT_DONE)
        assert_near(fv_pose2_distance(fv_sim_truth(r->sim).pose, (fv_pose2){x, y, 0}), 0, 0.15);
    return outcome;
}

#define HALL "room: [6, 3]\nrobot: {at: [0.8, 1.5]}\n"

static inline fv_explore_report explore(rig *r, double time_limit) {
    fv_explore_options options = {.time_limit = time_limit, .return_home = true};
    fv_explore_report report;
    fv_pose2 start = fv_sim_truth(r->sim).pose;
    assert_ok(fv_explore(r->explorer, &options, &report, &test_error));
    assert_true(report.home);
    assert_near(fv_pose2_distance(fv_sim_truth(r->sim).pose, start), 0, 0.3);
    assert_int_equal(fv_sim_truth(r->sim).collisions, 0);
    return report;
}

static inline double mapped(rig *r) {
    const fv_grid *map;
    double share;
    assert_ok(fv_pilot_map(r->pilot, &map, &test_error));
    assert_ok(fv_sim_mapped_share(r->sim, map, FV_MAPPED_TOLERANCE, &share, &test_error));
    return share;
}

#define TWO_ROOMS(robot)                                                                           \
    "room: [7, 4]\nrobot: {" robot "}\nthings:\n- {shape: box, size: [0.1, 3, 2], at: [3, 1.5]}\n"

/* Cells whose centres lie in the rectangle, by the grid's own axes. */
static inline void paint(fv_grid *grid, fv_point2 low, fv_point2 high, int8_t value) {
    for (int y = 0; y < grid->height; y++)
        for (int x = 0; x < grid->width; x++) {
            fv_point2 at = {(x + 0.5) * grid->resolution, (y + 0.5) * grid->resolution};
            if (at.x > low.x && at.x < high.x && at.y > low.y && at.y < high.y)
                grid->cells[y * grid->width + x] = value;
        }
}
