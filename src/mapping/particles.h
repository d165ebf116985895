/* Grid FastSLAM 2.0: each particle is one whole path with the map that follows from it. */
#pragma once

#include "mapping/tile_map.h"
#include "mapping/trail.h"

typedef struct {
    fv_tile_map map;
    double log_weight;
    size_t parent; /**< Its place among the particles of the last step. */
} fv_particle;

/** One particle at one keyframe. Particles with a common past share its entries. */
typedef struct {
    fv_pose2 pose;
    size_t parent;
} fv_ancestor;

typedef struct {
    fv_particle *items;
    size_t count;
    uint64_t seed;
    fv_ancestor *history; /**< `count` for each step. */
    size_t steps, history_capacity;
    size_t best; /**< The heaviest at the last step, as a place in the history. */

    fv_pose2 *best_path; /**< The heaviest particle's pose at each step. */
    size_t *best_places; /**< And its place in the history. */
    size_t path_capacity, place_capacity;

    fv_cloud thinned;
} fv_particles;

/** Free `filter` even if this fails. */
fv_status fv_particles_create(size_t count, uint64_t seed, fv_particles *filter, fv_error *err);
void fv_particles_free(fv_particles *filter);

/** Takes the next keyframe of the trail. */
fv_status fv_particles_step(fv_particles *filter, const fv_trail *trail, fv_error *err);

/** Gives every particle this pose at each step so far, and the map that follows. */
fv_status fv_particles_adopt(fv_particles *filter, const fv_trail *trail, const fv_pose2 *path,
                             fv_error *err);
