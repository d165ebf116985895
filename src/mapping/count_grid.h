/* The occupancy grid that users get: for each cell, how many beams ended in it and how many passed.
 * Counts can be taken back, so a scan whose pose was corrected is simply drawn again. */
#pragma once

#include "mapping/extent.h"
#include "mapping/sweep.h"

typedef struct {
    int32_t hits, passes;
} fv_counts;

/** Start from {.resolution = ...}. */
typedef struct {
    double resolution;
    fv_pose2 frame; /**< Of the cells, in the map frame. */
    fv_counts *counts;
    fv_extent extent;
    fv_extent changed; /**< Since the grid was last brought up to date. */
    fv_grid grid;
} fv_count_grid;

/** Adds a sweep taken at `pose`; or, with a `sign` of -1, takes it back. */
fv_status fv_count_grid_draw(fv_count_grid *map, const fv_sweep *sweep, fv_pose2 pose, int sign,
                             fv_error *err);

/** Growing copies the whole grid, so before many sweeps are drawn, widen an extent for each, and
 *  grow once. The extent starts as the grid's own. */
fv_status fv_count_grid_plan(const fv_count_grid *map, const fv_sweep *sweep, fv_pose2 pose,
                             fv_extent *extent, fv_error *err);
fv_status fv_count_grid_grow(fv_count_grid *map, fv_extent grown, fv_error *err);

/** Forgets all that was drawn, and how large it was. */
void fv_count_grid_clear(fv_count_grid *map);

/** Starts again from a map of any kind, in that map's lattice. Its cells count as a few beams each,
 *  so scans soon overrule them. Coarser or far finer cells are brought to `resolution`. */
fv_status fv_count_grid_start_from(fv_count_grid *map, const fv_grid *saved, double resolution,
                                   fv_error *err);

/** Brings `grid` up to date. */
fv_status fv_count_grid_grade(fv_count_grid *map, fv_error *err);
