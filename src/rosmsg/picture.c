#include "rosmsg/picture.h"

#include "base/maths.h"
#include "codec/codec.h"
#include "image/rows.h"
#include "rosmsg/pixel_kernels.h"
#include "rosmsg/raster.h"

#include <string.h>
#include <strings.h>

typedef enum { GREY, COLOUR, PACKED_YUV, PLANAR_YUV, BAYER } family;

typedef struct {
    const char *name;
    family family;
    int channels, sample_bytes;
    const char *order; /* Of the channels, or of the Bayer tile's first two rows. */
} encoding;

/* As in sensor_msgs/image_encodings.hpp. The types of OpenCV take its own order. */
static const encoding ENCODINGS[] = {
    {"mono8", GREY, 1, 1, "y"},
    {"mono16", GREY, 1, 2, "y"},
    {"8UC1", GREY, 1, 1, "y"},
    {"16UC1", GREY, 1, 2, "y"},
    {"rgb8", COLOUR, 3, 1, "rgb"},
    {"rgb16", COLOUR, 3, 2, "rgb"},
    {"bgr8", COLOUR, 3, 1, "bgr"},
    {"bgr16", COLOUR, 3, 2, "bgr"},
    {"rgba8", COLOUR, 4, 1, "rgb"},
    {"rgba16", COLOUR, 4, 2, "rgb"},
    {"bgra8", COLOUR, 4, 1, "bgr"},
    {"bgra16", COLOUR, 4, 2, "bgr"},
    {"8UC3", COLOUR, 3, 1, "bgr"},
    {"8UC4", COLOUR, 4, 1, "bgr"},
    {"yuv422", PACKED_YUV, 2, 1, "uyvy"},
    {"yuv422_yuy2", PACKED_YUV, 2, 1, "yuyv"},
    {"uyvy", PACKED_YUV, 2, 1, "uyvy"},
    {"yuyv", PACKED_YUV, 2, 1, "yuyv"},
    {"nv12", PLANAR_YUV, 1, 1, "uv"},
    {"nv21", PLANAR_YUV, 1, 1, "vu"},
    {"bayer_rggb8", BAYER, 1, 1, "rggb"},
    {"bayer_rggb16", BAYER, 1, 2, "rggb"},
    {"bayer_bggr8", BAYER, 1, 1, "bggr"},
    {"bayer_bggr16", BAYER, 1, 2, "bggr"},
    {"bayer_gbrg8", BAYER, 1, 1, "gbrg"},
    {"bayer_gbrg16", BAYER, 1, 2, "gbrg"},
    {"bayer_grbg8", BAYER, 1, 1, "grbg"},
    {"bayer_grbg16", BAYER, 1, 2, "grbg"},
};

/* A CompressedImage's format starts with the encoding that it had, and a semicolon. */
static const encoding *encoding_named(const char *name) {
    size_t length = strcspn(name, ";");
    for (size_t i = 0; i < FV_COUNT(ENCODINGS); i++)
        if (strlen(ENCODINGS[i].name) == length &&
            strncasecmp(ENCODINGS[i].name, name, length) == 0)
            return &ENCODINGS[i];
    return NULL;
}

static size_t place_of(const encoding *format, char channel) {
    return (size_t)(strchr(format->order, channel) - format->order);
}

/* Past an edge lies the mirror image, which keeps the tile's phase. */
static void demosaic_row(const fv_msg_image *raw, const encoding *format, size_t y, uint8_t *rgb) {
    const uint8_t *rows[3] = {fv_raster_row(raw, y ? y - 1 : 1), fv_raster_row(raw, y),
                              fv_raster_row(raw, y + 1 < raw->height ? y + 1 : y - 1)};
    const char *tile = format->order + y % 2 * 2;
    int own = tile[0] == 'r' || tile[1] == 'r' ? 0 : 2;
    const fv_pixel_kernels *kernels = FV_KERNELS(fv_pixel_kernels);
    kernels->bayer(rows[0], rows[1], rows[2], raw->width, tile[0] == 'g', own, rgb);
}

typedef struct {
    const fv_msg_image *raw;
    const encoding *format;
    const fv_image *picture;
} conversion;

