/* Minimum barrier distance by raster sweeps (Zhang et al., ICCV 2015). It is high all over a plain
 * object, where the spectral residual marks only the corners. */
#pragma once

#include "image/image.h"

/** `lab` is three planes of one size. */
fv_status fv_barrier_map(const fv_plane *lab, fv_plane *map, fv_error *err);
