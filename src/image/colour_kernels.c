#include "image/colour_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

/* Pixels converted at a time: their planes stay in the first-level cache. */
enum { BLOCK = 256 };

static void luma(const uint8_t *restrict rgb, size_t count, float *restrict grey) {
    for (size_t i = 0; i < count; i++) {
        int32_t thousandths = 299 * rgb[3 * i] + 587 * rgb[3 * i + 1] + 114 * rgb[3 * i + 2];
        grey[i] = (float)thousandths / (1000 * 255);
    }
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

/* In place. Each row of the sRGB matrix, divided by D65's white, sums to 1; written in differences
 * from green, it gives greys an a and b of exactly 0. */
FV_INLINE void linear_to_lab(float planes[3][BLOCK], size_t count) {
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv_vf green = fv_load(planes[1] + i);
        fv_vf red = fv_load(planes[0] + i) - green, blue = fv_load(planes[2] + i) - green;
        fv_vf x = compress(green + 0.433953f * red + 0.189828f * blue);
        fv_vf y = compress(green + 0.212671f * red + 0.072169f * blue);
        fv_vf z = compress(green + 0.017758f * red + 0.872766f * blue);
        fv_store(planes[0] + i, 116 * (y - 4.0f / 29));
        fv_store(planes[1] + i, 500 * (x - y));
        fv_store(planes[2] + i, 200 * (y - z));
    }
}

static void lab(const uint8_t *rgb, size_t count, const float *linear, float *l, float *a,
                float *b) {
    _Alignas(FV_VECTOR_BYTES) float planes[3][BLOCK];
    for (size_t start = 0; start < count; start += BLOCK) {
        size_t size = FV_MIN(count - start, BLOCK);
        for (size_t i = 0; i < size; i++)
            for (int c = 0; c < 3; c++) planes[c][i] = linear[*rgb++];
        for (size_t i = size; i % FV_LANES; i++) planes[0][i] = planes[1][i] = planes[2][i] = 0;
        linear_to_lab(planes, size);
        memcpy(l + start, planes[0], size * sizeof *l);
        memcpy(a + start, planes[1], size * sizeof *a);
        memcpy(b + start, planes[2], size * sizeof *b);
    }
}

FV_DEFINE_KERNELS(fv_colour_kernels) = {luma, lab};
