/* What goes into the network for one patch of a picture. Patches count row by row. */
#pragma once

#include "features/dinov2/network.h"

static inline size_t fv_patch_count(const fv_image *image) {
    return (size_t)(image->width / FV_MODEL_PATCH) * (size_t)(image->height / FV_MODEL_PATCH);
}

/** Writes FV_PATCH_VALUES values: its pixels, standardised as in training. */
void fv_patch_pixels(const fv_image *image, size_t patch, float *values);

/** Writes the token for its place in the picture. */
void fv_patch_position(const fv_model *model, const fv_image *image, size_t patch, float *token);
