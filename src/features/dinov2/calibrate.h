/* How loud each input channel of each linear map tends to be. A few channels are far louder than
 * the rest in any picture, so generated pictures are enough to find them. */
#pragma once

#include "features/dinov2/network.h"

typedef struct {
    float count, sums[FV_HIDDEN_WIDTH], squares[FV_HIDDEN_WIDTH]; /**< Over tokens. */
} fv_moments;

typedef struct {
    fv_moments inputs[FV_LAYERS][FV_MAPS_PER_LAYER];
} fv_loudness;

/** Adds to `loudness`. */
fv_status fv_dinov2_calibrate(const fv_model *model, fv_loudness *loudness, fv_error *err);
