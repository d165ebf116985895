#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

/** Cues are unit vectors in 16-bit fixed point, with this as 1. */
#define FV_CUE_ONE 16384

/** Direction bins over half a turn, wherever edges are counted. */
#define FV_DIRECTIONS 8

/** A window is described by FV_GRID_SIDE x FV_GRID_SIDE cells of edges. */
#define FV_GRID_SIDE 8
enum { FV_GRID_CELLS = FV_GRID_SIDE * FV_GRID_SIDE };

typedef struct {
    int16_t edges[FV_GRID_CELLS * FV_DIRECTIONS]; /**< No cell is longer than 1 / FV_GRID_SIDE. */
    float energy[FV_GRID_CELLS];                  /**< Each cell's squared length. */
} fv_edge_grid;

/** Bins along each axis of the chroma disc. */
#define FV_CHROMA_SIDE 13

typedef struct {
    /** For each pixel, the gradient of the Lab channel that changes most. `direction` is in
     *  [0, FV_DIRECTIONS). It reads 1 value to either side and `width` values above and below. */
    void (*gradient)(const float *const lab[3], size_t width, size_t count, float *magnitude,
                     float *direction);

    /** Where each colour lies on the chroma disc, from 0 to FV_CHROMA_SIDE - 1 on both axes. */
    void (*chroma)(const float *const lab[3], size_t count, float *u, float *v);

    /** For each pixel, 9 * brighter + darker: the counts among 8 neighbours, `reach` pixels away,
     *  that differ clearly. `count` is a multiple of 16. */
    void (*pattern)(const float *lightness, size_t width, size_t reach, size_t count,
                    int32_t *codes);

    /** Adds one row of gradients to a table of sums, with FV_DIRECTIONS values for each pixel. */
    void (*sum_edges)(const float *magnitude, const float *direction, size_t count,
                      const uint32_t *above, uint32_t *sums);

    /** The grid whose lines are at these offsets into a table of sums. `scale` turns a cell's sum
     *  into a mean. */
    void (*edge_grid)(const uint32_t *sums, const size_t *columns, const size_t *rows, float scale,
                      fv_edge_grid *grid);

    /** Raises counts to the power 3/8 if `flatten`, else 1/2, so that they compare by cosine. */
    void (*root)(float *counts, size_t count, int flatten);

    /** Scales to unit length, in fixed point. All zeros stay zeros. */
    void (*to_cue)(const float *values, size_t count, int16_t *cue);

    float (*cosine)(const int16_t *a, const int16_t *b, size_t count);

    /** `count` is a multiple of 16. */
    float (*dot)(const float *a, const float *b, size_t count);
} fv_appearance_kernels;

FV_DECLARE_KERNELS(fv_appearance_kernels)
