/* Telling photos from other files, without loading a decoder. */
#pragma once

#include "base/alloc.h"

typedef enum {
    FV_NOT_A_PHOTO,
    FV_PHOTO_JPEG,
    FV_PHOTO_PNG,
    FV_PHOTO_HEIF,
    FV_PHOTO_WEBP,
    FV_PHOTO_TIFF,
    FV_PHOTO_GIF,
    FV_PHOTO_PNM,
} fv_photo_format;

/** By the first bytes. */
fv_photo_format fv_photo_format_of(const fv_bytes *bytes);

/** Whether the name is that of a video which is a bare series of JPEGs. */
bool fv_is_mjpeg_name(const char *path);

/** Whether `path` is a regular file that starts as a photo does. */
bool fv_is_photo_file(const char *path);

/** Whether the name ends as a photo's does. */
bool fv_is_photo_name(const char *path);

/** Whether the name is one that Fovea gives its own drawings. */
bool fv_is_drawing_name(const char *path);

/** Whether a folder's entry counts as one of its photos: by its content, or else by its name, so
 *  that a broken "a.jpg" is reported and not passed over. A mask, "a.mask.png", does not, nor does
 * a drawing of ours. */
bool fv_is_folder_photo(const char *path);

#define FV_VIDEO_SIGNATURE_BYTES 12

/** As MP4 and QuickTime, Matroska and WebM, or AVI do. So does a HEIC photo. */
bool fv_starts_like_video(const fv_bytes *bytes);

#define FV_MASK_ENDING ".mask.png"
