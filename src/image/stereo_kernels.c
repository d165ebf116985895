#include "image/stereo_kernels.h"

#include "base/intrinsics.h"
#include "base/maths.h"

#include <fovea/stereo.h>

enum { STEP = FV_VECTOR_BYTES, SLOPE_LIMIT = 31, LEAST_LEAD = 4 };

FV_INLINE fv_vb load(const uint8_t *from) {
    fv_vb vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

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
    return (uint8_t)(FV_STEREO_FLAT + FV_CLAMP(slope, -SLOPE_LIMIT, SLOPE_LIMIT));
}

static void make_slopes(const uint8_t *const *rows, int width, uint8_t *restrict across,
                        uint8_t *restrict down) {
    const uint8_t *above = rows[0], *own = rows[1], *below = rows[2];
    for (int x = 0; x < width; x++) {
        int falling = below[x + 1] - above[x - 1], rising = above[x + 1] - below[x - 1];
        across[x] = limited((int16_t)(falling + rising + 2 * (own[x + 1] - own[x - 1])));
        down[x] = limited((int16_t)((falling - rising + 2 * (below[x] - above[x])) >> 1));
    }
}

FV_INLINE fv_vb distance(fv_vb a, fv_vb b) {
    return fv_bytes_subtract(a, b) | fv_bytes_subtract(b, a);
}

FV_INLINE fv_vb pixel_costs(const fv_stereo_slopes *row, int x, int disparity) {
    fv_vb across = distance(load(row->left_across + x), load(row->right_across + x - disparity));
    fv_vb down = distance(load(row->left_down + x), load(row->right_down + x - disparity));
    return fv_bytes_min(across + down, splat(FV_STEREO_MAX_COST));
}

static void slide(const fv_stereo_costs *costs, const fv_stereo_slopes *entering,
                  const fv_stereo_slopes *leaving) {
    const fv_stereo_costs own = *costs;
    const fv_stereo_slopes in = *entering, out = leaving ? *leaving : in;
    for (int d = 0; d < own.disparities; d++) {
        uint8_t *sums = own.columns + (size_t)d * own.stride;
        for (int x = FV_MAX(d - FV_STEREO_RADIUS, 0) / STEP * STEP;
             x < own.width + FV_STEREO_RADIUS; x += STEP) {
            fv_vb sum = load(sums + x) + pixel_costs(&in, x, d);
            store(sums + x, leaving ? sum - pixel_costs(&out, x, d) : sum);
        }
    }
}

FV_INLINE fv_vb window_costs(const uint8_t *at) {
    fv_vb near = fv_bytes_mean(fv_bytes_mean(load(at - 1), load(at + 1)), load(at));
    fv_vb far = fv_bytes_mean(fv_bytes_mean(load(at - 2), load(at + 2)),
                              fv_bytes_mean(load(at - 3), load(at + 3)));
    return fv_bytes_mean(near, far);
}

typedef struct {
    fv_vb cost, disparity;
} leader;

static void choose(const fv_stereo_costs *costs, const fv_stereo_choices *choices) {
    const fv_stereo_costs own = *costs;
    for (int x = 0; x < own.width; x += STEP) {
        int count = FV_MIN(own.disparities, x + STEP);
        leader best = {splat(UINT8_MAX), {0}};
        fv_vb disparity = {0};
        for (int d = 0; d < count; d++, disparity += 1) {
            size_t at = (size_t)d * own.stride + (size_t)x;
            fv_vb cost = window_costs(own.columns + at);
            if (d > x) cost |= (fv_vb)(lane_numbers() < splat(d - x));
            if (x + STEP > own.width) cost |= (fv_vb)(lane_numbers() >= splat(own.width - x));
            store(own.windows + at, cost);
            fv_vb least = fv_bytes_min(best.cost, cost), kept = (fv_vb)(least == best.cost);
            best = (leader){least, (kept & best.disparity) | (~kept & disparity)};
        }
        fv_vb before = splat(UINT8_MAX), after = before, rival = before, offset = -best.disparity;
        for (int d = 0; d < count; d++, offset += 1) {
            fv_vb cost = load(own.windows + (size_t)d * own.stride + x);
            fv_vb is_before = (fv_vb)(offset == UINT8_MAX), is_after = (fv_vb)(offset == 1);
            before &= cost | ~is_before;
            after &= cost | ~is_after;
            rival = fv_bytes_min(rival, cost | is_before | is_after | (fv_vb)(offset == 0));
        }
        store(choices->best + x, best.disparity);
        store(choices->cost + x, best.cost);
        store(choices->before + x, before);
        store(choices->after + x, after);
        store(choices->rival + x, rival);
    }
    for (int x = 0; x < own.width; x += STEP) {
        int count = FV_MIN(own.disparities, own.width - x);
        leader best = {splat(UINT8_MAX), {0}};
        fv_vb disparity = {0};
        for (int d = 0; d < count; d++, disparity += 1) {
            fv_vb cost = load(own.windows + (size_t)d * (own.stride + 1) + x);
            fv_vb least = fv_bytes_min(best.cost, cost), kept = (fv_vb)(least == best.cost);
            best = (leader){least, (kept & best.disparity) | (~kept & disparity)};
        }
        store(choices->right_best + x, best.disparity);
    }
}

static void judge(const fv_stereo_choices *choices, int width, float uniqueness, float *disparity) {
    for (int x = 0; x < width; x++) {
        int best = choices->best[x], back = choices->right_best[x - best];
        float cost = choices->cost[x], before = choices->before[x], after = choices->after[x];
        bool sure = choices->rival[x] >= cost * (1 + uniqueness) + LEAST_LEAD && back - best <= 1 &&
                    best - back <= 1;
        float shift = best ? (before - after) / (2 * (FV_MAX(before, after) - cost)) : 0;
        disparity[x] = sure ? (float)best + shift : FV_NO_DISPARITY;
    }
}

FV_DEFINE_KERNELS(fv_stereo_kernels) = {make_grey, make_slopes, slide, choose, judge};
