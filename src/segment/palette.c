#include "segment/palette.h"

#include "base/maths.h"

#include <string.h>

/* Bins are narrow near grey, where a small step is a different material. */
static int hue_bin(float opponent) {
    float squeezed = opponent / (fabsf(opponent) + 45) * 15 + FV_PALETTE_HUES / 2.0f + 0.5f;
    return (int)FV_CLAMP(squeezed, 0, FV_PALETTE_HUES - 1);
}

void fv_palette_bins(const fv_lab *lab, uint16_t *bins) {
    const float *l = lab->l.values, *a = lab->a.values, *b = lab->b.values;
    for (size_t p = 0, count = fv_plane_area(&lab->l); p < count; p++) {
        int level = (int)FV_CLAMP(l[p] * (FV_PALETTE_LEVELS / 100.0f), 0, FV_PALETTE_LEVELS - 1);
        bins[p] =
            (uint16_t)((level * FV_PALETTE_HUES + hue_bin(a[p])) * FV_PALETTE_HUES + hue_bin(b[p]));
    }
}

/* The outermost hues are all but empty, so nothing leaks from the end of one row to the next. */
static void spread(fv_palette *palette, int step, float leak) {
    fv_palette before = *palette;
    for (int i = step; i < FV_PALETTE_BINS; i++) palette->share[i] += leak * before.share[i - step];
    for (int i = step; i < FV_PALETTE_BINS; i++) palette->share[i - step] += leak * before.share[i];
}

void fv_palette_fit(fv_palette *palette, const uint16_t *bins, const float *weights, size_t count) {
    const float hue_leak = 0.2f, level_leak = 0.35f;
    memset(palette, 0, sizeof *palette);
    float total = 0;
    for (size_t p = 0; p < count; p++) {
        palette->share[bins[p]] += weights[p];
        total += weights[p];
    }
    if (total <= 0) return;
    spread(palette, 1, hue_leak);
    spread(palette, FV_PALETTE_HUES, hue_leak);
    spread(palette, FV_PALETTE_HUES * FV_PALETTE_HUES, level_leak);
    float scale = 1 / (total * fv_square(1 + 2 * hue_leak) * (1 + 2 * level_leak));
    for (int i = 0; i < FV_PALETTE_BINS; i++) palette->share[i] *= scale;
}
