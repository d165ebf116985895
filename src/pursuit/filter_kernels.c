#include "pursuit/filter_kernels.h"

#include "base/simd.h"

typedef struct {
    fv_vf re[FV_GRID], im[FV_GRID];
} line;

_Static_assert(FV_GRID == 32, "the tables below are for 32 points");

static const uint8_t BIT_REVERSED[FV_GRID] = {0,  16, 8,  24, 4,  20, 12, 28, 2,  18, 10,
                                              26, 6,  22, 14, 30, 1,  17, 9,  25, 5,  21,
                                              13, 29, 3,  19, 11, 27, 7,  23, 15, 31};
/* cos(2 pi k / 32), up to a quarter turn. */
static const float COSINES[FV_GRID / 4 + 1] = {1,           0.98078528f, 0.92387953f,
                                               0.83146961f, 0.70710678f, 0.55557023f,
                                               0.38268343f, 0.19509032f, 0};

FV_INLINE void butterfly(line *values, int first, int half) {
    const int quarter = FV_GRID / 4;
    int second = first + half, k = first % half * (FV_GRID / 2 / half);
    float cosine = k <= quarter ? COSINES[k] : -COSINES[2 * quarter - k];
    float sine = COSINES[k <= quarter ? quarter - k : k - quarter];
    fv_vf re = values->re[first] - values->re[second], im = values->im[first] - values->im[second];
    values->re[first] += values->re[second];
    values->im[first] += values->im[second];
    values->re[second] = k == 0 ? re : re * cosine + im * sine;
    values->im[second] = k == 0 ? im : im * cosine - re * sine;
}

/* Radix 2, by decimation in frequency: result k is left at BIT_REVERSED[k]. Swapping the real and
 * imaginary parts, before and after, makes it the inverse. */
static void transform_line(line *values) {
#pragma GCC unroll 5
    for (int stage = 1; stage <= 5; stage++) {
        int half = FV_GRID >> stage;
#pragma GCC unroll 16
        for (int i = 0; i < FV_GRID / 2; i++)
            butterfly(values, i / half * 2 * half + i % half, half);
    }
}

typedef float channels[FV_CHANNELS];

FV_INLINE void transform_columns(channels *re, channels *im, int lane) {
    for (int column = 0; column < FV_SPECTRUM_COLUMNS; column++) {
        line values;
        for (int y = 0; y < FV_GRID; y++) {
            values.re[y] = fv_load(re[y * FV_SPECTRUM_COLUMNS + column] + lane);
            values.im[y] = fv_load(im[y * FV_SPECTRUM_COLUMNS + column] + lane);
        }
        transform_line(&values);
        for (int y = 0; y < FV_GRID; y++) {
            fv_store(re[y * FV_SPECTRUM_COLUMNS + column] + lane, values.re[BIT_REVERSED[y]]);
            fv_store(im[y * FV_SPECTRUM_COLUMNS + column] + lane, values.im[BIT_REVERSED[y]]);
        }
    }
}

/* Two real rows go through as one complex row, and symmetry tells their spectra apart. */
static void transform(const fv_cells *cells, fv_cell_spectrum *spectrum) {
    for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
        for (int y = 0; y < FV_GRID; y += 2) {
            line pair;
            for (int x = 0; x < FV_GRID; x++) {
                pair.re[x] = fv_load(cells->at[y][x] + lane) * 0.5f;
                pair.im[x] = fv_load(cells->at[y + 1][x] + lane) * 0.5f;
            }
            transform_line(&pair);
            for (int k = 0; k < FV_SPECTRUM_COLUMNS; k++) {
                int up = BIT_REVERSED[k], down = BIT_REVERSED[(FV_GRID - k) % FV_GRID];
                int first = y * FV_SPECTRUM_COLUMNS + k, second = first + FV_SPECTRUM_COLUMNS;
                fv_store(spectrum->re[first] + lane, pair.re[up] + pair.re[down]);
                fv_store(spectrum->im[first] + lane, pair.im[up] - pair.im[down]);
                fv_store(spectrum->re[second] + lane, pair.im[up] + pair.im[down]);
                fv_store(spectrum->im[second] + lane, pair.re[down] - pair.re[up]);
            }
        }
        transform_columns(spectrum->re, spectrum->im, lane);
    }
}

