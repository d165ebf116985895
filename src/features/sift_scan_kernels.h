/* SIFT's work on rows of the scale space, apart from the blur. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    /** Scales searched in each octave: Lowe's s. */
    FV_SIFT_LAYERS = 3,
    /** Gaussian levels that this takes. Difference i is level i + 1 less level i, and differences
     *  1 to FV_SIFT_LAYERS are searched. */
    FV_SIFT_LEVELS = FV_SIFT_LAYERS + 3,
    /** Floats past the end of a search that may be read, to no effect. */
    FV_SIFT_OVERREAD = 16,
    /** The widest search. */
    FV_SIFT_MAX_SPAN = 640,
};

/** One row of each level, between the rows above and below it. */
typedef struct {
    const float *rows[FV_SIFT_LEVELS][3];
} fv_sift_slice;

typedef struct {
    int x, layer;
} fv_sift_peak;

typedef struct {
    /** A row of the picture at twice its size, from the two rows of `width` that it lies between.
     *  `scratch` holds `width + 2`. */
    void (*enlarge)(const float *near, const float *far, int width, float *scratch, float *out);
    /** From [0, 1] to 16 bits. */
    void (*pack)(const float *row, int count, uint16_t *out);
    /** The reverse, for every second one of `2 * count` values. */
    void (*unpack_halved)(const uint16_t *row, int count, float *out);
    /** Finds where, in [left, right), a difference is larger in size than `threshold` and than its
     *  26 neighbours; of equals the first wins. `peaks` has room for FV_SIFT_MAX_SPAN. */
    size_t (*find_peaks)(const fv_sift_slice *slice, int left, int right, float threshold,
                         fv_sift_peak *peaks);
} fv_sift_scan_kernels;

FV_DECLARE_KERNELS(fv_sift_scan_kernels)
