#include "features/appearance/appearance_kernels.h"

#include "base/maths.h"
#include "base/simd.h"
#include "features/direction.h"

/* A cell's directions, or as many as fit a vector: GCC works on wider ones lane by lane. */
enum { PIECE = FV_MIN(FV_LANES, FV_DIRECTIONS), PIECES = FV_DIRECTIONS / PIECE };
typedef float piece __attribute__((vector_size(PIECE * sizeof(float))));
typedef int32_t piece_sums __attribute__((vector_size(PIECE * sizeof(int32_t))));
typedef uint32_t piece_totals __attribute__((vector_size(PIECE * sizeof(int32_t))));
typedef int16_t piece_cue __attribute__((vector_size(PIECE * sizeof(int16_t))));

/* Lab is a cube root of light, offset by 16, so a / (L + 16) does not change with exposure. The
 * rest of this offset keeps the noise in dark pixels from looking colourful. */
static const float DARK = 26;
/* Fixed-point steps in one unit of a summed edge. */
static const float EDGE_STEPS = 64;

FV_INLINE void gradient_at(const float *const lab[3], size_t width, size_t i, float *magnitude,
                           float *direction) {
    fv_vf x = {0}, y = {0}, most = {0};
    for (int c = 0; c < 3; c++) {
        const float *at = lab[c] + i;
        fv_vf dx = fv_load(at + 1) - fv_load(at - 1),
              dy = fv_load(at + width) - fv_load(at - width);
        fv_vi stronger = dx * dx + dy * dy > most;
        x = fv_select(stronger, dx, x);
        y = fv_select(stronger, dy, y);
        most = fv_max(most, dx * dx + dy * dy);
    }
    fv_vf half_turns = fv_turns(y, x) * 2;
    fv_store(magnitude + i, fv_sqrt(most));
    fv_store(direction + i, (half_turns - fv_to_float(fv_to_int(half_turns))) * FV_DIRECTIONS);
}

/* `count` is at least 16, and the last vector overlaps the one before. */
static void gradient(const float *const lab[3], size_t width, size_t count, float *magnitude,
                     float *direction) {
    for (size_t i = 0; i < count; i += FV_LANES)
        gradient_at(lab, width, FV_MIN(i, count - FV_LANES), magnitude, direction);
}

/* The radius is squeezed, so that bins are narrow near grey. */
static void chroma(const float *const lab[3], size_t count, float *restrict u, float *restrict v) {
    const float knee = 0.25f, middle = (FV_CHROMA_SIDE - 1) / 2.0f, last = 2 * middle - 1e-3f;
    const float *l = lab[0], *a = lab[1], *b = lab[2];
    for (size_t i = 0; i < count; i++) {
        float radius = sqrtf(a[i] * a[i] + b[i] * b[i]);
        float scale = (1 + knee) * middle / (radius + knee * (l[i] + DARK));
        float across = middle + a[i] * scale, down = middle + b[i] * scale;
        /* At least 0. A second comparison would become a branch, and keep the loop scalar. */
        across = 0.5f * (across + fabsf(across));
        down = 0.5f * (down + fabsf(down));
        u[i] = across < last ? across : last;
        v[i] = down < last ? down : last;
    }
}

static void pattern(const float *lightness, size_t width, size_t reach, size_t count,
                    int32_t *codes) {
    const float clear_step = 0.03f;
    const size_t offsets[] = {reach, reach * (width - 1), reach * width, reach * (width + 1)};
    for (size_t i = 0; i < count; i += FV_LANES) {
        fv_vf centre = fv_load(lightness + i), step = (centre + DARK) * clear_step;
        fv_vi code = {0};
        for (int n = 0; n < 8; n++) {
            const float *at = n < 4 ? lightness + i + offsets[n] : lightness + i - offsets[n - 4];
            code += ((fv_load(at) > centre + step) & 9) + ((fv_load(at) < centre - step) & 1);
        }
        memcpy(codes + i, &code, sizeof code);
    }
}

static void sum_edges(const float *magnitude, const float *direction, size_t count,
                      const uint32_t *above, uint32_t *sums) {
    static const float bins[FV_DIRECTIONS] = {0, 1, 2, 3, 4, 5, 6, 7};
    const float noise = 1.5f;
    piece_totals row[PIECES] = {0}, total;
    for (size_t i = 0; i < count; i++) {
        float strength = magnitude[i] / sqrtf(magnitude[i] + noise) * EDGE_STEPS,
              own = direction[i];
        for (size_t p = 0, at = i * FV_DIRECTIONS; p < PIECES; p++, at += PIECE) {
            piece bin;
            memcpy(&bin, bins + p * PIECE, sizeof bin);
            /* Each edge is shared between the two nearest bins, round the half turn. */
            piece apart = (piece)((piece_sums)(bin - own) & INT32_MAX) - FV_DIRECTIONS / 2.0f;
            piece share = (piece)((piece_sums)apart & INT32_MAX) - (FV_DIRECTIONS / 2.0f - 1);
            share = (piece)((piece_sums)share & (share > 0));
            row[p] += (piece_totals) __builtin_convertvector(share * strength, piece_sums);
            memcpy(&total, above + at, sizeof total);
            total += row[p];
            memcpy(sums + at, &total, sizeof total);
        }
    }
}

