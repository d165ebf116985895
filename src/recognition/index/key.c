#include "recognition/index/key.h"

#include "base/maths.h"
#include "base/random.h"
#include "recognition/known.h"

#include <string.h>

/* A unit vector's length in a key. */
static const float UNIT = 127;

/* The cues that count for more get more room. Each length is a power of two. */
static const uint32_t span_lengths[FV_KEY_SPANS] = {
    [FV_CUE_COLOUR] = 32,  [FV_CUE_TRIM] = 32,  [FV_CUE_CHROMA] = 32,  [FV_CUE_HISTOGRAM] = 32,
    [FV_CUE_PATTERN] = 16, [FV_CUE_SHAPE] = 64, [FV_CUE_SHADING] = 32, [FV_CUE_TONE] = 16};

/* Neighbouring values, which are often large together, never share a place. */
static void fold(const int16_t *cue, size_t length, size_t span, int8_t *folded) {
    int32_t sums[FV_KEY_VALUES] = {0};
    size_t room = span_lengths[span];
    fv_random random = fv_random_seeded(span, 0);
    for (size_t first = 0; first < length; first += room) {
        size_t shift = fv_random_below(&random, room);
        uint64_t signs = fv_random_bits(&random);
        for (size_t i = 0; i < FV_MIN(room, length - first); i++)
            sums[(i + shift) & (room - 1)] += cue[first + i] * ((int)(signs >> i & 1) * 2 - 1);
    }
    for (size_t i = 0; i < room; i++) {
        int value = fv_round((float)sums[i] * (UNIT / FV_CUE_ONE));
        folded[i] = (int8_t)FV_CLAMP(value, -INT8_MAX, INT8_MAX);
    }
}

fv_key fv_key_of_look(const fv_look *look) {
    fv_key key = {0};
    int8_t *span = key.values;
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; span += span_lengths[cue++]) {
        size_t length;
        const int16_t *values = fv_appearance_cue(&look->appearance, cue, &length);
        fold(values, length, cue, span);
    }
    return key;
}

/* Between unit vectors, 1 - cosine is half the squared distance. */
fv_key_scale fv_key_scale_for(const fv_evidence *weights) {
    const float squared_units = 2 * UNIT * UNIT;
    fv_evidence good = fv_evidence_of_good_match();
    fv_key_scale scale = {0};
    uint32_t end = 0;
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++) {
        scale.ends[cue] = end += span_lengths[cue];
        scale.floors[cue] = fv_cue_floors[cue] * squared_units;
        scale.weights[cue] = weights->terms[cue];
        scale.offset += weights->terms[cue] * (logf(squared_units) - good.terms[cue]);
    }
    return scale;
}

void fv_key_batch_fill(const fv_key *keys, size_t count, const fv_key_scale *scale,
                       fv_key_batch *batch) {
    memset(batch, 0, sizeof *batch);
    for (size_t k = 0; k < count; k++)
        for (size_t span = 0, i = 0; span < FV_KEY_SPANS; span++)
            for (; i < scale->ends[span]; i++) {
                batch->values[i / 2][k][i % 2] = (int16_t)keys[k].values[i];
                batch->squares[span][k] += keys[k].values[i] * keys[k].values[i];
            }
}
