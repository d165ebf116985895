#pragma once

#include "image/stereo_kernels.h"

#include <fovea/stereo.h>

/** fv_stereo_disparity with these kernels, for arguments that are known to be sound. */
fv_status fv_stereo_match(const fv_stereo_kernels *kernels, const fv_image *left,
                          const fv_image *right, const fv_stereo_options *options, float *disparity,
                          fv_error *err);
