#include "rosmsg/pixel_kernels.h"

#include "base/maths.h"
#include "base/shuffle.h"

/* A part holds five pixels of three bytes, or four of four. Its store runs into the next pixels. */
FV_INLINE void reorder_as(const uint8_t *restrict from, size_t count, uint8_t channels, uint8_t red,
                          uint8_t *restrict rgb) {
    const fv_vb pixel = FV_PATTERN(0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 4, 0);
    const fv_vb channel = FV_PATTERN(0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0, 1, 2, 0);
    const fv_vb pattern = (pixel * channels + (red ? 2 - channel : channel)) % FV_PART;
    size_t per_part = FV_PART / (size_t)channels, i = 0;
#pragma GCC unroll 4
    for (; i + FV_PARTS * per_part + 2 <= count; i += FV_PARTS * per_part)
        fv_store_parts(
            rgb + 3 * i, 3 * per_part,
            fv_shuffle(fv_load_parts(from + channels * i, channels * per_part), pattern));
    for (; i < count; i++) {
        rgb[3 * i] = from[channels * i + red];
        rgb[3 * i + 1] = from[channels * i + 1];
        rgb[3 * i + 2] = from[channels * i + 2 - red];
    }
}

static void reorder(const uint8_t *from, size_t count, int channels, bool reversed, uint8_t *rgb) {
    if (channels == 3 && !reversed)
        memcpy(rgb, from, 3 * count);
    else if (channels == 3)
        reorder_as(from, count, 3, 2, rgb);
    else if (reversed)
        reorder_as(from, count, 4, 2, rgb);
    else
        reorder_as(from, count, 4, 0, rgb);
}

/* The matrix in 1/4096. A sample, less 128, is the high byte of a word, so a product is in 1/32. */
enum { LUMA = 4769, V_RED = 6537, U_GREEN = -1605, V_GREEN = -3330, U_BLUE = 8263, SHIFT = 5 };
/* MID_GREY is what a luma of 128 gives, with a half for rounding. */
enum { BLACK = 16, MID_GREY = 4189, SIGN = 0x80 };

/* Where the samples of a part's first 8 pixels lie, as the high bytes of words. */
typedef struct {
    fv_vb y, u, v;
} layout;

FV_INLINE fv_vw product(fv_vb samples, fv_vb pattern, int16_t factor) {
    return fv_scale_words((fv_vw)fv_shuffle(samples, pattern), factor + (fv_vw){0});
}

/* FV_VECTOR_BYTES pixels. With a step of 2, `lumas` and `chromas` are the same. */
FV_INLINE void yuv_vector(const uint8_t *lumas, const uint8_t *chromas, layout at, size_t step,
                          uint8_t *rgb) {
    fv_vw colours[3][2];
#pragma GCC unroll 2
    for (size_t half = 0; half < 2; half++) {
        size_t offset = step == 2 ? half * FV_PART : 0;
        uint8_t on = step == 2 ? 0 : (uint8_t)(half * FV_PART / 2);
        fv_vb y = fv_load_parts(lumas + offset, step * FV_PART);
        fv_vb uv = (step == 2 ? y : fv_load_bytes(chromas)) ^ SIGN;
        y = fv_bytes_subtract(y, BLACK + (fv_vb){0}) + (BLACK + SIGN);
        fv_vw grey = product(y, at.y + on, LUMA) + MID_GREY;
        colours[0][half] = grey + product(uv, at.v + on, V_RED);
        colours[1][half] = grey + product(uv, at.u + on, U_GREEN) + product(uv, at.v + on, V_GREEN);
        colours[2][half] = grey + product(uv, at.u + on, U_BLUE);
    }
    fv_vb planes[3];
#pragma GCC unroll 3
    for (int c = 0; c < 3; c++)
        planes[c] = fv_narrow(colours[c][0] >> SHIFT, colours[c][1] >> SHIFT);
    fv_store_planes(rgb, planes);
}

