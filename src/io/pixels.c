#include <fovea/pixels.h>

#include "base/error.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/image.h"
#include "io/alpha.h"

#include <string.h>

enum { ROWS_PER_TASK = 64 };

static const bool is_little_endian = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;

/* Resampling rings a little past black and white. Anything farther is on another scale. */
static const double most_overshoot = 0.5;

typedef struct {
    const fv_pixels *from;
    fv_photo *to;
} conversion;

static double real_at(const uint8_t *at, fv_sample sample) {
    float narrow;
    double wide;
    if (sample == FV_SAMPLE_FLOAT) {
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    }
    memcpy(&wide, at, sizeof wide);
    return wide;
}

/* One channel of row `y`, into every `step`th byte of `to`. */
static fv_status read_channel(const fv_pixels *pixels, int y, int channel, uint8_t *to,
                              ptrdiff_t step, fv_error *err) {
    const uint8_t *row = pixels->data;
    row += y * pixels->row_step + channel * pixels->channel_step;
    const ptrdiff_t width = pixels->width, from_step = pixels->pixel_step;
    const fv_sample sample = pixels->sample;
    if (sample == FV_SAMPLE_UINT8 || sample == FV_SAMPLE_UINT16) {
        /* The high byte is the 8-bit value, as it is for a 16-bit file. */
        row += sample == FV_SAMPLE_UINT16 && is_little_endian;
        for (ptrdiff_t x = 0; x < width; x++) to[x * step] = row[x * from_step];
        return FV_OK;
    }
    for (ptrdiff_t x = 0; x < width; x++) {
        double value = real_at(row + x * from_step, sample);
        if (!(value >= -most_overshoot && value <= 1 + most_overshoot))
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "floating-point pixels must run from 0 to 1, but one is %g; scale them, "
                           "or make them 8-bit",
                           value);
        to[x * step] = (uint8_t)(FV_CLAMP(value, 0, 1) * UINT8_MAX + 0.5);
    }
    return FV_OK;
}

/* OpenCV's frames, a pixel at a time. Each move takes in one byte too many, and the next mends it.
 */
static void read_packed_bgr(const fv_pixels *pixels, int y, uint8_t *to) {
    const uint8_t *from = (const uint8_t *)pixels->data + y * pixels->row_step;
    const uint8_t *last = to + 3 * ((ptrdiff_t)pixels->width - 1);
    for (; to < last; from += 3, to += 3) {
        uint32_t word;
        memcpy(&word, from, sizeof word);
        word = __builtin_bswap32(word) >> 8;
        memcpy(to, &word, sizeof word);
    }
    to[0] = from[2], to[1] = from[1], to[2] = from[0];
}

static bool is_packed_bgr(const fv_pixels *pixels) {
    return is_little_endian && pixels->bgr && pixels->sample == FV_SAMPLE_UINT8 &&
           pixels->channels == 3 && pixels->pixel_step == 3 && pixels->channel_step == 1;
}

static fv_status convert_rows(void *context, size_t task, fv_error *err) {
    const conversion *run = context;
    const fv_pixels *from = run->from;
    int colours = run->to->picture.channels, first = (int)task * ROWS_PER_TASK;
    for (int y = first; y < FV_MIN(first + ROWS_PER_TASK, from->height); y++) {
        uint8_t *row = fv_image_row(&run->to->picture, y);
        if (is_packed_bgr(from)) {
            read_packed_bgr(from, y, row);
            continue;
        }
        for (int c = 0; c < colours; c++)
            FV_TRY(read_channel(from, y, from->bgr ? colours - 1 - c : c, row + c, colours, err));
        if (from->channels == colours) continue;
        uint8_t *alpha = fv_image_row(&run->to->mask, y);
        FV_TRY(read_channel(from, y, colours, alpha, 1, err));
        for (int x = 0; x < from->width; x++, row += colours)
            fv_blend_with_backdrop(row, colours, alpha[x]);
    }
    return FV_OK;
}

static fv_status convert(const fv_pixels *pixels, fv_photo *photo, fv_error *err) {
    int width = pixels->width, height = pixels->height, colours = pixels->channels < 3 ? 1 : 3;
    bool has_alpha = pixels->channels > colours;
    FV_TRY(fv_image_alloc(width, height, colours, &photo->picture, err));
    if (has_alpha) FV_TRY(fv_image_alloc(width, height, 1, &photo->mask, err));
    size_t tasks = (size_t)(height + ROWS_PER_TASK - 1) / ROWS_PER_TASK;
    FV_TRY(fv_parallel_try(tasks, convert_rows, &(conversion){pixels, photo}, err));
    if (has_alpha) fv_alpha_to_mask(&photo->mask);
    photo->full_width = width;
    photo->full_height = height;
    return FV_OK;
}

fv_status fv_photo_from_pixels(const fv_pixels *pixels, fv_photo *photo, fv_error *err) {
    *photo = (fv_photo){0};
    if (pixels->channels < 1 || pixels->channels > 4)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "a picture is height x width x 1 to 4 channels, not %d x %d x %d",
                       pixels->height, pixels->width, pixels->channels);
    if (!pixels->data || pixels->sample > FV_SAMPLE_DOUBLE)
        return fv_fail(err, FV_ERR_ARGUMENT, "the pixels have no data, or no known sample type");
    fv_status status = convert(pixels, photo, err);
    if (status != FV_OK) fv_photo_free(photo);
    return status;
}
