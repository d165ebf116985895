#include "recognition/index/index_kernels.h"

#include "base/intrinsics.h"
#include "base/maths.h"

#include <limits.h>

enum { VECTORS = FV_KEY_BATCH / FV_LANES, RUN = 16, USUAL_SPAN = 32 };

FV_INLINE fv_vi load_lanes(const void *from) {
    fv_vi vector;
    memcpy(&vector, from, sizeof vector);
    return vector;
}

/* A float's exponent is the whole part of its logarithm; a parabola gives the rest. */
FV_INLINE fv_vf rough_log(fv_vf values) {
    const int32_t fraction_bits = 23, one = 127 << fraction_bits;
    const float unit = 1.0f / (float)(1 << fraction_bits), bulge = 0.3466f, log_two = 0.693147f;
    fv_vi bits = (fv_vi)values - one;
    fv_vf fraction = fv_to_float(bits & ((1 << fraction_bits) - 1)) * unit;
    return (fv_to_float(bits) * unit + bulge * fraction * (1 - fraction)) * log_two;
}

/* A question is in each lane, two values at a time. */
FV_INLINE void keep_nearer(const fv_key_batch *batch, const int16_t *wide, size_t first, size_t end,
                           fv_vf least[VECTORS]) {
    fv_vi sums[VECTORS] = {0};
    for (size_t run = first; run < end; run += RUN)
        for (size_t i = 0; i < RUN; i += 2) {
            int32_t pair;
            memcpy(&pair, wide + run + i, sizeof pair);
            for (int v = 0; v < VECTORS; v++) {
                fv_vi asked = load_lanes(batch->values[run / 2 + i / 2][v * FV_LANES]);
                sums[v] = fv_add_distances(sums[v], asked, pair + (fv_vi){0});
            }
        }
    for (int v = 0; v < VECTORS; v++) least[v] = fv_min(least[v], fv_to_float(sums[v]));
}

static void score(const fv_key_batch *batch, const int8_t *const *views, size_t view_count,
                  const fv_key_scale *scale, float scores[FV_KEY_BATCH]) {
    fv_vf least[FV_KEY_SPANS][VECTORS];
    for (size_t span = 0; span < FV_KEY_SPANS; span++)
        for (int v = 0; v < VECTORS; v++) least[span][v] = fv_splat((float)INT32_MAX);
    size_t length = 0;
    for (size_t span = 0; span < FV_KEY_SPANS; span++)
        if (scale->weights[span] != 0) length = scale->ends[span];
    for (size_t view = 0; view < view_count; view++) {
        int16_t wide[FV_KEY_VALUES];
        const int8_t *values = views[view];
        for (size_t i = 0; i < length; i++) wide[i] = (int16_t)values[i];
        for (size_t span = 0, first = 0; span < FV_KEY_SPANS; first = scale->ends[span++])
            if (scale->weights[span] != 0)
                keep_nearer(batch, wide, first, scale->ends[span], least[span]);
    }
    for (int v = 0; v < VECTORS; v++) {
        fv_vf total = fv_splat(scale->offset);
        for (size_t span = 0; span < FV_KEY_SPANS; span++)
            total -= scale->weights[span] * rough_log(least[span][v] + scale->floors[span]);
        fv_store(scores + v * FV_LANES, total);
    }
}

FV_INLINE int32_t squared_distance(const int8_t *a, const int8_t *b, size_t count) {
#ifdef __ARM_FEATURE_DOTPROD
    uint32x4_t totals = {0};
    for (size_t i = 0; i < count; i += RUN) {
        uint8x16_t apart = (uint8x16_t)vabdq_s8(vld1q_s8(a + i), vld1q_s8(b + i));
        totals = vdotq_u32(totals, apart, apart);
    }
    return (int32_t)vaddvq_u32(totals);
#else
    int32_t total = 0;
    for (size_t i = 0; i < count; i++) {
        int16_t difference = (int16_t)(a[i] - b[i]);
        total += difference * difference;
    }
    return total;
#endif
}

FV_INLINE int32_t least_distance(const int8_t *key, const int8_t *const *views, size_t view_count,
                                 size_t first, size_t length) {
    int32_t least = INT32_MAX;
    for (size_t view = 0; view < view_count; view++) {
        int32_t distance = squared_distance(key + first, views[view] + first, length);
        least = distance < least ? distance : least;
    }
    return least;
}

static float score_one(const int8_t *key, const int8_t *const *views, size_t view_count,
                       const fv_key_scale *scale) {
    float total = scale->offset;
    for (size_t span = 0, first = 0; span < FV_KEY_SPANS; first = scale->ends[span++]) {
        if (scale->weights[span] == 0) continue;
        /* Most spans have this length, and a constant one needs no loop. */
        size_t length = scale->ends[span] - first;
        int32_t least = length == USUAL_SPAN
                            ? least_distance(key, views, view_count, first, USUAL_SPAN)
                            : least_distance(key, views, view_count, first, length);
        total -= scale->weights[span] * rough_log(fv_splat((float)least + scale->floors[span]))[0];
    }
    return total;
}

/* Passes over signatures that are `limit` bits away or more, where that beats testing each. NEON
 * counts bits only in vectors, and moving each count out of one is slow. */
FV_INLINE uint32_t skip_far(const uint64_t *signatures, uint32_t place, uint32_t end,
                            uint64_t sought, uint32_t limit) {
#ifdef __aarch64__
    enum { GROUP = 8 };
    for (; end - place > GROUP; place += GROUP) {
        uint8x16_t bits[GROUP / 2];
        for (int i = 0; i < GROUP / 2; i++)
            bits[i] = vcntq_u8((uint8x16_t)(vld1q_u64(signatures + place + 2 * i) ^ sought));
        uint8x16_t halves = vpaddq_u8(vpaddq_u8(bits[0], bits[1]), vpaddq_u8(bits[2], bits[3]));
        uint8x8_t counts = vget_low_u8(vpaddq_u8(halves, halves));
        uint64_t near = (uint64_t)vclt_u8(counts, vdup_n_u8((uint8_t)FV_MIN(limit, UINT8_MAX)));
        if (near) return place + (uint32_t)__builtin_ctzll(near) / CHAR_BIT;
    }
#else
    (void)signatures, (void)end, (void)sought, (void)limit;
#endif
    return place;
}

static void scan(const uint64_t *signatures, uint32_t first, uint32_t end, uint64_t sought,
                 uint32_t list, fv_hit hits[FV_HITS]) {
    uint32_t limit = hits[FV_HITS - 1].distance;
    for (uint32_t place = first; place < end; place++) {
        place = skip_far(signatures, place, end, sought, limit);
        uint32_t distance = (uint32_t)__builtin_popcountll(signatures[place] ^ sought);
        if (distance >= limit) continue;
        size_t rank = FV_HITS - 1;
        for (; rank > 0 && hits[rank - 1].distance > distance; rank--) hits[rank] = hits[rank - 1];
        hits[rank] = (fv_hit){distance, list, place};
        limit = hits[FV_HITS - 1].distance;
    }
}

FV_DEFINE_KERNELS(fv_index_kernels) = {.score = score, .score_one = score_one, .scan = scan};
