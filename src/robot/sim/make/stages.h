/* The stages of making a world from a seed. */
#pragma once

#include "base/random.h"
#include "robot/sim/world.h"

/** Rooms of several sizes, each with a door to another, and a few doors more that make loops. */
fv_status fv_make_flat(fv_random *random, fv_grid *plan, fv_error *err);

/** Adds the objects to an empty list of things, not yet placed, and the sought ones first. */
fv_status fv_stock(const fv_world_options *options, fv_random *random, fv_world *stock,
                   fv_error *err);

/** Gives a world that has a plan its start, its furniture and its walkers, and places the stock
 *  in it. Objects that are not sought are left out if there is no room for them. */
fv_status fv_furnish(const fv_world_options *options, const fv_world *stock, fv_random *random,
                     fv_world *world, fv_error *err);

/** Photographs an object from four sides, into a folder that it makes. */
fv_status fv_photograph(const fv_thing *object, uint64_t seed, const char *folder, fv_error *err);
