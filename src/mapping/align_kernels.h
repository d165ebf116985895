/* The sums of one step of robust point-to-line least squares. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>

enum { FV_MAX_PAIRS = 1024, FV_PAIR_PADDING = 16 };

/** Each pair's distance from its line is `distance + slope . move` after a small move (x, y, yaw).
 *  Entries from `count` up to a multiple of FV_PAIR_PADDING must be 0. */
typedef struct {
    float slope[3][FV_MAX_PAIRS], distance[FV_MAX_PAIRS], weight[FV_MAX_PAIRS];
    size_t count;
} fv_line_pairs;

typedef struct {
    float hessian[3][3], gradient[3];
} fv_pair_sums;

typedef struct {
    /** At `move`, with each weight divided by 1 + (distance / scale)^2: Cauchy's loss. */
    void (*sum)(const fv_line_pairs *pairs, const float move[3], float scale, fv_pair_sums *sums);
} fv_align_kernels;
FV_DECLARE_KERNELS(fv_align_kernels)
