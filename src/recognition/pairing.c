#include "recognition/pairing.h"

#include "base/maths.h"
#include "base/parallel.h"

#include <stdlib.h>

enum {
    /* Within one object, so that several of its views can get the same feature. */
    NEIGHBOURS = 4,
    /* The rival is the third nearest object: two look-alikes must not cancel each other. */
    RIVAL_RANK = 3,
};

typedef struct {
    fv_shortlist shortlist;
    const fv_features *features;
    float ratio;
    fv_neighbour *near; /* By object, feature and rank. */
    fv_neighbour *rivals;
    fv_pairing *pairing;
} search;

static fv_neighbour *neighbours(const search *work, size_t object, size_t feature) {
    return work->near + (object * work->features->count + feature) * NEIGHBOURS;
}

static void search_object(void *context, size_t object) {
    const search *work = context;
    fv_nearest(work->shortlist.objects[object]->keypoints, work->features->descriptors,
               work->features->count, NEIGHBOURS, neighbours(work, object, 0));
}

static int32_t rival_among_objects(const search *work, size_t feature) {
    int32_t nearest[RIVAL_RANK] = {INT32_MAX, INT32_MAX, INT32_MAX};
    for (size_t object = 0; object < work->shortlist.count; object++) {
        int32_t distance = neighbours(work, object, feature)->distance;
        for (int rank = 0; rank < RIVAL_RANK; rank++) {
            int32_t farther = FV_MAX(distance, nearest[rank]);
            nearest[rank] = FV_MIN(distance, nearest[rank]);
            distance = farther;
        }
    }
    return nearest[RIVAL_RANK - 1];
}

/* The distance of neighbour `rank` over its rival's, both squared. */
static float squared_ratio(const fv_known *known, const fv_neighbour *near, int rank,
                           int32_t rival) {
    uint32_t view = known->origins[near[rank].index].view;
    for (int other = 0; other < NEIGHBOURS && near[other].index != FV_NO_NEIGHBOUR; other++)
        if (other != rank && known->origins[near[other].index].view == view)
            rival = FV_MIN(rival, near[other].distance);
    return ((float)near[rank].distance + 1) / ((float)rival + 1);
}

int fv_pair_order(const void *first, const void *second) {
    const fv_pair *a = first, *b = second;
    if (a->view != b->view) return FV_ORDER(a->view, b->view);
    if (a->ratio != b->ratio) return FV_ORDER(a->ratio, b->ratio);
    return a->seen.x != b->seen.x ? FV_ORDER(a->seen.x, b->seen.x) : FV_ORDER(a->seen.y, b->seen.y);
}

static fv_status pair_object(void *context, size_t object, fv_error *err) {
    const search *work = context;
    const fv_known *known = work->shortlist.objects[object];
    fv_pairs *pairs = &work->pairing->objects[object];
    size_t capacity = 0;
    float limit = fv_square(work->ratio);
    for (size_t feature = 0; feature < work->features->count; feature++) {
        const fv_neighbour *near = neighbours(work, object, feature);
        int32_t rival = work->rivals[feature].distance;
        for (int rank = 0; rank < NEIGHBOURS && (float)near[rank].distance < limit * (float)rival;
             rank++) {
            fv_origin origin = known->origins[near[rank].index];
            fv_features taught = fv_description_features(&known->views[origin.view], false);
            float squared = squared_ratio(known, near, rank, rival);
            if (origin.point >= taught.count || squared >= limit) continue;
            if (!FV_RESERVE(pairs->items, capacity, pairs->count + 1)) return fv_out_of_memory(err);
            pairs->items[pairs->count++] =
                (fv_pair){taught.points[origin.point], work->features->points[feature], origin.view,
                          sqrtf(squared)};
        }
    }
    if (pairs->count) qsort(pairs->items, pairs->count, sizeof *pairs->items, fv_pair_order);
    return FV_OK;
}

fv_status fv_pairing_create(const fv_recognizer *recognizer, fv_shortlist shortlist,
                            const fv_features *features, fv_pairing *pairing, fv_error *err) {
    pairing->objects = fv_alloc_zero(shortlist.count, sizeof *pairing->objects);
    if (!pairing->objects) return fv_out_of_memory(err);
    pairing->count = shortlist.count;
    if (!recognizer->background || features->count == 0) return FV_OK;

    FV_OWNED fv_neighbour *near =
        fv_alloc(shortlist.count * features->count * NEIGHBOURS, sizeof *near);
    FV_OWNED fv_neighbour *rivals = fv_alloc(features->count, sizeof *rivals);
    if (!near || !rivals) return fv_out_of_memory(err);
    search work = {shortlist, features, recognizer->options.ratio, near, rivals, pairing};
    fv_parallel_for(shortlist.count, search_object, &work);
    fv_nearest(recognizer->background, features->descriptors, features->count, 1, rivals);
    for (size_t feature = 0; feature < features->count; feature++) {
        int32_t distance = rival_among_objects(&work, feature);
        rivals[feature].distance = FV_MIN(rivals[feature].distance, distance);
    }
    return fv_parallel_try(shortlist.count, pair_object, &work, err);
}

void fv_pairing_free(fv_pairing *pairing) {
    for (size_t i = 0; i < pairing->count; i++) fv_free(pairing->objects[i].items);
    fv_free(pairing->objects);
    *pairing = (fv_pairing){0};
}

fv_pairs fv_pairs_of_view(fv_pairs pairs, size_t first) {
    size_t end = first;
    while (end < pairs.count && pairs.items[end].view == pairs.items[first].view) end++;
    return (fv_pairs){pairs.items + first, end - first};
}

fv_affine fv_fit_pose(fv_fit fit, const fv_description *view) {
    return fv_affine_compose(fit.map, fv_affine_onto(fv_description_look(view)->box));
}

/* Chance gives a pair or two, and a few dozen leave no doubt: both ends are flattened. */
void fv_evidence_set_keypoints(fv_evidence *evidence, const fv_description *view, float matches,
                               float support) {
    const float few = 20, plenty = 40, chance = 1.5f;
    float features = (float)fv_description_features(view, false).count + few;
    float beyond_chance = FV_CLAMP(support - chance, 0, plenty);
    evidence->terms[FV_TERM_BAG] = sqrtf(FV_MIN(matches / features, 0.3f));
    evidence->terms[FV_TERM_GEOMETRY] = log1pf(beyond_chance / 2);
    evidence->terms[FV_TERM_COVERAGE] = sqrtf(FV_MIN(beyond_chance / features, 0.2f));
}
