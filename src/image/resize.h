/* Changing the size of an image: shrinking averages, so that nothing aliases, and enlarging
 * interpolates linearly. The outer edges of the two images coincide. */
#pragma once

#include "image/image.h"

fv_status fv_resize(const fv_image *image, int width, int height, fv_image *resized, fv_error *err);

/** Resizes both sides by `factor`, to at least one pixel each. */
fv_status fv_resize_by(const fv_image *image, float factor, fv_image *resized, fv_error *err);

fv_status fv_resize_plane(const fv_plane *plane, int width, int height, fv_plane *resized,
                          fv_error *err);
