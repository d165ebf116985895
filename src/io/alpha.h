/* What transparency means in a photo. */
#pragma once

#include <fovea/image.h>

/** What shows through. Both white and black objects keep their outline against it. */
enum { FV_BACKDROP_GREY = 128 };

/** Makes an alpha channel the mask of a cut-out, or frees it if it outlines nothing. */
void fv_alpha_to_mask(fv_image *alpha);