static void convert_row(void *context, int index) {
    const conversion *job = context;
    const fv_msg_image *raw = job->raw;
    const encoding *format = job->format;
    size_t y = (size_t)index;
    uint8_t *out = fv_image_row(job->picture, index);
    const fv_pixel_kernels *kernels = FV_KERNELS(fv_pixel_kernels);
    const uint8_t *row = fv_raster_row(raw, y);
    if (format->family == GREY) {
        memcpy(out, row, raw->width);
    } else if (format->family == COLOUR) {
        kernels->reorder(row, raw->width, format->channels, format->order[0] == 'b', out);
    } else if (format->family == BAYER) {
        demosaic_row(raw, format, y, out);
    } else {
        bool packed = format->family == PACKED_YUV;
        const uint8_t *chroma = packed ? row : fv_raster_row(raw, raw->height + y / 2);
        kernels->yuv(packed ? row + place_of(format, 'y') : row, chroma + place_of(format, 'u'),
                     chroma + place_of(format, 'v'), raw->width / 2, format->channels, out);
    }
}

/* From samples of one byte. */
static fv_status convert(const fv_msg_image *raw, const encoding *format, fv_image *picture,
                         fv_error *err) {
    bool paired = format->family == PACKED_YUV || format->family == PLANAR_YUV;
    if ((paired && raw->width % 2) ||
        (format->family == BAYER && FV_MIN(raw->width, raw->height) < 2))
        return fv_fail(err, FV_ERR_FORMAT, "a %s image cannot be %u x %u", format->name, raw->width,
                       raw->height);
    FV_TRY(fv_image_alloc((int)raw->width, (int)raw->height, format->family == GREY ? 1 : 3,
                          picture, err));
    fv_for_each_row(picture, convert_row, &(conversion){raw, format, picture});
    return FV_OK;
}

static fv_status from_image(const fv_msg_image *message, fv_image *picture, fv_error *err) {
    const encoding *format = encoding_named(message->encoding);
    if (!format)
        return fv_fail(
            err, FV_ERR_UNSUPPORTED,
            "the image encoding \"%s\" is not read; set the camera to rgb8, bgr8, mono8, "
            "a Bayer or a YUV 4:2:2 encoding",
            message->encoding);
    size_t rows = message->height, samples = (size_t)message->width * (size_t)format->channels;
    FV_TRY(fv_raster_check(message, (size_t)format->channels * (size_t)format->sample_bytes,
                           format->family == PLANAR_YUV ? rows + (rows + 1) / 2 : rows, err));
    if (format->sample_bytes == 1) return convert(message, format, picture, err);

    FV_OWNED uint8_t *high_bytes = fv_alloc(rows, samples);
    if (!high_bytes) return fv_out_of_memory(err);
    for (size_t y = 0; y < rows; y++) {
        const uint8_t *row = fv_raster_row(message, y) + !message->is_bigendian;
        for (size_t i = 0; i < samples; i++) high_bytes[y * samples + i] = row[2 * i];
    }
    fv_msg_image narrow = *message;
    narrow.data.items = high_bytes;
    narrow.step = (uint32_t)samples;
    return convert(&narrow, format, picture, err);
}

/* The bytes say whether it is a JPEG or a PNG: publishers spell the format in many ways. */
static fv_status from_compressed(const fv_msg_compressed_image *message, fv_image *picture,
                                 fv_error *err) {
    fv_bytes bytes = {(uint8_t *)message->data.items, message->data.count};
    bool png = bytes.size >= 4 && memcmp(bytes.data, "\x89PNG", 4) == 0;
    if (!png && (bytes.size < 2 || memcmp(bytes.data, "\xff\xd8", 2) != 0))
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "a compressed image of format \"%s\" is neither a JPEG nor a PNG",
                       message->format);
    fv_codec_header header;
    FV_TRY((png ? fv_png_header : fv_jpeg_header)(&bytes, &header, err));
    FV_TRY(fv_raster_check_size((size_t)header.width, (size_t)header.height, err));
    FV_TRY((png ? fv_png_decode : fv_jpeg_decode)(&bytes, picture, err));
    const encoding *format = encoding_named(message->format);
    if (!format || format->family != BAYER || picture->channels != 1) return FV_OK;
    FV_SCOPED(fv_image_free) fv_image mosaic = *picture;
    *picture = (fv_image){0};
    fv_msg_image raw = fv_picture_to_msg(&mosaic, message->header);
    return convert(&raw, format, picture, err);
}

fv_status fv_picture_from_msg(fv_msg_kind kind, const void *message, fv_image *picture,
                              fv_error *err) {
    *picture = (fv_image){0};
    return kind == FV_MSG(image) ? from_image(message, picture, err)
                                 : from_compressed(message, picture, err);
}

fv_msg_image fv_picture_to_msg(const fv_image *picture, fv_msg_header header) {
    return (fv_msg_image){.header = header,
                          .height = (uint32_t)picture->height,
                          .width = (uint32_t)picture->width,
                          .encoding = picture->channels == 1 ? "mono8" : "rgb8",
                          .step = (uint32_t)picture->stride,
                          .data = {picture->pixels, picture->stride * (size_t)picture->height}};
}
