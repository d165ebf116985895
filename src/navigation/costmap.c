/* The weights that routes are planned on (paper B, III-F). The paper dilates the obstacles and then
 * blurs them. Here the weight is a Gaussian of the distance past the dilated edge: that is much the
 * same beside a wall, but a table leg weighs as much as a wall, and a doorway's middle is lightest.
 * The loops over rows are plain enough for the compiler to vectorise. */
#include "navigation/planner.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { MAX_REACH = 126 };
static const double blur = 0.13, blur_reach = 2.4 * 0.13;

fv_status fv_planner_create(double radius, fv_planner **planner, fv_error *err) {
    if (!(radius >= 0.01 && radius <= 2))
        return fv_fail(err, FV_ERR_ARGUMENT, "a robot's radius is from 0.01 to 2 m, not %g",
                       radius);
    *planner = fv_alloc_zero(1, sizeof **planner);
    if (!*planner) return fv_out_of_memory(err);
    (*planner)->radius = radius;
    return FV_OK;
}

static void free_grids(fv_planner *planner) {
    fv_grid_free(&planner->map);
    fv_free(planner->weights);
    fv_free(planner->squares);
    fv_free(planner->costs);
}

void fv_planner_destroy(fv_planner *planner) {
    if (!planner) return;
    free_grids(planner);
    fv_free(planner->queue);
    fv_free(planner->route);
    fv_free(planner);
}

static fv_status copy_map(fv_planner *planner, const fv_grid *map, fv_error *err) {
    size_t area = fv_grid_area(map);
    if (area > planner->capacity) {
        size_t capacity = area + area / 4; /* A map that is being made keeps growing. */
        free_grids(planner);
        planner->map.cells = fv_alloc(capacity, sizeof *planner->map.cells);
        planner->weights = fv_alloc(capacity, sizeof *planner->weights);
        planner->squares = fv_alloc(capacity, sizeof *planner->squares);
        planner->costs = fv_alloc(capacity, sizeof *planner->costs);
        bool made = planner->map.cells && planner->weights && planner->squares && planner->costs;
        planner->capacity = made ? capacity : 0;
        if (!made) return fv_out_of_memory(err);
    }
    int8_t *cells = memcpy(planner->map.cells, map->cells, area);
    planner->map = *map;
    planner->map.cells = cells;
    memset(planner->costs, 0xff, area * sizeof *planner->costs);
    return FV_OK;
}

/* Each cell's distance to an obstacle in its own column, up to `reach`. */
static void measure_columns(const fv_grid *map, uint8_t reach, uint8_t *distances) {
    size_t width = (size_t)map->width, area = fv_grid_area(map);
    int8_t limit = (int8_t)map->occupied_above;
    const int8_t *cells = map->cells;
    for (size_t i = 0; i < area; i++) distances[i] = cells[i] > limit ? 0 : reach;
    for (uint8_t *row = distances + width; row < distances + area; row += width)
        for (size_t x = 0; x < width; x++) row[x] = FV_MIN(row[x], (uint8_t)((row - width)[x] + 1));
    for (uint8_t *row = distances + area - width; row > distances; row -= width) {
        uint8_t *below = row - width;
        for (size_t x = 0; x < width; x++) below[x] = FV_MIN(below[x], (uint8_t)(row[x] + 1));
    }
}

/* `padded` has `reach` more entries on either side of the row. */
static void measure_row(const uint8_t *restrict columns, int width, int reach,
                        int16_t *restrict padded, int16_t *restrict squares) {
    for (int x = 0; x < width; x++) squares[x] = padded[x] = (int16_t)(columns[x] * columns[x]);
    for (int k = 1; k < reach; k++)
        for (int x = 0; x < width; x++) {
            int16_t square = (int16_t)(FV_MIN(padded[x - k], padded[x + k]) + k * k);
            squares[x] = FV_MIN(squares[x], square);
        }
}

