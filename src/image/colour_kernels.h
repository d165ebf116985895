/* Colour conversion of one row of RGB bytes. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

typedef struct {
    void (*luma)(const uint8_t *rgb, size_t count, float *grey);
    /** `linear` gives the linear light, from 0 to 1, of each of the 256 levels. */
    void (*lab)(const uint8_t *rgb, size_t count, const float *linear, float *l, float *a,
                float *b);
} fv_colour_kernels;

FV_DECLARE_KERNELS(fv_colour_kernels)
