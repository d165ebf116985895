#include "recognition/custom/distance_kernels.h"

#include "base/simd.h"

#include <math.h>

static float weighted_l1(const float *first, const float *second, const float *gains,
                         size_t count) {
    fv_vf totals = {0};
    size_t i = 0;
    for (; i + FV_LANES <= count; i += FV_LANES)
        totals += fv_load(gains + i) * fv_abs(fv_load(first + i) - fv_load(second + i));
    float total = fv_sum(totals);
    for (; i < count; i++) total += gains[i] * fabsf(first[i] - second[i]);
    return total;
}

FV_DEFINE_KERNELS(fv_distance_kernels) = {.weighted_l1 = weighted_l1};
