/* Rows of a camera's pixels, as RGB. */
#pragma once

#include "base/cpu.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    /** From 3 or 4 channels, of which the first is blue if `reversed`. */
    void (*reorder)(const uint8_t *from, size_t count, int channels, bool reversed, uint8_t *rgb);
    /** BT.601 in video range. `count` pairs of pixels each share a u and a v. Lumas lie `step`
     *  bytes apart, which is 1 or 2, and chromas twice that: u and v alternate in a plane of
     *  their own, or lie between the lumas. */
    void (*yuv)(const uint8_t *y, const uint8_t *u, const uint8_t *v, size_t count, int step,
                uint8_t *rgb);
    /** Bilinear, for a row of two or more pixels, which is mirrored at its ends. The middle
     *  row holds green and channel `own`, 0 or 2. */
    void (*bayer)(const uint8_t *above, const uint8_t *row, const uint8_t *below, size_t count,
                  bool starts_green, int own, uint8_t *rgb);
} fv_pixel_kernels;

FV_DECLARE_KERNELS(fv_pixel_kernels)
