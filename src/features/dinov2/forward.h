/* A pass through the network. */
#pragma once

#include "features/dinov2/calibrate.h"

/** As fv_dinov2_describe, for crops known to be valid. Adds to `loudness` unless that is NULL.
 *  The caller frees `batch` after a failure too. */
fv_status fv_dinov2_forward(const fv_model *model, const fv_dinov2_crop *crops, size_t count,
                            fv_loudness *loudness, fv_dinov2_batch *batch, fv_error *err);
