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
} fv_surface;

/** Empties the surface, and readies it for about this many scans. */
fv_status fv_surface_reset(fv_surface *surface, size_t scans, fv_error *err);
void fv_surface_free(fv_surface *surface);

fv_status fv_surface_add(fv_surface *surface, const fv_cloud *cloud, fv_pose2 pose, fv_error *err);

fv_target fv_surface_target(const fv_surface *surface);
