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

/* Keeps a buffer that has the size already. */
static fv_status provide(AVFrame **frame, int format, int width, int height, fv_error *err) {
    if (*frame && (*frame)->width == width && (*frame)->height == height) return FV_OK;
    av_frame_free(frame);
    *frame = av_frame_alloc();
    if (!*frame) return fv_out_of_memory(err);
    (*frame)->format = format;
    (*frame)->width = width;
    (*frame)->height = height;
    if (av_frame_get_buffer(*frame, 0) == 0) return FV_OK;
    av_frame_free(frame);
    return fv_out_of_memory(err);
}

/* Phones record 10 bits, and libswscale's way from those to RGB is five times as slow. */
static fv_status narrow(const AVFrame *deep, AVFrame **narrowed, fv_error *err) {
    FV_TRY(provide(narrowed, AV_PIX_FMT_YUV420P, deep->width, deep->height, err));
    for (int plane = 0; plane < 3; plane++) {
        int width = plane ? (deep->width + 1) / 2 : deep->width;
        int height = plane ? (deep->height + 1) / 2 : deep->height;
        for (ptrdiff_t y = 0; y < height; y++) {
            const uint16_t *from =
                (const uint16_t *)(deep->data[plane] + y * deep->linesize[plane]);
            uint8_t *to = (*narrowed)->data[plane] + y * (*narrowed)->linesize[plane];
            for (int x = 0; x < width; x++) to[x] = (uint8_t)(from[x] >> 2);
        }
    }
    return FV_OK;
}

fv_status fv_upright_convert(fv_upright *upright, const AVFrame *frame, size_t slot,
                             fv_image *picture, fv_error *err) {
    if (!upright->width) {
        upright->width = frame->width;
        upright->height = frame->height;
    }
    bool turns = fv_is_turned(upright->turning);
    AVFrame **kept = &upright->rgb[turns ? 0 : slot];
    FV_TRY(provide(kept, AV_PIX_FMT_RGB24, upright->width, upright->height, err));
    bool deep = frame->format == AV_PIX_FMT_YUV420P10;
    if (deep) FV_TRY(narrow(frame, &upright->narrowed, err));
    const AVFrame *source = deep ? upright->narrowed : frame, *rgb = *kept;
    upright->scaler = sws_getCachedContext(upright->scaler, frame->width, frame->height,
                                           source->format, rgb->width, rgb->height,
                                           AV_PIX_FMT_RGB24, SWS_BILINEAR, NULL, NULL, NULL);
    if (!upright->scaler)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "its pixel format cannot be turned into RGB");
    set_colours(upright->scaler, frame);
    sws_scale(upright->scaler, (const uint8_t *const *)source->data, source->linesize, 0,
              frame->height, rgb->data, rgb->linesize);
    fv_image stored = {rgb->data[0], rgb->width, rgb->height, 3, (size_t)rgb->linesize[0]};
    if (turns) FV_TRY(fv_turn(&stored, upright->turning, &upright->turned[slot], err));
    *picture = turns ? upright->turned[slot] : stored;
    return FV_OK;
}

void fv_upright_free(fv_upright *upright) {
    sws_freeContext(upright->scaler);
    av_frame_free(&upright->narrowed);
    for (size_t slot = 0; slot < FV_AHEAD_SLOTS; slot++) {
        av_frame_free(&upright->rgb[slot]);
        fv_image_free(&upright->turned[slot]);
    }
}