static void invert(fv_cell_spectrum *spectrum, fv_cells *cells) {
    const float gain = 1.0f / (FV_GRID * FV_GRID);
    for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
        transform_columns(spectrum->im, spectrum->re, lane);
        for (int y = 0; y < FV_GRID; y += 2) {
            line swapped;
            for (int k = 0; k < FV_SPECTRUM_COLUMNS; k++) {
                int first = y * FV_SPECTRUM_COLUMNS + k, second = first + FV_SPECTRUM_COLUMNS;
                fv_vf a_re = fv_load(spectrum->re[first] + lane);
                fv_vf a_im = fv_load(spectrum->im[first] + lane);
                fv_vf b_re = fv_load(spectrum->re[second] + lane);
                fv_vf b_im = fv_load(spectrum->im[second] + lane);
                swapped.im[(FV_GRID - k) % FV_GRID] = a_re + b_im;
                swapped.re[(FV_GRID - k) % FV_GRID] = b_re - a_im;
                swapped.im[k] = a_re - b_im;
                swapped.re[k] = a_im + b_re;
            }
            transform_line(&swapped);
            for (int x = 0; x < FV_GRID; x++) {
                fv_store(cells->at[y][x] + lane, swapped.im[BIT_REVERSED[x]] * gain);
                fv_store(cells->at[y + 1][x] + lane, swapped.re[BIT_REVERSED[x]] * gain);
            }
        }
    }
}

static void correlate(const fv_cell_spectrum *filter, const fv_cell_spectrum *sample,
                      fv_cell_spectrum *out) {
    for (int k = 0; k < FV_FREQUENCIES; k++)
        for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
            fv_vf f_re = fv_load(filter->re[k] + lane), f_im = fv_load(filter->im[k] + lane);
            fv_vf s_re = fv_load(sample->re[k] + lane), s_im = fv_load(sample->im[k] + lane);
            fv_store(out->re[k] + lane, f_re * s_re + f_im * s_im);
            fv_store(out->im[k] + lane, f_re * s_im - f_im * s_re);
        }
}

/* By Sherman-Morrison, g = q + x (label - x^H q) / (stiffness + x^H x). */
static void fit(const fv_cell_spectrum *sample, const float *label, float stiffness,
                fv_cell_spectrum *filter) {
    for (int k = 0; k < FV_FREQUENCIES; k++) {
        fv_vf power = {0}, got_re = {0}, got_im = {0};
        for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
            fv_vf x_re = fv_load(sample->re[k] + lane), x_im = fv_load(sample->im[k] + lane);
            fv_vf q_re = fv_load(filter->re[k] + lane), q_im = fv_load(filter->im[k] + lane);
            power += x_re * x_re + x_im * x_im;
            got_re += x_re * q_re + x_im * q_im;
            got_im += x_re * q_im - x_im * q_re;
        }
        float gain = 1 / (stiffness + fv_sum(power));
        float miss_re = (label[k] - fv_sum(got_re)) * gain, miss_im = -fv_sum(got_im) * gain;
        for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
            fv_vf x_re = fv_load(sample->re[k] + lane), x_im = fv_load(sample->im[k] + lane);
            float *re = filter->re[k] + lane, *im = filter->im[k] + lane;
            fv_store(re, fv_load(re) + x_re * miss_re - x_im * miss_im);
            fv_store(im, fv_load(im) + x_re * miss_im + x_im * miss_re);
        }
    }
}

static void blend(const fv_cell_spectrum *a, float a_share, const fv_cell_spectrum *b,
                  float b_share, fv_cell_spectrum *out) {
    for (int k = 0; k < FV_FREQUENCIES; k++)
        for (int lane = 0; lane < FV_CHANNELS; lane += FV_LANES) {
            fv_store(out->re[k] + lane,
                     fv_load(a->re[k] + lane) * a_share + fv_load(b->re[k] + lane) * b_share);
            fv_store(out->im[k] + lane,
                     fv_load(a->im[k] + lane) * a_share + fv_load(b->im[k] + lane) * b_share);
        }
}

FV_DEFINE_KERNELS(fv_filter_kernels) = {
    .transform = transform, .invert = invert, .correlate = correlate, .fit = fit, .blend = blend};
