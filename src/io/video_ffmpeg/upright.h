/* From a decoded frame to upright RGB. */
#pragma once

#include <fovea/image.h>

#include <libavutil/frame.h>

#include <stdbool.h>

typedef struct {
    bool transpose, mirror_x, mirror_y; /* The mirrors are of the stored picture's axes. */
    struct SwsContext *scaler;
    AVFrame *rgb;
    fv_image turned;
} fv_upright;

/** `display_matrix` is FFmpeg's, or NULL. */
fv_upright fv_upright_for(const int32_t *display_matrix);

/** `picture` has the size of the first frame converted, and lasts until the next call. */
fv_status fv_upright_convert(fv_upright *upright, const AVFrame *frame, fv_image *picture,
                             fv_error *err);

void fv_upright_free(fv_upright *upright);
