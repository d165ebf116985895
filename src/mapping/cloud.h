/* Scans as surfels: points that know which way their surface faces. */
#pragma once

#include "mapping/sweep.h"

#include <math.h>

typedef struct {
    float x, y;
    float nx, ny; /**< The unit normal, toward the side that it was seen from. */
    float weight; /**< 1 for one good sighting. */
} fv_surfel;

typedef struct {
    fv_surfel *items;
    size_t count, capacity;
} fv_cloud;

/** Refills `cloud`, in the robot's frame. Returns with no clear surface are left out. */
fv_status fv_cloud_from_sweep(const fv_sweep *sweep, fv_cloud *cloud, fv_error *err);
void fv_cloud_free(fv_cloud *cloud);

/** Refills `thinned` with an even choice of at most `most` surfels. */
fv_status fv_cloud_thin(const fv_cloud *cloud, size_t most, fv_cloud *thinned, fv_error *err);

/** A pose, made ready to move many surfels. */
typedef struct {
    float x, y, cos, sin;
} fv_rigid;

static inline fv_rigid fv_rigid_of(fv_pose2 pose) {
    return (fv_rigid){(float)pose.x, (float)pose.y, cosf((float)pose.yaw), sinf((float)pose.yaw)};
}

static inline fv_surfel fv_rigid_place(fv_rigid at, fv_surfel local) {
    return (fv_surfel){.x = at.x + at.cos * local.x - at.sin * local.y,
                       .y = at.y + at.sin * local.x + at.cos * local.y,
                       .nx = at.cos * local.nx - at.sin * local.ny,
                       .ny = at.sin * local.nx + at.cos * local.ny,
                       .weight = local.weight};
}
