/* The cells of an occupancy grid. */
#pragma once

#include <fovea/mapping.h>

typedef struct {
    int x, y;
} fv_cell;

/** FV_ERR_LIMIT if a grid of this size would have over FV_MAX_CELLS. */
fv_status fv_grid_check_size(int width, int height, fv_error *err);

static inline size_t fv_grid_area(const fv_grid *grid) {
    return (size_t)grid->width * (size_t)grid->height;
}

static inline bool fv_grid_contains(const fv_grid *grid, fv_cell cell) {
    return cell.x >= 0 && cell.y >= 0 && cell.x < grid->width && cell.y < grid->height;
}

static inline size_t fv_grid_index(const fv_grid *grid, fv_cell cell) {
    return (size_t)cell.y * (size_t)grid->width + (size_t)cell.x;
}

/** What a cell's value means, by the grid's thresholds. */
static inline fv_occupancy fv_grid_classify(const fv_grid *grid, int8_t value) {
    if (value > grid->occupied_above) return FV_OCCUPIED;
    return value >= 0 && value < grid->free_below ? FV_FREE : FV_UNKNOWN;
}

/** Unknown outside the grid. */
static inline fv_occupancy fv_grid_at(const fv_grid *grid, fv_cell cell) {
    if (!fv_grid_contains(grid, cell)) return FV_UNKNOWN;
    return fv_grid_classify(grid, grid->cells[fv_grid_index(grid, cell)]);
}

/** The cell that holds a point of the map frame. It may lie outside the grid. */
fv_cell fv_grid_cell(const fv_grid *grid, fv_point2 point);
/** The same for a point in the grid's own frame. */
fv_cell fv_grid_local_cell(const fv_grid *grid, fv_point2 local);
fv_point2 fv_grid_centre(const fv_grid *grid, fv_cell cell);

/** Refuses a grid from a caller whose fields make no sense. */
fv_status fv_grid_check(const fv_grid *grid, fv_error *err);

fv_status fv_grid_copy(const fv_grid *grid, fv_grid *copy, fv_error *err);

/** A copy without the unknown margin, which in a saved map is often most of it. */
fv_status fv_grid_crop(const fv_grid *grid, fv_grid *cropped, fv_error *err);
