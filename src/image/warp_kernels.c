/* A pixel and its right neighbour are read together, as the first bytes of a 64-bit pair. */
#include "image/warp_kernels.h"

#include "base/maths.h"
#include "base/shuffle.h"

#include <stdbool.h>

typedef uint64_t pairs __attribute__((vector_size(FV_VECTOR_BYTES)));

/* Pixels are located a block at a time and then read, which keeps each loop's chain short. */
enum { BLOCK = 64, PAIR_BYTES = sizeof(uint64_t), PER_PART = FV_PART / 4 };

typedef struct {
    int32_t x[BLOCK], y[BLOCK]; /* In 1/256 of a pixel, from the first pixel's centre. */
    uint32_t offsets[BLOCK];    /* Of the pixel above and to the left. */
} block;

FV_INLINE fv_vi locate(fv_vf position, int size) {
    fv_vf centred = fv_min(fv_max(position - 0.5f, fv_splat(0)), fv_splat((float)(size - 1)));
    return fv_to_int(centred * 256 + 0.5f);
}

FV_INLINE fv_vi load_lanes(const int32_t *from) {
    return (fv_vi)fv_load_bytes((const uint8_t *)from);
}

/* The pairs of each part's lanes `first` and `first + 1`. */
FV_INLINE fv_vb read_inside(const uint8_t *pixels, const uint32_t *offsets, int first) {
    pairs read;
#pragma GCC unroll 8
    for (int i = 0; i < FV_LANES / 2; i++) {
        uint64_t pair;
        memcpy(&pair, pixels + offsets[i / 2 * PER_PART + first + i % 2], sizeof pair);
        read[i] = pair;
    }
    return (fv_vb)read;
}

/* A neighbour with no weight is not read: it may lie past the edge. */
FV_INLINE void read_at_edge(const fv_image *image, const int32_t *x, const int32_t *y,
                            size_t channels, fv_vb read[2][2]) {
    for (int i = 0; i < FV_LANES; i++)
        for (int lower = 0; lower < 2; lower++) {
            const uint8_t *left =
                fv_image_row(image, (y[i] + 255 * lower) >> 8) + (size_t)(x[i] >> 8) * channels;
            uint8_t *pair =
                (uint8_t *)&read[lower][i / 2 % 2] + i / PER_PART * FV_PART + i % 2 * PAIR_BYTES;
            memcpy(pair, left, channels);
            memcpy(pair + channels, x[i] & 255 ? left + channels : left, channels);
        }
}

/* Each byte that `pattern` picks from a pair becomes a word. */
#define WORDS(a, b, c) a, FV_NIL, b, FV_NIL, c, FV_NIL, FV_NIL, FV_NIL
#define BOTH(a) a, (a) + 1, a, (a) + 1, a, (a) + 1, a, (a) + 1

/* The fraction of lanes `first` and `first + 1`, as a share of 32768 in each word of its pair. */
FV_INLINE fv_vw shares(fv_vi position, uint8_t first) {
    fv_vb fractions = (fv_vb)((position & 255) << 7);
    return (fv_vw)fv_shuffle(fractions, FV_PATTERN(BOTH(0), BOTH(4)) + (uint8_t)(4 * first));
}

FV_INLINE fv_vw blend(fv_vw first, fv_vw second, fv_vw share) {
    return first + fv_scale_words(second - first, share);
}

FV_INLINE fv_vw blend_pairs(fv_vb read, fv_vw share, uint8_t channels) {
    const fv_vb left = FV_PATTERN(WORDS(0, 1, 2), WORDS(8, 9, 10));
    return blend((fv_vw)fv_shuffle(read, left), (fv_vw)fv_shuffle(read, left + channels), share);
}

