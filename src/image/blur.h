/* Gaussian blur. */
#pragma once

#include "image/image.h"

#define FV_MAX_BLUR_SIGMA 10000

/** `sigma` is in pixels; 0 copies. The plane is mirrored at its edges. */
fv_status fv_blur(const fv_plane *plane, float sigma, fv_plane *blurred, fv_error *err);
