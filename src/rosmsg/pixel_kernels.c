/* Each loop is inlined with constant strides, which the compiler then turns into shuffles. */
#include "rosmsg/pixel_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

FV_INLINE void reorder_as(const uint8_t *restrict from, size_t count, size_t channels, size_t red,
                          uint8_t *restrict rgb) {
    for (size_t i = 0; i < count; i++) {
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

/* The matrix in 1/65536. */
enum { LUMA = 76309, V_RED = 104597, U_GREEN = 25675, V_GREEN = 53279, U_BLUE = 132201 };
enum { SHIFT = 16, BLACK = 16, NO_CHROMA = 128, BLOCK = 128 };

FV_INLINE uint8_t to_byte(int32_t scaled) {
    int32_t level = (scaled + (1 << (SHIFT - 1))) >> SHIFT;
    return (uint8_t)FV_CLAMP(level, 0, UINT8_MAX);
}

FV_INLINE void yuv_as(const uint8_t *y, const uint8_t *u, const uint8_t *v, size_t count,
                      size_t step, uint8_t *restrict rgb) {
    uint8_t lumas[2 * BLOCK], us[2 * BLOCK], vs[2 * BLOCK];
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t pairs = FV_MIN(count - start, BLOCK), at = 2 * step * start;
        for (size_t i = 0; i < 2 * pairs; i++) lumas[i] = y[at + step * i];
        for (size_t i = 0; i < pairs; i++) {
            us[2 * i] = us[2 * i + 1] = u[at + 2 * step * i];
            vs[2 * i] = vs[2 * i + 1] = v[at + 2 * step * i];
        }
        for (size_t i = 0; i < 2 * pairs; i++, rgb += 3) {
            int32_t grey = LUMA * FV_MAX(lumas[i] - BLACK, 0);
            int32_t blue = us[i] - NO_CHROMA, red = vs[i] - NO_CHROMA;
            rgb[0] = to_byte(grey + V_RED * red);
            rgb[1] = to_byte(grey - U_GREEN * blue - V_GREEN * red);
            rgb[2] = to_byte(grey + U_BLUE * blue);
        }
    }
}

static void yuv(const uint8_t *y, const uint8_t *u, const uint8_t *v, size_t count, int step,
                uint8_t *rgb) {
    if (step == 1)
        yuv_as(y, u, v, count, 1, rgb);
    else
        yuv_as(y, u, v, count, 2, rgb);
}

/* With ?: the compiler would branch on the pixel's colour, and leave the loop scalar. */
FV_INLINE uint8_t either(uint8_t mask, int yes, int no) {
    return (uint8_t)((mask & yes) | (~mask & no));
}

FV_INLINE void bayer_as(const uint8_t *above, const uint8_t *row, const uint8_t *below,
                        size_t count, bool starts_green, size_t own, uint8_t *restrict rgb) {
    for (size_t i = 0; i < count; i++) {
        uint8_t green = (uint8_t) - (((uint8_t)i ^ starts_green) & 1);
        uint16_t across = (uint16_t)(row[i - 1] + row[i + 1]);
        uint16_t upright = (uint16_t)(above[i] + below[i]);
        uint16_t corners = (uint16_t)(above[i - 1] + above[i + 1] + below[i - 1] + below[i + 1]);
        uint8_t middle = row[i];
        rgb[3 * i + own] = either(green, (across + 1) / 2, middle);
        rgb[3 * i + 1] = either(green, middle, (across + upright + 2) / 4);
        rgb[3 * i + 2 - own] = either(green, (upright + 1) / 2, (corners + 2) / 4);
    }
}

static void bayer(const uint8_t *above, const uint8_t *row, const uint8_t *below, size_t count,
                  bool starts_green, int own, uint8_t *rgb) {
    if (own == 0)
        bayer_as(above, row, below, count, starts_green, 0, rgb);
    else
        bayer_as(above, row, below, count, starts_green, 2, rgb);
}

FV_DEFINE_KERNELS(fv_pixel_kernels) = {reorder, yuv, bayer};
