/* A particle's occupancy grid. It is cut into tiles that copies of the map share until one of them
 * writes, so that resampling is cheap and the past exists once. It grows as needed. */
#pragma once

#include "mapping/align.h"
#include "mapping/extent.h"

typedef struct fv_tile fv_tile;

/** Start from {0}. Different copies may be used by different threads at once. */
typedef struct {
    fv_tile **tiles;  /**< NULL where nothing is known. */
    fv_extent extent; /**< In tiles. */
} fv_tile_map;

fv_status fv_tile_map_share(const fv_tile_map *map, fv_tile_map *copy, fv_error *err);
void fv_tile_map_free(fv_tile_map *map);

/** Marks the surfels of a cloud as obstacles, and the way to them from `laser` as free. `laser` is
 *  in the cloud's frame. */
fv_status fv_tile_map_add(fv_tile_map *map, const fv_cloud *cloud, fv_point2 laser, fv_pose2 pose,
                          fv_error *err);

fv_target fv_tile_map_target(const fv_tile_map *map);