/* Sets one piece of each cell's means. */
FV_INLINE void cell_means(const uint32_t *sums, const size_t *columns, const size_t *rows,
                          float scale, float *means) {
    piece_totals strips[2][FV_GRID_SIDE], left, right;
    for (int y = 0; y <= FV_GRID_SIDE; y++) {
        memcpy(&left, sums + rows[y] + columns[0], sizeof left);
        for (int x = 0; x < FV_GRID_SIDE; x++, left = right) {
            memcpy(&right, sums + rows[y] + columns[x + 1], sizeof right);
            strips[y & 1][x] = right - left;
            if (y == 0) continue;
            piece_sums inside = (piece_sums)(strips[y & 1][x] - strips[~y & 1][x]);
            piece mean = __builtin_convertvector(inside, piece) * (scale / EDGE_STEPS);
            memcpy(means + ((y - 1) * FV_GRID_SIDE + x) * FV_DIRECTIONS, &mean, sizeof mean);
        }
    }
}

/* Cells lie across the lanes here, so that their sums over directions are plain additions. */
static void edge_grid(const uint32_t *sums, const size_t *columns, const size_t *rows, float scale,
                      fv_edge_grid *grid) {
    /* Taking most of the mean away leaves direction, which clutter shares less than strength. */
    const float mean_removed = 0.85f, faint = 0.35f;
    float means[FV_GRID_CELLS * FV_DIRECTIONS];
    for (int d = 0; d < FV_DIRECTIONS; d += PIECE)
        cell_means(sums + d, columns, rows, scale, means + d);
    float offsets[FV_GRID_CELLS], gains[FV_GRID_CELLS];
    for (int i = 0; i < FV_GRID_CELLS; i++) {
        float total = 0, squares = 0;
        for (int d = 0; d < FV_DIRECTIONS; d++) {
            float mean = means[i * FV_DIRECTIONS + d];
            total += mean;
            squares += mean * mean;
        }
        offsets[i] = total * (mean_removed / FV_DIRECTIONS);
        gains[i] = 1 / (FV_GRID_SIDE * sqrtf(squares + faint * faint));
        grid->energy[i] = (squares - offsets[i] * total * (2 - mean_removed)) * gains[i] * gains[i];
    }
    for (int i = 0; i < FV_GRID_CELLS; i++)
        for (int p = 0, at = i * FV_DIRECTIONS; p < PIECES; p++, at += PIECE) {
            piece mean;
            memcpy(&mean, means + at, sizeof mean);
            piece_sums whole =
                __builtin_convertvector((mean - offsets[i]) * (gains[i] * FV_CUE_ONE), piece_sums);
            piece_cue cue = __builtin_convertvector(whole, piece_cue);
            memcpy(grid->edges + at, &cue, sizeof cue);
        }
}

static void root(float *counts, size_t count, int flatten) {
    for (size_t i = 0; i < count; i++) counts[i] = sqrtf(counts[i]);
    for (size_t i = 0; flatten && i < count; i++) counts[i] = sqrtf(counts[i] * sqrtf(counts[i]));
}

static float dot(const float *a, const float *b, size_t count) {
    fv_vf total = {0};
    for (size_t i = 0; i < count; i += FV_LANES) total += fv_load(a + i) * fv_load(b + i);
    return fv_sum(total);
}

static void to_cue(const float *restrict values, size_t count, int16_t *restrict cue) {
    float squares = dot(values, values, count),
          scale = squares > 0 ? FV_CUE_ONE / sqrtf(squares) : 0;
    for (size_t i = 0; i < count; i++)
        cue[i] = (int16_t)(values[i] * scale + __builtin_copysignf(0.5f, values[i]));
}

static float cosine(const int16_t *a, const int16_t *b, size_t count) {
    uint32_t total = 0;
    for (size_t i = 0; i < count; i++) total += (uint32_t)(a[i] * b[i]);
    return (float)(int32_t)total / ((float)FV_CUE_ONE * FV_CUE_ONE);
}

FV_DEFINE_KERNELS(fv_appearance_kernels) = {.gradient = gradient,
                                            .chroma = chroma,
                                            .pattern = pattern,
                                            .sum_edges = sum_edges,
                                            .edge_grid = edge_grid,
                                            .root = root,
                                            .to_cue = to_cue,
                                            .cosine = cosine,
                                            .dot = dot};
