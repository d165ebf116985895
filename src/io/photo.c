#include <fovea/photo.h>

#include "base/box.h"
#include "base/maths.h"
#include "base/module.h"
#include "base/room.h"
#include "codec/codec.h"
#include "image/image.h"
#include "io/alpha.h"
#include "io/file.h"
#include "io/photo_jpeg.h"
#include "io/vips/decoder.h"

#include <pthread.h>

enum { SAVED_JPEG_QUALITY = 92 };

static fv_status decode_with_vips(const fv_bytes *bytes, fv_photo_format format, int max_side,
                                  fv_photo *photo, fv_error *err) {
    const void *table;
    FV_TRY(fv_module_load("vips", "fv_vips_decoder", &table, err));
    FV_TRY(((const fv_photo_decoder *)table)->decode(bytes, format, max_side, photo, err));
    if (photo->mask.pixels) fv_alpha_to_mask(&photo->mask);
    return FV_OK;
}

static fv_status decode(const void *data, size_t size, int max_side, fv_photo *photo,
                        fv_error *err) {
    const fv_bytes bytes = {(uint8_t *)data, size};
    if (size == 0) return fv_fail(err, FV_ERR_FORMAT, "the file is empty; copy it again");
    fv_photo_format format = fv_photo_format_of(&bytes);
    if (format == FV_NOT_A_PHOTO && fv_starts_like_video(&bytes))
        return fv_fail(err, FV_ERR_FORMAT,
                       "this is a video, where a photo is needed; give one of its frames, or give "
                       "the video as a file where video is taken");
    if (format == FV_NOT_A_PHOTO)
        return fv_fail(err, FV_ERR_FORMAT,
                       "this is not a JPEG, PNG, HEIC, AVIF, WebP, TIFF, GIF or PNM photo; convert "
                       "it to one of those");
    if (max_side <= 0) max_side = FV_MAX_PIXELS;

    /* Starting libvips takes longer than recognising a photo, so the commonest files
     * go straight to the libraries that it would call. */
    fv_codec_header header = {0};
    if (format == FV_PHOTO_JPEG) FV_TRY(fv_jpeg_header(&bytes, &header, err));
    if (format == FV_PHOTO_PNG) FV_TRY(fv_png_header(&bytes, &header, err));
    if (header.plain && format == FV_PHOTO_JPEG)
        return fv_photo_decode_jpeg(&bytes, &header, max_side, photo, err);
    if (!header.plain || FV_MAX(header.width, header.height) > max_side)
        return decode_with_vips(&bytes, format, max_side, photo, err);
    FV_TRY(fv_png_decode(&bytes, &photo->picture, err));
    photo->full_width = header.width;
    photo->full_height = header.height;
    return FV_OK;
}

/* Some formats are held whole while they are shrunk, so where room is tight photos take turns. */
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

/* A forked child lacks the thread whose turn it was. */
static void free_turn(void) {
    pthread_mutex_init(&turn, NULL);
}

static void watch_for_forks(void) {
    pthread_atfork(NULL, NULL, free_turn);
}

static void take_turn(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_for_forks);
    pthread_mutex_lock(&turn);
}

fv_status fv_photo_decode(const void *data, size_t size, int max_side, fv_photo *photo,
                          fv_error *err) {
    *photo = (fv_photo){0};
    bool takes_turns = fv_room_is_tight();
    if (takes_turns) take_turn();
    fv_status status = decode(data, size, max_side, photo, err);
    if (takes_turns) pthread_mutex_unlock(&turn);
    if (status != FV_ERR_MEMORY) return status;
    return fv_fail(err, status,
                   "out of memory for this photo; shrink it, save it as a JPEG that is not "
                   "progressive, or allow more memory");
}

fv_status fv_photo_read(const char *path, int max_side, fv_photo *photo, fv_error *err) {
    *photo = (fv_photo){0};
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_file_read(path, FV_PHOTO_MAX_BYTES, &bytes, err));
    fv_status status = fv_photo_decode(bytes.data, bytes.size, max_side, photo, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", path);
    return status;
}

void fv_photo_free(fv_photo *photo) {
    fv_image_free(&photo->picture);
    fv_image_free(&photo->mask);
    *photo = (fv_photo){0};
}

fv_box fv_photo_box_to_full(const fv_photo *photo, fv_box box) {
    return fv_box_scale(box, (float)photo->full_width / (float)photo->picture.width,
                        (float)photo->full_height / (float)photo->picture.height);
}

fv_box fv_photo_box_from_full(const fv_photo *photo, fv_box box) {
    return fv_box_scale(box, (float)photo->picture.width / (float)photo->full_width,
                        (float)photo->picture.height / (float)photo->full_height);
}

static bool has_jpeg_name(const char *path) {
    return fv_path_ends_with(path, ".jpg") || fv_path_ends_with(path, ".jpeg");
}

fv_status fv_photo_check_name(const char *path, fv_error *err) {
    if (has_jpeg_name(path) || fv_path_ends_with(path, ".png")) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT, "%s: a picture's name must end in .png or .jpg", path);
}

fv_status fv_photo_write(const char *path, const fv_image *picture, fv_error *err) {
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = {0};
    FV_TRY(fv_photo_check_name(path, err));
    FV_TRY(has_jpeg_name(path) ? fv_jpeg_encode(picture, SAVED_JPEG_QUALITY, &bytes, err)
                               : fv_png_encode(picture, &bytes, err));
    return fv_file_write(path, &bytes, err);
}

fv_status fv_photo_encode(const fv_image *picture, int quality, fv_jpeg *jpeg, fv_error *err) {
    fv_bytes bytes = {0};
    fv_status status = fv_jpeg_encode(picture, quality, &bytes, err);
    *jpeg = (fv_jpeg){bytes.data, bytes.size};
    return status;
}

void fv_jpeg_free(fv_jpeg *jpeg) {
    fv_free(jpeg->data);
    *jpeg = (fv_jpeg){0};
}
