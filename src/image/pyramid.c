#include "image/pyramid.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/resize.h"
#include "image/rows.h"
#include "image/warp_kernels.h"

enum { SMALLEST_SIDE = 64 };

fv_status fv_pyramid_create(const fv_image *image, fv_pyramid *pyramid, fv_error *err) {
    *pyramid = (fv_pyramid){.levels = {*image}, .count = 1};
    for (; pyramid->count < FV_PYRAMID_LEVELS; pyramid->count++) {
        fv_image *last = &pyramid->levels[pyramid->count - 1];
        if (FV_MAX(last->width, last->height) < SMALLEST_SIDE) break;
        fv_status status = fv_resize_by(last, 0.5f, last + 1, err);
        if (status != FV_OK) {
            fv_pyramid_free(pyramid);
            return status;
        }
    }
    return FV_OK;
}

void fv_pyramid_free(fv_pyramid *pyramid) {
    for (int i = 1; i < pyramid->count; i++) fv_image_free(&pyramid->levels[i]);
    *pyramid = (fv_pyramid){0};
}

typedef struct {
    const fv_image *image, *warped;
    fv_affine map;
} warping;

static void warp_row(void *context, int y) {
    const warping *job = context;
    const fv_image *warped = job->warped;
    float across = 1 / (float)warped->width, down = 1 / (float)warped->height;
    fv_spot step = {job->map.across.x * across, job->map.across.y * across};
    fv_spot start = fv_affine_apply(job->map, (fv_spot){across / 2, ((float)y + 0.5f) * down});
    FV_KERNELS(fv_warp_kernels)
        ->row(job->image, start, step, fv_image_row(warped, y), warped->width);
}

void fv_warp(const fv_image *image, fv_affine map, const fv_image *warped) {
    fv_for_each_row(warped, warp_row, &(warping){image, warped, map});
}

void fv_pyramid_warp(const fv_pyramid *pyramid, fv_affine map, const fv_image *warped) {
    const float most_pixels_per_sample = 2.5f;
    const fv_image *full = pyramid->levels, *level = full;
    float pixels_per_sample = fabsf(fv_affine_determinant(map)) / (float)fv_image_area(warped);
    for (; pixels_per_sample > most_pixels_per_sample && level < full + pyramid->count - 1; level++)
        pixels_per_sample /= 4;
    fv_box shrink = {0, 0, (float)level->width / (float)full->width,
                     (float)level->height / (float)full->height};
    fv_warp(level, fv_affine_compose(fv_affine_onto(shrink), map), warped);
}
