#include "attention/overlap.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"

#include <stdlib.h>

/* Intersection over union with a cluster's best blob: to join it, and to have a say in its box. */
static const float JOINING_OVERLAP = 0.4f, VOTING_OVERLAP = 0.6f;
/* The share of the smaller box that must be inside the larger for the two to nest. */
static const float NESTED_SHARE = 0.8f;

static int best_first(const void *a, const void *b) {
    const fv_blob *first = *(const fv_blob *const *)a, *second = *(const fv_blob *const *)b;
    int order = FV_ORDER(second->score, first->score);
    return order ? order : FV_ORDER(first, second);
}

/* Takes the first blob and those that overlap it out of the list. The box is one step of mean
 * shift from that blob's, weighted by score. */
static fv_region take_cluster(const fv_blob **blobs, size_t *count, int pictures, float *best) {
    fv_box seed = blobs[0]->box, sum = {0};
    float votes = 0, score = 0;
    size_t left = 0;
    for (int i = 0; i < pictures; i++) best[i] = 0;
    for (size_t i = 0; i < *count; i++) {
        const fv_blob *blob = blobs[i];
        float overlap = i == 0 ? 1 : fv_box_overlap(seed, blob->box);
        if (overlap < JOINING_OVERLAP)
            blobs[left++] = blob;
        else
            best[blob->picture] = FV_MAX(best[blob->picture], blob->score);
        if (overlap < VOTING_OVERLAP) continue;
        float vote = blob->score;
        sum = (fv_box){sum.x + vote * blob->box.x, sum.y + vote * blob->box.y,
                       sum.w + vote * blob->box.w, sum.h + vote * blob->box.h};
        votes += vote;
    }
    *count = left;
    for (int i = 0; i < pictures; i++) score += best[i] / (float)pictures;
    return (fv_region){fv_box_scale(sum, 1 / votes, 1 / votes), score};
}

static bool nested(fv_box a, fv_box b) {
    float smaller = FV_MIN(fv_box_area(a), fv_box_area(b));
    return fv_box_area(fv_box_intersection(a, b)) > NESTED_SHARE * smaller;
}

/* A region in or around a much better one is likely a part of it, or its halo. */
static void weaken_nested(fv_region *regions, size_t count) {
    for (size_t i = count; i-- > 0;) {
        float rival = regions[i].score;
        for (size_t k = 0; k < i; k++)
            if (regions[k].score > rival && nested(regions[i].box, regions[k].box))
                rival = regions[k].score;
        regions[i].score *= sqrtf(regions[i].score / rival);
    }
}

fv_status fv_overlap_cluster(const fv_blobs *blobs, fv_regions *regions, fv_error *err) {
    *regions = (fv_regions){0};
    size_t count = blobs->count;
    FV_OWNED const fv_blob **left = fv_alloc(count, sizeof(const fv_blob *));
    FV_OWNED float *best = fv_alloc((size_t)blobs->pictures, sizeof *best);
    if (!left || !best) return fv_out_of_memory(err);
    regions->items = fv_alloc(count, sizeof *regions->items);
    if (!regions->items) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) left[i] = &blobs->items[i];
    qsort(left, count, sizeof(const fv_blob *), best_first);
    while (count > 0)
        regions->items[regions->count++] = take_cluster(left, &count, blobs->pictures, best);
    weaken_nested(regions->items, regions->count);
    return FV_OK;
}
