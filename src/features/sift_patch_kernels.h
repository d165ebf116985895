/* SIFT's work on the patch around one point.
 *
 * Lowe visits every pixel near a point. Here the patch is resampled to a fixed grid, at most one
 * sigma apart, which a picture blurred by that sigma allows. Every point then costs the same, and
 * each sample's weights are known beforehand. */
#pragma once

#include "base/cpu.h"

#include <fovea/sift.h>

enum {
    FV_PATCH_SIDE = 16,
    /** Gradients lie between samples, so there is one row and one column fewer. They keep the
     *  patch's row length, and the last of each row has no weight. */
    FV_PATCH_GRADIENTS = (FV_PATCH_SIDE - 1) * FV_PATCH_SIDE,
    FV_SIFT_CELLS = 4,         /**< Along each side of a descriptor. */
    FV_SIFT_CELL_SAMPLES = 3,  /**< Along each side of a cell. */
    FV_SIFT_DIRECTIONS = 8,    /**< In each cell. */
    FV_SIFT_ANGLE_STEPS = 128, /**< How finely a descriptor tells directions apart. */
};

/** One Gaussian level, at least 2 pixels each way. Rows follow each other with no gap. */
typedef struct {
    uint16_t *values;
    int width, height;
} fv_sift_layer;

/** A square grid: its centre, and the step from one sample to the next along a row. */
typedef struct {
    float x, y, step_x, step_y;
} fv_patch_grid;

typedef struct {
    float sizes[FV_PATCH_GRADIENTS];
    int32_t directions[FV_PATCH_GRADIENTS];
} fv_patch_gradients;

/** How a gradient at each angle step is shared among a cell's directions. */
typedef struct {
    _Alignas(32) float of[FV_SIFT_ANGLE_STEPS][FV_SIFT_DIRECTIONS];
} fv_direction_shares;

typedef struct {
    /** Sizes are multiplied by `window`. Directions are relative to the grid's rows, rounded to one
     *  of `steps` in a full turn. Outside the layer its edge repeats. */
    void (*gradients)(const fv_sift_layer *layer, fv_patch_grid grid,
                      const float window[FV_PATCH_GRADIENTS], int steps, fv_patch_gradients *out);
    /** Takes gradients with FV_SIFT_ANGLE_STEPS directions. */
    void (*describe)(const fv_patch_gradients *gradients, const fv_direction_shares *shares,
                     uint8_t descriptor[FV_SIFT_DIMENSIONS]);
} fv_sift_patch_kernels;

FV_DECLARE_KERNELS(fv_sift_patch_kernels)
