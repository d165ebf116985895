#include "recognition/probe.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <string.h>

enum { SAMPLE = 64, BY_VOTES = 4 };

typedef struct {
    fv_shortlist shortlist;
    uint8_t descriptors[SAMPLE * FV_SIFT_DIMENSIONS];
    size_t count;
    fv_neighbour *nearest; /* By object and feature. */
} sample;

static void search_object(void *context, size_t object) {
    const sample *work = context;
    fv_nearest(work->shortlist.objects[object]->keypoints, work->descriptors, work->count, 1,
               work->nearest + object * SAMPLE);
}

/* A feature votes for its nearest object, by how much nearer that is than the next. */
static void vote(const sample *work, size_t feature, float *votes) {
    size_t winner = 0;
    int32_t least = INT32_MAX, next = INT32_MAX;
    for (size_t object = 0; object < work->shortlist.count; object++) {
        int32_t distance = work->nearest[object * SAMPLE + feature].distance;
        next = FV_MIN(next, FV_MAX(distance, least));
        if (distance >= least) continue;
        least = distance;
        winner = object;
    }
    votes[winner] += fv_square(1 - ((float)least + 1) / ((float)next + 1));
}

static size_t highest(const float *values, size_t count) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (values[i] > values[best]) best = i;
    return best;
}

fv_status fv_probe(fv_shortlist shortlist, const fv_features *features, float *ranks,
                   size_t picks[FV_PROBE_PICKS], size_t *count, fv_error *err) {
    *count = FV_MIN(shortlist.count, FV_PROBE_PICKS);
    for (size_t i = 0; i < *count; i++) picks[i] = i;
    if (shortlist.count <= FV_PROBE_PICKS || features->count == 0) return FV_OK;

    FV_OWNED fv_neighbour *nearest = fv_alloc(shortlist.count * SAMPLE, sizeof *nearest);
    FV_OWNED float *votes = fv_alloc_zero(shortlist.count, sizeof *votes);
    if (!nearest || !votes) return fv_out_of_memory(err);
    sample work = {
        .shortlist = shortlist, .count = FV_MIN(features->count, SAMPLE), .nearest = nearest};
    for (size_t i = 0; i < work.count; i++)
        memcpy(work.descriptors + i * FV_SIFT_DIMENSIONS,
               features->descriptors + i * features->count / work.count * FV_SIFT_DIMENSIONS,
               FV_SIFT_DIMENSIONS);
    fv_parallel_for(shortlist.count, search_object, &work);
    for (size_t i = 0; i < work.count; i++) vote(&work, i, votes);
    for (size_t i = 0; i < FV_PROBE_PICKS; i++) {
        picks[i] = highest(i < BY_VOTES ? votes : ranks, shortlist.count);
        votes[picks[i]] = ranks[picks[i]] = -INFINITY;
    }
    return FV_OK;
}
