/* The arithmetic of a correlation filter, on all channels at once. A library transforms one
 * channel at a time; with the channels in a vector's lanes, all cost what one would. */
#pragma once

#include "pursuit/patch_kernels.h"

/** The cells are real, so the other columns of their spectrum mirror these. */
enum { FV_SPECTRUM_COLUMNS = FV_GRID / 2 + 1, FV_FREQUENCIES = FV_GRID * FV_SPECTRUM_COLUMNS };

typedef struct {
    float re[FV_FREQUENCIES][FV_CHANNELS], im[FV_FREQUENCIES][FV_CHANNELS];
} fv_cell_spectrum;

typedef struct {
    void (*transform)(const fv_cells *cells, fv_cell_spectrum *spectrum);
    /** The exact inverse. It uses up `spectrum`. */
    void (*invert)(fv_cell_spectrum *spectrum, fv_cells *cells);
    /** out = conj(filter) * sample, channel by channel. */
    void (*correlate)(const fv_cell_spectrum *filter, const fv_cell_spectrum *sample,
                      fv_cell_spectrum *out);
    /** At each frequency, moves `filter` from its value q to the g that minimises
     *  |label - g^H sample|^2 + stiffness |g - q|^2. */
    void (*fit)(const fv_cell_spectrum *sample, const float *label, float stiffness,
                fv_cell_spectrum *filter);
    /** out = a_share * a + b_share * b. `out` may be either of them. */
    void (*blend)(const fv_cell_spectrum *a, float a_share, const fv_cell_spectrum *b,
                  float b_share, fv_cell_spectrum *out);
} fv_filter_kernels;

FV_DECLARE_KERNELS(fv_filter_kernels)
