/* What pictures and depth share: the checks on an Image's shape. */
#pragma once

#include "rosmsg/messages.h"

/** Refuses a size that no camera has, before anything is allocated for it. */
fv_status fv_raster_check_size(size_t width, size_t height, fv_error *err);

/** Also that `rows` rows of pixels of this many bytes lie within the message's data. */
fv_status fv_raster_check(const fv_msg_image *message, size_t pixel_bytes, size_t rows,
                          fv_error *err);

static inline const uint8_t *fv_raster_row(const fv_msg_image *message, size_t y) {
    return message->data.items + y * message->step;
}
