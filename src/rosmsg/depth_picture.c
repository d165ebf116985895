/* Depth as REP 118 and image_transport's compressedDepth give it. */
#include "rosmsg/picture.h"

#include "codec/codec.h"
#include "rosmsg/raster.h"

#include <endian.h>
#include <math.h>
#include <string.h>

static const float MILLIMETRE = 0.001f;

static uint32_t word_at(const uint8_t *bytes, bool big_endian) {
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return big_endian ? be32toh(word) : le32toh(word);
}

static float float_at(const uint8_t *bytes, bool big_endian) {
    uint32_t word = word_at(bytes, big_endian);
    float value;
    memcpy(&value, &word, sizeof value);
    return value;
}

/* The samples as they are, in whatever unit. */
static fv_status read_samples(const fv_msg_image *message, bool floats, fv_plane *depth,
                              fv_error *err) {
    FV_TRY(
        fv_raster_check(message, floats ? sizeof(float) : sizeof(uint16_t), message->height, err));
    FV_TRY(fv_plane_alloc((int)message->width, (int)message->height, depth, err));
    bool big = message->is_bigendian;
    for (int y = 0; y < depth->height; y++) {
        const uint8_t *row = fv_raster_row(message, (size_t)y);
        float *out = fv_plane_row(depth, y);
        for (size_t x = 0; x < message->width; x++)
            out[x] = floats ? float_at(row + sizeof(float) * x, big)
                            : (float)(row[2 * x + !big] << 8 | row[2 * x + big]);
    }
    return FV_OK;
}

static fv_status read_png(fv_bytes bytes, fv_plane *depth, fv_error *err) {
    fv_codec_header header;
    FV_TRY(fv_png_header(&bytes, &header, err));
    FV_TRY(fv_raster_check_size((size_t)header.width, (size_t)header.height, err));
    FV_SCOPED(fv_image_free) fv_image pairs = {0};
    FV_TRY(fv_png_decode_deep(&bytes, &pairs, err));
    fv_msg_image raw = fv_picture_to_msg(&pairs, (fv_msg_header){0});
    raw.width /= 2;
    raw.is_bigendian = true;
    return read_samples(&raw, false, depth, err);
}

/* RVL (Wilson, "Fast Lossless Depth Image Compression", 2017). Numbers come 3 bits at a time, the
 * lowest first, in nibbles whose top bit says that more follow. Nibbles fill words from the top. */
typedef struct {
    fv_bytes bytes;
    size_t nibble;
} rvl_reader;

static bool read_number(rvl_reader *in, uint32_t *number) {
    enum { PER_WORD = 8, MORE = 8, MOST_BITS = 30 };
    *number = 0;
    for (int shift = 0; shift < MOST_BITS && in->nibble / PER_WORD < in->bytes.size / 4;
         shift += 3) {
        uint32_t word = word_at(in->bytes.data + in->nibble / PER_WORD * 4, false);
        uint32_t nibble = word >> 4 * (PER_WORD - 1 - in->nibble++ % PER_WORD);
        *number |= (nibble & (MORE - 1)) << shift;
        if (!(nibble & MORE)) return true;
    }
    return false;
}

/* In turn: a count of zeros, a count of readings, and the step to each, with its sign last. */
static bool read_runs(rvl_reader *in, float *out, size_t left) {
    uint16_t level = 0;
    while (left) {
        uint32_t zeros, readings, step;
        if (!read_number(in, &zeros) || !read_number(in, &readings) || zeros + readings > left)
            return false;
        left -= zeros + readings;
        while (zeros--) *out++ = 0;
        while (readings--) {
            if (!read_number(in, &step)) return false;
            level = (uint16_t)(step % 2 ? level - (step + 1) / 2 : level + step / 2);
            *out++ = level;
        }
    }
    return true;
}

static fv_status read_rvl(fv_bytes bytes, fv_plane *depth, fv_error *err) {
    enum { SIZE_BYTES = 8 };
    if (bytes.size >= SIZE_BYTES) {
        uint32_t width = word_at(bytes.data, false), height = word_at(bytes.data + 4, false);
        FV_TRY(fv_raster_check_size(width, height, err));
        FV_TRY(fv_plane_alloc((int)width, (int)height, depth, err));
        rvl_reader in = {{bytes.data + SIZE_BYTES, bytes.size - SIZE_BYTES}, 0};
        if (read_runs(&in, depth->values, fv_plane_area(depth))) return FV_OK;
        fv_plane_free(depth);
    }
    return fv_fail(err, FV_ERR_FORMAT, "the RVL depth image is damaged or cut short");
}

static void to_metres(fv_plane *depth, float unit) {
    for (size_t i = 0; i < fv_plane_area(depth); i++) {
        float value = depth->values[i];
        depth->values[i] = value > 0 && value < INFINITY ? value * unit : 0;
    }
}

/* compressedDepth has a header of a word and two floats, a and b. Depth that was 32FC1 is stored
 * as a / depth + b. Some publishers send a bare PNG of millimetres. */
static fv_status from_compressed(const fv_msg_compressed_image *message, fv_plane *depth,
                                 fv_error *err) {
    enum { HEADER_SIZE = 12 };
    const uint8_t *data = message->data.items;
    if (message->data.count <= HEADER_SIZE)
        return fv_fail(err, FV_ERR_FORMAT, "the compressed depth image is cut short");
    size_t skipped = memcmp(data, "\x89PNG", 4) == 0 ? 0 : HEADER_SIZE;
    fv_bytes body = {(uint8_t *)data + skipped, message->data.count - skipped};
    FV_TRY((strstr(message->format, "rvl") ? read_rvl : read_png)(body, depth, err));
    bool inverse = skipped && strncmp(message->format, "32FC1", strlen("32FC1")) == 0;
    float a = float_at(data + 4, false), b = float_at(data + 8, false);
    for (size_t i = 0; inverse && i < fv_plane_area(depth); i++)
        if (depth->values[i] > 0) depth->values[i] = a / (depth->values[i] - b);
    to_metres(depth, inverse ? 1 : MILLIMETRE);
    return FV_OK;
}

static fv_status from_image(const fv_msg_image *message, fv_plane *depth, fv_error *err) {
    bool floats = strcmp(message->encoding, "32FC1") == 0;
    if (!floats && strcmp(message->encoding, "16UC1") != 0 &&
        strcmp(message->encoding, "mono16") != 0)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "depth must be 16UC1 or 32FC1, but it is \"%s\"",
                       message->encoding);
    FV_TRY(read_samples(message, floats, depth, err));
    to_metres(depth, floats ? 1 : MILLIMETRE);
    return FV_OK;
}

fv_status fv_depth_from_msg(fv_msg_kind kind, const void *message, fv_plane *depth, fv_error *err) {
    *depth = (fv_plane){0};
    return kind == FV_MSG(image) ? from_image(message, depth, err)
                                 : from_compressed(message, depth, err);
}
