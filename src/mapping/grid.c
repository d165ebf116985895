#include "mapping/grid.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"

#include <string.h>

enum { DEFAULT_OCCUPIED_ABOVE = 65, DEFAULT_FREE_BELOW = 25 };

fv_status fv_grid_check_size(int width, int height, fv_error *err) {
    if ((int64_t)width * height <= FV_MAX_CELLS) return FV_OK;
    return fv_fail(err, FV_ERR_LIMIT,
                   "a map of %d x %d cells is past the limit of %d; use a coarser resolution",
                   width, height, FV_MAX_CELLS);
}

static fv_status check_shape(const fv_grid *grid, fv_error *err) {
    if (grid->width < 1 || grid->height < 1)
        return fv_fail(err, FV_ERR_ARGUMENT, "a map cannot be %d x %d cells", grid->width,
                       grid->height);
    FV_TRY(fv_grid_check_size(grid->width, grid->height, err));
    if (!(grid->resolution > 0) || !isfinite(grid->resolution) || !fv_pose2_is_finite(grid->origin))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a map needs a resolution above 0 and a finite origin");
    return FV_OK;
}

fv_status fv_grid_check(const fv_grid *grid, fv_error *err) {
    if (!grid || !grid->cells) return fv_fail(err, FV_ERR_ARGUMENT, "the map has no cells");
    return check_shape(grid, err);
}

fv_status fv_grid_create(int width, int height, double resolution, fv_pose2 origin, fv_grid *grid,
                         fv_error *err) {
    *grid = (fv_grid){0};
    fv_grid made = {.width = width,
                    .height = height,
                    .resolution = resolution,
                    .origin = origin,
                    .occupied_above = DEFAULT_OCCUPIED_ABOVE,
                    .free_below = DEFAULT_FREE_BELOW};
    FV_TRY(check_shape(&made, err));
    made.cells = fv_alloc(fv_grid_area(&made), sizeof *made.cells);
    if (!made.cells) return fv_out_of_memory(err);
    memset(made.cells, FV_CELL_UNKNOWN, fv_grid_area(&made));
    *grid = made;
    return FV_OK;
}

fv_status fv_grid_copy(const fv_grid *grid, fv_grid *copy, fv_error *err) {
    *copy = *grid;
    copy->cells = fv_duplicate(grid->cells, fv_grid_area(grid), sizeof *grid->cells);
    return copy->cells ? FV_OK : fv_out_of_memory(err);
}

fv_status fv_grid_crop(const fv_grid *grid, fv_grid *cropped, fv_error *err) {
    fv_cell low = {grid->width - 1, grid->height - 1}, high = {0, 0};
    for (fv_cell cell = {0, 0}; cell.y < grid->height; cell.y++)
        for (cell.x = 0; cell.x < grid->width; cell.x++) {
            if (fv_grid_at(grid, cell) == FV_UNKNOWN) continue;
            low = (fv_cell){FV_MIN(low.x, cell.x), FV_MIN(low.y, cell.y)};
            high = (fv_cell){FV_MAX(high.x, cell.x), cell.y};
        }
    fv_pose2 corner = {low.x * grid->resolution, low.y * grid->resolution, 0};
    FV_TRY(fv_grid_create(FV_MAX(high.x - low.x, 0) + 1, FV_MAX(high.y - low.y, 0) + 1,
                          grid->resolution, fv_pose2_compose(grid->origin, corner), cropped, err));
    cropped->occupied_above = grid->occupied_above;
    cropped->free_below = grid->free_below;
    for (int y = 0; y < cropped->height; y++)
        memcpy(cropped->cells + fv_grid_index(cropped, (fv_cell){0, y}),
               grid->cells + fv_grid_index(grid, (fv_cell){low.x, low.y + y}),
               (size_t)cropped->width);
    return FV_OK;
}

void fv_grid_free(fv_grid *grid) {
    fv_free(grid->cells);
    *grid = (fv_grid){0};
}

/* Far-away points and NaN must still fit an int. */
static int whole_cells(double cells) {
    return fabs(cells) < FV_MAX_CELLS ? (int)floor(cells)
           : cells > 0                ? FV_MAX_CELLS
                                      : -FV_MAX_CELLS;
}

fv_cell fv_grid_local_cell(const fv_grid *grid, fv_point2 local) {
    return (fv_cell){whole_cells(local.x / grid->resolution),
                     whole_cells(local.y / grid->resolution)};
}

fv_cell fv_grid_cell(const fv_grid *grid, fv_point2 point) {
    return fv_grid_local_cell(grid, fv_pose2_to_local(grid->origin, point));
}

fv_point2 fv_grid_centre(const fv_grid *grid, fv_cell cell) {
    fv_point2 local = {(cell.x + 0.5) * grid->resolution, (cell.y + 0.5) * grid->resolution};
    return fv_pose2_to_world(grid->origin, local);
}

fv_occupancy fv_grid_occupancy(const fv_grid *grid, fv_point2 point) {
    return fv_grid_at(grid, fv_grid_cell(grid, point));
}
