/* Changed light, composed on a picture: the four kinds of paper A, IV-C. */
#pragma once

#include "image/image.h"

typedef struct {
    const char *name;
    float gains[3]; /**< On linear red, green and blue. */
    float slant;    /**< The left edge gets this share more, and the right edge as much less. */
} fv_light;

/** They take turns. */
const fv_light *fv_light_at(size_t turn);

/** `lit` has the picture's channels. */
fv_status fv_relight(const fv_image *picture, const fv_light *light, fv_image *lit, fv_error *err);
