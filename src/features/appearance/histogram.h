/* The 256-D descriptor of Rudinac et al. (II-C). The paper does not say how its dimensions are
 * split, so this split is ours. */
#pragma once

#include "features/appearance/patch.h"

enum {
    FV_HISTOGRAM_COLOUR = 112, /**< HSV: 12 hues x 3 saturations x 3 values, and 4 greys. */
    FV_HISTOGRAM_TEXTURE = 72, /**< Co-occurrence of 8 grey levels, unordered, at 2 distances. */
    FV_HISTOGRAM_EDGES = 72,   /**< 3 x 3 cells of 8 directions. */
    FV_HISTOGRAM_DIMENSIONS = FV_HISTOGRAM_COLOUR + FV_HISTOGRAM_TEXTURE + FV_HISTOGRAM_EDGES,
};

/** The three parts in that order. Each sums to 1, or to 0 if there is nothing to count. */
typedef struct {
    float values[FV_HISTOGRAM_DIMENSIONS];
} fv_histogram;

void fv_histogram_describe(const fv_patch *patch, fv_histogram *histogram);
