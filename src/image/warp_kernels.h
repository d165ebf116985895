#pragma once

#include "base/affine.h"
#include "base/cpu.h"
#include "image/image.h"

typedef struct {
    /** Writes `count` pixels, interpolated at start, start + step, and so on. */
    void (*row)(const fv_image *image, fv_spot start, fv_spot step, uint8_t *row, int count);
} fv_warp_kernels;

FV_DECLARE_KERNELS(fv_warp_kernels)
