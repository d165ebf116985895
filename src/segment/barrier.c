#include "segment/barrier.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/simd.h"

#include <float.h>

_Static_assert(FV_LANES >= 3, "one vector holds L, a and b");

/* The extremes of colour on the best path so far. */
typedef struct {
    fv_vf low, high;
} path;

static inline void extend(path *paths, float *distance, fv_vf colour, size_t to, size_t from) {
    path longer = {fv_min(paths[from].low, colour), fv_max(paths[from].high, colour)};
    fv_vf range = longer.high - longer.low;
    float barrier = range[0] + range[1] + range[2];
    if (barrier < distance[to]) {
        distance[to] = barrier;
        paths[to] = longer;
    }
}

static inline fv_vf colour_at(const fv_lab *lab, size_t p) {
    const float lightness_weight = 0.6f; /* Shadows change lightness and little else. */
    return (fv_vf){lab->l.values[p] * lightness_weight, lab->a.values[p], lab->b.values[p]};
}

/* Raster passes, as Zhang et al. (ICCV 2015): three come close to the exact distance. */
fv_status fv_barrier_distance(const fv_lab *lab, const float *seeds, float *distance,
                              fv_error *err) {
    size_t width = (size_t)lab->l.width, count = fv_plane_area(&lab->l);
    FV_OWNED path *paths = fv_alloc(count, sizeof *paths);
    if (!paths) return fv_out_of_memory(err);
    const path unreached = {fv_splat(-1e6f), fv_splat(1e6f)};
    for (size_t p = 0; p < count; p++) {
        distance[p] = seeds[p] > 0 ? 0 : FLT_MAX;
        paths[p] = seeds[p] > 0 ? (path){colour_at(lab, p), colour_at(lab, p)} : unreached;
    }
    for (int pass = 0; pass < 3; pass++) {
        bool forward = pass != 1;
        for (size_t row = 0; row < count; row += width)
            for (size_t x = 0; x < width; x++) {
                size_t p = forward ? row + x : count - 1 - row - x;
                fv_vf colour = colour_at(lab, p);
                if (row) extend(paths, distance, colour, p, forward ? p - width : p + width);
                if (x) extend(paths, distance, colour, p, forward ? p - 1 : p + 1);
            }
    }
    return FV_OK;
}
