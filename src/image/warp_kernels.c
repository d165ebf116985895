#include "image/warp_kernels.h"

#include "base/simd.h"

typedef uint32_t packed __attribute__((vector_size(FV_VECTOR_BYTES)));

/* Blends the bytes of two pixels in each lane, the even and the odd bytes in turn. */
FV_INLINE packed blend(packed first, packed second, packed weight) {
    const uint32_t even = 0x00ff00ff, half = 0x00800080;
    packed rest = 256 - weight;
    packed low = (first & even) * rest + (second & even) * weight + half;
    packed high = (first >> 8 & even) * rest + (second >> 8 & even) * weight + half;
    return (low >> 8 & even) | (high & ~even);
}

FV_INLINE uint32_t pixel_at(const uint8_t *pixel, int channels) {
    uint16_t red_green;
    if (channels == 1) return *pixel;
    memcpy(&red_green, pixel, sizeof red_green);
    return red_green | (uint32_t)pixel[2] << 16;
}

/* In 1/256 of a pixel, from the first pixel's centre. */
FV_INLINE fv_vi locate(fv_vf position, int size) {
    fv_vf centred = fv_min(fv_max(position - 0.5f, fv_splat(0)), fv_splat((float)(size - 1)));
    return fv_to_int(centred * 256 + 0.5f);
}

FV_INLINE void sample_row(fv_image image, fv_spot start, fv_spot step, uint8_t *row, int count,
                          int channels) {
    fv_vi lanes;
    for (int i = 0; i < FV_LANES; i++) lanes[i] = i;
    for (int first = 0; first < count; first += FV_LANES) {
        fv_vf index = fv_to_float(lanes + first);
        fv_vi x = locate(start.x + index * step.x, image.width);
        fv_vi y = locate(start.y + index * step.y, image.height);
        /* A neighbour with no weight is not read: it may lie past the edge. */
        fv_vi right = ((x & 255) != 0) & channels, below = (y & 255) != 0;
        uint32_t read[4][FV_LANES];
        for (int i = 0; i < FV_LANES; i++) {
            const uint8_t *upper = fv_image_row(&image, y[i] >> 8) + (x[i] >> 8) * channels;
            const uint8_t *lower = upper + (image.stride & (size_t)below[i]);
            read[0][i] = pixel_at(upper, channels);
            read[1][i] = pixel_at(upper + right[i], channels);
            read[2][i] = pixel_at(lower, channels);
            read[3][i] = pixel_at(lower + right[i], channels);
        }
        packed corners[4];
        memcpy(corners, read, sizeof corners);
        packed mixed = blend(blend(corners[0], corners[1], (packed)x & 255),
                             blend(corners[2], corners[3], (packed)x & 255), (packed)y & 255);
        for (int i = 0; i < FV_LANES && first + i < count; i++)
            for (int c = 0; c < channels; c++) *row++ = (uint8_t)(mixed[i] >> 8 * c);
    }
}

static void warp_row(const fv_image *image, fv_spot start, fv_spot step, uint8_t *row, int count) {
    if (image->channels == 1)
        sample_row(*image, start, step, row, count, 1);
    else
        sample_row(*image, start, step, row, count, 3);
}

FV_DEFINE_KERNELS(fv_warp_kernels) = {.row = warp_row};
