/* Pictures and boxes. */
#pragma once

#include <fovea/status.h>

#include <stddef.h>
#include <stdint.h>

/** The most pixels that one image may hold. */
#define FV_MAX_PIXELS 268435456

/** Rows of 8-bit pixels, from the top. To pass pixels of your own, fill in the fields:
 *
 *      fv_image frame = {.pixels = rgb, .width = 640, .height = 480, .channels = 3,
 *                        .stride = 640 * 3};
 */
typedef struct {
    uint8_t *pixels;
    int width, height;
    int channels;  /**< 3: red, green, blue in sRGB. 1: grey, or a mask (0 outside, 255 inside). */
    size_t stride; /**< Bytes from one row to the next. */
} fv_image;

/** In pixels, from the picture's top left corner: {0, 0, width, height} is the whole picture. */
typedef struct {
    float x, y, w, h;
} fv_box;

/** Makes a black image. Free it with fv_image_free. */
FV_API fv_status fv_image_create(int width, int height, int channels, fv_image *image,
                                 fv_error *err);

/** Frees an image that Fovea made, and zeroes it. Accepts a zeroed one. */
FV_API void fv_image_free(fv_image *image);

/** Intersection over union, from 0 to 1. */
FV_API float fv_box_overlap(fv_box a, fv_box b);
