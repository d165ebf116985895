#include "features/sift_patch_kernels.h"

#include "base/maths.h"
#include "base/simd.h"
#include "features/direction.h"

#include <float.h>

enum { SAMPLES = FV_PATCH_SIDE * FV_PATCH_SIDE };

/* Lowe, section 6.1: no entry of the unit descriptor may pass this. */
static const float MAX_SHARE = 0.2f;

/* Splits `origin + offset` into the pixel before it and the fraction past that pixel. */
FV_INLINE fv_vi locate(int origin, fv_vf offset, int size, fv_vf *fraction) {
    const int bias = 256; /* Beyond any patch's reach, so that truncation rounds down. */
    offset = fv_min(fv_max(offset, fv_splat((float)-origin)),
                    fv_splat((float)(size - 1 - origin) - 0.001f));
    fv_vi whole = fv_to_int(offset + (float)bias) - bias;
    *fraction = offset - fv_to_float(whole);
    return whole + origin;
}

FV_INLINE fv_vf blend_pair(const uint16_t *pairs, fv_vf fraction) {
    fv_vi both;
    memcpy(&both, pairs, sizeof both);
    fv_vf left = fv_to_float(both & UINT16_MAX), right = fv_to_float((both >> 16) & UINT16_MAX);
    return left + (right - left) * fraction;
}

/* Bilinear. One 32-bit load fetches two neighbours, and plain loads beat gather instructions. */
FV_INLINE void resample(const fv_sift_layer *layer, fv_patch_grid grid, float *patch) {
    static const float places[FV_PATCH_SIDE] = {-7.5f, -6.5f, -5.5f, -4.5f, -3.5f, -2.5f,
                                                -1.5f, -0.5f, 0.5f,  1.5f,  2.5f,  3.5f,
                                                4.5f,  5.5f,  6.5f,  7.5f};
    fv_vf across[SAMPLES / FV_LANES], down[SAMPLES / FV_LANES];
    _Alignas(fv_vi) int32_t offsets[SAMPLES];
    int width = layer->width, height = layer->height, x = (int)grid.x, y = (int)grid.y;
    for (int row = 0; row < FV_PATCH_SIDE; row++) {
        float row_x = grid.x - (float)x - places[row] * grid.step_y;
        float row_y = grid.y - (float)y + places[row] * grid.step_x;
        for (int column = 0; column < FV_PATCH_SIDE; column += FV_LANES) {
            int i = row * FV_PATCH_SIDE + column;
            fv_vf along = fv_load(places + column);
            fv_vi offset =
                locate(y, row_y + along * grid.step_y, height, &down[i / FV_LANES]) * width +
                locate(x, row_x + along * grid.step_x, width, &across[i / FV_LANES]);
            memcpy(offsets + i, &offset, sizeof offset);
        }
    }
    _Alignas(fv_vi) uint16_t upper[SAMPLES][2], lower[SAMPLES][2];
    const uint16_t *values = layer->values, *next_row = values + width;
#pragma GCC unroll 4
    for (int i = 0; i < SAMPLES; i++) {
        memcpy(upper[i], values + offsets[i], sizeof upper[i]);
        memcpy(lower[i], next_row + offsets[i], sizeof lower[i]);
    }
    for (int i = 0; i < SAMPLES; i += FV_LANES) {
        fv_vf top = blend_pair(upper[i], across[i / FV_LANES]);
        fv_vf bottom = blend_pair(lower[i], across[i / FV_LANES]);
        fv_store(patch + i, top + (bottom - top) * down[i / FV_LANES]);
    }
}

static void gradients(const fv_sift_layer *layer, fv_patch_grid grid,
                      const float window[FV_PATCH_GRADIENTS], int steps, fv_patch_gradients *out) {
    _Alignas(fv_vf) float patch[SAMPLES + 1];
    patch[SAMPLES] = 0;
    resample(layer, grid, patch);
    for (int i = 0; i < FV_PATCH_GRADIENTS; i += FV_LANES) {
        const float *top = patch + i, *bottom = top + FV_PATCH_SIDE;
        fv_vf falling = fv_load(bottom + 1) - fv_load(top),
              rising = fv_load(top + 1) - fv_load(bottom);
        fv_vf dx = falling + rising, dy = falling - rising;
        fv_store(out->sizes + i, fv_sqrt(dx * dx + dy * dy) * fv_load(window + i));
        fv_vi direction = fv_to_int(fv_turns(dy, dx) * (float)steps + 0.5f);
        direction &= direction < steps;
        memcpy(out->directions + i, &direction, sizeof direction);
    }
}

typedef float cell __attribute__((vector_size(FV_SIFT_DIRECTIONS * sizeof(float))));

/* The share of sample `i` that goes to the later of the two cells that it lies between. */
FV_INLINE float later_share(int i) {
    return ((float)(i % FV_SIFT_CELL_SAMPLES) + 0.5f) / FV_SIFT_CELL_SAMPLES;
}

/* Lowe's trilinear interpolation, one axis at a time. Shares that fall outside go to spare cells.
 */
FV_INLINE void pool(const fv_patch_gradients *from, const fv_direction_shares *shares,
                    float *histogram) {
    cell cells[FV_SIFT_CELLS + 2][FV_SIFT_CELLS] = {0};
    for (int y = 0; y < FV_PATCH_SIDE - 1; y++) {
        cell row[FV_SIFT_CELLS + 2] = {0};
#pragma GCC unroll 15
        for (int x = 0; x < FV_PATCH_SIDE - 1; x++) {
            cell sample;
            memcpy(&sample, shares->of[from->directions[y * FV_PATCH_SIDE + x]], sizeof sample);
            sample *= from->sizes[y * FV_PATCH_SIDE + x];
            row[x / FV_SIFT_CELL_SAMPLES] += sample * (1 - later_share(x));
            row[x / FV_SIFT_CELL_SAMPLES + 1] += sample * later_share(x);
        }
        for (int x = 0; x < FV_SIFT_CELLS; x++) {
            cells[y / FV_SIFT_CELL_SAMPLES][x] += row[x + 1] * (1 - later_share(y));
            cells[y / FV_SIFT_CELL_SAMPLES + 1][x] += row[x + 1] * later_share(y);
        }
    }
    memcpy(histogram, cells + 1, FV_SIFT_DIMENSIONS * sizeof *histogram);
}

static void describe(const fv_patch_gradients *from, const fv_direction_shares *shares,
                     uint8_t descriptor[FV_SIFT_DIMENSIONS]) {
    float histogram[FV_SIFT_DIMENSIONS];
    pool(from, shares, histogram);

    fv_vf squares = {0}, total = {0};
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i += FV_LANES)
        squares += fv_load(histogram + i) * fv_load(histogram + i);
    fv_vf ceiling = fv_splat(MAX_SHARE * sqrtf(fv_sum(squares)));
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i += FV_LANES) {
        fv_store(histogram + i, fv_min(fv_load(histogram + i), ceiling));
        total += fv_load(histogram + i);
    }
    float gain = FV_SIFT_NORM * FV_SIFT_NORM / (fv_sum(total) + FLT_EPSILON);
    for (int i = 0; i < FV_SIFT_DIMENSIONS; i++) {
        int32_t value = (int32_t)(sqrtf(histogram[i] * gain) + 0.5f);
        descriptor[i] = (uint8_t)FV_MIN(value, FV_SIFT_MAX_VALUE);
    }
}

FV_DEFINE_KERNELS(fv_sift_patch_kernels) = {.gradients = gradients, .describe = describe};
