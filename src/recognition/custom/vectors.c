#include "recognition/custom/vectors.h"

#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"

#include <string.h>

/* Sums over the longest vector then stay far below the largest float. */
static const float LARGEST_VALUE = 1e15f;

void fv_vectors_free(fv_vectors *vectors) {
    for (int slot = 0; slot < FV_MAX_DESCRIPTORS; slot++) fv_bytes_free(&vectors->slots[slot]);
}

static fv_status call(const fv_descriptor *descriptor, const fv_image *picture,
                      const fv_image *mask, fv_bytes *bytes, fv_error *err) {
    FV_OWNED float *vector = fv_alloc_zero(descriptor->length, sizeof *vector);
    if (!vector) return fv_out_of_memory(err);
    fv_error cause = {"it gave no reason"};
    fv_status status = descriptor->describe(descriptor->user, picture, mask, vector, &cause);
    if (status != FV_OK)
        return fv_fail(err, status, "descriptor \"%s\" failed: %.*s", descriptor->name,
                       (int)sizeof cause.message, cause.message);
    for (size_t i = 0; i < descriptor->length; i++)
        if (!(fabsf(vector[i]) <= LARGEST_VALUE))
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "descriptor \"%s\" gave %g at index %zu for a region of %d x %d pixels, "
                           "expected a finite number within %g of 0",
                           descriptor->name, isnan(vector[i]) ? NAN : vector[i], i, picture->width,
                           picture->height, LARGEST_VALUE);
    *bytes = (fv_bytes){(uint8_t *)vector, descriptor->length * sizeof *vector};
    vector = NULL;
    return FV_OK;
}

static void fill(const fv_image *mask) {
    memset(mask->pixels, 255, mask->stride * (size_t)mask->height);
}

/* The mask is our own, and of the picture's size. */
static fv_status describe(unsigned features, const fv_image *picture, fv_image *mask,
                          fv_vectors *vectors, fv_error *err) {
    fv_mask_harden(mask);
    if (fv_box_area(fv_mask_box(mask)) <= 0) fill(mask);
    fv_box box = fv_mask_box(mask);
    fv_image thing = fv_image_window(picture, box), cover = fv_image_window(mask, box);
    FV_EACH_CUSTOM (slot, features) {
        fv_bytes *bytes = &vectors->slots[slot];
        if (!bytes->data) FV_TRY(call(fv_custom_descriptor(slot), &thing, &cover, bytes, err));
    }
    return FV_OK;
}

fv_status fv_vectors_from_mask(unsigned features, const fv_picture *picture, const fv_image *mask,
                               fv_vectors *vectors, fv_error *err) {
    if (!(features & FV_CUSTOM_FEATURES)) return FV_OK;
    FV_SCOPED(fv_image_free) fv_image copy = {0};
    FV_TRY(fv_image_copy(mask, &copy, err));
    return describe(features, fv_picture_image(picture), &copy, vectors, err);
}

/* In whole pixels, and at least the nearest one. */
static fv_box inside(const fv_image *image, fv_box box) {
    float width = (float)image->width, height = (float)image->height;
    float left = floorf(FV_CLAMP(box.x, 0, width - 1)),
          top = floorf(FV_CLAMP(box.y, 0, height - 1));
    return (fv_box){left, top, ceilf(FV_CLAMP(box.x + box.w, left + 1, width)) - left,
                    ceilf(FV_CLAMP(box.y + box.h, top + 1, height)) - top};
}

fv_status fv_vectors_from_box(unsigned features, const fv_picture *picture, fv_box box,
                              fv_vectors *vectors, fv_error *err) {
    if (!(features & FV_CUSTOM_FEATURES)) return FV_OK;
    const fv_image *image = fv_picture_image(picture);
    fv_image part = fv_image_window(image, inside(image, box));
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_TRY(fv_image_alloc(part.width, part.height, 1, &mask, err));
    fill(&mask);
    return describe(features, &part, &mask, vectors, err);
}

fv_status fv_vectors_from_pose(unsigned features, const fv_picture *picture, fv_affine pose,
                               const fv_silhouette *silhouette, fv_vectors *vectors,
                               fv_error *err) {
    const fv_image *image = fv_picture_image(picture);
    fv_box box = inside(image, fv_silhouette_box(silhouette, pose));
    fv_image part = fv_image_window(image, box);
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_TRY(fv_image_alloc(part.width, part.height, 1, &mask, err));
    pose.origin = (fv_spot){pose.origin.x - box.x, pose.origin.y - box.y};
    fv_silhouette_paint(silhouette, pose, &mask);
    return describe(features, &part, &mask, vectors, err);
}
