#include "features/appearance/edge_map.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { SHORTEST_ROW = 16 }; /* That the gradient kernel takes. */

fv_status fv_edge_map_create(const fv_lab *lab, fv_edge_map *map, fv_error *err) {
    size_t width = (size_t)lab->l.width, height = (size_t)lab->l.height;
    size_t pitch = (width + 1) * FV_DIRECTIONS;
    FV_OWNED float *magnitude = fv_alloc_zero(2 * width, sizeof *magnitude);
    uint32_t *sums = magnitude ? fv_alloc((height + 1) * pitch, sizeof *sums) : NULL;
    if (!sums) return fv_out_of_memory(err);
    float *direction = magnitude + width;
    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    memset(sums, 0, pitch * sizeof *sums);
    for (size_t y = 0; y < height; y++) {
        size_t first = y * width + 1;
        const float *row[] = {lab->l.values + first, lab->a.values + first, lab->b.values + first};
        if (y > 0 && y + 1 < height && width >= SHORTEST_ROW + 2)
            kernels->gradient(row, width, width - 2, magnitude + 1, direction + 1);
        uint32_t *above = sums + y * pitch;
        memset(above + pitch, 0, FV_DIRECTIONS * sizeof *sums);
        kernels->sum_edges(magnitude, direction, width, above + FV_DIRECTIONS,
                           above + pitch + FV_DIRECTIONS);
    }
    *map = (fv_edge_map){sums, lab->l.width, lab->l.height};
    return FV_OK;
}

void fv_edge_map_free(fv_edge_map *map) {
    fv_free(map->sums);
    *map = (fv_edge_map){0};
}

void fv_grid_lines(float start, float length, int size, size_t step, size_t *lines) {
    for (int i = 0; i <= FV_GRID_SIDE; i++) {
        float at = start + length * (float)i / FV_GRID_SIDE + 0.5f;
        lines[i] = (size_t)(int)FV_CLAMP(at, 0, (float)size) * step;
    }
}

void fv_edge_map_grid(const fv_edge_map *map, fv_box window, fv_edge_grid *grid) {
    size_t columns[FV_GRID_SIDE + 1], rows[FV_GRID_SIDE + 1];
    fv_grid_lines(window.x, window.w, map->width, FV_DIRECTIONS, columns);
    fv_grid_lines(window.y, window.h, map->height, (size_t)(map->width + 1) * FV_DIRECTIONS, rows);
    FV_KERNELS(fv_appearance_kernels)
        ->edge_grid(map->sums, columns, rows, FV_GRID_CELLS / (window.w * window.h), grid);
}
