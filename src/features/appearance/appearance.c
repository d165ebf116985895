#include "features/appearance/appearance.h"

#include "base/maths.h"

#include <string.h>

#define CUE_LENGTH(field) FV_COUNT(((fv_appearance *)NULL)->field)
#define CUE_SPAN(field)                                                                            \
    { offsetof(fv_appearance, field), CUE_LENGTH(field) }

enum { SQUARE_ROOT, FLATTEN };

static void finish(float *counts, size_t count, int power, int16_t *cue) {
    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    kernels->root(counts, count, power);
    kernels->to_cue(counts, count, cue);
}

/* The colour and trim counts of two neighbouring levels, which one addition updates. */
typedef float level_pair __attribute__((vector_size(4 * sizeof(float))));

static void count_colours(const fv_patch *patch, level_pair *bins) {
    const float middle = (FV_PATCH_SIDE - 1) / 2.0f,
                falloff = 1.6f / fv_square(FV_PATCH_BOX / 2.0f);
    FV_EACH_PATCH_PIXEL(x, y, p) {
        float weight = patch->weight[p];
        if (weight == 0) continue;
        float central =
            weight / (1 + falloff * (fv_square((float)x - middle) + fv_square((float)y - middle)));
        float edge = weight * weight * (patch->magnitude[p] + 0.5f);
        float l = FV_CLAMP(patch->lab.l.values[p], 0, 99.9f) * ((FV_COLOUR_LEVELS - 1) / 100.0f);
        int level = (int)l, u = (int)patch->u[p], v = (int)patch->v[p];
        float up = l - (float)level, du = patch->u[p] - (float)u, dv = patch->v[p] - (float)v;
        level_pair all =
            (level_pair){central, edge, central, edge} * (level_pair){1 - up, 1 - up, up, up};
        level_pair *bin = bins + (u * FV_CHROMA_SIDE + v) * FV_COLOUR_LEVELS + level;
        level_pair far = all * du, near = all - far;
        bin[0] += near * (1 - dv);
        bin[FV_COLOUR_LEVELS] += near * dv;
        bin[FV_CHROMA_SIDE * FV_COLOUR_LEVELS] += far * (1 - dv);
        bin[(FV_CHROMA_SIDE + 1) * FV_COLOUR_LEVELS] += far * dv;
    }
}

/* One more dimension is constant, so that two things with no vivid colour agree. */
static void describe_vivid(const fv_appearance *appearance, int16_t *cue) {
    const float greyest = 1.8f, ramp = 1.7f, constant = 0.25f, middle = (FV_CHROMA_SIDE - 1) / 2.0f;
    float vivid[CUE_LENGTH(vivid)] = {[FV_CHROMA_BINS] = constant * FV_CUE_ONE};
    for (int u = 0, bin = 0; u < FV_CHROMA_SIDE; u++)
        for (int v = 0; v < FV_CHROMA_SIDE; v++, bin++) {
            float radius = sqrtf(fv_square((float)u - middle) + fv_square((float)v - middle));
            vivid[bin] = (float)appearance->chroma[bin] * FV_CLAMP((radius - greyest) / ramp, 0, 1);
        }
    FV_KERNELS(fv_appearance_kernels)->to_cue(vivid, FV_COUNT(vivid), cue);
}

void fv_appearance_describe_colours(const fv_patch *patch, fv_appearance *appearance) {
    level_pair bins[FV_COLOUR_BINS] = {0};
    count_colours(patch, bins);
    float colour[CUE_LENGTH(colour)] = {0}, trim[CUE_LENGTH(trim)] = {0};
    float chroma[CUE_LENGTH(chroma)] = {0};
    for (int i = 0; i < FV_COLOUR_BINS; i++) {
        colour[i] = bins[i][0] + (i ? bins[i - 1][2] : 0);
        trim[i] = bins[i][1] + (i ? bins[i - 1][3] : 0);
        chroma[i / FV_COLOUR_LEVELS] += colour[i];
    }
    finish(colour, FV_COUNT(colour), FLATTEN, appearance->colour);
    finish(trim, FV_COUNT(trim), FLATTEN, appearance->trim);
    finish(chroma, FV_COUNT(chroma), SQUARE_ROOT, appearance->chroma);
    describe_vivid(appearance, appearance->vivid);
}

