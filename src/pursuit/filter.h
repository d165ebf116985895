/* A correlation filter: it answers with a peak where a patch holds what it has learned.
 *
 * The filter is confined to the object's own cells while the whole patch trains it, so every
 * other place in the patch is a real counter-example (Galoogahi, Fagg and Lucey, ICCV 2017). */
#pragma once

#include "pursuit/filter_kernels.h"

#include <stdbool.h>

typedef struct {
    float at[FV_GRID][FV_GRID];
} fv_cell_map;

/** Room to work in, which filters that take turns may share. */
typedef struct {
    fv_patch patch;
    fv_cells cells;
    fv_cell_spectrum sample, free_filter, pull;
} fv_filter_scratch;

typedef struct {
    fv_cell_map taper;   /* Fades the patch toward the edges that do not wrap round. */
    fv_cell_map support; /* 1 on the object's cells. */
    float label[FV_FREQUENCIES];
    fv_cell_spectrum appearance, taps;
} fv_filter;

/** `object` is in cells. With `rows_wrap`, the last row is beside the first. */
void fv_filter_init(fv_filter *filter, fv_box object, bool rows_wrap);

/** Learns the scratch's patch, which has the object in its place. `rate` 1 forgets all before. */
void fv_filter_learn(fv_filter *filter, fv_filter_scratch *scratch, float rate);

/** How well the scratch's patch fits at each shift. No shift is at [FV_GRID / 2][FV_GRID / 2]. */
void fv_filter_respond(const fv_filter *filter, fv_filter_scratch *scratch, fv_cell_map *response);

typedef struct {
    float x, y; /**< The shift, in cells. */
    int row, column;
} fv_peak;

fv_peak fv_find_peak(const fv_cell_map *response);
