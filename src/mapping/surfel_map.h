/* Several scans fused into one cloud that can be matched against. The two faces of a thin wall
 * stay apart, because their normals differ. */
#pragma once

#include "mapping/align.h"

/** Start from {0}. */
typedef struct {
    fv_cloud cloud;
    uint32_t *buckets, *next; /**< Lists of the surfels in each square, counting from 1. */
    size_t next_capacity;
    unsigned side; /**< Buckets along each axis. Places a whole side apart share one. */
} fv_surfel_map;

/** Empties the surface, and readies it for about this many scans. */
fv_status fv_surfel_map_reset(fv_surfel_map *surface, size_t scans, fv_error *err);
void fv_surfel_map_free(fv_surfel_map *surface);

fv_status fv_surfel_map_add(fv_surfel_map *surface, const fv_cloud *cloud, fv_pose2 pose,
                            fv_error *err);

fv_target fv_surfel_map_target(const fv_surfel_map *surface);
