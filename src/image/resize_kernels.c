#include "image/resize_kernels.h"

#include "base/maths.h"
#include "base/shuffle.h"

#include <limits.h>
#include <stdbool.h>

typedef float quad __attribute__((vector_size(FV_RESIZE_GROUP * sizeof(float))));

/* Rows blended in one sweep. Many more streams than this defeat the CPU's prefetcher. */
enum { ROWS_AT_ONCE = 4 };
/* Values worked on at a time: few enough for the first-level cache. */
enum { BLOCK = 6 * 1024 };
enum { LINE = 64, LINES_AHEAD = 4 }; /* Of the cache. */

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
 * 16 bits, from which the low bytes' sum follows. The CPU cannot foresee so many rows at once. */
FV_INLINE void add_line(const uint8_t *top, size_t stride, int count, uint16_t *totals) {
    _Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the odd byte is the high one");
    typedef uint16_t pairs __attribute__((vector_size(FV_VECTOR_BYTES)));
    enum { VECTORS = LINE / FV_VECTOR_BYTES };
    pairs both[VECTORS] = {{0}}, odd[VECTORS] = {{0}};
#pragma GCC unroll 2
    for (int row = 0; row < count; row++, top += stride) {
        __builtin_prefetch(top + LINES_AHEAD * LINE);
        for (int v = 0; v < VECTORS; v++) {
            pairs bytes = (pairs)fv_load_bytes(top + v * FV_VECTOR_BYTES);
            both[v] += bytes;
            odd[v] += bytes >> CHAR_BIT;
        }
    }
    for (int v = 0; v < VECTORS; v++, totals += FV_VECTOR_BYTES) {
        pairs even = both[v] - (odd[v] << CHAR_BIT);
        for (int i = 0; i < FV_VECTOR_BYTES / 2; i++) {
            totals[2 * i] = even[i];
            totals[2 * i + 1] = odd[v][i];
        }
    }
}

/* A last line that would overhang is moved back. */
static void add_few_rows(const uint8_t *top, size_t stride, int count, size_t length,
                         uint16_t *totals) {
    if (length >= LINE) {
        for (size_t x = 0; x < length; x += LINE)
            add_line(top + FV_MIN(x, length - LINE), stride, count,
                     totals + FV_MIN(x, length - LINE));
        return;
    }
    memset(totals, 0, length * sizeof *totals);
    for (int row = 0; row < count; row++, top += stride)
        for (size_t x = 0; x < length; x++) totals[x] = (uint16_t)(totals[x] + top[x]);
}

static void add_rows(const uint8_t *top, size_t stride, int count, size_t length,
                     uint16_t *restrict totals) {
    enum { FEW = 16 }; /* More streams than this are slow to come from RAM. */
    _Alignas(FV_VECTOR_BYTES) uint16_t more[BLOCK];
    add_few_rows(top, stride, FV_MIN(count, FEW), length, totals);
    for (int row = FEW; row < count; row += FEW) {
        add_few_rows(top + (size_t)row * stride, stride, FV_MIN(count - row, FEW), length, more);
        for (size_t x = 0; x < length; x++) totals[x] = (uint16_t)(totals[x] + more[x]);
    }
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

/* For `count` outputs from x on, side by side to hide the latency of each sum. */
FV_INLINE void products(const float *row, const fv_resize_taps *taps, int stride, int x, int count,
                        quad *totals) {
    const float *weights = taps->weights + (size_t)x * (size_t)stride;
    for (int i = 0; i < count; i++)
        totals[i] = load_quad(row + taps->first[x + i]) * load_quad(weights + i * stride);
    for (int k = FV_RESIZE_GROUP; k < stride; k += FV_RESIZE_GROUP)
        for (int i = 0; i < count; i++)
            totals[i] +=
                load_quad(row + taps->first[x + i] + k) * load_quad(weights + i * stride + k);
}

FV_INLINE quad add_neighbours(quad a, quad b) {
    return (quad){a[0], a[2], b[0], b[2]} + (quad){a[1], a[3], b[1], b[3]};
}

FV_INLINE void across_grey(const float *row, fv_resize_taps taps, int stride, float *resized) {
    int x = 0;
    for (; x + FV_RESIZE_GROUP <= taps.size; x += FV_RESIZE_GROUP) {
        quad parts[FV_RESIZE_GROUP];
        products(row, &taps, stride, x, FV_RESIZE_GROUP, parts);
        quad totals =
            add_neighbours(add_neighbours(parts[0], parts[1]), add_neighbours(parts[2], parts[3]));
        memcpy(resized + x, &totals, sizeof totals);
    }
    for (; x < taps.size; x++) {
        quad parts;
        products(row, &taps, stride, x, 1, &parts);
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

/* It is faster to average at every byte and pick afterwards than to pick first. A part makes three
 * pixels, and its store runs into the next three. */
static void halve_colour(const uint8_t *upper, const uint8_t *lower, size_t width,
                         uint8_t *halved) {
    enum { PER_PART = 3, READ = 6 * PER_PART, PIXELS = FV_PARTS * PER_PART };
    const fv_vb pick = FV_PATTERN(0, 1, 2, 6, 7, 8, 12, 13, 14, 0, 0, 0, 0, 0, 0, 0);
    size_t x = 0;
#pragma GCC unroll 2
    for (; x + PIXELS + PER_PART <= width; x += PIXELS) {
        const uint8_t *a = upper + 6 * x, *b = lower + 6 * x;
        fv_vb means = fv_bytes_mean_of_four(fv_load_parts(a, READ), fv_load_parts(a + 3, READ),
                                            fv_load_parts(b, READ), fv_load_parts(b + 3, READ));
        fv_store_parts(halved + 3 * x, 3 * PER_PART, fv_shuffle(means, pick));
    }
    for (; x < width; x++)
        for (size_t c = 0; c < 3; c++) halved[3 * x + c] = mean_of_four(upper, lower, 6 * x + c, 3);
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
