#include "recognition/known.h"

#include "base/maths.h"

#include <string.h>

enum { MOST_VIEWS_FOR_SPREAD = 24 };

const float fv_cue_floors[FV_CUE_COUNT] = {0.015f, 0.015f, 0.01f, 0.015f,
                                           0.005f, 0.08f,  0.1f,  0.01f};

/* Distances vary by factors from one kind of object to the next, so their logarithms add. */
static float closeness(float cosine, fv_cue cue) {
    return -logf(FV_MAX(1 - cosine, 0) + fv_cue_floors[cue]);
}

float fv_known_closeness(const fv_known *known, const fv_look *look, fv_cue cue) {
    float best = 0;
    for (size_t v = 0; v < known->view_count; v++) {
        const fv_look *taught = fv_description_look(&known->views[v]);
        float cosine = fv_appearance_cosine(&taught->appearance, &look->appearance, cue);
        if (taught != look) best = FV_MAX(best, cosine);
    }
    return closeness(best, cue);
}

void fv_known_compare(const fv_known *known, const fv_look *look, fv_evidence *evidence) {
    const float least_same_hue = 0.65f;
    float *terms = evidence->terms;
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        terms[cue] = fv_known_closeness(known, look, cue);
    terms[FV_TERM_HUE_AGREES] =
        FV_MIN(terms[FV_CUE_CHROMA] - closeness(least_same_hue, FV_CUE_CHROMA), 0);
}

static void measure_spread(fv_known *known) {
    size_t count = known->view_count > 1 ? FV_MIN(known->view_count, MOST_VIEWS_FOR_SPREAD) : 0;
    for (size_t v = 0; v < count; v++) {
        fv_evidence own = {0};
        fv_known_compare(known, fv_description_look(&known->views[v]), &own);
        for (int t = 0; t < FV_NAMING_TERMS; t++)
            known->spread.terms[t] += own.terms[t] / (float)count;
    }
}

static fv_status gather_keypoints(fv_known *known, fv_error *err) {
    size_t total = 0;
    for (size_t v = 0; v < known->view_count; v++)
        total += fv_description_features(&known->views[v], true).count;
    FV_OWNED uint8_t *descriptors = fv_alloc(total, FV_SIFT_DIMENSIONS);
    known->origins = fv_alloc(total, sizeof *known->origins);
    if (!descriptors || !known->origins) return fv_out_of_memory(err);
    size_t at = 0;
    for (uint32_t v = 0; v < known->view_count; v++) {
        fv_features features = fv_description_features(&known->views[v], true);
        if (features.count)
            memcpy(descriptors + at * FV_SIFT_DIMENSIONS, features.descriptors,
                   features.count * FV_SIFT_DIMENSIONS);
        for (uint32_t i = 0; i < features.count; i++) known->origins[at++] = (fv_origin){v, i};
    }
    return fv_descriptor_set_create(descriptors, total, &known->keypoints, err);
}

fv_status fv_known_prepare(fv_known *known, fv_error *err) {
    known->grey = true;
    for (size_t v = 0; v < known->view_count; v++)
        known->grey = known->grey && fv_description_look(&known->views[v])->grey;
    measure_spread(known);
    return gather_keypoints(known, err);
}

void fv_known_free(fv_known *known) {
    for (size_t v = 0; v < known->view_count; v++) fv_description_free(&known->views[v]);
    fv_free(known->views);
    fv_free(known->origins);
    fv_descriptor_set_destroy(known->keypoints);
    *known = (fv_known){0};
}

fv_evidence fv_evidence_of_good_match(void) {
    const float cosines[FV_CUE_COUNT] = {0.97f, 0.96f, 0.99f, 0.97f, 0.99f, 0.85f, 0.8f, 0.98f};
    fv_evidence evidence = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        evidence.terms[cue] = closeness(cosines[cue], cue);
    return evidence;
}
