/* One step toward the minimum cut of a pixel grid. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>

/** Each array holds one value for each pixel, row by row, and has FV_CUT_GUARD + `width` zeros
 *  before and after. An edge that would leave the grid has a capacity of 0. */
typedef struct {
    size_t width, count;
    float *gain; /**< What is won by calling the pixel inside. */
    float *right_capacity, *down_capacity;
    float *right_flow, *down_flow;
    float *inside; /**< From 0 to 1. */
    float *ahead;  /**< `inside`, carried one step further. */
} fv_cut_grid;

#define FV_CUT_GUARD 16

typedef struct {
    void (*step)(const fv_cut_grid *grid, float flow_rate, float label_rate);
} fv_cut_kernels;

FV_DECLARE_KERNELS(fv_cut_kernels)
