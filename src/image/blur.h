/* Gaussian blur. */
#pragma once

#include "image/image.h"

/** `sigma` is in pixels. The plane is mirrored at its edges. */
fv_status fv_blur(const fv_plane *plane, float sigma, fv_plane *blurred, fv_error *err);
