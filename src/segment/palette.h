/* How common each colour is among some of a picture's pixels. */
#pragma once

#include "image/colour.h"

enum { FV_PALETTE_LEVELS = 12, FV_PALETTE_HUES = 20 };
enum { FV_PALETTE_BINS = FV_PALETTE_LEVELS * FV_PALETTE_HUES * FV_PALETTE_HUES };

typedef struct {
    float share[FV_PALETTE_BINS];
} fv_palette;

/** Each pixel's bin. */
void fv_palette_bins(const fv_lab *lab, uint16_t *bins);

/** Counts each pixel by its weight, spreads the counts to like colours, and scales them to sum to
 *  1, or leaves them 0 if nothing has weight. */
void fv_palette_fit(fv_palette *palette, const uint16_t *bins, const float *weights, size_t count);
