/* Maximally stable extremal regions (Matas et al., BMVC 2002) of any one-channel image.
 *
 * Let Q(t) be a 4-connected part of the pixels at or above level t. As t rises it is followed into
 * its largest piece, and it ends when there is no single largest. Its variation at t is
 * (|Q(t - delta)| - |Q(t + delta)|) / |Q(t)|, and a region's is the least over the levels at which
 * it is the same set of pixels. It is maximally stable if neither the region before it in that
 * sequence nor the one after it varies less. The whole image is never a region. */
#pragma once

#include "image/image.h"

#include <stdbool.h>

typedef struct {
    bool dark;              /**< Find regions darker than their surround, not brighter. */
    int delta;              /**< In grey levels, from 1 to 255. */
    int min_area, max_area; /**< In pixels, inclusive. */
    float max_variation;
    /** A region is dropped unless it is smaller, by this share, than the kept one around it. */
    float min_diversity;
} fv_mser_options;

typedef struct {
    fv_box box;
    float x, y; /**< The centroid, in the box's frame: the first pixel's centre is (0.5, 0.5). */
    int area;
    int level; /**< Of its dimmest pixel, or of its brightest if it is dark. */
    float variation;
    int parent; /**< The index of the smallest region around it, which is lower; or -1. */
} fv_mser;

typedef struct {
    fv_mser *items;
    size_t count;
    /** For each pixel, row by row: the smallest region that holds it, or -1. The pixel is also in
     *  that region's parent, and so on. */
    int32_t *labels;
} fv_msers;

fv_status fv_mser_find(const fv_image *grey, const fv_mser_options *options, fv_msers *msers,
                       fv_error *err);
void fv_msers_free(fv_msers *msers);
