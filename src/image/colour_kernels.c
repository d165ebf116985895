#include "image/colour_kernels.h"

#include "base/maths.h"
#include "base/shuffle.h"

/* Pixels converted at a time: their planes stay in the first-level cache. */
enum { BLOCK = 256 };

/* Weights in thousandths. */
enum { RED = 299, GREEN = 587, BLUE = 114, WHITE = 1000 * 255 };

#define TWO_WORDS(first, second) first, FV_NIL, second, FV_NIL

static void luma(const uint8_t *restrict rgb, size_t count, float *restrict grey) {
    const fv_vb red_green =
        FV_PATTERN(TWO_WORDS(0, 1), TWO_WORDS(3, 4), TWO_WORDS(6, 7), TWO_WORDS(9, 10));
    size_t i = 0;
    /* A part has four pixels, and reads into two more. */
    for (; i + FV_LANES + 2 <= count; i += FV_LANES) {
        fv_vb pixels = fv_load_parts(rgb + 3 * i, 4 * 3);
        fv_vi sums = fv_dot_words((fv_vi){0}, (fv_vi)fv_shuffle(pixels, red_green),
                                  (RED | GREEN << 16) + (fv_vi){0});
        sums = fv_dot_words(sums, (fv_vi)fv_shuffle(pixels, red_green + 2), BLUE + (fv_vi){0});
        fv_store(grey + i, fv_to_float(sums) / WHITE);
    }
    for (; i < count; i++)
        grey[i] =
            (float)(RED * rgb[3 * i] + GREEN * rgb[3 * i + 1] + BLUE * rgb[3 * i + 2]) / WHITE;
}

/* Dividing a float's bits by -3 roughly gives r = x^(-1/3). With e = 1 - x r^3, the root is
 * x r^2 (1 - e)^(-2/3), and five terms of that series reach a float's precision. */
FV_INLINE fv_vf cube_root(fv_vf x) {
    const int32_t bias = 0x54a21d2a;
    fv_vf r = (fv_vf)(bias - fv_to_int(fv_to_float((fv_vi)x) * (1.0f / 3)));
    fv_vf root = x * r * r, e = 1 - root * r;
    fv_vf tail = 40.0f / 81 + e * (110.0f / 243 + e * (308.0f / 729));
    return root + root * e * (2.0f / 3 + e * (5.0f / 9 + e * tail));
}

/* CIELAB's f(t): a cube root, with a straight piece near black. */
FV_INLINE fv_vf compress(fv_vf t) {
    return fv_select(t > 216.0f / 24389, cube_root(t), t * (841.0f / 108) + 4.0f / 29);
}

FV_INLINE fv_vf look_up(const float *linear, const uint8_t *channel) {
    fv_vf light;
#pragma GCC unroll 16
    for (int i = 0; i < FV_LANES; i++) light[i] = linear[channel[3 * i]];
    return light;
}

/* Each row of the sRGB matrix, divided by D65's white, sums to 1; written in differences from
 * green, it gives greys an a and b of exactly 0. The steps are loops of their own, as the CPU
 * cannot overlap enough turns of one long chain. */
FV_INLINE void lab_block(const uint8_t *rgb, size_t vectors, const float *linear, float *l,
                         float *a, float *b) {
    fv_vf xyz[BLOCK / FV_LANES][3];
    for (size_t i = 0; i < vectors; i++, rgb += 3 * FV_LANES) {
        fv_vf green = look_up(linear, rgb + 1);
        fv_vf red = look_up(linear, rgb) - green, blue = look_up(linear, rgb + 2) - green;
        xyz[i][0] = green + 0.433953f * red + 0.189828f * blue;
        xyz[i][1] = green + 0.212671f * red + 0.072169f * blue;
        xyz[i][2] = green + 0.017758f * red + 0.872766f * blue;
    }
    for (size_t i = 0; i < vectors; i++) {
        fv_vf x = compress(xyz[i][0]), y = compress(xyz[i][1]), z = compress(xyz[i][2]);
        fv_store(l + i * FV_LANES, 116 * (y - 4.0f / 29));
        fv_store(a + i * FV_LANES, 500 * (x - y));
        fv_store(b + i * FV_LANES, 200 * (y - z));
    }
}

static void lab(const uint8_t *rgb, size_t count, const float *linear, float *l, float *a,
                float *b) {
    size_t rest = count % FV_LANES, whole = count - rest;
    for (size_t i = 0; i < whole; i += BLOCK)
        lab_block(rgb + 3 * i, FV_MIN(whole - i, BLOCK) / FV_LANES, linear, l + i, a + i, b + i);
    if (rest == 0) return;
    uint8_t pixels[3 * FV_LANES] = {0};
    float planes[3][FV_LANES];
    lab_block(memcpy(pixels, rgb + 3 * whole, 3 * rest), 1, linear, planes[0], planes[1],
              planes[2]);
    memcpy(l + whole, planes[0], rest * sizeof *l);
    memcpy(a + whole, planes[1], rest * sizeof *a);
    memcpy(b + whole, planes[2], rest * sizeof *b);
}

FV_DEFINE_KERNELS(fv_colour_kernels) = {luma, lab};