/* Writes FV_LANES pixels, and up to a part's bytes more. */
FV_INLINE void blend_pixels(fv_vb read[2][2], fv_vi x, fv_vi y, uint8_t channels, uint8_t *to) {
    fv_vw halves[2];
#pragma GCC unroll 2
    for (uint8_t half = 0; half < 2; half++) {
        fv_vw across = shares(x, 2 * half);
        halves[half] = blend(blend_pairs(read[0][half], across, channels),
                             blend_pairs(read[1][half], across, channels), shares(y, 2 * half));
    }
    fv_vb closed = channels == 1 ? FV_PATTERN(0, 4, 8, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
                                 : FV_PATTERN(0, 1, 2, 4, 5, 6, 8, 9, 10, 12, 13, 14, 0, 0, 0, 0);
    fv_store_parts(to, PER_PART * (size_t)channels,
                   fv_shuffle(fv_narrow(halves[0], halves[1]), closed));
}

/* Whether a whole pair, and the one below it, can be read for both `a` and `b`, and so between. */
FV_INLINE bool is_inside(const fv_image *image, const block *spots, int a, int b, int channels) {
    int right = FV_MAX(spots->x[a], spots->x[b]) >> 8,
        bottom = FV_MAX(spots->y[a], spots->y[b]) >> 8;
    return right * channels + PAIR_BYTES <= image->width * channels && bottom + 1 < image->height &&
           (size_t)bottom * image->stride <= INT32_MAX;
}

FV_INLINE void sample_block(const fv_image *image, const block *spots, int count, uint8_t channels,
                            uint8_t *to) {
    bool all_inside = is_inside(image, spots, 0, (count - 1) | (FV_LANES - 1), channels);
    const uint8_t *upper = image->pixels, *lower = upper + image->stride;
    for (int i = 0; i < count; i += FV_LANES, to += FV_LANES * channels) {
        fv_vi x = load_lanes(spots->x + i), y = load_lanes(spots->y + i);
        if (all_inside || is_inside(image, spots, i, i + FV_LANES - 1, channels)) {
            const uint32_t *at = spots->offsets + i;
            fv_vb read[2][2] = {{read_inside(upper, at, 0), read_inside(upper, at, 2)},
                                {read_inside(lower, at, 0), read_inside(lower, at, 2)}};
            blend_pixels(read, x, y, channels, to);
        } else {
            fv_vb read[2][2] = {{{0}}};
            read_at_edge(image, spots->x + i, spots->y + i, channels, read);
            blend_pixels(read, x, y, channels, to);
        }
    }
}

FV_INLINE void sample_row(fv_image image, fv_spot start, fv_spot step, uint8_t *row, int count,
                          uint8_t channels) {
    typedef uint32_t places __attribute__((vector_size(FV_VECTOR_BYTES)));
    fv_vi lanes;
    for (int i = 0; i < FV_LANES; i++) lanes[i] = i;
    for (int first = 0; first < count; first += BLOCK, row += BLOCK * channels) {
        block spots;
        int size = FV_MIN(count - first, BLOCK);
        for (int i = 0; i < size; i += FV_LANES) {
            fv_vf index = fv_to_float(lanes + first + i);
            fv_vi x = locate(start.x + index * step.x, image.width);
            fv_vi y = locate(start.y + index * step.y, image.height);
            places offsets =
                (places)(y >> 8) * (uint32_t)image.stride + (places)(x >> 8) * channels;
            memcpy(spots.x + i, &x, sizeof x);
            memcpy(spots.y + i, &y, sizeof y);
            memcpy(spots.offsets + i, &offsets, sizeof offsets);
        }
        uint8_t spare[3 * BLOCK + FV_PART];
        bool has_room = count - first >= BLOCK + FV_PART;
        sample_block(&image, &spots, size, channels, has_room ? row : spare);
        if (!has_room) memcpy(row, spare, (size_t)size * channels);
    }
}

static void warp_row(const fv_image *image, fv_spot start, fv_spot step, uint8_t *row, int count) {
    if (image->channels == 1)
        sample_row(*image, start, step, row, count, 1);
    else
        sample_row(*image, start, step, row, count, 3);
}

FV_DEFINE_KERNELS(fv_warp_kernels) = {.row = warp_row};
