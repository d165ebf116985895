#include "io/vips/decoder.h"

#include "base/maths.h"
#include "base/module.h"
#include "base/room.h"
#include "codec/codec.h"
#include "image/image.h"
#include "io/alpha.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>
#include <vips/vips.h>

enum { FIRST_TRANSPOSING_ORIENTATION = 5, STRIP_ROWS = 16 };

/* Each loader is called by name, so that no file reaches the SVG, PDF or ImageMagick ones. */
static const struct {
    const char *name, *loader;
} formats[] = {
    [FV_PHOTO_JPEG] = {"JPEG", "jpegload_source"},
    [FV_PHOTO_PNG] = {"PNG", "pngload_source"},
    [FV_PHOTO_HEIF] = {"HEIC or AVIF", "heifload_source"},
    [FV_PHOTO_WEBP] = {"WebP", "webpload_source"},
    [FV_PHOTO_TIFF] = {"TIFF", "tiffload_source"},
    [FV_PHOTO_GIF] = {"GIF", "gifload_source"},
    [FV_PHOTO_PNM] = {"PNM", "ppmload_source"},
};

static void ignore_warning(const char *domain, GLogLevelFlags level, const char *text, void *user) {
    (void)domain, (void)level, (void)text, (void)user;
}

static bool started;

static void start_vips(void) {
    g_log_set_handler("VIPS", G_LOG_LEVEL_WARNING, ignore_warning, NULL);
    started = VIPS_INIT("fovea") == 0;
    vips_cache_set_max(0);
    vips_concurrency_set(1); /* Fovea's own threads each take a photo. */
}

static void release(VipsImage **image) {
    if (*image) g_object_unref(*image);
}

/* Puts an operation's result in the place of its input, if it succeeded. */
static bool advance(VipsImage **image, int failed, VipsImage *const *result) {
    if (failed) return false;
    release(image);
    *image = *result;
    return true;
}

static bool load(const fv_bytes *bytes, fv_photo_format format, int shrink, VipsImage **image) {
    VipsSource *source = vips_source_new_from_memory(bytes->data, bytes->size);
    VipsImage *next;
    /* The list of options ends at the first NULL, and only JPEG knows "shrink". */
    bool loaded = source && advance(image,
                                    vips_call(formats[format].loader, source, &next, "access",
                                              VIPS_ACCESS_SEQUENTIAL, "fail_on", VIPS_FAIL_ON_ERROR,
                                              shrink > 1 ? "shrink" : NULL, shrink, NULL),
                                    &next);
    if (source) g_object_unref(source);
    return loaded;
}

static bool to_eight_bits(VipsImage **image) {
    VipsImage *next;
    bool grey = (*image)->Bands < 3;
    /* A profile that cannot be used is ignored, as viewers do. */
    if (!grey && vips_image_get_typeof(*image, VIPS_META_ICC_NAME))
        advance(image, vips_icc_transform(*image, &next, "srgb", "embedded", TRUE, NULL), &next);
    VipsInterpretation space = grey ? VIPS_INTERPRETATION_B_W : VIPS_INTERPRETATION_sRGB;
    return advance(image, vips_colourspace(*image, &next, space, NULL), &next) &&
           advance(image, vips_cast_uchar(*image, &next, NULL), &next);
}

static uint8_t *region_pixel(const VipsRegion *region, int x, int y) {
    return region->data + (ptrdiff_t)(y - region->valid.top) * region->bpl +
           (ptrdiff_t)(x - region->valid.left) * region->im->Bands;
}

// NOLINTNEXTLINE(readability-non-const-parameter): libvips sets the signature.
static int blend_region(VipsRegion *to, void *from, void *source, void *unused, gboolean *stop) {
    (void)source, (void)unused, (void)stop;
    const VipsRect *area = &to->valid;
    int bands = to->im->Bands, colours = bands - 1;
    if (vips_region_prepare(from, area)) return -1;
    for (int y = area->top; y < area->top + area->height; y++) {
        uint8_t *pixel = region_pixel(to, area->left, y);
        memcpy(pixel, region_pixel(from, area->left, y), (size_t)area->width * (size_t)bands);
        for (int x = 0; x < area->width; x++, pixel += bands)
            fv_blend_with_backdrop(pixel, colours, pixel[colours]);
    }
    return 0;
}

