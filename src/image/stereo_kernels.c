#include "image/stereo_kernels.h"

#include "base/intrinsics.h"
#include "base/maths.h"
#include "base/shuffle.h"

#include <fovea/stereo.h>

#include <stdlib.h>

enum { STEP = FV_VECTOR_BYTES };
_Static_assert(6 * FV_STEREO_MAX_COST + FV_STEREO_JUMP < UINT8_MAX, "a path's cost is a byte");

FV_INLINE void store(uint8_t *to, fv_vb vector) {
    memcpy(to, &vector, sizeof vector);
}

FV_INLINE fv_vb splat(int value) {
    return (uint8_t)value - (fv_vb){0};
}

FV_INLINE fv_vb lane_numbers(void) {
    fv_vb numbers;
    for (int i = 0; i < STEP; i++) numbers[i] = (uint8_t)i;
    return numbers;
}

static void make_grey(const uint8_t *restrict rgb, int width, uint8_t *restrict grey) {
    for (int x = 0; x < width; x++, rgb += 3)
        grey[x] = (uint8_t)((rgb[0] + 2 * rgb[1] + rgb[2] + 2) >> 2);
}

FV_INLINE uint8_t limited(int16_t slope) {
    return (uint8_t)(FV_STEREO_FLAT +
                     FV_CLAMP(slope, -FV_STEREO_SLOPE_LIMIT, FV_STEREO_SLOPE_LIMIT));
}

/* Sobel's. The slope down counts half: it only helps where an edge is slanted. */
static void make_slopes(uint8_t *const *rows, int width, fv_stereo_slopes slopes) {
    uint8_t *restrict across = slopes.across, *restrict down = slopes.down;
    const uint8_t *above = rows[0], *own = rows[1], *below = rows[2];
    for (int x = 0; x < width; x++) {
        int falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        across[x] = limited((int16_t)(falling + rising + 2 * (own[x + 1] - own[x - 1])));
        down[x] = limited((int16_t)((falling - rising + 2 * (below[x] - above[x])) >> 1));
    }
}

FV_INLINE fv_vb pixel_costs(fv_stereo_slopes left, fv_stereo_slopes right, int x, int disparity) {
    fv_vb across = fv_bytes_distance(fv_load_bytes(left.across + x),
                                     fv_load_bytes(right.across + x - disparity));
    fv_vb down =
        fv_bytes_distance(fv_load_bytes(left.down + x), fv_load_bytes(right.down + x - disparity));
    return fv_bytes_min(across + down, splat(FV_STEREO_MAX_COST));
}

FV_INLINE int vector_at(int x) {
    return x > 0 ? x / STEP * STEP : 0;
}

FV_INLINE void sum_columns(const fv_stereo_sweep *sweep, int d, uint8_t *columns) {
    uint8_t *older = sweep->older + (size_t)d * sweep->stride;
    const uint8_t *newer = sweep->newer + (size_t)d * sweep->stride;
    for (int x = vector_at(d - FV_STEREO_RADIUS); x < sweep->width + FV_STEREO_RADIUS; x += STEP) {
        fv_vb pair = pixel_costs(sweep->left[0], sweep->right[0], x, d) +
                     pixel_costs(sweep->left[1], sweep->right[1], x, d);
        store(columns + x, pair + fv_load_bytes(older + x) + fv_load_bytes(newer + x));
        store(older + x, pair);
    }
}

/* The middle column counts twice, which makes eight. */
FV_INLINE fv_vb window_costs(const uint8_t *at) {
    fv_vb inner = fv_bytes_mean(fv_bytes_mean(fv_load_bytes(at - 1), fv_load_bytes(at + 1)),
                                fv_load_bytes(at));
    fv_vb outer = fv_bytes_mean(fv_bytes_mean(fv_load_bytes(at - 2), fv_load_bytes(at + 2)),
                                fv_bytes_mean(fv_load_bytes(at - 3), fv_load_bytes(at + 3)));
    return fv_bytes_mean(inner, outer);
}

FV_INLINE fv_vb from_above(const uint8_t *at) {
    return fv_bytes_mean(fv_load_bytes(at - FV_STEREO_FAN), fv_load_bytes(at + FV_STEREO_FAN));
}

/* Lanes whose pixel is in the left picture, and whose match is in the right one, are 0. */
FV_INLINE fv_vb outside(int x, int disparity, int width) {
    return (fv_vb)(lane_numbers() < splat(FV_MAX(disparity - x, 0))) |
           (fv_vb)(lane_numbers() >= splat(FV_MIN(width - x, STEP)));
}

/* Where `cost` is below `least`, `disparity` takes over from `best`, which is no larger. */
FV_INLINE fv_vb leader(fv_vb best, fv_vb least, fv_vb disparity, fv_vb cost) {
    fv_vb kept = (fv_vb)(fv_bytes_min(least, cost) == least);
    return fv_bytes_subtract(disparity, best | kept) + best;
}

