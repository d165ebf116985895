#include "pursuit/patch_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

FV_INLINE int32_t four_bytes(const uint8_t *from) {
    int32_t bytes;
    memcpy(&bytes, from, sizeof bytes);
    return bytes;
}

FV_INLINE fv_vf byte_of(fv_vi packed, int byte) {
    return fv_to_float((packed >> (8 * byte)) & UINT8_MAX);
}

FV_INLINE fv_vf mix(fv_vf from, fv_vf to, fv_vf share) {
    return from + (to - from) * share;
}

static void sample(const fv_image *frame, fv_ray ray, fv_patch *patch, int row) {
    fv_vf last_x = fv_splat((float)frame->width - 1), last_y = fv_splat((float)frame->height - 1);
    for (int at = 0; at < FV_PATCH_SIDE; at += FV_LANES) {
        fv_vf distance = fv_load(ray.distances + at);
        fv_vf x = fv_min(fv_max(ray.x + distance * ray.dx, fv_splat(0)), last_x);
        fv_vf y = fv_min(fv_max(ray.y + distance * ray.dy, fv_splat(0)), last_y);
        fv_vi left = fv_to_int(fv_min(x, last_x - 1)), top = fv_to_int(fv_min(y, last_y - 1));
        fv_vf across = x - fv_to_float(left), down = y - fv_to_float(top);
        /* The right pixel is read from one byte early, so that no read passes the row's end. */
        fv_vi top_left, top_right, low_left, low_right;
        for (int i = 0; i < FV_LANES; i++) {
            const uint8_t *pixel = frame->pixels + (size_t)top[i] * frame->stride + 3 * left[i];
            top_left[i] = four_bytes(pixel);
            top_right[i] = four_bytes(pixel + 2);
            low_left[i] = four_bytes(pixel + frame->stride);
            low_right[i] = four_bytes(pixel + frame->stride + 2);
        }
        for (int c = 0; c < 3; c++) {
            fv_vf upper = mix(byte_of(top_left, c), byte_of(top_right, c + 1), across);
            fv_vf lower = mix(byte_of(low_left, c), byte_of(low_right, c + 1), across);
            fv_store(&patch->colour[c][row + 1][at], mix(upper, lower, down));
        }
    }
}

typedef struct {
    float dx[FV_PATCH_SIDE], dy[FV_PATCH_SIDE], length[FV_PATCH_SIDE];
} gradient_row;

/* At each pixel, the gradient of the colour that changes most. */
static void find_gradients(const fv_patch *patch, int row, gradient_row *out) {
    int above = FV_MAX(row, 1), below = FV_MIN(row + 2, FV_PATCH_SIDE);
    for (int x = 0; x < FV_PATCH_SIDE; x += FV_LANES) {
        fv_vf best_x = {0}, best_y = {0}, best = {0};
        for (int c = 0; c < 3; c++) {
            const float *here = (const float *)patch->colour[c] + (row + 1) * FV_PATCH_SIDE + x;
            fv_vf dx = fv_load(here + 1) - fv_load(here - 1);
            fv_vf dy = fv_load(&patch->colour[c][below][x]) - fv_load(&patch->colour[c][above][x]);
            fv_vf square = dx * dx + dy * dy;
            fv_vi stronger = square > best;
            best_x = fv_select(stronger, dx, best_x);
            best_y = fv_select(stronger, dy, best_y);
            best = fv_max(square, best);
        }
        fv_store(out->dx + x, best_x);
        fv_store(out->dy + x, best_y);
        fv_store(out->length + x, fv_sqrt(best));
    }
    for (int x = 0; x < FV_PATCH_SIDE; x += FV_PATCH_SIDE - 1)
        out->dx[x] = out->dy[x] = out->length[x] = 0;
}

/* Each channel of a pixel is max(0, a weighted sum of these six values). A direction's is
 * |g| (cos(angle to it) - cos 30 degrees), which is 0 from the next direction on: no arctangent. */