/* Leaves the colours as they look over the backdrop, and the alpha channel after them. vips_flatten
 * would start threads: see render. */
static bool blend_with_backdrop(VipsImage **image) {
    int colours = (*image)->Bands < 3 ? 1 : 3;
    if ((*image)->Bands == colours) return true;
    VipsImage *next;
    if (!advance(image, vips_extract_band(*image, &next, 0, "n", colours + 1, NULL), &next))
        return false;
    VipsImage *from = *image;
    *image = vips_image_new();
    g_object_set_data_full(G_OBJECT(*image), "fovea-source", from, g_object_unref);
    return !vips_image_pipelinev(*image, VIPS_DEMAND_STYLE_THINSTRIP, from, NULL) &&
           !vips_image_generate(*image, vips_start_one, blend_region, vips_stop_one, from, NULL);
}

static bool shrink_to(VipsImage **image, int max_side) {
    VipsImage *next;
    int width = (*image)->Xsize, height = (*image)->Ysize;
    double scale = (double)max_side / FV_MAX(width, height);
    return scale >= 1 ||
           advance(image,
                   vips_resize(*image, &next, FV_MAX(scale, 1.0 / width), "vscale",
                               FV_MAX(scale, 1.0 / height), "kernel", VIPS_KERNEL_LINEAR, NULL),
                   &next);
}

/* Computes the pixels on this thread. libvips would use threads of its own, and wait for ever for
 * them in a forked child. */
static bool render(VipsImage **image) {
    VipsImage *from = *image, *next = vips_image_new_memory();
    VipsRegion *region = vips_region_new(from);
    bool good = region && !vips_image_pipelinev(next, VIPS_DEMAND_STYLE_ANY, from, NULL);
    for (int top = 0; good && top < from->Ysize; top += STRIP_ROWS) {
        VipsRect strip = {0, top, from->Xsize, FV_MIN(STRIP_ROWS, from->Ysize - top)};
        good = !vips_region_prepare(region, &strip);
        for (int y = top; good && y < top + strip.height; y++)
            good = !vips_image_write_line(next, y, region_pixel(region, 0, y));
    }
    if (region) g_object_unref(region);
    if (!good) release(&next);
    return advance(image, !good, &next) && !vips_image_wio_input(*image);
}

/* Turning reads the rows out of order, so they are decoded first. */
static bool turn_upright(VipsImage **image) {
    VipsImage *next;
    if (!render(image)) return false;
    return vips_image_get_orientation(*image) == 1 ||
           (advance(image, vips_autorot(*image, &next, NULL), &next) && render(image));
}

static fv_status copy_bands(VipsImage *image, int first, int count, fv_image *copy, fv_error *err) {
    FV_TRY(fv_image_alloc(image->Xsize, image->Ysize, count, copy, err));
    const uint8_t *from = image->data + first;
    size_t area = fv_image_area(copy), step = (size_t)image->Bands, size = (size_t)count;
    if (step == size)
        memcpy(copy->pixels, from, area * size);
    else
        for (size_t i = 0; i < area; i++) memcpy(copy->pixels + i * size, from + i * step, size);
    return FV_OK;
}

/* libvips keeps one error text for all threads, so it may be about another photo. */
static fv_status undecodable(fv_photo_format format, fv_error *err) {
    vips_error_clear();
    if (format == FV_PHOTO_HEIF)
        return fv_fail(err, FV_ERR_FORMAT,
                       "the HEIC or AVIF is damaged or over %d megapixels, or libheif has no "
                       "decoder for it; convert it "
                       "with `heif-convert PHOTO photo.jpg`, or export it as JPEG",
                       FV_MAX_PIXELS / 1000000);
    return fv_fail(err, FV_ERR_FORMAT, "the %s is damaged or cut short; copy or export it again",
                   formats[format].name);
}

