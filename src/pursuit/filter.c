#include "pursuit/filter.h"

#include "base/maths.h"

#include <string.h>

enum { CELLS = FV_GRID * FV_GRID, MIDDLE = FV_GRID / 2 };

enum { ADMM_ROUNDS = 2 };

/* The width of the wanted peak, in cells. */
static const float LABEL_SIGMA = 0.8f;
/* ADMM's penalty, and its growth in each round. Stopping early keeps the filter smooth. */
static const float FIRST_STIFFNESS = 60, STIFFENING = 4;
/* In levels: contrast below the first is noise, and colour below the second is unsure. */
static const float NOISE_CONTRAST = 4, DARKNESS = 60;
/* These bring the channels to about the same strength. */
static const float EDGE_GAIN = 6, EDGE_CLIP = 0.5f, OPPOSITE_SHARE = 0.4f;
static const float CONTRAST_GAIN = 0.2f, LIGHT_GAIN = 0.5f, HUE_GAIN = 2;

static float hann(int cell) {
    return 0.5f - 0.5f * cosf(2 * FV_PI * ((float)cell + 0.5f) / FV_GRID);
}

static float share_between(int cell, float low, float high) {
    return FV_CLAMP(fminf((float)cell + 1, high) - fmaxf((float)cell, low), 0, 1);
}

void fv_filter_init(fv_filter *filter, fv_box object, bool rows_wrap) {
    memset(filter, 0, sizeof *filter);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) {
            filter->taper.at[y][x] = hann(x) * (rows_wrap ? 1 : hann(y));
            filter->support.at[y][x] = share_between(x, object.x, object.x + object.w) *
                                       share_between(y, object.y, object.y + object.h);
        }
    /* The wanted response is a Gaussian, and so is its spectrum. */
    float spread = 2 * fv_square(FV_PI * LABEL_SIGMA / FV_GRID);
    for (int k = 0; k < FV_FREQUENCIES; k++) {
        int row = k / FV_SPECTRUM_COLUMNS, u = k % FV_SPECTRUM_COLUMNS;
        int v = FV_MIN(row, FV_GRID - row);
        filter->label[k] =
            2 * FV_PI * fv_square(LABEL_SIGMA) * expf(-spread * (float)(u * u + v * v));
    }
}

/* The root mean square of the contrast in the 3 by 3 cells round each. */
static void find_local_contrast(const fv_cells *cells, fv_cell_map *contrast) {
    float rows[FV_GRID + 2][FV_GRID];
    for (int y = -1; y <= FV_GRID; y++) {
        float squares[FV_GRID + 2];
        const float(*row)[FV_CHANNELS] = cells->at[FV_CLAMP(y, 0, FV_GRID - 1)];
        for (int x = 0; x < FV_GRID; x++) squares[x + 1] = fv_square(row[x][FV_CHANNEL_CONTRAST]);
        squares[0] = squares[1];
        squares[FV_GRID + 1] = squares[FV_GRID];
        for (int x = 0; x < FV_GRID; x++)
            rows[y + 1][x] = squares[x] + squares[x + 1] + squares[x + 2];
    }
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++)
            contrast->at[y][x] = sqrtf((rows[y][x] + rows[y + 1][x] + rows[y + 2][x]) / 9);
}

/* Makes a cell's channels independent of the strength of the light. */
static void normalise_cell(float *cell, float local_contrast) {
    const int half = FV_DIRECTIONS / 2;
    float gain = 1 / (local_contrast + NOISE_CONTRAST);
    float edge_gain = gain * EDGE_GAIN;
    /* An outline flips its direction when the background turns from darker to lighter. */
    float edges[FV_DIRECTIONS + FV_DIRECTIONS / 2];
    for (int i = 0; i < FV_DIRECTIONS; i++) edges[i] = FV_MIN(cell[i] * edge_gain, EDGE_CLIP);
    memcpy(edges + FV_DIRECTIONS, edges, (size_t)half * sizeof *edges);
    for (int i = 0; i < FV_DIRECTIONS; i++) cell[i] = edges[i] + edges[i + half] * OPPOSITE_SHARE;
    cell[FV_CHANNEL_CONTRAST] *= gain * CONTRAST_GAIN;

    float *colour = cell + FV_CHANNEL_RED;
    float red = colour[0], green = colour[1], blue = colour[2], light = red + green + blue;
    float hue_gain = HUE_GAIN / (light + DARKNESS);
    colour[0] = light * (LIGHT_GAIN / (3 * UINT8_MAX));
    colour[1] = (red - green) * hue_gain;
    colour[2] = ((red + green) / 2 - blue) * hue_gain;
}

