/* From a frame's pixels to the grid of features that the correlation filters read. */
#pragma once

#include "base/cpu.h"

#include <fovea/image.h>

enum {
    FV_GRID = 32, /* Cells along a side. */
    FV_CELL_SIDE = 4,
    FV_PATCH_SIDE = FV_GRID * FV_CELL_SIDE,
    /* A cell's channels lie side by side and fill whole vectors, so that every later step,
     * the Fourier transform included, treats them all at once. */
    FV_CHANNELS = 16,
    FV_DIRECTIONS = 12, /* The first channels: edges, by the direction of their gradient. */
    FV_CHANNEL_CONTRAST = FV_DIRECTIONS,
    FV_CHANNEL_RED, /* And green, and blue. */
};

/** Red, green and blue from 0 to 255. Spare rows above and below let gradients be read freely. */
typedef struct {
    float colour[3][FV_PATCH_SIDE + 2][FV_PATCH_SIDE];
} fv_patch;

typedef struct {
    float at[FV_GRID][FV_GRID][FV_CHANNELS];
} fv_cells;

/** The points (x, y) + distances[i] * (dx, dy). (0, 0) is the centre of the top left pixel. */
typedef struct {
    float x, y, dx, dy;
    const float *distances;
} fv_ray;

typedef struct {
    /** Fills one row of the patch from a colour frame, whose edge pixels repeat outward. */
    void (*sample)(const fv_image *frame, fv_ray ray, fv_patch *patch, int row);
    /** Averages edges and colour over each cell, with weights that fall to the next one's centre.
     */
    void (*pool)(const fv_patch *patch, fv_cells *cells);
} fv_patch_kernels;

FV_DECLARE_KERNELS(fv_patch_kernels)
