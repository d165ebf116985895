/* Spectral residual saliency (Hou and Zhang, CVPR 2007), summed over intensity, red-green and
 * blue-yellow as in paper A, II-A and paper B, III-C. */
#pragma once

#include "image/image.h"

/** Shrinks the picture to `width` x `height`, which sets the scale of what stands out, and makes a
 *  map of that size. The width must be even; sides with no prime factor above 5 are fastest.
 *
 *  The map is not normalised, so maps compare: a channel full of detail adds about 1 on average,
 *  and a flat or faintly noisy one adds about 0. */
fv_status fv_saliency_map(const fv_image *picture, int width, int height, fv_plane *map,
                          fv_error *err);

/** The first fast side for fv_saliency_map from `side` up. */
int fv_saliency_side(int side);
