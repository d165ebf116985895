#include "pursuit/history.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/colour.h"
#include "image/mask.h"
#include "image/resize.h"

#include <fovea/pursuit.h>

/* The paper gives none of these. */
enum { CLOSING_RADIUS = 2, REMEMBERED_FRAMES = 8 };
static const float LEAST_DIFFERENCE = 0.08f;

fv_status fv_shrink_for_motion(const fv_image *frame, fv_image *small, fv_error *err) {
    float factor = fminf(1, (float)FV_MOTION_SIDE / (float)FV_MAX(frame->width, frame->height));
    int width = fv_round(fmaxf((float)frame->width * factor, FV_PURSUIT_MIN_SIDE));
    int height = fv_round(fmaxf((float)frame->height * factor, FV_PURSUIT_MIN_SIDE));
    if (frame->channels == 3) return fv_resize(frame, width, height, small, err);
    FV_SCOPED(fv_image_free) fv_image grey = {0};
    FV_TRY(fv_resize(frame, width, height, &grey, err));
    return fv_to_rgb(&grey, small, err);
}

static fv_status keep_largest_part(fv_motion_history *motion, fv_error *err) {
    FV_SCOPED(fv_components_free) fv_components parts = {0};
    FV_TRY(fv_mask_components(&motion->silhouette, &parts, err));
    int32_t largest = 0;
    for (size_t i = 0; i < parts.count; i++)
        if (parts.items[i].area > parts.items[largest].area) largest = (int32_t)i;
    motion->box = parts.count ? parts.items[largest].box : (fv_box){0};
    for (size_t i = 0; i < fv_image_area(&motion->silhouette); i++)
        motion->silhouette.pixels[i] = parts.labels[i] == largest ? UINT8_MAX : 0;
    return FV_OK;
}

static fv_status add_difference(fv_motion_history *motion, const fv_plane *grey, fv_error *err) {
    uint8_t *moved = motion->silhouette.pixels, *history = motion->history.pixels;
    size_t area = fv_plane_area(grey);
    for (size_t i = 0; i < area; i++)
        moved[i] =
            fabsf(grey->values[i] - motion->previous.values[i]) > LEAST_DIFFERENCE ? UINT8_MAX : 0;
    FV_TRY(fv_mask_dilate(&motion->silhouette, CLOSING_RADIUS, err));
    FV_TRY(fv_mask_erode(&motion->silhouette, CLOSING_RADIUS, err));
    for (size_t i = 0; i < area; i++) {
        history[i] = (uint8_t)(moved[i] ? REMEMBERED_FRAMES : FV_MAX(history[i] - 1, 0));
        moved[i] = history[i] ? UINT8_MAX : 0;
    }
    return keep_largest_part(motion, err);
}

fv_status fv_motion_history_add(fv_motion_history *motion, const fv_image *picture, fv_error *err) {
    if (!motion->history.pixels)
        FV_TRY(fv_image_create(picture->width, picture->height, 1, &motion->history, err));
    if (!motion->silhouette.pixels)
        FV_TRY(fv_image_create(picture->width, picture->height, 1, &motion->silhouette, err));
    fv_plane grey;
    FV_TRY(fv_to_grey_plane(picture, &grey, err));
    fv_status status = motion->previous.values ? add_difference(motion, &grey, err) : FV_OK;
    fv_plane_free(&motion->previous);
    motion->previous = grey;
    return status;
}

void fv_motion_history_free(fv_motion_history *motion) {
    fv_plane_free(&motion->previous);
    fv_image_free(&motion->history);
    fv_image_free(&motion->silhouette);
}