/* Hirschmüller (PAMI 2008), eq. 13, for the one direction in which no lane waits for another. */
static void advance(const fv_stereo_sweep *shared) {
    const fv_stereo_sweep sweep = *shared;
    uint8_t *columns = sweep.scratch, *least_above = columns + sweep.stride;
    uint8_t *lower = least_above + sweep.stride, *level = lower + sweep.stride;
    for (int x = 0; x < sweep.width; x += STEP) {
        store(least_above + x, from_above(sweep.cost + x));
        store(lower + x, splat(UINT8_MAX));
        store(level + x, from_above(sweep.paths + x));
    }
    memset(sweep.cost, UINT8_MAX, (size_t)sweep.width);
    memset(sweep.best, 0, (size_t)sweep.width);
    for (int d = 0; d < sweep.disparities; d++) {
        sum_columns(&sweep, d, columns);
        uint8_t *paths = sweep.paths + (size_t)d * sweep.stride;
        const fv_vb disparity = splat(d);
        for (int x = vector_at(d); x < sweep.width; x += STEP) {
            fv_vb higher = from_above(paths + sweep.stride + x);
            fv_vb slanted = fv_bytes_add(fv_bytes_min(fv_load_bytes(lower + x), higher),
                                         splat(FV_STEREO_SLANT));
            fv_vb way = fv_bytes_subtract(fv_bytes_min(fv_load_bytes(level + x), slanted),
                                          fv_load_bytes(least_above + x));
            fv_vb cost = window_costs(columns + x) + fv_bytes_min(way, splat(FV_STEREO_JUMP));
            if (__builtin_expect(x < d || x + STEP > sweep.width, 0))
                cost |= outside(x, d, sweep.width);
            fv_vb least = fv_load_bytes(sweep.cost + x);
            store(lower + x, higher);
            store(paths + x, cost);
            store(sweep.best + x, leader(fv_load_bytes(sweep.best + x), least, disparity, cost));
            store(sweep.cost + x, fv_bytes_min(least, cost));
        }
        uint8_t *next = lower;
        lower = level, level = next;
    }
}

static void find_rivals(const fv_stereo_sweep *sweep, int x) {
    fv_vb before = splat(UINT8_MAX), after = before, rival = before, previous = before;
    fv_vb offset = -fv_load_bytes(sweep->best + x), was_best = {0};
    const uint8_t *at = sweep->paths + x;
    for (int d = FV_MIN(sweep->disparities, x + STEP); d >= 0; d--, at += sweep->stride) {
        fv_vb cost = fv_load_bytes(at), is_best = (fv_vb)(offset == 0);
        offset += 1;
        before &= previous | ~is_best;
        after &= cost | ~was_best;
        rival = fv_bytes_min(rival, cost | is_best | was_best | (fv_vb)(offset == 0));
        previous = cost, was_best = is_best;
    }
    store(sweep->before + x, before);
    store(sweep->after + x, after);
    store(sweep->rival + x, rival);
}

static void match_from_right(const fv_stereo_sweep *sweep, int x) {
    fv_vb least = splat(UINT8_MAX), best = {0}, disparity = {0};
    const uint8_t *at = sweep->paths + x;
    for (int d = FV_MIN(sweep->disparities, sweep->width - x); d > 0;
         d--, at += sweep->stride + 1) {
        best = leader(best, least, disparity, fv_load_bytes(at));
        least = fv_bytes_min(least, fv_load_bytes(at));
        disparity += 1;
    }
    store(sweep->right_best + x, best);
}

/* Costs are sums of absolute differences, so their minimum is the tip of a V. One at the end of
 * the range may be no minimum at all. */
static void judge(const fv_stereo_sweep *shared, float uniqueness, int16_t *restrict matches) {
    const fv_stereo_sweep sweep = *shared;
    for (int x = 0; x < sweep.width; x += STEP) {
        find_rivals(&sweep, x);
        match_from_right(&sweep, x);
    }
    uint8_t *returned = sweep.scratch + (FV_STEREO_SCRATCH_ROWS - 1) * sweep.stride;
    for (int x = 0; x < sweep.width; x++) returned[x] = sweep.right_best[x - sweep.best[x]];
    for (int x = 0; x < sweep.width; x++) {
        int best = sweep.best[x], cost = sweep.cost[x];
        int before = sweep.before[x], after = sweep.after[x];
        int lead = FV_STEREO_LEAST_LEAD + (int)(uniqueness * (float)cost);
        int sure = (sweep.rival[x] >= cost + lead) & (abs(returned[x] - best) <= 1) &
                   (after < UINT8_MAX) & (x >= FV_STEREO_BLIND);
        float tip = (float)(before - after) * (0.5f * FV_STEREO_FRACTIONS) /
                    (float)FV_MAX(FV_MAX(before, after) - cost, 1);
        int match = best * FV_STEREO_FRACTIONS + (best > 0) * (int)tip;
        matches[x] = (int16_t)(sure ? match : FV_STEREO_NONE);
    }
}

FV_INLINE int16_t agrees(int16_t match, int16_t other) {
    return (uint16_t)(other - match + FV_STEREO_AGREEMENT) <= 2 * FV_STEREO_AGREEMENT;
}

static void confirm(const int16_t *const *rows, int width, float *restrict disparity) {
    const int16_t *above = rows[0], *own = rows[1], *below = rows[2];
    for (int x = 0; x < width; x++) {
        int left = x - FV_STEREO_WITNESS_GAP, right = x + FV_STEREO_WITNESS_GAP;
        int16_t match = own[x];
        int16_t witnesses = (int16_t)(agrees(match, above[left]) + agrees(match, above[x]) +
                                      agrees(match, above[right]) + agrees(match, own[left]) +
                                      agrees(match, own[right]) + agrees(match, below[left]) +
                                      agrees(match, below[x]) + agrees(match, below[right]));
        const int16_t none = (int16_t)(FV_NO_DISPARITY * FV_STEREO_FRACTIONS);
        int stands = (match >= 0) & (witnesses >= FV_STEREO_WITNESSES);
        int16_t kept = (int16_t)(stands ? match : none);
        disparity[x] = (float)kept * (1.0f / FV_STEREO_FRACTIONS);
    }
}

FV_DEFINE_KERNELS(fv_stereo_kernels) = {make_grey, make_slopes, advance, judge, confirm};
