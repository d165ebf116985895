/* Maps that tests draw, in metres. */
#pragma once

#include "base/error.h"
#include "mapping/grid.h"
#include "support/check.h"

#include <math.h>

static inline void test_fill(fv_grid *map, double left, double near, double right, double far,
                             int8_t value) {
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            fv_point2 centre = fv_grid_centre(map, cell);
            if (centre.x > left && centre.x < right && centre.y > near && centre.y < far)
                map->cells[fv_grid_index(map, cell)] = value;
        }
}

static inline fv_grid test_open_floor(double width, double height) {
    const double resolution = 0.05;
    fv_grid map;
    assert_ok(fv_grid_create((int)lround(width / resolution), (int)lround(height / resolution),
                             resolution, (fv_pose2){0}, &map, &test_error));
    test_fill(&map, 0, 0, width, height, 0);
    return map;
}
