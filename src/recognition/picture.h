/* A caller's picture, made ready to look at: in RGB, no larger than needed, at every scale. */
#pragma once

#include "image/pyramid.h"

#include <fovea/sift.h>

typedef struct {
    fv_pyramid pyramid;
    fv_image copy;  /**< The first level, unless the caller's picture serves as it is. */
    fv_spot shrink; /**< This one's size over the caller's. */
    bool grey;      /**< It has no colour, so its colour says nothing. */
} fv_picture;

fv_status fv_picture_create(const fv_image *image, size_t max_pixels, fv_picture *picture,
                            fv_error *err);
void fv_picture_free(fv_picture *picture);

static inline const fv_image *fv_picture_image(const fv_picture *picture) {
    return &picture->pyramid.levels[0];
}

/** A box in the picture as a box in the caller's. */
fv_box fv_picture_box_to_caller(const fv_picture *picture, fv_box box);

/** The `most` strongest features, down to the size that `factor` times the picture's pixels show.
 *  They are in the picture's pixels, measured from its corner as boxes are. `mask` may be NULL. */
fv_status fv_picture_features(const fv_picture *picture, float factor, const fv_image *mask,
                              size_t most, fv_features *features, fv_error *err);
