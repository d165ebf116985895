/* Edge directions summed over a picture, so that any window's grid costs the same small time. */
#pragma once

#include "features/appearance/appearance_kernels.h"
#include "image/colour.h"

typedef struct {
    uint32_t *sums; /**< (width + 1) x (height + 1) x FV_DIRECTIONS. They may wrap round. */
    int width, height;
} fv_edge_map;

fv_status fv_edge_map_create(const fv_lab *lab, fv_edge_map *map, fv_error *err);
void fv_edge_map_free(fv_edge_map *map);

/** Cells that lie outside the picture have no edges. */
void fv_edge_map_grid(const fv_edge_map *map, fv_box window, fv_edge_grid *grid);

/** The FV_GRID_SIDE + 1 lines that cut a span into cells, as offsets into a table of sums with
 *  `size` pixels along this axis and `step` values from each to the next. */
void fv_grid_lines(float start, float length, int size, size_t step, size_t *lines);
