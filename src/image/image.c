#include "image/image.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"

#include <string.h>

fv_status fv_image_check_shape(int width, int height, int channels, fv_error *err) {
    if (width < 1 || height < 1)
        return fv_fail(err, FV_ERR_ARGUMENT, "the picture is empty (%d x %d)", width, height);
    if ((int64_t)width * height > FV_MAX_PIXELS)
        return fv_fail(err, FV_ERR_LIMIT,
                       "the picture is %d x %d; the limit is %d megapixels, so shrink or crop it",
                       width, height, FV_MAX_PIXELS / 1000000);
    if (channels != 1 && channels != 3)
        return fv_fail(err, FV_ERR_ARGUMENT, "the picture has %d channels, expected 1 or 3",
                       channels);
    return FV_OK;
}

fv_status fv_image_check(const fv_image *image, fv_error *err) {
    if (!image || !image->pixels) return fv_fail(err, FV_ERR_ARGUMENT, "the picture has no pixels");
    FV_TRY(fv_image_check_shape(image->width, image->height, image->channels, err));
    if (image->stride < (size_t)(image->width * image->channels))
        return fv_fail(err, FV_ERR_ARGUMENT, "the picture's stride is %zu, but a row has %d bytes",
                       image->stride, image->width * image->channels);
    return FV_OK;
}

fv_status fv_image_alloc(int width, int height, int channels, fv_image *image, fv_error *err) {
    *image = (fv_image){0};
    FV_TRY(fv_image_check_shape(width, height, channels, err));
    size_t stride = (size_t)(width * channels);
    uint8_t *pixels = fv_alloc((size_t)height, stride);
    if (!pixels) return fv_out_of_memory(err);
    *image = (fv_image){pixels, width, height, channels, stride};
    return FV_OK;
}

fv_status fv_image_create(int width, int height, int channels, fv_image *image, fv_error *err) {
    FV_TRY(fv_image_alloc(width, height, channels, image, err));
    memset(image->pixels, 0, image->stride * (size_t)height);
    return FV_OK;
}

void fv_image_free(fv_image *image) {
    fv_free(image->pixels);
    *image = (fv_image){0};
}

fv_image fv_image_window(const fv_image *image, fv_box box) {
    box = fv_box_clip(box, image->width, image->height);
    if (!(fv_box_area(box) > 0)) return (fv_image){0};
    int left = (int)box.x, right = (int)ceilf(box.x + box.w);
    int top = (int)box.y, bottom = (int)ceilf(box.y + box.h);
    return (fv_image){fv_image_row(image, top) + left * image->channels,
                      FV_MIN(right, image->width) - left, FV_MIN(bottom, image->height) - top,
                      image->channels, image->stride};
}

fv_status fv_image_copy(const fv_image *image, fv_image *copy, fv_error *err) {
    FV_TRY(fv_image_alloc(image->width, image->height, image->channels, copy, err));
    for (int y = 0; y < image->height; y++)
        memcpy(fv_image_row(copy, y), fv_image_row(image, y), copy->stride);
    return FV_OK;
}

fv_status fv_plane_alloc(int width, int height, fv_plane *plane, fv_error *err) {
    *plane = (fv_plane){fv_alloc((size_t)width * (size_t)height, sizeof(float)), width, height};
    return plane->values ? FV_OK : fv_out_of_memory(err);
}

void fv_plane_free(fv_plane *plane) {
    fv_free(plane->values);
    *plane = (fv_plane){0};
}