static inline float sum_of_channels(const float *cell) {
    float quarters[4];
    for (int c = 0; c < 4; c++) quarters[c] = cell[c] + cell[c + 4] + cell[c + 8] + cell[c + 12];
    return quarters[0] + quarters[1] + quarters[2] + quarters[3];
}

/* From the scratch's patch to its sample. */
static void describe(const fv_filter *filter, fv_filter_scratch *scratch) {
    fv_cells *cells = &scratch->cells;
    FV_KERNELS(fv_patch_kernels)->pool(&scratch->patch, cells);
    fv_cell_map contrast;
    find_local_contrast(cells, &contrast);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) normalise_cell(cells->at[y][x], contrast.at[y][x]);
    float mean[FV_CHANNELS] = {0};
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++)
            for (int c = 0; c < FV_CHANNELS; c++) mean[c] += cells->at[y][x][c] / CELLS;
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) {
            float taper = filter->taper.at[y][x];
            for (int c = 0; c < FV_CHANNELS; c++)
                cells->at[y][x][c] = (cells->at[y][x][c] - mean[c]) * taper;
        }
    FV_KERNELS(fv_filter_kernels)->transform(cells, &scratch->sample);
}

/* The taps become the spectrum of the scratch's sample, cut to the object's cells. */
static void confine(fv_filter *filter, fv_filter_scratch *scratch) {
    const fv_filter_kernels *kernels = FV_KERNELS(fv_filter_kernels);
    kernels->invert(&scratch->sample, &scratch->cells);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) {
            float support = filter->support.at[y][x];
            for (int c = 0; c < FV_CHANNELS; c++) scratch->cells.at[y][x][c] *= support;
        }
    kernels->transform(&scratch->cells, &filter->taps);
}

/* ADMM in scaled form: a free filter fits the label, the taps keep to the support, and the pull
 * (the Lagrange multiplier) draws the two together. */
void fv_filter_learn(fv_filter *filter, fv_filter_scratch *scratch, float rate) {
    const fv_filter_kernels *kernels = FV_KERNELS(fv_filter_kernels);
    describe(filter, scratch);
    kernels->blend(&filter->appearance, 1 - rate, &scratch->sample, rate, &filter->appearance);
    memset(&scratch->pull, 0, sizeof scratch->pull);
    float stiffness = FIRST_STIFFNESS;
    for (int round = 0; round < ADMM_ROUNDS; round++) {
        kernels->blend(&filter->taps, round > 0 ? 1 : 0, &scratch->pull, -1, &scratch->free_filter);
        kernels->fit(&filter->appearance, filter->label, stiffness, &scratch->free_filter);
        kernels->blend(&scratch->free_filter, 1, &scratch->pull, 1, &scratch->pull);
        scratch->sample = scratch->pull;
        confine(filter, scratch);
        kernels->blend(&scratch->pull, 1 / STIFFENING, &filter->taps, -1 / STIFFENING,
                       &scratch->pull);
        stiffness *= STIFFENING;
    }
}

void fv_filter_respond(const fv_filter *filter, fv_filter_scratch *scratch, fv_cell_map *response) {
    const fv_filter_kernels *kernels = FV_KERNELS(fv_filter_kernels);
    describe(filter, scratch);
    kernels->correlate(&filter->taps, &scratch->sample, &scratch->sample);
    kernels->invert(&scratch->sample, &scratch->cells);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++)
            response->at[(y + MIDDLE) % FV_GRID][(x + MIDDLE) % FV_GRID] =
                sum_of_channels(scratch->cells.at[y][x]);
}

/* The vertex of the parabola through three values. */
static float vertex(float before, float at, float after) {
    float curvature = before - 2 * at + after;
    return curvature < 0 ? (before - after) / (2 * curvature) : 0;
}

fv_peak fv_find_peak(const fv_cell_map *response) {
    int row = MIDDLE, column = MIDDLE;
    for (int y = 1; y < FV_GRID - 1; y++)
        for (int x = 1; x < FV_GRID - 1; x++)
            if (response->at[y][x] > response->at[row][column]) {
                row = y;
                column = x;
            }
    const float(*at)[FV_GRID] = response->at;
    float across = vertex(at[row][column - 1], at[row][column], at[row][column + 1]);
    float down = vertex(at[row - 1][column], at[row][column], at[row + 1][column]);
    return (fv_peak){(float)(column - MIDDLE) + FV_CLAMP(across, -1, 1),
                     (float)(row - MIDDLE) + FV_CLAMP(down, -1, 1), row, column};
}
