#include "codec/codec.h"

#include "image/image.h"

#include <png.h>
#include <string.h>

enum { LONGEST_SIDE = 1000000 };

#define DAMAGED "the PNG is damaged or cut short: %s"

fv_status fv_png_encode(const fv_image *image, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){0};
    FV_TRY(fv_image_check(image, err));
    png_image png = {.version = PNG_IMAGE_VERSION,
                     .width = (png_uint_32)image->width,
                     .height = (png_uint_32)image->height,
                     .format = image->channels == 1 ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB,
                     .flags = PNG_IMAGE_FLAG_FAST};
    png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(png);
    FV_OWNED uint8_t *room = fv_alloc(size, 1);
    if (!room) return fv_out_of_memory(err);
    if (!png_image_write_to_memory(&png, room, &size, 0, image->pixels, (png_int_32)image->stride,
                                   NULL))
        return fv_fail(err, FV_ERR_LIMIT, "cannot make a PNG: %s", png.message);
    bytes->data = fv_duplicate(room, size, 1);
    if (!bytes->data) return fv_out_of_memory(err);
    bytes->size = size;
    return FV_OK;
}

/* libpng's simple reader converts gamma, which would change the samples: this is the full one. */
typedef struct {
    png_structp png;
    png_infop info;
    fv_bytes unread;
} decoder;

static void escape(png_structp png, png_const_charp cause) {
    fv_error_set(png_get_error_ptr(png), DAMAGED, cause);
    png_longjmp(png, 1);
}

static void ignore_warning(png_structp png, png_const_charp warning) {
    (void)png, (void)warning;
}

static void read_more(png_structp png, png_bytep data, size_t size) {
    fv_bytes *unread = png_get_io_ptr(png);
    if (size > unread->size) png_error(png, "it ends too soon");
    memcpy(data, unread->data, size);
    unread->data += size;
    unread->size -= size;
}

static void close_decoder(decoder *work) {
    png_destroy_read_struct(&work->png, &work->info, NULL);
}

static fv_status open_decoder(decoder *work, const fv_bytes *bytes, fv_error *err) {
    work->unread = *bytes;
    work->png = png_create_read_struct(PNG_LIBPNG_VER_STRING, err, escape, ignore_warning);
    work->info = png_create_info_struct(work->png);
    if (!work->info) return fv_out_of_memory(err);
    if (setjmp(png_jmpbuf(work->png))) return FV_ERR_FORMAT;
    png_set_read_fn(work->png, &work->unread, read_more);
    png_set_user_limits(work->png, PNG_UINT_31_MAX, PNG_UINT_31_MAX); /* Ours are clearer. */
    png_read_info(work->png, work->info);
    int width = (int)png_get_image_width(work->png, work->info);
    int height = (int)png_get_image_height(work->png, work->info);
    FV_TRY(fv_image_check_shape(width, height, 1, err));
    if (width <= LONGEST_SIDE && height <= LONGEST_SIDE) return FV_OK;
    return fv_fail(err, FV_ERR_LIMIT,
                   "the PNG is %d x %d; the limit is %d a side, so shrink or crop it", width,
                   height, LONGEST_SIDE);
}

fv_status fv_png_header(const fv_bytes *bytes, fv_codec_header *header, fv_error *err) {
    FV_SCOPED(close_decoder) decoder work = {0};
    FV_TRY(open_decoder(&work, bytes, err));
    *header = (fv_codec_header){
        (int)png_get_image_width(work.png, work.info),
        (int)png_get_image_height(work.png, work.info),
        .plain =
            !(png_get_color_type(work.png, work.info) & PNG_COLOR_MASK_ALPHA) &&
            !png_get_valid(work.png, work.info, PNG_INFO_tRNS | PNG_INFO_iCCP | PNG_INFO_eXIf)};
    return FV_OK;
}

static fv_status decompress(decoder *work, bool deep, fv_image *image) {
    if (setjmp(png_jmpbuf(work->png))) {
        fv_image_free(image);
        return FV_ERR_FORMAT;
    }
    png_set_expand(work->png);
    if (!deep) png_set_strip_16(work->png);
    png_set_strip_alpha(work->png);
    int passes = png_set_interlace_handling(work->png);
    png_read_update_info(work->png, work->info);
    for (int pass = 0; pass < passes; pass++)
        for (int y = 0; y < image->height; y++)
            png_read_row(work->png, fv_image_row(image, y), NULL);
    return FV_OK;
}

fv_status fv_png_decode(const fv_bytes *bytes, fv_image *image, fv_error *err) {
    *image = (fv_image){0};
    FV_SCOPED(close_decoder) decoder work = {0};
    FV_TRY(open_decoder(&work, bytes, err));
    bool coloured = png_get_color_type(work.png, work.info) & PNG_COLOR_MASK_COLOR;
    FV_TRY(fv_image_alloc((int)png_get_image_width(work.png, work.info),
                          (int)png_get_image_height(work.png, work.info), coloured ? 3 : 1, image,
                          err));
    return decompress(&work, false, image);
}

fv_status fv_png_decode_deep(const fv_bytes *bytes, fv_image *pairs, fv_error *err) {
    *pairs = (fv_image){0};
    FV_SCOPED(close_decoder) decoder work = {0};
    FV_TRY(open_decoder(&work, bytes, err));
    if (png_get_color_type(work.png, work.info) != PNG_COLOR_TYPE_GRAY ||
        png_get_bit_depth(work.png, work.info) != 16)
        return fv_fail(err, FV_ERR_FORMAT, "the PNG is not 16-bit grey");
    FV_TRY(fv_image_alloc(2 * (int)png_get_image_width(work.png, work.info),
                          (int)png_get_image_height(work.png, work.info), 1, pairs, err));
    return decompress(&work, true, pairs);
}

/* Gamma does not touch alpha, so the simple reader will do. */
fv_status fv_png_decode_alpha(const fv_bytes *bytes, fv_image *alpha, fv_error *err) {
    *alpha = (fv_image){0};
    FV_SCOPED(png_image_free) png_image png = {.version = PNG_IMAGE_VERSION};
    if (!png_image_begin_read_from_memory(&png, bytes->data, bytes->size))
        return fv_fail(err, FV_ERR_FORMAT, DAMAGED, png.message);
    if (!(png.format & PNG_FORMAT_FLAG_ALPHA)) return FV_OK;
    png.format = PNG_FORMAT_GA;
    FV_OWNED uint8_t *pairs = fv_alloc((size_t)png.width * png.height, 2);
    if (!pairs) return fv_out_of_memory(err);
    if (!png_image_finish_read(&png, NULL, pairs, 0, NULL))
        return fv_fail(err, FV_ERR_FORMAT, DAMAGED, png.message);
    FV_TRY(fv_image_alloc((int)png.width, (int)png.height, 1, alpha, err));
    for (size_t i = 0; i < fv_image_area(alpha); i++) alpha->pixels[i] = pairs[2 * i + 1];
    return FV_OK;
}
