#include "features/appearance/histogram.h"

#include "base/maths.h"

#include <string.h>

enum { HUES = 12, SHADES = 3, GREYS = 4, LEVELS = 8, LEVEL_PAIRS = LEVELS * (LEVELS + 1) / 2 };

static int hsv_bin(const uint8_t *rgb) {
    const int least_chroma = 12, least_saturation_percent = 15;
    int r = rgb[0], g = rgb[1], b = rgb[2];
    int value = FV_MAX(r, FV_MAX(g, b)), chroma = value - FV_MIN(r, FV_MIN(g, b));
    if (chroma < least_chroma || chroma * 100 < value * least_saturation_percent)
        return HUES * SHADES * SHADES + value * GREYS / 256;
    int sixths =
        value == r ? 6 * chroma + g - b : (value == g ? 2 * chroma + b - r : 4 * chroma + r - g);
    /* Red, yellow and the other pure hues lie in the middle of their bins. */
    int hue = (int)((float)sixths / (float)chroma * (HUES / 6.0f) + 0.5f) % HUES;
    int saturation = (chroma * 5 > value * 2) + (chroma * 10 > value * 7);
    return (hue * SHADES + saturation) * SHADES + value * SHADES / 256;
}

static void count_colours(const fv_patch *patch, float *counts) {
    FV_EACH_PATCH_PIXEL(x, y, p) {
        if (patch->weight[p] > 0) counts[hsv_bin(patch->rgb + 3 * p)] += patch->weight[p];
    }
}

/* Grey levels are relative to the object's mean, so that exposure does not shift them. */
static void count_neighbours(const fv_patch *patch, float *counts) {
    const int distances[] = {1, 4};
    const float offset = 16, levels_per_mean = 5.5f;
    float scale = levels_per_mean / (patch->mean_lightness + offset);
    uint8_t levels[FV_PATCH_AREA];
    for (int p = 0; p < FV_PATCH_AREA; p++)
        levels[p] = (uint8_t)FV_CLAMP((patch->lab.l.values[p] + offset) * scale - 1, 0, LEVELS - 1);
    /* Each direction has its own table, so that no addition waits for the one before. */
    float pairs[4][LEVELS][LEVELS] = {0};
    FV_EACH_PATCH_PIXEL(x, y, p) {
        for (int n = 0; n < 4; n++) {
            int q = p + distances[n / 2] * (n % 2 ? FV_PATCH_SIDE : 1);
            pairs[n][levels[p]][levels[q]] += patch->weight[p] * patch->weight[q];
        }
    }
    for (int n = 0; n < 4; n++)
        for (int a = 0; a < LEVELS; a++)
            for (int b = 0; b < LEVELS; b++) {
                int high = FV_MAX(a, b), low = FV_MIN(a, b);
                counts[n / 2 * LEVEL_PAIRS + high * (high + 1) / 2 + low] += pairs[n][a][b];
            }
}

static void normalise(float *counts, int count) {
    float total = 0;
    for (int i = 0; i < count; i++) total += counts[i];
    for (int i = 0; total > 0 && i < count; i++) counts[i] /= total;
}

void fv_histogram_describe(const fv_patch *patch, fv_histogram *histogram) {
    memset(histogram, 0, sizeof *histogram);
    float *colour = histogram->values, *texture = colour + FV_HISTOGRAM_COLOUR;
    float *edges = texture + FV_HISTOGRAM_TEXTURE;
    count_colours(patch, colour);
    count_neighbours(patch, texture);
    fv_patch_count_edges(patch, 3, edges);
    normalise(colour, FV_HISTOGRAM_COLOUR);
    normalise(texture, FV_HISTOGRAM_TEXTURE);
    normalise(edges, FV_HISTOGRAM_EDGES);
}
