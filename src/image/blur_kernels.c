#include "image/blur_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

/* Vectors summed side by side along a row, to hide the latency of each sum. */
enum { ABREAST = 4 };

/* Two windows of rows slide apart, so each step loads two rows and serves FV_BLUR_ROWS. */
FV_INLINE void blur_down(const float *weights, int radius, const float *const *restrict in, int x,
                         float *out, size_t stride) {
    fv_vf above[FV_BLUR_ROWS], below[FV_BLUR_ROWS], sums[FV_BLUR_ROWS];
    for (int i = 0; i < FV_BLUR_ROWS; i++) {
        above[i] = below[i] = fv_load(in[radius + i] + x);
        sums[i] = above[i] * weights[0];
    }
#pragma GCC unroll 10
    for (int step = 1; step <= radius; step++) {
        for (int i = FV_BLUR_ROWS - 1; i > 0; i--) above[i] = above[i - 1];
        for (int i = 0; i < FV_BLUR_ROWS - 1; i++) below[i] = below[i + 1];
        above[0] = fv_load(in[radius - step] + x);
        below[FV_BLUR_ROWS - 1] = fv_load(in[radius + FV_BLUR_ROWS - 1 + step] + x);
        for (int i = 0; i < FV_BLUR_ROWS; i++) sums[i] += (above[i] + below[i]) * weights[step];
    }
    for (int i = 0; i < FV_BLUR_ROWS; i++) fv_store(out + (size_t)i * stride + x, sums[i]);
}

FV_INLINE void blur_along(const float *restrict weights, int radius, const float *restrict in,
                          int vectors, float *restrict out) {
    fv_vf sums[ABREAST];
    for (int i = 0; i < vectors; i++) sums[i] = fv_load(in + i * FV_LANES) * weights[0];
#pragma GCC unroll 10
    for (int step = 1; step <= radius; step++)
        for (int i = 0; i < vectors; i++) {
            const float *centre = in + i * FV_LANES;
            sums[i] += (fv_load(centre - step) + fv_load(centre + step)) * weights[step];
        }
    for (int i = 0; i < vectors; i++) fv_store(out + i * FV_LANES, sums[i]);
}

/* A last vector that would overhang is moved back, and repeats a few pixels. */
FV_INLINE void blur_wide(const float *weights, int radius, const float *const *in, int width,
                         float *scratch, float *const *out) {
    size_t stride = fv_blur_scratch(width, radius) / FV_BLUR_ROWS;
    float *row = scratch + fv_whole_lines(radius);
    int last = width - FV_LANES;
    for (int x = 0; x < width; x += FV_LANES)
        blur_down(weights, radius, in, FV_MIN(x, last), row, stride);
    for (int i = 0; i < FV_BLUR_ROWS; i++, row += stride) {
        for (int step = 1; step <= radius; step++) {
            row[-step] = row[fv_mirror(step, width)];
            row[width - 1 + step] = row[fv_mirror(width - 1 - step, width)];
        }
        float *to = out[i];
        int x = 0;
        for (; x + ABREAST * FV_LANES <= width; x += ABREAST * FV_LANES)
            blur_along(weights, radius, row + x, ABREAST, to + x);
        for (; x < width; x += FV_LANES)
            blur_along(weights, radius, row + FV_MIN(x, last), 1, to + FV_MIN(x, last));
    }
}

static void blur_narrow(fv_gaussian gaussian, const float *const *in, int width, float *out) {
    float row[FV_LANES];
    const float *const *centre = in + gaussian.radius;
    for (int x = 0; x < width; x++) {
        row[x] = centre[0][x] * gaussian.weights[0];
        for (int step = 1; step <= gaussian.radius; step++)
            row[x] += (centre[-step][x] + centre[step][x]) * gaussian.weights[step];
    }
    for (int x = 0; x < width; x++) {
        out[x] = row[x] * gaussian.weights[0];
        for (int step = 1; step <= gaussian.radius; step++)
            out[x] += (row[fv_mirror(x - step, width)] + row[fv_mirror(x + step, width)]) *
                      gaussian.weights[step];
    }
}

static void blur_rows(fv_gaussian gaussian, const float *const *in, int width, float *scratch,
                      float *const *out) {
    if (width < FV_LANES) {
        for (int i = 0; i < FV_BLUR_ROWS; i++) blur_narrow(gaussian, in + i, width, out[i]);
        return;
    }
    /* The radii of SIFT's pyramid get unrolled code. */
    switch (gaussian.radius) {
    case 4:
        blur_wide(gaussian.weights, 4, in, width, scratch, out);
        break;
    case 5:
        blur_wide(gaussian.weights, 5, in, width, scratch, out);
        break;
    case 6:
        blur_wide(gaussian.weights, 6, in, width, scratch, out);
        break;
    case 7:
        blur_wide(gaussian.weights, 7, in, width, scratch, out);
        break;
    case 9:
        blur_wide(gaussian.weights, 9, in, width, scratch, out);
        break;
    default:
        blur_wide(gaussian.weights, gaussian.radius, in, width, scratch, out);
    }
}

FV_DEFINE_KERNELS(fv_blur_kernels) = {.rows = blur_rows};
