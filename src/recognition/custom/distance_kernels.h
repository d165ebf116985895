#pragma once

#include "base/cpu.h"

#include <stddef.h>

typedef struct {
    /** The sum of gains[i] * |first[i] - second[i]|. */
    float (*weighted_l1)(const float *first, const float *second, const float *gains, size_t count);
} fv_distance_kernels;

FV_DECLARE_KERNELS(fv_distance_kernels)
