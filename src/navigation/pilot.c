/* The pilot's life and its cycle. */
#include "navigation/pilot.h"

#include "base/alloc.h"
#include "mapping/pose.h"
#include "navigation/planner.h"

/* Planning on a larger map takes tens of milliseconds on a laptop. */
enum { MOST_CELLS_IN_MOTION = 2000000 };

fv_pilot_options fv_pilot_defaults(void) {
    return (fv_pilot_options){.slam = fv_slam_defaults(), .floor_tolerance = 0.006};
}

fv_status fv_pilot_brake(fv_pilot *pilot, fv_error *err) {
    fv_velocity held = pilot->command.velocity;
    if (pilot->robot->lockstep || (held.forward == 0 && held.turn == 0)) return FV_OK;
    return fv_pilot_issue(pilot, (fv_command){0}, err);
}

/* If the base cannot be reached, the next command will say so. */
static void brake_for_mapping(void *pilot) {
    fv_pilot_brake(pilot, NULL);
}

static fv_status cycle(fv_pilot *pilot, fv_error *err) {
    FV_TRY(fv_pilot_perceive(pilot, err));
    fv_command command = {0};
    if (pilot->sighted == pilot->clock) {
        FV_TRY(fv_pilot_seek(pilot, err));
        FV_TRY(fv_pilot_follow(pilot, &command, err));
    }
    return fv_pilot_issue(pilot, command, err);
}

fv_status fv_pilot_step(fv_pilot *pilot, fv_error *err) {
    fv_status status = cycle(pilot, err);
    if (status != FV_OK) fv_pilot_stop(pilot, NULL);
    return status;
}

static fv_status start(fv_pilot *pilot, const fv_pilot_options *options, fv_error *err) {
    const fv_robot_body *body = &pilot->robot->body;
    if (!(body->max_speed.forward > 0 && body->max_speed.turn > 0 &&
          body->max_acceleration.forward > 0 && body->max_acceleration.turn > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "a robot's speeds and accelerations must be above 0");
    if (!(options->floor_tolerance >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "floor_tolerance must be 0 or more");
    FV_TRY(fv_planner_create(body->radius, &pilot->planner, err));
    FV_TRY(fv_fence_create(options, &pilot->bounds.fence, err));
    FV_TRY(fv_locator_start(&pilot->locator, pilot->robot, options,
                            (fv_forewarning){brake_for_mapping, pilot}, err));
    FV_TRY(fv_pilot_perceive(pilot, err));
    fv_fit fit;
    return pilot->localised ? FV_OK : fv_pilot_try_map(pilot, FV_SEEK_NEAR, &fit, err);
}

fv_status fv_pilot_create(const fv_robot *robot, const fv_pilot_options *options, fv_pilot **pilot,
                          fv_error *err) {
    fv_pilot *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_pilot){.robot = robot,
                       .floor_tolerance = options->floor_tolerance,
                       .localised = !options->map,
                       .look_time = -INFINITY};
    fv_status status = start(made, options, err);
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
    fv_fence_free(&pilot->bounds.fence);
    fv_explorer_destroy(pilot->seeking.scout);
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
    if (fv_grid_area(map) > MOST_CELLS_IN_MOTION) FV_TRY(fv_pilot_brake(pilot, err));
    FV_TRY(list_hazards(pilot, true, err));
    fv_point2 middle = fv_grid_centre(map, (fv_cell){map->width / 2, map->height / 2});
    double reach = (hypot(map->width, map->height) / 2 + 1) * map->resolution;
    if (!fv_pilot_add_fence(pilot, middle, reach, map->resolution / 2, &pilot->avoid))
        return fv_out_of_memory(err);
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
