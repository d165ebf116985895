/* Images of bytes, and planes of floats. Wherever one is an output, the call makes it and the
 * caller frees it. */
#pragma once

#include <fovea/image.h>

static inline uint8_t *fv_image_row(const fv_image *image, int y) {
    return image->pixels + (size_t)y * image->stride;
}

static inline size_t fv_image_area(const fv_image *image) {
    return (size_t)image->width * (size_t)image->height;
}

/** As fv_image_create, with the pixels left unset. Its rows have no gaps between them. */
fv_status fv_image_alloc(int width, int height, int channels, fv_image *image, fv_error *err);

/** Refuses a size that no image may have. */
fv_status fv_image_check_shape(int width, int height, int channels, fv_error *err);

/** Refuses an image from a caller whose fields make no sense. */
fv_status fv_image_check(const fv_image *image, fv_error *err);

/** The whole pixels that `box` touches, clipped to the image. It shares the image's pixels, so it
 *  is not to be freed. It is empty if the box lies outside. */
fv_image fv_image_window(const fv_image *image, fv_box box);

fv_status fv_image_copy(const fv_image *image, fv_image *copy, fv_error *err);

/** Rows follow each other with no gap. */
typedef struct {
    float *values;
    int width, height;
} fv_plane;

static inline float *fv_plane_row(const fv_plane *plane, int y) {
    return plane->values + (size_t)y * (size_t)plane->width;
}

static inline size_t fv_plane_area(const fv_plane *plane) {
    return (size_t)plane->width * (size_t)plane->height;
}

/** The values are left unset. */
fv_status fv_plane_alloc(int width, int height, fv_plane *plane, fv_error *err);
void fv_plane_free(fv_plane *plane);