#define COS_30 0.8660254f
static const float FROM_DX[FV_CHANNELS] = {1,  COS_30,  0.5f,  0, -0.5f, -COS_30,
                                           -1, -COS_30, -0.5f, 0, 0.5f,  COS_30};
static const float FROM_DY[FV_CHANNELS] = {0, 0.5f,  COS_30,  1,  COS_30,  0.5f,
                                           0, -0.5f, -COS_30, -1, -COS_30, -0.5f};
static const float FROM_LENGTH[FV_CHANNELS] = {-COS_30, -COS_30, -COS_30, -COS_30, -COS_30,
                                               -COS_30, -COS_30, -COS_30, -COS_30, -COS_30,
                                               -COS_30, -COS_30, 1};
static const float FROM_COLOUR[3][FV_CHANNELS] = {
    {[FV_CHANNEL_RED] = 1}, {[FV_CHANNEL_RED + 1] = 1}, {[FV_CHANNEL_RED + 2] = 1}};

/* How a pixel is shared among the cell before its own, its own, and the one after. */
static const float SHARES[FV_CELL_SIDE][3] = {{3 / 32.f, 5 / 32.f, 0},
                                              {1 / 32.f, 7 / 32.f, 0},
                                              {0, 7 / 32.f, 1 / 32.f},
                                              {0, 5 / 32.f, 3 / 32.f}};

FV_INLINE void pool_row(const fv_patch *patch, const gradient_row *gradients, int row, int lane,
                        fv_vf sums[FV_GRID]) {
    fv_vf carried = {0};
    for (int cell = 0; cell < FV_GRID; cell++) {
        fv_vf value[FV_CELL_SIDE];
        for (int i = 0; i < FV_CELL_SIDE; i++) {
            int x = cell * FV_CELL_SIDE + i;
            fv_vf sum = fv_load(FROM_DX + lane) * gradients->dx[x] +
                        fv_load(FROM_DY + lane) * gradients->dy[x] +
                        fv_load(FROM_LENGTH + lane) * gradients->length[x];
            for (int c = 0; c < 3 && lane + FV_LANES > FV_CHANNEL_RED; c++)
                sum += fv_load(FROM_COLOUR[c] + lane) * patch->colour[c][row + 1][x];
            value[i] = fv_max(sum, fv_splat(0));
        }
        sums[cell] = carried + value[0] * SHARES[0][1] + value[1] * SHARES[1][1] +
                     value[2] * SHARES[2][1] + value[3] * SHARES[3][1];
        sums[FV_MAX(cell - 1, 0)] += value[0] * SHARES[0][0] + value[1] * SHARES[1][0];
        carried = value[2] * SHARES[2][2] + value[3] * SHARES[3][2];
    }
    sums[FV_GRID - 1] += carried;
}

static void pool(const fv_patch *patch, fv_cells *cells) {
    memset(cells, 0, sizeof *cells);
    for (int row = 0; row < FV_PATCH_SIDE; row++) {
        gradient_row gradients;
        find_gradients(patch, row, &gradients);
        int own = row / FV_CELL_SIDE, side = row % FV_CELL_SIDE < FV_CELL_SIDE / 2 ? -1 : 1;
        int other = FV_CLAMP(own + side, 0, FV_GRID - 1);
        const float *share = SHARES[row % FV_CELL_SIDE];
#pragma GCC unroll 4
        for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
            fv_vf sums[FV_GRID];
            pool_row(patch, &gradients, row, lane, sums);
            for (int x = 0; x < FV_GRID; x++) {
                float *near = cells->at[own][x] + lane, *far = cells->at[other][x] + lane;
                fv_store(near, fv_load(near) + sums[x] * share[1]);
                fv_store(far, fv_load(far) + sums[x] * share[1 + side]);
            }
        }
    }
}

FV_DEFINE_KERNELS(fv_patch_kernels) = {.sample = sample, .pool = pool};
