#include "recognition/index/key.h"

#include "base/maths.h"
#include "base/random.h"
#include "recognition/custom/opinion.h"
#include "recognition/known.h"
#include "recognition/weights.h"

#include <string.h>

/* A unit vector's length in a key. */
static const float UNIT = 127;

/* A span for each cue comes first. */
enum { SPAN_WHOLE = FV_CUE_COUNT, SPAN_MEAN, SPAN_IN_PLACE, SPAN_COUNT };
_Static_assert((int)SPAN_COUNT == FV_KEY_SPANS, "the kernels must have room for every span");

/* A power of two. Of the cues, shape counts for most; the others named here have few values that
 * vary. */
static uint32_t span_length(size_t span) {
    if (span >= FV_CUE_COUNT) return 128;
    if (span == FV_CUE_SHAPE) return 64;
    return span == FV_CUE_PATTERN || span == FV_CUE_TONE ? 16 : 32;
}

static uint32_t span_start(size_t span) {
    uint32_t start = 0;
    for (size_t before = 0; before < span; before++) start += span_length(before);
    return start;
}

size_t fv_key_size(unsigned features) {
    return span_start(features & FV_FEATURE_DINOV2 ? SPAN_COUNT : SPAN_WHOLE);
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

fv_key fv_key_create(const fv_appearance *appearance, const fv_embedding *cut_out,
                     const fv_token *in_place) {
    fv_key key = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++) {
        size_t length;
        const int16_t *values = fv_appearance_cue(appearance, cue, &length);
        fold(values, length, cue, &key);
    }
    if (cut_out) {
        fold(cut_out->whole.values, FV_MODEL_WIDTH, SPAN_WHOLE, &key);
        fold(cut_out->mean.values, FV_MODEL_WIDTH, SPAN_MEAN, &key);
    }
    if (in_place) fold(in_place->values, FV_MODEL_WIDTH, SPAN_IN_PLACE, &key);
    return key;
}

fv_key fv_key_of_view(const fv_description *view) {
    const fv_embedding *in_place = fv_description_embedding(view, FV_PART_IN_PLACE);
    return fv_key_create(&fv_description_look(view)->appearance,
                         fv_description_embedding(view, FV_PART_CUT_OUT),
                         in_place ? &in_place->mean : NULL);
}

/* Between unit vectors, 1 - cosine is half the squared distance. */
static void weigh_span(fv_key_scale *scale, size_t span, float weight, float floor, float good) {
    const float squared_units = 2 * UNIT * UNIT;
    scale->ends[span] = span_start(span + 1);
    scale->floors[span] = floor * squared_units;
    scale->weights[span] = weight;
    scale->offset += weight * (logf(squared_units) - good);
}

/* The mean token stands in for the parts, and in a scene for the class token too. */
/* Keys know no other lamps, so colour stands in for that term too. */
static float weight_of(const fv_evidence *weights, fv_cue cue) {
    return weights->terms[cue] + (cue == FV_CUE_COLOUR ? weights->terms[FV_TERM_RELIT] : 0);
}

fv_key_scale fv_key_scale_for(const fv_evidence *weights, bool in_scene) {
    fv_evidence good = fv_evidence_of_good_match();
    fv_key_scale scale = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        weigh_span(&scale, cue, weight_of(weights, cue), fv_cue_floors[cue], good.terms[cue]);
    float whole = weights->terms[FV_TERM_LEARNED_WHOLE];
    float mean = weights->terms[FV_TERM_LEARNED_MEAN] + weights->terms[FV_TERM_LEARNED_PARTS];
    float good_whole = good.terms[FV_TERM_LEARNED_WHOLE],
          good_mean = good.terms[FV_TERM_LEARNED_MEAN];
    weigh_span(&scale, SPAN_WHOLE, in_scene ? 0 : whole, FV_CLASS_TOKEN_FLOOR, good_whole);
    weigh_span(&scale, SPAN_MEAN, in_scene ? 0 : mean, FV_PATCH_TOKEN_FLOOR, good_mean);
    weigh_span(&scale, SPAN_IN_PLACE, in_scene ? whole + mean : 0, FV_PATCH_TOKEN_FLOOR, good_mean);
    return scale;
}

/* Even with SIFT alone, looks say where to start. */
void fv_key_scales_for(unsigned features, bool grey, bool in_scene, fv_key_scale scales[2]) {
    features = fv_placing_features(features);
    if (features == FV_FEATURE_SIFT) features |= FV_FEATURE_HISTOGRAM;
    scales[0] = fv_key_scale_for(&fv_weights_for(features, grey)->rank, in_scene);
    scales[1] = fv_key_scale_for(&fv_weights_for(features, true)->rank, in_scene);
}

void fv_key_batch_fill(const fv_key *keys, size_t count, fv_key_batch *batch) {
    memset(batch, 0, sizeof *batch);
    for (size_t k = 0; k < count; k++)
        for (size_t i = 0; i < FV_KEY_VALUES; i++)
            batch->values[i / 2][k][i % 2] = (int16_t)keys[k].values[i];
}
