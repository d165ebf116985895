/* The first half of the pilot's cycle: the scan, the hazards, and all that is near the robot. */
#include "navigation/pilot.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"
#include "mapping/scan.h"

/* A depth picture is coarse, and is taken only once the view has changed. */
enum { DEPTH_SHRINK = 8 };
static const double look_distance = 0.08, look_angle = 0.14, look_period = 0.5;

static const double usual_cycle = 0.1, longest_blindness = 10, longest_backing = 2;
/* A longer wait for a scan is a break in the link, and an older scan is not driven by. */
static const double longest_cycle = 1;

static bool has_usable_beam(const fv_scan *scan) {
    for (size_t beam = 0; beam < scan->count; beam++)
        if (fv_scan_beam_kind(scan, beam) != FV_BEAM_INVALID) return true;
    return false;
}

static double lateness(const fv_robot_state *state) {
    const double other_clock = 60; /* A scan that seems older was stamped by one. */
    double age = state->time - state->scan.time;
    return age > 0 && age < other_clock ? age : 0;
}

double fv_pilot_lag(const fv_pilot *pilot) {
    /* A real sweep, the link and the motors take time that no stamp shows. */
    const double hidden_delay = pilot->robot->lockstep ? 0 : 0.15;
    return pilot->slowest + lateness(&pilot->state) + hidden_delay;
}

static void keep_time(fv_pilot *pilot, double time) {
    const double forgetting = 0.1; /* Seconds off the slowest cycle, in each second. */
    double wait = time > pilot->state.time ? time - pilot->state.time : usual_cycle;
    fv_velocity held = pilot->command.velocity;
    bool moved = held.forward != 0 || held.turn != 0 || pilot->command.handed_over;
    pilot->elapsed += wait;
    pilot->clock += fmin(wait, longest_cycle);
    if (moved && wait < longest_cycle)
        pilot->slowest = fmax(wait, pilot->slowest - forgetting * wait);
}

static fv_status sense(fv_pilot *pilot, fv_error *err) {
    const fv_robot *robot = pilot->robot;
    fv_robot_state state;
    FV_TRY(robot->sense(robot->self, &state, err));
    FV_TRY(fv_locator_add(&pilot->locator, &state, err));
    size_t count = fv_pilot_path_count(pilot);
    if (count > 1) {
        keep_time(pilot, state.time);
        pilot->travelled += fv_pose2_distance(pilot->state.odometry, state.odometry);
        pilot->turn_left -=
            fv_wrap_yaw(fv_pilot_pose(pilot).yaw - fv_pilot_path_pose(pilot, count - 2).pose.yaw);
    } else {
        pilot->slowest = usual_cycle;
    }
    pilot->state = state;
    bool usable = has_usable_beam(&state.scan);
    if (usable && lateness(&state) < longest_cycle) pilot->sighted = pilot->clock;
    if (pilot->clock - pilot->sighted <= longest_blindness) return FV_OK;
    if (usable)
        return fv_fail(err, FV_ERR_IO,
                       "the laser's scans come %.1f s late; check the network, and that the clocks "
                       "agree",
                       lateness(&state));
    return fv_fail(
        err, FV_ERR_IO,
        "the laser has given no usable range for %g s; check that it is on and uncovered",
        longest_blindness);
}