static void describe_pattern(const fv_patch *patch, fv_appearance *appearance) {
    enum {
        CODES = 81,
        FIRST = FV_PATCH_MARGIN * FV_PATCH_SIDE,
        COUNT = FV_PATCH_BOX * FV_PATCH_SIDE
    };
    int32_t fine[COUNT], coarse[COUNT];
    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    kernels->pattern(patch->lab.l.values + FIRST, FV_PATCH_SIDE, 1, COUNT, fine);
    kernels->pattern(patch->lab.l.values + FIRST, FV_PATCH_SIDE, 3, COUNT, coarse);
    float counts[CUE_LENGTH(pattern)] = {0};
    for (int p = 0; p < COUNT; p++) {
        float weight = patch->weight[FIRST + p];
        if (weight == 0) continue;
        counts[fine[p]] += weight;
        counts[CODES + coarse[p]] += weight;
    }
    finish(counts, FV_COUNT(counts), SQUARE_ROOT, appearance->pattern);
}

static void describe_shape(const fv_patch *patch, fv_appearance *appearance) {
    enum { SIDE = 5 };
    const float mean_removed = 0.8f;
    const fv_appearance_kernels *kernels = FV_KERNELS(fv_appearance_kernels);
    float counts[CUE_LENGTH(shape)] = {0};
    fv_patch_count_edges(patch, SIDE, counts);
    kernels->root(counts, FV_COUNT(counts), SQUARE_ROOT);
    for (float *cell = counts; cell < counts + SIDE * SIDE * FV_DIRECTIONS; cell += FV_DIRECTIONS) {
        float total = 0;
        for (int d = 0; d < FV_DIRECTIONS; d++) total += cell[d];
        for (int d = 0; d < FV_DIRECTIONS; d++) cell[d] -= total * mean_removed / FV_DIRECTIONS;
    }
    kernels->to_cue(counts, FV_COUNT(counts), appearance->shape);
}

static void describe_lightness(const fv_patch *patch, fv_appearance *appearance) {
    enum { BLOCK = 4, BLOCKS = FV_PATCH_BOX / BLOCK, TONES = CUE_LENGTH(tone) };
    float shading[CUE_LENGTH(shading)] = {0}, tone[TONES] = {0};
    FV_EACH_PATCH_PIXEL(x, y, p) {
        float weight = patch->weight[p], lightness = patch->lab.l.values[p];
        if (weight == 0) continue;
        int block = (y - FV_PATCH_MARGIN) / BLOCK * BLOCKS + (x - FV_PATCH_MARGIN) / BLOCK;
        /* The constant lets two evenly lit things agree. */
        shading[FV_MIN(block, BLOCKS * BLOCKS - 1)] +=
            weight * (lightness - patch->mean_lightness + 1);
        float level = FV_CLAMP(lightness, 0, 99.9f) * ((TONES - 1) / 100.0f);
        float up = level - (float)(int)level;
        tone[(int)level] += weight * (1 - up);
        tone[(int)level + 1] += weight * up;
    }
    FV_KERNELS(fv_appearance_kernels)->to_cue(shading, FV_COUNT(shading), appearance->shading);
    finish(tone, TONES, SQUARE_ROOT, appearance->tone);
}

void fv_appearance_describe(const fv_patch *patch, fv_appearance *appearance,
                            fv_histogram *histogram) {
    fv_appearance_describe_colours(patch, appearance);
    describe_pattern(patch, appearance);
    describe_shape(patch, appearance);
    describe_lightness(patch, appearance);
    fv_histogram_describe(patch, histogram);
    fv_histogram rooted = *histogram;
    finish(rooted.values, FV_HISTOGRAM_DIMENSIONS, SQUARE_ROOT, appearance->histogram);
}

const int16_t *fv_appearance_cue(const fv_appearance *appearance, fv_cue cue, size_t *length) {
    static const struct {
        size_t offset, length;
    } spans[FV_CUE_COUNT] = {CUE_SPAN(colour),    CUE_SPAN(trim),    CUE_SPAN(chroma),
                             CUE_SPAN(histogram), CUE_SPAN(pattern), CUE_SPAN(shape),
                             CUE_SPAN(shading),   CUE_SPAN(tone),    CUE_SPAN(vivid)};
    *length = spans[cue].length;
    return (const int16_t *)appearance + spans[cue].offset / sizeof(int16_t);
}

float fv_appearance_cosine(const fv_appearance *a, const fv_appearance *b, fv_cue cue) {
    size_t length;
    const int16_t *first = fv_appearance_cue(a, cue, &length);
    const int16_t *second = fv_appearance_cue(b, cue, &length);
    return FV_KERNELS(fv_appearance_kernels)->cosine(first, second, length);
}
