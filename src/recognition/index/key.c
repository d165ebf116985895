#include "recognition/index/key.h"

#include "base/maths.h"
#include "base/random.h"
#include "recognition/known.h"

#include <string.h>

/* A unit vector's length in a key. */
static const float UNIT = 127;

/* A power of two. Shape counts for most; the others named here have few values that vary. */
static uint32_t span_length(size_t span) {
    if (span == FV_CUE_SHAPE) return 64;
    return span == FV_CUE_PATTERN || span == FV_CUE_TONE ? 16 : 32;
}

static uint32_t span_start(size_t span) {
    uint32_t start = 0;
    for (size_t before = 0; before < span; before++) start += span_length(before);
    return start;
}

size_t fv_key_size(void) {
    return span_start(FV_CUE_COUNT);
}

/* Neighbouring values, which are often large together, never share a place. */
static void fold(const int16_t *cue, size_t length, size_t span, fv_key *key) {
    int32_t sums[FV_KEY_VALUES] = {0};
    size_t room = span_length(span), shift = 0;
    fv_random random = fv_random_seeded(span, 0);
    uint64_t signs = 0;
    for (size_t i = 0; i < length; i++, signs >>= 1) {
        if ((i & (room - 1)) == 0) shift = fv_random_below(&random, room);
        if (i % 64 == 0) signs = fv_random_bits(&random);
        sums[(i + shift) & (room - 1)] += cue[i] * ((int)(signs & 1) * 2 - 1);
    }
    int8_t *folded = key->values + span_start(span);
    for (size_t i = 0; i < room; i++) {
        int value = fv_round((float)sums[i] * (UNIT / FV_CUE_ONE));
        folded[i] = (int8_t)FV_CLAMP(value, -INT8_MAX, INT8_MAX);
    }
}

fv_key fv_key_of_appearance(const fv_appearance *appearance) {
    fv_key key = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++) {
        size_t length;
        const int16_t *values = fv_appearance_cue(appearance, cue, &length);
        fold(values, length, cue, &key);
    }
    return key;
}

/* Between unit vectors, 1 - cosine is half the squared distance. */
fv_key_scale fv_key_scale_for(const fv_evidence *weights) {
    const float squared_units = 2 * UNIT * UNIT;
    fv_evidence good = fv_evidence_of_good_match();
    fv_key_scale scale = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++) {
        scale.ends[cue] = span_start(cue + 1);
        scale.floors[cue] = fv_cue_floors[cue] * squared_units;
        scale.weights[cue] = weights->terms[cue];
        scale.offset += weights->terms[cue] * (logf(squared_units) - good.terms[cue]);
    }
    return scale;
}

void fv_key_batch_fill(const fv_key *keys, size_t count, fv_key_batch *batch) {
    memset(batch, 0, sizeof *batch);
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < FV_KEY_VALUES; i++)
            batch->values[i / 2][k][i % 2] = (int16_t)keys[k].values[i];
}
