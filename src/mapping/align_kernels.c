#include "mapping/align_kernels.h"

#include "base/simd.h"

static void sum(const fv_line_pairs *pairs, const float move[3], float scale, fv_pair_sums *sums) {
    fv_vf hessian[3][3] = {0}, gradient[3] = {0};
    float sharpness = 1 / (scale * scale);
    for (size_t at = 0; at < pairs->count; at += FV_LANES) {
        fv_vf slope[3], distance = fv_load(pairs->distance + at);
        for (int i = 0; i < 3; i++) {
            slope[i] = fv_load(pairs->slope[i] + at);
            distance += slope[i] * move[i];
        }
        fv_vf weight = fv_load(pairs->weight + at) / (1 + distance * distance * sharpness);
        for (int i = 0; i < 3; i++) {
            gradient[i] += weight * slope[i] * distance;
            for (int j = 0; j <= i; j++) hessian[i][j] += weight * slope[i] * slope[j];
        }
    }
    for (int i = 0; i < 3; i++) {
        sums->gradient[i] = fv_sum(gradient[i]);
        for (int j = 0; j <= i; j++)
            sums->hessian[i][j] = sums->hessian[j][i] = fv_sum(hessian[i][j]);
    }
}

FV_DEFINE_KERNELS(fv_align_kernels) = {.sum = sum};