static void weigh_row(const fv_grid *map, const int8_t *restrict cells,
                      const int16_t *restrict squares, const uint8_t *restrict table,
                      uint8_t *restrict weights) {
    int width = map->width;
    uint8_t limit = (uint8_t)map->free_below;
    for (int x = 0; x < width; x++) weights[x] = table[squares[x]];
    for (int x = 0; x < width; x++)
        weights[x] = (uint8_t)cells[x] < limit ? weights[x] : FV_BLOCKED;
    weights[0] = weights[width - 1] = FV_BLOCKED;
}

static fv_status weigh(fv_planner *planner, int reach, fv_error *err) {
    const fv_grid *map = &planner->map;
    size_t width = (size_t)map->width, padded_width = width + 2 * (size_t)reach;
    FV_OWNED int16_t *padded = fv_alloc(padded_width, sizeof *padded);
    FV_OWNED uint8_t *table = fv_alloc((size_t)reach * (size_t)reach + 1, 1);
    if (!padded || !table) return fv_out_of_memory(err);
    for (size_t x = 0; x < padded_width; x++) padded[x] = (int16_t)(reach * reach);
    for (int square = 0; square <= reach * reach; square++) {
        double gap = sqrt(square) * map->resolution - planner->radius - FV_LEAST_GAP + 1e-6;
        double extra = (FV_HEAVIEST - FV_OPEN_WEIGHT) * exp(-gap * gap / (2 * blur * blur));
        table[square] = gap < 0 ? FV_BLOCKED : (uint8_t)(FV_OPEN_WEIGHT + extra);
    }

    measure_columns(map, (uint8_t)reach, planner->weights);
    for (size_t row = 0; row < fv_grid_area(map); row += width) {
        measure_row(planner->weights + row, map->width, reach, padded + reach,
                    planner->squares + row);
        weigh_row(map, map->cells + row, planner->squares + row, table, planner->weights + row);
    }
    memset(planner->weights, FV_BLOCKED, width);
    memset(planner->weights + fv_grid_area(map) - width, FV_BLOCKED, width);
    return FV_OK;
}

fv_status fv_planner_set_map(fv_planner *planner, const fv_grid *map, const fv_point2 *obstacles,
                             size_t count, fv_error *err) {
    FV_TRY(fv_grid_check(map, err));
    double reach = ceil((planner->radius + FV_LEAST_GAP + blur_reach) / map->resolution);
    if (reach > MAX_REACH)
        return fv_fail(err, FV_ERR_LIMIT,
                       "cells of %g m are too fine to plan on; use %.3f m or more", map->resolution,
                       map->resolution * (reach + 1) / MAX_REACH);
    FV_TRY(copy_map(planner, map, err));
    for (size_t i = 0; i < count; i++) {
        fv_cell cell = fv_grid_cell(map, obstacles[i]);
        if (fv_grid_contains(map, cell)) planner->map.cells[fv_grid_index(map, cell)] = INT8_MAX;
    }
    fv_status status = weigh(planner, (int)reach, err);
    if (status != FV_OK) planner->map.width = planner->map.height = 0;
    return status;
}

void fv_planner_trust(fv_planner *planner, fv_point2 place) {
    const double thickening = 1.5; /* In cells. */
    const fv_grid *map = &planner->map;
    double least = fmax(planner->radius / map->resolution - thickening, 1);
    fv_cell middle = fv_grid_cell(map, place);
    for (int k = 0; k < 9; k++) {
        fv_cell cell = {middle.x + k % 3 - 1, middle.y + k / 3 - 1};
        if (cell.x < 1 || cell.y < 1 || cell.x >= map->width - 1 || cell.y >= map->height - 1)
            continue;
        size_t index = fv_grid_index(map, cell);
        if (planner->weights[index] == FV_BLOCKED && planner->squares[index] >= least * least)
            planner->weights[index] = FV_HEAVIEST;
    }
}