FV_INLINE void yuv_as(const uint8_t *y, const uint8_t *u, const uint8_t *v, size_t count,
                      uint8_t step, uint8_t *rgb) {
    const fv_vb pixel = FV_PATTERN(0, 0, 0, 1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0, 7);
    const fv_vb low = (fv_vb)(FV_NIL + (fv_vw){0}), pair = (pixel & 6) * step | low;
    const uint8_t *chromas = FV_MIN(u, v), *lumas = y;
    if (step == 2) lumas = chromas = FV_MIN(y, chromas);
    layout at = {(pixel * step | low) + (uint8_t)(y - lumas), pair + (uint8_t)(u - chromas),
                 pair + (uint8_t)(v - chromas)};
    size_t rest = 2 * count % FV_VECTOR_BYTES, whole = 2 * count - rest;
    for (size_t i = 0; i < whole; i += FV_VECTOR_BYTES)
        yuv_vector(lumas + step * i, chromas + step * i, at, step, rgb + 3 * i);
    if (rest == 0) return;
    uint8_t spare[2][2 * FV_VECTOR_BYTES] = {{0}}, made[3 * FV_VECTOR_BYTES];
    yuv_vector(memcpy(spare[0], lumas + step * whole, step * rest),
               memcpy(spare[1], chromas + step * whole, step * rest), at, step, made);
    memcpy(rgb + 3 * whole, made, 3 * rest);
}

static void yuv(const uint8_t *y, const uint8_t *u, const uint8_t *v, size_t count, int step,
                uint8_t *rgb) {
    if (step == 1)
        yuv_as(y, u, v, count, 1, rgb);
    else
        yuv_as(y, u, v, count, 2, rgb);
}

/* Or the compiler would load it again for each use, across cache lines. */
FV_INLINE fv_vb load_once(const uint8_t *from) {
    fv_vb bytes = fv_load_bytes(from);
    FV_KEEP_IN_ORDER(bytes);
    return bytes;
}

FV_INLINE void bayer_vector(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                            bool starts_green, size_t own, uint8_t *rgb) {
    fv_vb green = (fv_vb)((int16_t)(starts_green ? 0x00ff : ~0x00ff) + (fv_vw){0});
    fv_vb left = load_once(row - 1), middle = load_once(row), right = load_once(row + 1);
    fv_vb up = load_once(above), down = load_once(below);
    fv_vb corners = fv_bytes_mean_of_four(load_once(above - 1), load_once(above + 1),
                                          load_once(below - 1), load_once(below + 1));
    fv_vb planes[3];
    planes[own] = fv_select_bytes(green, fv_bytes_mean(left, right), middle);
    planes[1] = fv_select_bytes(green, middle, fv_bytes_mean_of_four(left, right, up, down));
    planes[2 - own] = fv_select_bytes(green, fv_bytes_mean(up, down), corners);
    fv_store_planes(rgb, planes);
}

/* Past an end lies the mirror image, which keeps the tile's phase. */
FV_INLINE void bayer_pixel(const uint8_t *above, const uint8_t *row, const uint8_t *below, size_t x,
                           size_t count, bool green, size_t own, uint8_t *rgb) {
    size_t left = x ? x - 1 : 1, right = x + 1 < count ? x + 1 : x - 1;
    int across = row[left] + row[right], upright = above[x] + below[x];
    int corners = above[left] + above[right] + below[left] + below[right];
    rgb[3 * x + own] = (uint8_t)(green ? (across + 1) / 2 : row[x]);
    rgb[3 * x + 1] = (uint8_t)(green ? row[x] : (across + upright + 2) / 4);
    rgb[3 * x + 2 - own] = (uint8_t)(green ? (upright + 1) / 2 : (corners + 2) / 4);
}

/* The first and last vectors are moved clear of the ends, and repeat a few pixels. */
FV_INLINE void bayer_as(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                        size_t count, bool starts_green, size_t own, uint8_t *rgb) {
    bool wide = count >= FV_VECTOR_BYTES + 2;
    for (size_t x = 0; x < count; x += wide ? count - 1 : 1)
        bayer_pixel(above, row, below, x, count, x % 2 != starts_green, own, rgb);
    if (!wide) return;
    size_t last = count - 1 - FV_VECTOR_BYTES;
    bayer_vector(above + 1, row + 1, below + 1, !starts_green, own, rgb + 3);
    for (size_t x = FV_VECTOR_BYTES; x < last; x += FV_VECTOR_BYTES)
        bayer_vector(above + x, row + x, below + x, starts_green, own, rgb + 3 * x);
    bayer_vector(above + last, row + last, below + last, starts_green != last % 2, own,
                 rgb + 3 * last);
}

static void bayer(const uint8_t *above, const uint8_t *row, const uint8_t *below, size_t count,
                  bool starts_green, int own, uint8_t *rgb) {
    if (own == 0)
        bayer_as(above, row, below, count, starts_green, 0, rgb);
    else
        bayer_as(above, row, below, count, starts_green, 2, rgb);
}

FV_DEFINE_KERNELS(fv_pixel_kernels) = {reorder, yuv, bayer};
