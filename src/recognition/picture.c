#include "recognition/picture.h"

#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"
#include "image/colour.h"
#include "image/resize.h"

#include <stdlib.h>

/* A colour camera shows some tint or noise even on a white wall. */
static bool has_no_colour(const fv_image *rgb) {
    const int rounding = 2;
    for (int y = 0; y < rgb->height; y++) {
        const uint8_t *pixel = fv_image_row(rgb, y);
        for (int x = 0; x < rgb->width; x++, pixel += 3)
            if (abs(pixel[0] - pixel[1]) > rounding || abs(pixel[2] - pixel[1]) > rounding)
                return false;
    }
    return true;
}

fv_status fv_picture_create(const fv_image *image, size_t max_pixels, fv_picture *picture,
                            fv_error *err) {
    FV_TRY(fv_image_check(image, err));
    FV_SCOPED(fv_image_free) fv_image copy = {0};
    if (fv_image_area(image) > max_pixels)
        FV_TRY(fv_resize_by(image, sqrtf((float)max_pixels / (float)fv_image_area(image)), &copy,
                            err));
    if (image->channels == 1) {
        FV_SCOPED(fv_image_free) fv_image shrunk = copy;
        copy = (fv_image){0};
        FV_TRY(fv_to_rgb(shrunk.pixels ? &shrunk : image, &copy, err));
    }
    const fv_image *rgb = copy.pixels ? &copy : image;
    FV_TRY(fv_pyramid_create(rgb, &picture->pyramid, err));
    picture->shrink = (fv_spot){(float)rgb->width / (float)image->width,
                                (float)rgb->height / (float)image->height};
    picture->grey = has_no_colour(rgb);
    picture->copy = copy;
    copy = (fv_image){0};
    return FV_OK;
}

void fv_picture_free(fv_picture *picture) {
    fv_pyramid_free(&picture->pyramid);
    fv_image_free(&picture->copy);
}

fv_box fv_picture_box_to_caller(const fv_picture *picture, fv_box box) {
    const fv_image *image = fv_picture_image(picture);
    return fv_box_scale(fv_box_clip(box, image->width, image->height), 1 / picture->shrink.x,
                        1 / picture->shrink.y);
}

fv_status fv_picture_features(const fv_picture *picture, float factor, const fv_image *mask,
                              size_t most, fv_features *features, fv_error *err) {
    const fv_image *full = fv_picture_image(picture), *image = full;
    fv_sift_options options = fv_sift_defaults();
    options.enlarge = factor > 1.2f;
    options.min_contrast /= 2; /* Dim and plain things have only faint features. */
    options.max_features = most;
    options.mask = mask;
    if (options.enlarge) factor /= 2;
    FV_SCOPED(fv_image_free) fv_image small = {0}, small_mask = {0};
    if (factor < 0.85f) {
        FV_TRY(fv_resize_by(full, factor, &small, err));
        image = &small;
        if (mask) FV_TRY(fv_resize(mask, small.width, small.height, &small_mask, err));
        if (mask) options.mask = &small_mask;
    }
    FV_TRY(fv_sift(image, &options, features, err));
    float across = (float)full->width / (float)image->width;
    float down = (float)full->height / (float)image->height;
    for (fv_keypoint *point = features->points; point < features->points + features->count;
         point++) {
        point->x = (point->x + 0.5f) * across;
        point->y = (point->y + 0.5f) * down;
        point->scale *= across;
    }
    return FV_OK;
}
