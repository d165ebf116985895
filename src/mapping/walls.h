/* A saved map, made ready for scans to be matched against it. Poses are in the grid's own frame,
 * from its origin. */
#pragma once

#include "mapping/align.h"

typedef struct {
    fv_grid grid;
    fv_cloud outline; /**< The obstacle cells that free space comes close to. */
} fv_walls;

/** Free `walls` even if this fails. FV_ERR_ARGUMENT if no obstacle borders on free space. */
fv_status fv_walls_create(const fv_grid *map, fv_walls *walls, fv_error *err);
void fv_walls_free(fv_walls *walls);

fv_target fv_walls_target(const fv_walls *walls);

/** The share of a cloud, seen from `pose`, that the walls would hide. */
float fv_walls_hidden_share(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 pose);