static fv_status look(fv_pilot *pilot, fv_error *err) {
    const fv_robot *robot = pilot->robot;
    fv_camera camera = robot->body.has_camera[FV_CAMERA_FLOOR] ? FV_CAMERA_FLOOR : FV_CAMERA_DEPTH;
    fv_pose2 moved = fv_pose2_between(pilot->look_pose, pilot->state.odometry);
    if (!robot->body.has_camera[camera] ||
        (hypot(moved.x, moved.y) < look_distance && fabs(fv_wrap_yaw(moved.yaw)) < look_angle &&
         pilot->clock - pilot->look_time < look_period))
        return FV_OK;
    pilot->look_pose = pilot->state.odometry;
    pilot->look_time = pilot->clock;
    fv_shot shot;
    FV_TRY(robot->capture(robot->self, camera, DEPTH_SHRINK, &shot, err));
    if (!shot.depth || !(shot.focal > 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the robot's depth camera gave a picture with no depth");
    fv_situation now = fv_pilot_situation(pilot);
    return fv_hazards_look(&pilot->hazards, &now, &shot, pilot->floor_tolerance, err);
}

/* Marks a short arc just outside the rim, and backs away from it if it is ahead. */
static fv_status feel(fv_pilot *pilot, fv_error *err) {
    const float spread = 0.2f, radius = pilot->robot->body.radius + 0.01f;
    const fv_robot_state *state = &pilot->state;
    if (!(state->bumper || state->cliff) || pilot->clock < pilot->backing_until) return FV_OK;
    fv_situation now = fv_pilot_situation(pilot);
    for (int i = -1; i <= 1; i++) {
        float bearing = state->contact_bearing + spread * (float)i;
        fv_point3 point = {radius * cosf(bearing), radius * sinf(bearing), 0};
        if (!fv_hazards_add(&pilot->hazards, &now, point, FV_HAZARD_FELT))
            return fv_out_of_memory(err);
    }
    pilot->backing_until = pilot->clock + longest_backing;
    pilot->backing_from = pilot->travelled;
    return FV_OK;
}

static fv_status gather_near(fv_pilot *pilot, fv_error *err) {
    const double fence_spacing = 0.025;
    const fv_robot_body *body = &pilot->robot->body;
    double speed = fmaxf(body->max_speed.forward, fabsf(pilot->state.velocity.forward));
    double reach = fv_steering_reach(body, speed, fv_pilot_lag(pilot));
    fv_pose2 pose = fv_pilot_pose(pilot);
    fv_point_list *near = &pilot->near;
    near->count = 0;
    if (!fv_point_list_add_scan(near, &pilot->state.scan, body->radius, reach))
        return fv_out_of_memory(err);
    pilot->near_scanned = near->count;
    for (size_t i = 0; i < pilot->hazards.count; i++) {
        const fv_hazard *hazard = &pilot->hazards.items[i];
        if (hazard->kind != FV_HAZARD_JAM &&
            fv_point2_distance(hazard->position, fv_pose2_position(pose)) < reach &&
            !fv_point_list_add(near, hazard->position))
            return fv_out_of_memory(err);
    }
    if (!fv_pilot_add_fence(pilot, fv_pose2_position(pose), reach, fence_spacing, near))
        return fv_out_of_memory(err);
    for (size_t i = pilot->near_scanned; i < near->count; i++)
        near->items[i] = fv_pose2_to_local(pose, near->items[i]);
    return FV_OK;
}

static fv_status note_squeeze(fv_pilot *pilot, fv_error *err) {
    const double little_room = 0.12, least_step = 0.015;
    double nearest = INFINITY;
    for (size_t i = 0; i < pilot->near.count; i++)
        nearest = fmin(nearest, fv_point2_distance(pilot->near.items[i], (fv_point2){0}));
    pilot->tight = nearest < pilot->robot->body.radius + little_room;
    if (!pilot->tight || pilot->state.velocity.forward <= 0 ||
        pilot->travelled - pilot->squeezed < least_step)
        return FV_OK;
    pilot->squeezed = pilot->travelled;
    if (!FV_RESERVE(pilot->squeezes, pilot->squeeze_capacity, pilot->squeeze_count + 1))
        return fv_out_of_memory(err);
    pilot->squeezes[pilot->squeeze_count++] = fv_pilot_path_count(pilot) - 1;
    return FV_OK;
}

fv_status fv_pilot_perceive(fv_pilot *pilot, fv_error *err) {
    FV_TRY(sense(pilot, err));
    fv_pilot_check_bounds(pilot);
    fv_situation now = fv_pilot_situation(pilot);
    fv_hazards_follow(&pilot->hazards, &now);
    FV_TRY(look(pilot, err));
    FV_TRY(feel(pilot, err));
    FV_TRY(gather_near(pilot, err));
    return note_squeeze(pilot, err);
}
