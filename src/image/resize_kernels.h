/* The two passes of a resize, one row at a time. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

/** `across` reads and writes floats in groups of this many. */
enum { FV_RESIZE_GROUP = 4 };
/** The floats in the widest vector. */
enum { FV_RESIZE_OVERRUN = 16 };

/** How one side is resized: output i is the sum, over k below count[i], of input first[i] + k times
 *  weights[i * stride + k]. The stride is a multiple of the group, and spare weights are 0. */
typedef struct {
    int32_t *first, *count;
    float *weights;
    int size, stride;
    int most; /**< The largest count. */
} fv_resize_taps;

/** Consecutive rows of `length` values, `stride` values apart, with a weight for each. */
typedef struct {
    const void *top;
    size_t stride, length;
    const float *weights;
    int count;
} fv_weighted_rows;

typedef struct {
    /** Rows between the first and the last must weigh the same, as they do in an average. */
    void (*blend_bytes)(const fv_weighted_rows *rows, float *sum);
    void (*blend_floats)(const fv_weighted_rows *rows, float *sum);
    /** `row` must be followed by (taps->stride + 1) * channels finite values, and `resized` by room
     *  for one more if there are three channels. */
    void (*across)(const float *row, int channels, const fv_resize_taps *taps, float *resized);
    /** `across` for one channel that grows severalfold. Input i and the next are mixed into outputs
     *  starts[i] to starts[i + 1], where the second's shares are `shares`. `row` needs one more
     *  value, and `shares` and `resized` FV_RESIZE_OVERRUN more. */
    void (*stretch)(const float *row, int inputs, const int32_t *starts, const float *shares,
                    float *resized);
    /** Makes `width` pixels, each the rounded mean of 2 x 2. */
    void (*halve)(const uint8_t *upper, const uint8_t *lower, int channels, size_t width,
                  uint8_t *halved);
    /** The values must be from 0 to 255. */
    void (*round_to_bytes)(const float *values, size_t count, uint8_t *bytes);
} fv_resize_kernels;

FV_DECLARE_KERNELS(fv_resize_kernels)