static size_t pixel_bytes(const VipsImage *image) {
    return vips_format_sizeof(image->BandFmt) * (size_t)image->Bands;
}

/* Bytes for each pixel, where a loader holds the whole picture. The others stream it. */
static size_t held_per_pixel(VipsImage *image, fv_photo_format format) {
    const size_t two_copies = 8, one_copy = 4;
    if (format == FV_PHOTO_HEIF) return 2 * pixel_bytes(image);
    if (format == FV_PHOTO_WEBP) return two_copies;
    if (format == FV_PHOTO_GIF) return one_copy;
    if (!vips_image_get_typeof(image, "interlaced")) return 0;
    return pixel_bytes(image) * (format == FV_PHOTO_JPEG ? sizeof(short) : 1);
}

/* When memory runs out, the loaders call the file damaged, or abort. */
static bool has_room(VipsImage *image, fv_photo_format format, int max_side) {
    const double result_copies = 3, rows_held_per_row_made = 48;
    double width = image->Xsize, height = image->Ysize, pixel = (double)pixel_bytes(image);
    double scale = fmin(max_side / fmax(width, height), 1);
    double whole = width * height * (double)held_per_pixel(image, format);
    double rows = width * pixel * fmin(rows_held_per_row_made / scale, result_copies * height);
    return fv_room_for(
        (size_t)(whole + rows + result_copies * width * height * scale * scale * pixel));
}

/* The WebP loader alone starts libvips's threads whatever we do. */
static fv_status refuse_webp_after_fork(fv_error *err) {
    static _Atomic pid_t has_threads;
    pid_t first = 0;
    if (atomic_compare_exchange_strong(&has_threads, &first, getpid()) || first == getpid())
        return FV_OK;
    return fv_fail(err, FV_ERR_UNSUPPORTED,
                   "libvips cannot read WebP in a forked process whose parent has read it; start "
                   "the process afresh, or convert the photo to PNG");
}

static fv_status decode(const fv_bytes *bytes, fv_photo_format format, int max_side,
                        fv_photo *photo, fv_error *err) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_vips);
    if (!started)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "libvips did not start: %s", vips_error_buffer());
    if (format == FV_PHOTO_WEBP) FV_TRY(refuse_webp_after_fork(err));

    FV_SCOPED(release) VipsImage *image = NULL;
    errno = 0;
    if (!load(bytes, format, 1, &image))
        return errno == ENOMEM ? fv_out_of_memory(err) : undecodable(format, err);
    int width = image->Xsize, height = image->Ysize;
    FV_TRY(fv_image_check_shape(width, height, 1, err));
    if (!has_room(image, format, max_side)) return fv_out_of_memory(err);
    bool transposed = vips_image_get_orientation(image) >= FIRST_TRANSPOSING_ORIENTATION;
    int shrink = format == FV_PHOTO_JPEG ? fv_jpeg_shrink_for(FV_MAX(width, height), max_side) : 1;
    if (shrink > 1 && shrink <= FV_MIN(width, height) && !load(bytes, format, shrink, &image))
        return undecodable(format, err);
    if (!to_eight_bits(&image) || !blend_with_backdrop(&image) || !shrink_to(&image, max_side) ||
        !turn_upright(&image))
        return undecodable(format, err);

    int colours = image->Bands < 3 ? 1 : 3;
    FV_TRY(copy_bands(image, 0, colours, &photo->picture, err));
    fv_status status =
        image->Bands > colours ? copy_bands(image, colours, 1, &photo->mask, err) : FV_OK;
    if (status != FV_OK) fv_image_free(&photo->picture);
    photo->full_width = transposed ? height : width;
    photo->full_height = transposed ? width : height;
    return status;
}

FV_MODULE_EXPORT const fv_photo_decoder fv_vips_decoder = {decode};
