/* An image at halving sizes, so that any part can be read at any scale without aliasing. */
#pragma once

#include "base/affine.h"
#include "image/image.h"

#define FV_PYRAMID_LEVELS 10

typedef struct {
    fv_image levels[FV_PYRAMID_LEVELS]; /**< The first is borrowed. */
    int count;
} fv_pyramid;

fv_status fv_pyramid_create(const fv_image *image, fv_pyramid *pyramid, fv_error *err);
void fv_pyramid_free(fv_pyramid *pyramid);

/** Fills `warped`, which the caller provides with the image's channels. `map` takes its unit square
 *  to the image's pixels. What falls outside takes the nearest edge's colour. */
void fv_pyramid_warp(const fv_pyramid *pyramid, fv_affine map, const fv_image *warped);

/** The same from one image, for a map that shrinks little. */
void fv_warp(const fv_image *image, fv_affine map, const fv_image *warped);
