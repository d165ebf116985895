#include "rosmsg/raster.h"

#include <fovea/video.h>

fv_status fv_raster_check_size(size_t width, size_t height, fv_error *err) {
    if (width && height && width <= FV_VIDEO_MAX_PIXELS / height) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT, "an image is %zu x %zu; it must have 1 to %d pixels", width,
                   height, FV_VIDEO_MAX_PIXELS);
}

fv_status fv_raster_check(const fv_msg_image *message, size_t pixel_bytes, size_t rows,
                          fv_error *err) {
    FV_TRY(fv_raster_check_size(message->width, message->height, err));
    if (message->step >= message->width * pixel_bytes &&
        message->step <= message->data.count / rows)
        return FV_OK;
    return fv_fail(
        err, FV_ERR_FORMAT, "a %u x %u %s image does not fit its step of %u and its %zu bytes",
        message->width, message->height, message->encoding, message->step, message->data.count);
}
