/* How well each pixel is walled off from the background. */
#pragma once

#include "image/colour.h"

/** The minimum barrier distance (Strand et al., 2013): the least range of colour, in Lab units,
 *  along any path to a pixel where `seeds` is over 0. Smooth shading costs little, while the edge
 *  of an object must be crossed in full. There must be a seed. */
fv_status fv_barrier_distance(const fv_lab *lab, const float *seeds, float *distance,
                              fv_error *err);
