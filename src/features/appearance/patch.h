/* An object resampled to a small square, so that size, place and turn no longer matter. A "pose"
 * takes the unit square of the object's box to a picture's pixels. */
#pragma once

#include "image/colour.h"
#include "image/pyramid.h"

/** The box fills the middle, and a margin of surroundings lies round it. */
enum {
    FV_PATCH_BOX = 48,
    FV_PATCH_MARGIN = 8,
    FV_PATCH_SIDE = FV_PATCH_BOX + 2 * FV_PATCH_MARGIN,
    FV_PATCH_AREA = FV_PATCH_SIDE * FV_PATCH_SIDE,
};

/** How much of each of a patch's pixels the object covers, from 0 to 255. The margin is 0. */
typedef struct {
    uint8_t cover[FV_PATCH_AREA];
} fv_silhouette;

/** `box` is the mask's own, from fv_mask_box. */
fv_status fv_silhouette_from_mask(const fv_image *mask, fv_box box, fv_silhouette *silhouette,
                                  fv_error *err);

/** The upright box round the silhouette at this pose. */
fv_box fv_silhouette_box(const fv_silhouette *silhouette, fv_affine pose);

/** Paints the silhouette at `pose` into the whole of `mask`, which the caller provides. */
void fv_silhouette_paint(const fv_silhouette *silhouette, fv_affine pose, const fv_image *mask);

typedef struct {
    uint8_t rgb[FV_PATCH_AREA * 3];
    fv_lab lab;
    float weight[FV_PATCH_AREA];              /**< The silhouette, from 0 to 1. */
    float u[FV_PATCH_AREA], v[FV_PATCH_AREA]; /**< On the chroma disc. */
    /* These two are not set in the top and bottom rows. */
    float magnitude[FV_PATCH_AREA], direction[FV_PATCH_AREA];
    float mean_lightness; /**< Of the object. */
} fv_patch;

/** The pyramid must be in colour. */
fv_status fv_patch_create(const fv_pyramid *picture, fv_affine pose,
                          const fv_silhouette *silhouette, fv_patch **patch, fv_error *err);
/** The same under a lamp with these gains on red, green and blue. */
fv_status fv_patch_create_lit(const fv_pyramid *picture, fv_affine pose,
                              const fv_silhouette *silhouette, const float *gains, fv_patch **made,
                              fv_error *err);
/** Puts another silhouette on the same pixels. */
void fv_patch_cover(fv_patch *patch, const fv_silhouette *silhouette);
void fv_patch_free(fv_patch **patch);

/** Visits the box's pixels and the line round them, which holds the outer half of the outline. */
#define FV_EACH_PATCH_PIXEL(x, y, p)                                                               \
    for (int(y) = FV_PATCH_MARGIN - 1; (y) <= FV_PATCH_MARGIN + FV_PATCH_BOX; (y)++)               \
        for (int(x) = FV_PATCH_MARGIN - 1, (p) = (y)*FV_PATCH_SIDE + (x);                          \
             (x) <= FV_PATCH_MARGIN + FV_PATCH_BOX; (x)++, (p)++)

/** From 0 to 1: how plainly the colour changes across the silhouette's edge. */
float fv_patch_outline(const fv_patch *patch);

/** Adds the object's edges, its outline included, to `side` x `side` cells of FV_DIRECTIONS. */
void fv_patch_count_edges(const fv_patch *patch, int side, float *counts);
