/* The portable greymap, in which ROS keeps its maps. */
#pragma once

#include "base/alloc.h"

#include <fovea/image.h>

bool fv_is_pgm(const fv_bytes *bytes);

/** Reads the binary and the plain form, of any depth, scaled to 8 bits. */
fv_status fv_pgm_decode(const fv_bytes *bytes, fv_image *grey, fv_error *err);
fv_status fv_pgm_encode(const fv_image *grey, fv_bytes *bytes, fv_error *err);
