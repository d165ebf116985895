/* Separable Gaussian blur, a few rows at a time, for callers that stream rows through the cache. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>

/** Rows made by one call. They share most of their input, which is then loaded once. */
#define FV_BLUR_ROWS 4

typedef struct {
    const float *weights; /**< The centre's, then one for each distance up to `radius`. */
    int radius;
} fv_gaussian;

/** Fills `weights`, which has room for `radius + 1`. */
fv_gaussian fv_gaussian_make(float sigma, int radius, float *weights);

/** Reflects an index into [0, count), without repeating the edge: -1 is 1. */
static inline int fv_mirror(int index, int count) {
    if (index >= 0 && index < count) return index;
    if (count == 1) return 0;
    int period = 2 * (count - 1), phase = (index < 0 ? -index : index) % period;
    return phase < count ? phase : period - phase;
}

/** Rounds a count of floats up to whole cache lines. */
static inline size_t fv_whole_lines(int floats) {
    const size_t line = 16;
    return ((size_t)floats + line - 1) / line * line;
}

/** Floats of scratch that the kernel needs. */
static inline size_t fv_blur_scratch(int width, int radius) {
    return FV_BLUR_ROWS * (fv_whole_lines(width) + 2 * fv_whole_lines(radius));
}

typedef struct {
    /** Makes FV_BLUR_ROWS rows of `out`. `in` has those rows with `radius` more above and below.
     *  Each row is mirrored at its ends. */
    void (*rows)(fv_gaussian gaussian, const float *const *in, int width, float *scratch,
                 float *const *out);
} fv_blur_kernels;

FV_DECLARE_KERNELS(fv_blur_kernels)
