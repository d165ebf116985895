/* Quarter turns and mirrors, for photos and video that are not stored upright. */
#pragma once

#include "image/image.h"

#include <stdbool.h>

typedef struct {
    bool transpose, mirror_x, mirror_y; /* The mirrors are of the stored picture's axes. */
} fv_turning;

static inline bool fv_is_turned(fv_turning turning) {
    return turning.transpose || turning.mirror_x || turning.mirror_y;
}

/** Makes `turned` if it is zeroed; else it is that of an earlier picture of the same shape. */
fv_status fv_turn(const fv_image *stored, fv_turning turning, fv_image *turned, fv_error *err);
