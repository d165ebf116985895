#include "io/video_ffmpeg/upright.h"

#include "base/error.h"
#include "base/maths.h"

#include <libswscale/swscale.h>

#include <stdlib.h>

enum { FIXED_ONE = 1 << 16, TALLEST_STANDARD_DEFINITION = 576 };

/* The matrix shows the stored point (p, q) at (a p + c q, b p + d q). */
fv_turning fv_turning_for(const int32_t *display_matrix) {
    if (!display_matrix) return (fv_turning){0};
    int64_t a = display_matrix[0], b = display_matrix[1];
    int64_t c = display_matrix[3], d = display_matrix[4];
    if (llabs(b) > llabs(a))
        return (fv_turning){.transpose = true, .mirror_x = b < 0, .mirror_y = c < 0};
    return (fv_turning){.mirror_x = a < 0, .mirror_y = d < 0};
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

static AVFrame *allocate_rgb(int width, int height) {
    AVFrame *rgb = av_frame_alloc();
    if (!rgb) return NULL;
    rgb->format = AV_PIX_FMT_RGB24;
    rgb->width = width;
    rgb->height = height;
    if (av_frame_get_buffer(rgb, 0) < 0) av_frame_free(&rgb);
    return rgb;
}

fv_status fv_upright_convert(fv_upright *upright, const AVFrame *frame, size_t slot,
                             fv_image *picture, fv_error *err) {
    if (!upright->width) {
        upright->width = frame->width;
        upright->height = frame->height;
    }
    bool turns = fv_is_turned(upright->turning);
    AVFrame **kept = &upright->rgb[turns ? 0 : slot];
    if (!*kept) *kept = allocate_rgb(upright->width, upright->height);
    AVFrame *rgb = *kept;
    if (!rgb) return fv_out_of_memory(err);
    upright->scaler = sws_getCachedContext(upright->scaler, frame->width, frame->height,
                                           frame->format, rgb->width, rgb->height, AV_PIX_FMT_RGB24,
                                           SWS_BILINEAR, NULL, NULL, NULL);
    if (!upright->scaler)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "its pixel format cannot be turned into RGB");
    set_colours(upright->scaler, frame);
    sws_scale(upright->scaler, (const uint8_t *const *)frame->data, frame->linesize, 0,
              frame->height, rgb->data, rgb->linesize);
    fv_image stored = {rgb->data[0], rgb->width, rgb->height, 3, (size_t)rgb->linesize[0]};
    if (turns) FV_TRY(fv_turn(&stored, upright->turning, &upright->turned[slot], err));
    *picture = turns ? upright->turned[slot] : stored;
    return FV_OK;
}

void fv_upright_free(fv_upright *upright) {
    sws_freeContext(upright->scaler);
    for (size_t slot = 0; slot < FV_AHEAD_SLOTS; slot++) {
        av_frame_free(&upright->rgb[slot]);
        fv_image_free(&upright->turned[slot]);
    }
}
