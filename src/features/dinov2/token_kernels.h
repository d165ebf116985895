/* What the network does to one token between its matrix products. `to` may be `from`, and `count`
 * is a multiple of the products' panel width. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>

enum { FV_MIX_SIZE = 128 };

typedef struct {
    /** Layer norm without its gain and bias: to mean 0 and variance 1. */
    void (*normalise)(const float *from, float *to, size_t count);
    /** x times the normal distribution function of x, to within 0.0002. */
    void (*gelu)(const float *from, float *to, size_t count);
    /** Softmax without its division: each becomes 2^(value - greatest). Returns their sum. */
    float (*exponentiate)(float *values, size_t count);
    /** Multiplies by `gains` and adds `shifts`, then multiplies each FV_MIX_SIZE values by
     * Sylvester's Hadamard matrix. */
    void (*mix)(const float *from, const float *gains, const float *shifts, float *to,
                size_t count);
} fv_token_kernels;

FV_DECLARE_KERNELS(fv_token_kernels)
