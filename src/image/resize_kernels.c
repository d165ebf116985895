#include "image/resize_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

#include <stdbool.h>

typedef float quad __attribute__((vector_size(FV_RESIZE_GROUP * sizeof(float))));

/* Rows blended in one sweep. Many more streams than this defeat the CPU's prefetcher. */
enum { ROWS_AT_ONCE = 4 };

FV_INLINE fv_vf load_values(const void *values, size_t at, bool bytes) {
    if (!bytes) return fv_load((const float *)values + at);
    fv_vi wide;
    for (int i = 0; i < FV_LANES; i++) wide[i] = ((const uint8_t *)values + at)[i];
    return fv_to_float(wide);
}

FV_INLINE void blend_some(const fv_weighted_rows *rows, int first, int count, bool bytes,
                          float *restrict sum) {
    const void *top = rows->top;
    size_t stride = rows->stride, length = rows->length, start = (size_t)first * stride, x = 0;
    float weights[ROWS_AT_ONCE];
    for (int k = 0; k < count; k++) weights[k] = rows->weights[first + k];
    for (; x + FV_LANES <= length; x += FV_LANES) {
        fv_vf total = first ? fv_load(sum + x) : fv_splat(0);
        for (int k = 0; k < count; k++)
            total += load_values(top, start + (size_t)k * stride + x, bytes) * weights[k];
        fv_store(sum + x, total);
    }
    for (; x < length; x++) {
        float total = first ? sum[x] : 0;
        for (int k = 0; k < count; k++) {
            size_t at = start + (size_t)k * stride + x;
            float value = bytes ? (float)((const uint8_t *)top)[at] : ((const float *)top)[at];
            total += value * weights[k];
        }
        sum[x] = total;
    }
}

/* Each count gets its own unrolled loop. */
FV_INLINE void blend(const fv_weighted_rows *rows, bool bytes, float *sum) {
    for (int first = 0; first < rows->count; first += ROWS_AT_ONCE) {
        int left = rows->count - first;
        if (left == 1) blend_some(rows, first, 1, bytes, sum);
        if (left == 2) blend_some(rows, first, 2, bytes, sum);
        if (left == 3) blend_some(rows, first, 3, bytes, sum);
        if (left >= ROWS_AT_ONCE) blend_some(rows, first, ROWS_AT_ONCE, bytes, sum);
    }
}

static void blend_bytes(const fv_weighted_rows *rows, float *sum) {
    blend(rows, true, sum);
}

static void blend_floats(const fv_weighted_rows *rows, float *sum) {
    blend(rows, false, sum);
}

FV_INLINE quad load_quad(const float *from) {
    quad values;
    memcpy(&values, from, sizeof values);
    return values;
}

/* A pixel rides in one quad, whose fourth lane the next pixel overwrites. */
FV_INLINE void across_colour(const float *row, fv_resize_taps taps, int count, float *resized) {
    for (int x = 0; x < taps.size; x++, taps.weights += taps.stride, resized += 3) {
        const float *pixels = row + 3 * (size_t)taps.first[x];
        quad total = load_quad(pixels) * taps.weights[0];
        for (int k = 1; k < count; k++) total += load_quad(pixels + 3 * k) * taps.weights[k];
        memcpy(resized, &total, sizeof total);
    }
}

FV_INLINE quad products(const float *row, const fv_resize_taps *taps, int stride, int x) {
    const float *values = row + taps->first[x];
    const float *weights = taps->weights + (size_t)x * (size_t)stride;
    quad total = load_quad(values) * load_quad(weights);
    for (int k = FV_RESIZE_GROUP; k < stride; k += FV_RESIZE_GROUP)
        total += load_quad(values + k) * load_quad(weights + k);
    return total;
}

FV_INLINE quad add_neighbours(quad a, quad b) {
    return (quad){a[0], a[2], b[0], b[2]} + (quad){a[1], a[3], b[1], b[3]};
}

FV_INLINE void across_grey(const float *row, fv_resize_taps taps, int stride, float *resized) {
    int x = 0;
    for (; x + FV_RESIZE_GROUP <= taps.size; x += FV_RESIZE_GROUP) {
        quad parts[FV_RESIZE_GROUP];
        for (int i = 0; i < FV_RESIZE_GROUP; i++) parts[i] = products(row, &taps, stride, x + i);
        quad totals =
            add_neighbours(add_neighbours(parts[0], parts[1]), add_neighbours(parts[2], parts[3]));
        memcpy(resized + x, &totals, sizeof totals);
    }
    for (; x < taps.size; x++) {
        quad parts = products(row, &taps, stride, x);
        resized[x] = (parts[0] + parts[1]) + (parts[2] + parts[3]);
    }
}

/* The common tap counts are passed as constants, so that their loops unroll. */
static void across(const float *row, int channels, const fv_resize_taps *taps, float *resized) {
    if (channels == 1 && taps->stride == FV_RESIZE_GROUP)
        across_grey(row, *taps, FV_RESIZE_GROUP, resized);
    else if (channels == 1)
        across_grey(row, *taps, taps->stride, resized);
    else if (taps->most <= 2)
        across_colour(row, *taps, 2, resized);
    else if (taps->most == 3)
        across_colour(row, *taps, 3, resized);
    else if (taps->most == 4)
        across_colour(row, *taps, 4, resized);
    else
        across_colour(row, *taps, taps->most, resized);
}

static void round_to_bytes(const float *restrict values, size_t count, uint8_t *restrict bytes) {
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)(int32_t)(values[i] + 0.5f);
}

FV_DEFINE_KERNELS(fv_resize_kernels) = {blend_bytes, blend_floats, across, round_to_bytes};
