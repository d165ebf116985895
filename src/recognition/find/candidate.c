#include "recognition/find/candidate.h"

#include "base/maths.h"
#include "recognition/weights.h"

#include <stdlib.h>
#include <string.h>

fv_candidate fv_candidate_at(const fv_known *known, const fv_description *view, fv_affine pose) {
    return (fv_candidate){.known = known,
                          .view = view,
                          .pose = pose,
                          .box = fv_silhouette_box(&fv_description_look(view)->silhouette, pose)};
}

float fv_candidate_log_odds(const fv_candidate *candidate, unsigned features, bool grey_scene) {
    const fv_weights *weights = fv_weights_for(features, grey_scene || candidate->known->grey);
    float log_odds = fv_weigh(&weights->detection, &candidate->evidence) + weights->detection_bias;
    log_odds = fv_veto_by_colour(weights, &candidate->evidence, log_odds);
    if (!candidate->known->is_kind || !(features & FV_FEATURE_DINOV2)) return log_odds;
    weights = fv_weights_for(FV_FEATURE_DINOV2, false);
    return fmaxf(log_odds,
                 fv_weigh(&weights->detection, &candidate->evidence) + weights->detection_bias);
}

fv_status fv_candidates_add(fv_candidates *candidates, const fv_candidate *candidate,
                            fv_error *err) {
    if (!FV_RESERVE(candidates->items, candidates->capacity, candidates->count + 1))
        return fv_out_of_memory(err);
    candidates->items[candidates->count++] = *candidate;
    return FV_OK;
}

void fv_candidates_free(fv_candidates *candidates) {
    fv_free(candidates->items);
    *candidates = (fv_candidates){0};
}

static int best_first(const void *first, const void *second) {
    const fv_candidate *a = first, *b = second;
    if (a->merit != b->merit) return FV_ORDER(b->merit, a->merit);
    if (a->known != b->known) return strcmp(a->known->name, b->known->name);
    return a->box.x != b->box.x ? FV_ORDER(a->box.x, b->box.x) : FV_ORDER(a->box.y, b->box.y);
}

void fv_candidates_thin(fv_candidates *candidates, float overlap, size_t most) {
    fv_candidate *items = candidates->items;
    if (candidates->count) qsort(items, candidates->count, sizeof *items, best_first);
    size_t kept = 0;
    for (size_t i = 0; i < candidates->count && kept < most; i++) {
        bool covered = false;
        for (size_t j = 0; j < kept && !covered; j++)
            covered = items[j].known == items[i].known &&
                      fv_box_overlap(items[j].box, items[i].box) > overlap;
        if (!covered) items[kept++] = items[i];
    }
    candidates->count = kept;
}
