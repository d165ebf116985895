/* Photos as people save them: JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF and PNM. A file's content
 * decides its format, never its name.
 *
 *     fv_photo photo;
 *     fv_photo_read("IMG_1.HEIC", FV_RECOGNITION_MAX_SIDE, &photo, &err);
 *     fv_find(recognizer, &photo.picture, NULL, &detections, &err);
 *     fv_box box = fv_photo_box_to_full(&photo, detections.items[0].box);
 *     fv_photo_free(&photo);
 *
 * Any number of threads may read photos at once. */
#pragma once

#include <fovea/image.h>

/** The largest photo file, in bytes. FV_MAX_PIXELS limits its picture. */
#define FV_PHOTO_MAX_BYTES 1073741824

typedef struct {
    fv_image picture; /**< Upright, and grey or sRGB. What was transparent is mid grey. */
    fv_image mask;    /**< The opaque pixels, if the photo is a cut-out; else zeroed. */
    int full_width, full_height; /**< Of the upright picture before it was shrunk. */
} fv_photo;

/** Reads a photo, shrunk so that no side exceeds `max_side`; 0 keeps its size. A message names the
 *  file. FV_ERR_FORMAT if it is empty, cut short or not a photo; FV_ERR_LIMIT if it is too big. */
FV_API fv_status fv_photo_read(const char *path, int max_side, fv_photo *photo, fv_error *err);

/** The same for a file's bytes, which are borrowed for the call. */
FV_API fv_status fv_photo_decode(const void *data, size_t size, int max_side, fv_photo *photo,
                                 fv_error *err);

/** Accepts a zeroed photo. */
FV_API void fv_photo_free(fv_photo *photo);

/** A box in `photo->picture` as a box in the full-size picture, and the reverse. */
FV_API fv_box fv_photo_box_to_full(const fv_photo *photo, fv_box box);
FV_API fv_box fv_photo_box_from_full(const fv_photo *photo, fv_box box);

/** Saves a picture by the ending of `path`: .png, .jpg or .jpeg. An older file is replaced
 *  only once the new one is whole. */
FV_API fv_status fv_photo_write(const char *path, const fv_image *picture, fv_error *err);
/** FV_ERR_ARGUMENT if fv_photo_write would refuse that ending. */
FV_API fv_status fv_photo_check_name(const char *path, fv_error *err);

typedef struct {
    uint8_t *data;
    size_t size;
} fv_jpeg;

/** A JPEG file's bytes, at a `quality` from 1 to 100. Free them with fv_jpeg_free. */
FV_API fv_status fv_photo_encode(const fv_image *picture, int quality, fv_jpeg *jpeg,
                                 fv_error *err);
FV_API void fv_jpeg_free(fv_jpeg *jpeg);
