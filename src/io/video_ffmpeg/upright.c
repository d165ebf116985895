#include "io/video_ffmpeg/upright.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/image.h"

#include <libswscale/swscale.h>

#include <stdlib.h>
#include <string.h>

enum { TILE = 32, FIXED_ONE = 1 << 16, TALLEST_STANDARD_DEFINITION = 576 };

/* The matrix shows the stored point (p, q) at (a p + c q, b p + d q). */
fv_upright fv_upright_for(const int32_t *display_matrix) {
    if (!display_matrix) return (fv_upright){0};
    int64_t a = display_matrix[0], b = display_matrix[1];
    int64_t c = display_matrix[3], d = display_matrix[4];
    if (llabs(b) > llabs(a))
        return (fv_upright){.transpose = true, .mirror_x = b < 0, .mirror_y = c < 0};
    return (fv_upright){.mirror_x = a < 0, .mirror_y = d < 0};
}

static void set_colours(struct SwsContext *scaler, const AVFrame *frame) {
    int space = (int)frame->colorspace;
    if (frame->colorspace == AVCOL_SPC_UNSPECIFIED) /* As players assume. */
        space = FV_MIN(frame->width, frame->height) > TALLEST_STANDARD_DEFINITION ? SWS_CS_ITU709
                                                                                  : SWS_CS_ITU601;
    const int *coefficients = sws_getCoefficients(space);
    sws_setColorspaceDetails(scaler, coefficients, frame->color_range == AVCOL_RANGE_JPEG,
                             coefficients, 1, 0, FIXED_ONE, FIXED_ONE);
}

static fv_status allocate(fv_upright *upright, int width, int height, fv_error *err) {
    upright->rgb = av_frame_alloc();
    if (!upright->rgb) return fv_out_of_memory(err);
    upright->rgb->format = AV_PIX_FMT_RGB24;
    upright->rgb->width = width;
    upright->rgb->height = height;
    if (av_frame_get_buffer(upright->rgb, 0) < 0) return fv_out_of_memory(err);
    if (upright->transpose) return fv_image_alloc(height, width, 3, &upright->turned, err);
    if (upright->mirror_x || upright->mirror_y)
        return fv_image_alloc(width, height, 3, &upright->turned, err);
    return FV_OK;
}

/* In strips, so that reading down the columns stays in the cache. */
static void turn(const fv_upright *upright, const fv_image *stored) {
    ptrdiff_t across = upright->mirror_x ? -3 : 3;
    ptrdiff_t down = upright->mirror_y ? -(ptrdiff_t)stored->stride : (ptrdiff_t)stored->stride;
    const uint8_t *origin = fv_image_row(stored, upright->mirror_y ? stored->height - 1 : 0) +
                            (upright->mirror_x ? 3 * (stored->width - 1) : 0);
    ptrdiff_t x_step = upright->transpose ? down : across;
    ptrdiff_t y_step = upright->transpose ? across : down;
    const fv_image turned = upright->turned;
    for (int left = 0; left < turned.width; left += TILE)
        for (int y = 0; y < turned.height; y++)
            for (int x = left; x < FV_MIN(left + TILE, turned.width); x++)
                memcpy(fv_image_row(&turned, y) + 3 * x, origin + y * y_step + x * x_step, 3);
}

fv_status fv_upright_convert(fv_upright *upright, const AVFrame *frame, fv_image *picture,
                             fv_error *err) {
    if (!upright->rgb) {
        fv_status status = allocate(upright, frame->width, frame->height, err);
        if (status != FV_OK) {
            av_frame_free(&upright->rgb);
            return status;
        }
    }
    AVFrame *rgb = upright->rgb;
    upright->scaler = sws_getCachedContext(upright->scaler, frame->width, frame->height,
                                           frame->format, rgb->width, rgb->height, AV_PIX_FMT_RGB24,
                                           SWS_BILINEAR, NULL, NULL, NULL);
    if (!upright->scaler)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "its pixel format cannot be turned into RGB");
    set_colours(upright->scaler, frame);
    sws_scale(upright->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
              frame->height, rgb->data, rgb->linesize);
    *picture = (fv_image){rgb->data[0], rgb->width, rgb->height, 3, (size_t)rgb->linesize[0]};
    if (upright->turned.pixels) {
        turn(upright, picture);
        *picture = upright->turned;
    }
    return FV_OK;
}

void fv_upright_free(fv_upright *upright) {
    sws_freeContext(upright->scaler);
    av_frame_free(&upright->rgb);
    fv_image_free(&upright->turned);
}
