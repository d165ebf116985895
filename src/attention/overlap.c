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

/* The blobs, best first. Their edges lie in rows, so that one is compared with many at a time. */
typedef struct {
    const fv_blob **blobs;
    float *left, *top, *right, *bottom, *shared;
    size_t count;
} ranking;

enum { RANKING_ROWS = 5 };

static void measure_shared_areas(ranking all, size_t seed) {
    const float *restrict left = all.left, *restrict top = all.top;
    const float *restrict right = all.right, *restrict bottom = all.bottom;
    float *restrict shared = all.shared;
    for (size_t i = seed; i < all.count; i++) {
        float width = FV_MIN(right[seed], right[i]) - FV_MAX(left[seed], left[i]);
        float height = FV_MIN(bottom[seed], bottom[i]) - FV_MAX(top[seed], top[i]);
        shared[i] = FV_MAX(width, 0) * FV_MAX(height, 0);
    }
}

/* Takes the seed and the blobs that overlap it out of the ranking. The box is one step of mean
 * shift from the seed's, weighted by score. */
static fv_region take_cluster(ranking all, size_t seed, int pictures, float *best) {
    fv_box seed_box = all.blobs[seed]->box, sum = {0};
    float votes = 0, score = 0, least_shared = JOINING_OVERLAP * fv_box_area(seed_box);
    for (int i = 0; i < pictures; i++) best[i] = 0;
    measure_shared_areas(all, seed);
    for (size_t i = seed; i < all.count; i++) {
        if ((all.shared[i] < least_shared && i != seed) || !all.blobs[i]) continue;
        const fv_blob *blob = all.blobs[i];
        float overlap = i == seed ? 1 : fv_box_overlap(seed_box, blob->box);
        if (overlap < JOINING_OVERLAP) continue;
        all.blobs[i] = NULL;
        best[blob->picture] = FV_MAX(best[blob->picture], blob->score);
        if (overlap < VOTING_OVERLAP) continue;
        float vote = blob->score;
        sum = (fv_box){sum.x + vote * blob->box.x, sum.y + vote * blob->box.y,
                       sum.w + vote * blob->box.w, sum.h + vote * blob->box.h};
        votes += vote;
    }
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

static ranking rank(const fv_blobs *blobs, const fv_blob **order, float *rows) {
    size_t count = blobs->count;
    for (size_t i = 0; i < count; i++) order[i] = &blobs->items[i];
    qsort(order, count, sizeof(const fv_blob *), best_first);
    ranking all = {.blobs = order, .count = count};
    float **parts[RANKING_ROWS] = {&all.left, &all.top, &all.right, &all.bottom, &all.shared};
    for (size_t i = 0; i < RANKING_ROWS; i++) *parts[i] = rows + i * count;
    for (size_t i = 0; i < count; i++) {
        fv_box box = order[i]->box;
        all.left[i] = box.x;
        all.top[i] = box.y;
        all.right[i] = box.x + box.w;
        all.bottom[i] = box.y + box.h;
    }
    return all;
}

fv_status fv_overlap_cluster(const fv_blobs *blobs, float min_score, fv_regions *regions,
                             fv_error *err) {
    *regions = (fv_regions){0};
    FV_OWNED const fv_blob **order = fv_alloc(blobs->count, sizeof(const fv_blob *));
    FV_OWNED float *rows = fv_alloc(blobs->count, RANKING_ROWS * sizeof *rows);
    FV_OWNED float *best = fv_alloc((size_t)blobs->pictures, sizeof *best);
    if (!order || !rows || !best) return fv_out_of_memory(err);
    regions->items = fv_alloc(blobs->count, sizeof *regions->items);
    if (!regions->items) return fv_out_of_memory(err);
    ranking all = rank(blobs, order, rows);
    for (size_t seed = 0; seed < all.count; seed++) {
        if (!order[seed]) continue;
        /* No region scores above its seed. */
        if (order[seed]->score < min_score) break;
        fv_region region = take_cluster(all, seed, blobs->pictures, best);
        if (region.score >= min_score) regions->items[regions->count++] = region;
    }
    weaken_nested(regions->items, regions->count);
    return FV_OK;
}
