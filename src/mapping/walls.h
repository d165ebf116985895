/* A saved map, made ready for scans to be matched against it. Poses are in the grid's own frame,
 * from its origin. */
#pragma once

#include "mapping/align.h"

typedef struct {
    fv_grid grid;     /**< The map, cropped. */
    fv_cloud outline; /**< The obstacle cells that free space comes close to. */
} fv_walls;

/** Free `walls` even if this fails. FV_ERR_ARGUMENT if no obstacle borders on free space. */
fv_status fv_walls_create(const fv_grid *map, fv_walls *walls, fv_error *err);
void fv_walls_free(fv_walls *walls);

fv_target fv_walls_target(const fv_walls *walls);

/** From a pose that is good to a few tenths of a metre. */
fv_alignment fv_walls_align(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 start);

enum { FV_WALL_MATCHES = 36 };

/** The likeliest poses of a cloud: within 1.5 m and 40 degrees of `guess`, or with NULL anywhere.
 */
fv_status fv_walls_search(const fv_walls *walls, const fv_cloud *cloud, const fv_pose2 *guess,
                          fv_alignment matches[FV_WALL_MATCHES], size_t *count, fv_error *err);

/** The share of a cloud, seen from `pose`, that the walls would hide. */
float fv_walls_hidden_share(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 pose);

/** Counts of surfels. A hidden one may be on a wall too; the other two kinds are not hidden. */
typedef struct {
    float on_walls, hidden, in_the_open, unmapped, all;
} fv_wall_votes;

/** Adds those of a cloud that was seen from `pose`. */
void fv_walls_vote(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 pose,
                   fv_wall_votes *votes);

/** Up to 1. Something new in the open is no proof of a wrong place, but seeing through a wall
 *  nearly is. What falls where the map ends says little. */
float fv_wall_votes_fit(fv_wall_votes votes);
