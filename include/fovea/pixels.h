/* Pixels as other libraries lay them out, made into a photo by the rules for photo files.
 *
 *     fv_pixels bgra = {.data = frame, .width = 640, .height = 480, .channels = 4, .bgr = true,
 *                       .row_step = 640 * 4, .pixel_step = 4, .channel_step = 1};
 *     fv_photo_from_pixels(&bgra, &photo, &err);
 *
 * Rows of 8-bit grey or RGB need none of this: point an fv_image at them. */
#pragma once

#include <fovea/photo.h>

#include <stdbool.h>

/** In the machine's byte order, at any alignment. */
typedef enum {
    FV_SAMPLE_UINT8,
    FV_SAMPLE_UINT16, /**< White is 65535. */
    FV_SAMPLE_FLOAT,  /**< White is 1. */
    FV_SAMPLE_DOUBLE
} fv_sample;

typedef struct {
    const void *data; /**< The first channel of the top left pixel. */
    int width, height;
    int channels; /**< 1: grey. 2: grey and alpha. 3: colour. 4: colour and alpha. */
    bool bgr;     /**< Blue comes first, as in OpenCV. Alpha is last all the same. */
    fv_sample sample;
    ptrdiff_t row_step, pixel_step, channel_step; /**< In bytes, of any sign. */
} fv_pixels;

/** Borrows the pixels for the call. Free the photo with fv_photo_free. Floats a little outside 0
 *  to 1 are clipped; NaN, or one beyond -0.5 to 1.5, is FV_ERR_ARGUMENT. */
FV_API fv_status fv_photo_from_pixels(const fv_pixels *pixels, fv_photo *photo, fv_error *err);
