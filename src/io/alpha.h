/* What transparency means in a photo. */
#pragma once

#include <fovea/image.h>

/** Lays a pixel over mid grey, against which both white and black objects keep their outline. */
static inline void fv_blend_with_backdrop(uint8_t *pixel, int colours, uint8_t alpha) {
    const int backdrop = 128;
    for (int c = 0; c < colours; c++)
        pixel[c] = (uint8_t)((pixel[c] * alpha + backdrop * (UINT8_MAX - alpha)) / UINT8_MAX);
}

/** Makes an alpha channel the mask of a cut-out, or frees it if it outlines nothing. */
void fv_alpha_to_mask(fv_image *alpha);
