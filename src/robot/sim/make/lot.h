/* Finding floor for a thing, so that the robot can still get round it. */
#pragma once

#include "base/random.h"
#include "robot/sim/world.h"

/** The spacing of the places that are tried. */
#define FV_SURVEY_RESOLUTION 0.1

typedef struct {
    const fv_grid *plan;
    fv_grid floor;     /**< The plan, with what stands on it filled in. */
    fv_point2 *places; /**< Where the robot can go in the empty building. */
    size_t place_count;
    double area; /**< That they cover. */
    fv_point2 start;
    fv_random *random;
} fv_lot;

/** Also chooses the robot's start, in the largest part of the plan. Free the lot even if this
 *  fails. */
fv_status fv_lot_survey(const fv_world *world, fv_random *random, fv_lot *lot, fv_error *err);
void fv_lot_free(fv_lot *lot);

fv_point2 fv_lot_any_place(const fv_lot *lot);

/* These set the thing's pose and take its floor, or give false. */

/** With its back to a wall. */
bool fv_lot_against_wall(fv_lot *lot, fv_thing *thing);
/** With a way all round it. */
bool fv_lot_in_the_open(fv_lot *lot, fv_thing *thing);
/** Flat on a wall, taking no floor. */
bool fv_lot_on_wall(const fv_lot *lot, fv_thing *thing);

/** The centres of a grid's free cells. */
fv_status fv_free_places(const fv_grid *grid, fv_point2 **places, size_t *count, fv_error *err);
