#include "image/resize_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

#include <limits.h>
#include <stdbool.h>

typedef float quad __attribute__((vector_size(FV_RESIZE_GROUP * sizeof(float))));

/* Rows blended in one sweep. Many more streams than this defeat the CPU's prefetcher. */
enum { ROWS_AT_ONCE = 4 };
/* Values worked on at a time: whole pixel pairs, and few enough for the first-level cache. */
enum { BLOCK = 6 * 1024 };

FV_INLINE fv_vf load_values(const void *values, size_t at, bool bytes) {
    if (!bytes) return fv_load((const float *)values + at);
    return fv_to_float(fv_widen_bytes((const uint8_t *)values + at));
}

FV_INLINE void blend_some(const fv_weighted_rows *rows, int first, int count, bool bytes,
                          float *restrict sum) {
    const void *top = rows->top;
    size_t stride = rows->stride, length = rows->length, start = (size_t)first * stride, x = 0;
    float weights[ROWS_AT_ONCE];
    for (int k = 0; k < count; k++) weights[k] = rows->weights[first + k];
#pragma GCC unroll 4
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

/* Adds rows two bytes at a time, with no unpacking: `odd` sums the high bytes, and `both` the whole
 * 16 bits, from which the low bytes' sum follows. */
FV_INLINE void add_pairs(const uint8_t *top, size_t stride, int count, size_t pairs,
                         uint16_t *restrict both, uint16_t *restrict odd) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the odd byte is the high one");
    for (size_t i = 0; i < pairs; i++)
        for (int k = 0; k < count; k++) {
            uint16_t pair;
            memcpy(&pair, top + (size_t)k * stride + 2 * i, sizeof pair);
            both[i] = (uint16_t)(both[i] + pair);
            odd[i] = (uint16_t)(odd[i] + (pair >> CHAR_BIT));
        }
}

static void add_rows(const uint8_t *top, size_t stride, int count, size_t length,
                     uint16_t *restrict totals) {
    _Alignas(FV_VECTOR_BYTES) uint16_t both[BLOCK / 2], odd[BLOCK / 2];
    size_t pairs = length / 2;
    memset(both, 0, pairs * sizeof *both);
    memset(odd, 0, pairs * sizeof *odd);
    int row = 0;
    for (; row + ROWS_AT_ONCE <= count; row += ROWS_AT_ONCE)
        add_pairs(top + (size_t)row * stride, stride, ROWS_AT_ONCE, pairs, both, odd);
    for (; row < count; row++) add_pairs(top + (size_t)row * stride, stride, 1, pairs, both, odd);
    for (size_t i = 0; i < pairs; i++) {
        totals[2 * i] = (uint16_t)(both[i] - (odd[i] << CHAR_BIT));
        totals[2 * i + 1] = odd[i];
    }
    uint16_t last = 0; /* Of an odd length, it is in no pair. */
    for (row = 0; row < count; row++)
        last = (uint16_t)(last + top[(size_t)row * stride + length - 1]);
    totals[length - 1] = last;
}

static void blend_bytes(const fv_weighted_rows *rows, float *restrict sum) {
    enum { MIN_ROWS = 7, MAX_ROWS = 2 + UINT16_MAX / UINT8_MAX };
    int count = rows->count;
    if (count < MIN_ROWS || count > MAX_ROWS) {
        blend(rows, true, sum);
        return;
    }
    float first = rows->weights[0], inner = rows->weights[1], last = rows->weights[count - 1];
    for (size_t start = 0; start < rows->length; start += BLOCK) {
        size_t length = FV_MIN(rows->length - start, BLOCK), x = 0;
        const uint8_t *top = (const uint8_t *)rows->top + start;
        const uint8_t *bottom = top + (size_t)(count - 1) * rows->stride;
        _Alignas(FV_VECTOR_BYTES) uint16_t totals[BLOCK];
        add_rows(top + rows->stride, rows->stride, count - 2, length, totals);
        for (; x + FV_LANES <= length; x += FV_LANES) {
            fv_vi wide = fv_widen_words(totals + x);
            fv_store(sum + start + x, first * load_values(top, x, true) +
                                          inner * fv_to_float(wide) +
                                          last * load_values(bottom, x, true));
        }
        for (; x < length; x++)
            sum[start + x] = first * top[x] + inner * totals[x] + last * bottom[x];
    }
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

static void stretch(const float *row, int inputs, const int32_t *starts, const float *shares,
                    float *resized) {
    for (int i = 0; i < inputs; i++) {
        float value = row[i], rise = row[i + 1] - value;
        for (int x = starts[i], end = starts[i + 1]; x < end; x += FV_LANES)
            fv_store(resized + x, value + rise * fv_load(shares + x));
    }
}

FV_INLINE uint8_t mean_of_four(const uint8_t *upper, const uint8_t *lower, size_t at, size_t step) {
    return (uint8_t)((upper[at] + upper[at + step] + lower[at] + lower[at + step] + 2) >> 2);
}

/* It is faster to average at every byte and pick afterwards than to pick first. */
static void halve_colour(const uint8_t *upper, const uint8_t *lower, size_t width,
                         uint8_t *halved) {
    uint8_t means[BLOCK];
    for (size_t start = 0; start < 6 * width; start += BLOCK) {
        size_t last = FV_MIN(6 * width - start, BLOCK) - 6;
        for (size_t i = 0; i < last + 3; i++) means[i] = mean_of_four(upper, lower, start + i, 3);
#pragma GCC unroll 4
        for (size_t i = 0; i < last; i += 6, halved += 3)
            memcpy(halved, means + i, sizeof(uint32_t));
        memcpy(halved, means + last, 3);
        halved += 3;
    }
}

static void halve(const uint8_t *restrict upper, const uint8_t *restrict lower, int channels,
                  size_t width, uint8_t *restrict halved) {
    if (channels == 3)
        halve_colour(upper, lower, width, halved);
    else
        for (size_t x = 0; x < width; x++) halved[x] = mean_of_four(upper, lower, 2 * x, 1);
}

static void round_to_bytes(const float *restrict values, size_t count, uint8_t *restrict bytes) {
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)(int32_t)(values[i] + 0.5f);
}

FV_DEFINE_KERNELS(fv_resize_kernels) = {blend_bytes, blend_floats, across,
                                        stretch,     halve,        round_to_bytes};
