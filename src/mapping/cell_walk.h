/* The cells along a beam, one for each step on its longer axis. */
#pragma once

#include "base/maths.h"
#include "mapping/grid.h"

enum { FV_WALK_FRACTION_BITS = 32 };

typedef struct {
    int64_t x, y, dx, dy; /**< In fixed point. */
    int cells_left;
} fv_cell_walk;

/** All in cells, at positions that are never negative. (dx, dy) is a unit vector. */
static inline fv_cell_walk fv_cell_walk_start(fv_point2 from, double dx, double dy, double length) {
    const double one = (double)((int64_t)1 << FV_WALK_FRACTION_BITS);
    double longer = FV_MAX(fabs(dx), fabs(dy)), scale = one / longer;
    return (fv_cell_walk){(int64_t)(from.x * one), (int64_t)(from.y * one), (int64_t)(dx * scale),
                          (int64_t)(dy * scale), length > 0 ? (int)(length * longer) + 1 : 0};
}

static inline bool fv_cell_walk_next(fv_cell_walk *walk, fv_cell *cell) {
    *cell =
        (fv_cell){(int)(walk->x >> FV_WALK_FRACTION_BITS), (int)(walk->y >> FV_WALK_FRACTION_BITS)};
    walk->x += walk->dx;
    walk->y += walk->dy;
    return walk->cells_left-- > 0;
}
