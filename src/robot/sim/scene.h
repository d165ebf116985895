/* A world, built: what rays can hit, and where the robot fits. */
#pragma once

#include "robot/sim/outline.h"
#include "robot/sim/stage.h"

/** The simulated base rolls over anything lower. */
#define FV_STEP_HEIGHT 0.025f

typedef struct {
    const fv_world *world; /**< Borrowed. */
    fv_stage stage;
    fv_outline outline; /**< Between the step height and the top of the robot; without people. */
    size_t still_points, person_points; /**< The solid ends with each walker's points in turn. */
} fv_scene;

/** A `sketch` has no textures, lamps or people, and boxes stand in for its meshes, whose sizes
 *  must be set. Free the scene even if this fails. */
fv_status fv_scene_create(const fv_world *world, bool sketch, fv_scene *scene, fv_error *err);
void fv_scene_free(fv_scene *scene);

/** From a point to the nearest solid or drop, or `reach` if that is less. */
double fv_scene_room(const fv_scene *scene, fv_point2 point, double reach);

/** Whether a disc stands on the building's floor, clear of everything. */
bool fv_scene_has_room(const fv_scene *scene, fv_point2 point, double radius);

/** A grid whose free cells are the places where the robot's centre can go from `start`. */
fv_status fv_scene_reachable(const fv_scene *scene, fv_point2 start, double resolution,
                             fv_grid *places, fv_error *err);

/** As fv_sim_mapped_share. */
fv_status fv_scene_mapped_share(const fv_scene *scene, const fv_grid *map, double tolerance,
                                double *share, fv_error *err);
