/* Features against the postings of their words. Each match says where its object would be, and only
 * matches that agree add up, as in paper B's geometric score. */
#include "base/affine.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/index/index.h"

#include <stdlib.h>

enum {
    FEATURES_PER_TASK = 64,
    FARTHEST_BITS = 24, /* Unrelated signatures of one word differ in about 30 of their 64. */
    SURE_MARGIN = 6,    /* In bits. */
    MOST_SEEDS = 256,
};

/* How far two placements may differ and agree: as a share of the object's size, and in radians. */
static const float MOST_OFFSET = 0.25f, MOST_GROWTH = 1.4f, MOST_TURN = 0.5f;

typedef struct {
    uint32_t view, feature;
    uint32_t margin; /* The bits by which it beats the feature's last hit; 0 for no vote. */
    fv_spot centre;
    float size, turn;
} vote;

typedef struct {
    const fv_index *index;
    const fv_features *features;
    const fv_code *codes;
    vote *votes; /* FV_HITS for each feature. */
} poll;

static vote cast(const poll *work, size_t feature, fv_hit hit, uint32_t margin) {
    fv_posting posting = work->index->shards[hit.list].postings[hit.place];
    fv_keypoint seen = work->features->points[feature];
    vote made = {.view =
                     work->index->slots[hit.list * FV_SHARD_SLOTS + posting.slot % FV_SHARD_SLOTS],
                 .feature = (uint32_t)feature,
                 .margin = FV_MIN(margin, SURE_MARGIN),
                 .size = seen.scale * exp2f((float)posting.growth / FV_OCTAVE_STEPS),
                 .turn = seen.angle - (float)posting.angle * (2 * FV_PI / FV_ANGLE_STEPS)};
    fv_affine placement = fv_affine_turn(made.size / FV_SIZE_STEPS, made.turn);
    placement.origin = (fv_spot){seen.x, seen.y};
    made.centre = fv_affine_apply(placement, (fv_spot){posting.across, posting.down});
    return made;
}

/* Hits that tie with the last get no margin, so it does not matter which of them came first. */
static void look_up(void *context, size_t task) {
    const poll *work = context;
    const fv_index_kernels *kernels = FV_KERNELS(fv_index_kernels);
    size_t first = task * FEATURES_PER_TASK;
    size_t count = FV_MIN(work->features->count - first, FEATURES_PER_TASK);
    const fv_code *codes = work->codes + first * FV_PROBES;
    fv_hit hits[FEATURES_PER_TASK][FV_HITS] = {0};
    for (size_t f = 0; f < count; f++)
        for (size_t rank = 0; rank < FV_HITS; rank++)
            hits[f][rank] = (fv_hit){.distance = FARTHEST_BITS};
    for (uint32_t s = 0; s < work->index->shard_count; s++) {
        const fv_shard *shard = &work->index->shards[s];
        for (size_t i = 0; i < count * FV_PROBES; i++)
            __builtin_prefetch(shard->signatures + shard->starts[codes[i].word]);
        for (size_t i = 0; i < count * FV_PROBES; i++)
            kernels->scan(shard->signatures, shard->starts[codes[i].word],
                          shard->starts[codes[i].word + 1], codes[i].signature, s,
                          hits[i / FV_PROBES]);
    }
    for (size_t f = 0; f < count; f++)
        for (size_t rank = 0; rank < FV_HITS; rank++) {
            uint32_t margin = hits[f][FV_HITS - 1].distance - hits[f][rank].distance;
            work->votes[(first + f) * FV_HITS + rank] =
                margin ? cast(work, first + f, hits[f][rank], margin) : (vote){.view = FV_NO_VIEW};
        }
}

static bool agree(const vote *a, const vote *b) {
    return fv_square(a->centre.x - b->centre.x) + fv_square(a->centre.y - b->centre.y) <
               fv_square(MOST_OFFSET) * a->size * b->size &&
           a->size < MOST_GROWTH * b->size && b->size < MOST_GROWTH * a->size &&
           fabsf(fv_wrap_angle(a->turn - b->turn)) < MOST_TURN;
}

/* The votes of one view, by feature and the surest first. A feature counts once, and the seed's not
 * at all, since it agrees with itself by chance. */
static uint32_t best_agreement(const vote *votes, size_t count) {
    uint32_t best = 0, last_seed = UINT32_MAX, seeds = 0;
    for (const vote *seed = votes; seed < votes + count; seed++) {
        seeds += seed->feature != last_seed;
        last_seed = seed->feature;
        if (seeds > MOST_SEEDS) break;
        uint32_t total = 0, counted = UINT32_MAX, surest = 0;
        for (const vote *other = votes; other < votes + count; other++) {
            if (other->feature == counted || !agree(seed, other)) continue;
            counted = other->feature;
            total += other->margin;
            surest = FV_MAX(surest, other->margin);
        }
        best = FV_MAX(best, total - surest);
    }
    return best;
}

/* A counting sort, which keeps the order within each view. `ends` has a zero for each view. */
static void sort_by_view(const vote *votes, size_t count, uint32_t *ends, size_t views,
                         vote *sorted) {
    for (size_t i = 0; i < count; i++)
        if (votes[i].view != FV_NO_VIEW) ends[votes[i].view]++;
    uint32_t start = 0;
    for (size_t v = 0; v < views; v++) {
        uint32_t length = ends[v];
        ends[v] = start;
        start += length;
    }
    for (size_t i = 0; i < count; i++)
        if (votes[i].view != FV_NO_VIEW) sorted[ends[votes[i].view]++] = votes[i];
}

fv_status fv_index_vote(const fv_index *index, const fv_features *features, float *support,
                        fv_error *err) {
    if (features->count == 0) return FV_OK;
    const fv_catalogue *catalogue = index->catalogue;
    size_t count = features->count * FV_HITS;
    FV_OWNED fv_code *codes = fv_alloc(features->count * FV_PROBES, sizeof *codes);
    FV_OWNED vote *votes = fv_alloc(count, sizeof *votes),
                  *sorted = fv_alloc(count, sizeof *sorted);
    FV_OWNED uint32_t *ends = fv_alloc_zero(catalogue->view_count, sizeof *ends);
    if (!codes || !votes || !sorted || !ends) return fv_out_of_memory(err);
    FV_TRY(fv_vocabulary_encode(&index->vocabulary, features->descriptors, features->count,
                                FV_PROBES, codes, err));
    fv_parallel_for(fv_divide_up(features->count, FEATURES_PER_TASK), look_up,
                    &(poll){index, features, codes, votes});
    sort_by_view(votes, count, ends, catalogue->view_count, sorted);
    for (size_t object = 0, v = 0, first = 0; object < catalogue->object_count; object++) {
        uint32_t best = 0;
        for (; v < catalogue->first_views[object + 1]; first = ends[v++]) {
            uint32_t agreement = best_agreement(sorted + first, ends[v] - first);
            best = FV_MAX(best, agreement);
        }
        support[object] += (float)best / SURE_MARGIN;
    }
    return FV_OK;
}
