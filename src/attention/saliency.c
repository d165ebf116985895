/* With F a channel's spectrum, the residual is R = log|F| - mean(log|F|), the mean being over 3 x 3
 * frequencies, and the saliency is |inverse(exp(R + i phase F))|^2, blurred. The spectrum to invert
 * is just F exp(-mean(log|F|)), so no angle is ever computed.
 *
 * One departure: the power of faint noise is added to |F|^2 before the logarithm. Without it, a
 * channel with nothing in it divides by zero, or has its noise raised to the level of a real one.
 */
#include "attention/saliency.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "image/blur.h"
#include "image/resize.h"

#include <kiss_fftr.h>
#include <string.h>

enum { MIN_SIDE = 4 };
static const float NOISE_LEVELS = 1.5f; /* Standard deviation, in grey levels. */
static const float BLUR_SIGMA = 2;      /* In pixels of the map. */

/* Weights of red, green and blue. */
static const float OPPONENTS[3][3] = {{1 / 3.f, 1 / 3.f, 1 / 3.f}, {1, -1, 0}, {-0.5f, -0.5f, 1}};

/* A real image's spectrum is symmetric, so only `columns` = width / 2 + 1 of it are kept. */
typedef struct {
    int width, height, columns;
    kiss_fftr_cfg row_plans[2]; /* Forward, then inverse. */
    kiss_fft_cfg column_plans[2];
    kiss_fft_cpx *by_row, *by_column;
    float *row, *log_power;
} transform;

static void free_transform(transform *fft) {
    for (int inverse = 0; inverse < 2; inverse++) {
        fv_free(fft->row_plans[inverse]);
        fv_free(fft->column_plans[inverse]);
    }
    fv_free(fft->by_row);
    fv_free(fft->by_column);
    fv_free(fft->row);
    fv_free(fft->log_power);
}

static fv_status make_transform(int width, int height, transform *fft, fv_error *err) {
    int columns = width / 2 + 1;
    size_t bins = (size_t)columns * (size_t)height;
    *fft = (transform){
        width,
        height,
        columns,
        .by_row = fv_alloc(bins, sizeof *fft->by_row),
        .by_column = fv_alloc(bins, sizeof *fft->by_column),
        .row = fv_alloc((size_t)FV_MAX(width, height + 2), sizeof *fft->row),
        .log_power = fv_alloc((size_t)(columns + 2) * (size_t)height, sizeof *fft->log_power)};
    if (!fft->by_row || !fft->by_column || !fft->row || !fft->log_power)
        return fv_out_of_memory(err);
    for (int inverse = 0; inverse < 2; inverse++) {
        size_t row_bytes = 0, column_bytes = 0;
        kiss_fftr_alloc(width, inverse, NULL, &row_bytes);
        kiss_fft_alloc(height, inverse, NULL, &column_bytes);
        fft->row_plans[inverse] = fv_alloc(row_bytes, 1);
        fft->column_plans[inverse] = fv_alloc(column_bytes, 1);
        if (!fft->row_plans[inverse] || !fft->column_plans[inverse]) return fv_out_of_memory(err);
        kiss_fftr_alloc(width, inverse, fft->row_plans[inverse], &row_bytes);
        kiss_fft_alloc(height, inverse, fft->column_plans[inverse], &column_bytes);
    }
    return FV_OK;
}

static void transform_channel(const transform *fft, const fv_image *small, const float weights[3]) {
    for (int y = 0; y < fft->height; y++) {
        const uint8_t *pixel = fv_image_row(small, y);
        if (small->channels == 1)
            for (int x = 0; x < fft->width; x++) fft->row[x] = pixel[x];
        else
            for (int x = 0; x < fft->width; x++, pixel += 3)
                fft->row[x] = weights[0] * pixel[0] + weights[1] * pixel[1] + weights[2] * pixel[2];
        kiss_fftr(fft->row_plans[0], fft->row, fft->by_row + y * fft->columns);
    }
    for (int u = 0; u < fft->columns; u++)
        kiss_fft_stride(fft->column_plans[0], fft->by_row + u, fft->by_column + u * fft->height,
                        fft->columns);
    fft->by_column[0] = (kiss_fft_cpx){0}; /* The mean colour says nothing about where to look. */
}

static void keep_residual(const transform *fft) {
    int height = fft->height, columns = fft->columns;
    float area = (float)(fft->width * height), noise = area * fv_square(NOISE_LEVELS);
    float *logs = fft->log_power + height;
    for (int i = 0; i < columns * height; i++)
        logs[i] = logf(fv_square(fft->by_column[i].r) + fv_square(fft->by_column[i].i) + noise);
    /* The column past either end is its other neighbour, upside down. */
    for (int v = 0; v < height; v++) {
        int opposite = v ? height - v : 0;
        logs[v - height] = logs[height + opposite];
        logs[columns * height + v] = logs[(columns - 2) * height + opposite];
    }
    for (int u = 0; u < columns; u++) {
        const float *column = logs + u * height;
        float *sums = fft->row + 1;
        for (int v = 0; v < height; v++)
            sums[v] = column[v - height] + column[v] + column[v + height];
        sums[-1] = sums[height - 1];
        sums[height] = sums[0];
        kiss_fft_cpx *bins = fft->by_column + u * height;
        for (int v = 0; v < height; v++) {
            /* Nine logarithms of squares. */
            float gain = expf((sums[v - 1] + sums[v] + sums[v + 1]) * (-1.0f / 18));
            bins[v] = (kiss_fft_cpx){bins[v].r * gain, bins[v].i * gain};
        }
    }
}

static void add_energy(const transform *fft, const fv_plane *energy) {
    kiss_fft_cpx *columns = fft->by_row, *bins = fft->by_column;
    for (int u = 0; u < fft->columns; u++)
        kiss_fft(fft->column_plans[1], bins + u * fft->height, columns + u * fft->height);
    float scale = 1 / (float)fv_plane_area(energy);
    for (int y = 0; y < fft->height; y++) {
        for (int u = 0; u < fft->columns; u++) bins[u] = columns[u * fft->height + y];
        kiss_fftri(fft->row_plans[1], bins, fft->row);
        float *sum = fv_plane_row(energy, y);
        for (int x = 0; x < fft->width; x++) sum[x] += fv_square(fft->row[x]) * scale;
    }
}

fv_status fv_saliency_map(const fv_image *picture, int width, int height, fv_plane *map,
                          fv_error *err) {
    *map = (fv_plane){0};
    if (width % 2)
        return fv_fail(err, FV_ERR_ARGUMENT, "a saliency map's width must be even, not %d", width);
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_SCOPED(free_transform) transform fft = {0};
    FV_SCOPED(fv_plane_free) fv_plane energy = {0};
    FV_TRY(fv_resize(picture, width, height, &small, err));
    FV_TRY(make_transform(width, height, &fft, err));
    FV_TRY(fv_plane_alloc(width, height, &energy, err));
    memset(energy.values, 0, fv_plane_area(&energy) * sizeof *energy.values);
    for (int channel = 0; channel < small.channels; channel++) {
        transform_channel(&fft, &small, OPPONENTS[channel]);
        keep_residual(&fft);
        add_energy(&fft, &energy);
    }
    return fv_blur(&energy, BLUR_SIGMA, map, err);
}

int fv_saliency_side(int side) {
    int pixels = FV_MAX(side, MIN_SIDE);
    return kiss_fftr_next_fast_size_real(pixels);
}
