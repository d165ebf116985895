/* From a decoded frame to upright RGB. */
#pragma once

#include "image/turn.h"
#include "io/video_ffmpeg/ahead.h"

#include <libavutil/frame.h>

typedef struct {
    fv_turning turning;
    struct SwsContext *scaler;
    int width, height; /* Of the first frame, as stored. */
    AVFrame *narrowed, *rgb[FV_AHEAD_SLOTS];
    fv_image turned[FV_AHEAD_SLOTS];
} fv_upright;

/** `display_matrix` is FFmpeg's, or NULL. */
fv_turning fv_turning_for(const int32_t *display_matrix);

/** `picture` has the size of the first frame converted, and lasts until `slot` is used again. */
fv_status fv_upright_convert(fv_upright *upright, const AVFrame *frame, size_t slot,
                             fv_image *picture, fv_error *err);

void fv_upright_free(fv_upright *upright);
