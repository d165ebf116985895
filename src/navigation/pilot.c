#include "navigation/pilot.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"
#include "mapping/scan.h"
#include "navigation/planner.h"
#include "navigation/steer.h"

/* A depth picture is coarse, and is taken only once the view has changed. */
enum { DEPTH_SHRINK = 8 };
static const double look_distance = 0.08, look_angle = 0.14, look_period = 0.5;

static const double usual_cycle = 0.1, longest_blindness = 10, longest_backing = 2;

fv_pilot_options fv_pilot_defaults(void) {
    return (fv_pilot_options){.slam = fv_slam_defaults(), .floor_tolerance = 0.006};
}

static bool has_usable_beam(const fv_scan *scan) {
    for (size_t beam = 0; beam < scan->count; beam++)
        if (fv_scan_beam_kind(scan, beam) != FV_BEAM_INVALID) return true;
    return false;
}

static fv_status sense(fv_pilot *pilot, fv_error *err) {
    const fv_robot *robot = pilot->robot;
    fv_robot_state state;
    FV_TRY(robot->sense(robot->self, &state, err));
    FV_TRY(fv_locator_add(&pilot->locator, &state, err));
    if (fv_pilot_path_count(pilot) > 1) {
        fv_pose2 moved = fv_pose2_between(pilot->state.odometry, state.odometry);
        pilot->clock +=
            state.time > pilot->state.time ? state.time - pilot->state.time : usual_cycle;
        pilot->travelled += hypot(moved.x, moved.y);
        pilot->turn_left -= fv_wrap_yaw(moved.yaw);
    }
    pilot->state = state;
    if (has_usable_beam(&state.scan)) pilot->sighted = pilot->clock;
    if (pilot->clock - pilot->sighted > longest_blindness)
        return fv_fail(err, FV_ERR_IO,
                       "the laser has given no usable range for %g s; check that it is on and "
                       "uncovered",
                       longest_blindness);
    return FV_OK;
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
    return fv_hazards_look(&pilot->hazards, &now, &shot, pilot->options.floor_tolerance, err);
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
    const fv_robot_body *body = &pilot->robot->body;
    double reach = fv_steering_reach(body);
    fv_pose2 pose = fv_pilot_pose(pilot);
    pilot->near.count = 0;
    if (!fv_point_list_add_scan(&pilot->near, &pilot->state.scan, body->radius, reach))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < pilot->hazards.count; i++) {
        const fv_hazard *hazard = &pilot->hazards.items[i];
        if (hazard->kind != FV_HAZARD_JAM &&
            fv_point2_distance(hazard->position, fv_pose2_position(pose)) < reach &&
            !fv_point_list_add(&pilot->near, fv_pose2_to_local(pose, hazard->position)))
            return fv_out_of_memory(err);
    }
    return FV_OK;
}

static fv_status note_squeeze(fv_pilot *pilot, fv_error *err) {
    const double little_room = 0.12;
    double nearest = INFINITY;
    for (size_t i = 0; i < pilot->near.count; i++)
        nearest = fmin(nearest, fv_point2_distance(pilot->near.items[i], (fv_point2){0}));
    pilot->tight = nearest < pilot->robot->body.radius + little_room;
    if (!pilot->tight || pilot->state.velocity.forward <= 0) return FV_OK;
    if (!FV_RESERVE(pilot->squeezes, pilot->squeeze_capacity, pilot->squeeze_count + 1))
        return fv_out_of_memory(err);
    pilot->squeezes[pilot->squeeze_count++] = fv_pilot_path_count(pilot) - 1;
    return FV_OK;
}

static fv_status perceive(fv_pilot *pilot, fv_error *err) {
    FV_TRY(sense(pilot, err));
    fv_situation now = fv_pilot_situation(pilot);
    fv_hazards_follow(&pilot->hazards, &now);
    FV_TRY(look(pilot, err));
    FV_TRY(feel(pilot, err));
    FV_TRY(gather_near(pilot, err));
    return note_squeeze(pilot, err);
}

static fv_status cycle(fv_pilot *pilot, fv_error *err) {
    FV_TRY(perceive(pilot, err));
    fv_velocity command = {0};
    if (pilot->sighted == pilot->clock) FV_TRY(fv_pilot_follow(pilot, &command, err));
    return pilot->robot->drive(pilot->robot->self, command, err);
}

fv_status fv_pilot_step(fv_pilot *pilot, fv_error *err) {
    fv_status status = cycle(pilot, err);
    if (status != FV_OK) fv_pilot_stop(pilot, NULL);
    return status;
}

static fv_status start(fv_pilot *pilot, fv_error *err) {
    const fv_robot_body *body = &pilot->robot->body;
    if (!(body->max_speed.forward > 0 && body->max_speed.turn > 0 &&
          body->max_acceleration.forward > 0 && body->max_acceleration.turn > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "a robot's speeds and accelerations must be above 0");
    if (!(pilot->options.floor_tolerance >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "floor_tolerance must be 0 or more");
    FV_TRY(fv_planner_create(body->radius, &pilot->planner, err));
    FV_TRY(fv_fence_create(&pilot->options, &pilot->fence, err));
    FV_TRY(fv_locator_start(&pilot->locator, pilot->robot, &pilot->options, err));
    pilot->localised = !pilot->options.map;
    return perceive(pilot, err);
}

fv_status fv_pilot_create(const fv_robot *robot, const fv_pilot_options *options, fv_pilot **pilot,
                          fv_error *err) {
    fv_pilot *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_pilot){.robot = robot, .options = *options, .look_time = -INFINITY};
    fv_status status = start(made, err);
    if (status == FV_OK)
        *pilot = made;
    else
        fv_pilot_destroy(made);
    return status;
}

void fv_pilot_destroy(fv_pilot *pilot) {
    if (!pilot) return;
    fv_pilot_stop(pilot, NULL);
    fv_locator_free(&pilot->locator);
    fv_fence_free(&pilot->fence);
    fv_planner_destroy(pilot->planner);
    fv_hazards_free(&pilot->hazards);
    fv_free(pilot->near.items);
    fv_free(pilot->avoid.items);
    fv_free(pilot->squeezes);
    fv_free(pilot->trip.route.items);
    fv_free(pilot);
}

static fv_status list_hazards(fv_pilot *pilot, bool with_jams, fv_error *err) {
    fv_situation now = fv_pilot_situation(pilot);
    fv_hazards_follow(&pilot->hazards, &now);
    pilot->avoid.count = 0;
    for (size_t i = 0; i < pilot->hazards.count; i++) {
        const fv_hazard *hazard = &pilot->hazards.items[i];
        if (hazard->kind == FV_HAZARD_FLEETING || (hazard->kind == FV_HAZARD_JAM && !with_jams))
            continue;
        if (!fv_point_list_add(&pilot->avoid, hazard->position)) return fv_out_of_memory(err);
    }
    return FV_OK;
}

fv_status fv_pilot_hazards(fv_pilot *pilot, const fv_point2 **points, size_t *count,
                           fv_error *err) {
    FV_TRY(list_hazards(pilot, false, err));
    *points = pilot->avoid.items;
    *count = pilot->avoid.count;
    return FV_OK;
}

fv_status fv_pilot_planner(fv_pilot *pilot, fv_planner **planner, fv_error *err) {
    *planner = pilot->planner;
    if (pilot->planner_scans == fv_pilot_path_count(pilot)) return FV_OK;
    const fv_grid *map;
    FV_TRY(fv_pilot_map(pilot, &map, err));
    FV_TRY(list_hazards(pilot, true, err));
    FV_TRY(fv_planner_set_map(pilot->planner, map, pilot->avoid.items, pilot->avoid.count, err));
    for (size_t i = 0; i < pilot->squeeze_count; i++)
        fv_planner_trust(pilot->planner,
                         fv_pose2_position(fv_pilot_path_pose(pilot, pilot->squeezes[i]).pose));
    pilot->planner_scans = fv_pilot_path_count(pilot);
    return FV_OK;
}

void fv_pilot_doubt_hazards(fv_pilot *pilot, bool all) {
    const double close_by = 1;
    fv_hazards_forget(&pilot->hazards, fv_pose2_position(fv_pilot_pose(pilot)),
                      all ? pilot->robot->body.radius + close_by : INFINITY);
    pilot->planner_scans = 0;
}
