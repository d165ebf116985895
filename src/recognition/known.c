#include "recognition/known.h"

#include "base/maths.h"

#include <string.h>

enum { MOST_VIEWS_FOR_SPREAD = 24 };

const float fv_cue_floors[FV_CUE_COUNT] = {0.015f, 0.015f, 0.01f, 0.015f, 0.005f,
                                           0.08f,  0.1f,   0.01f, 0.05f};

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

/* `as_taught` is the closeness under the light of the lesson. */
static float closeness_relit(const fv_known *known, const fv_look *look, fv_cue cue,
                             float as_taught) {
    float best = 0;
    for (const fv_description *view = known->views; view < known->views + known->view_count; view++)
        if (fv_description_look(view) != look)
            best = fmaxf(best, fv_relit_cosine(fv_description_relit(view), &look->appearance, cue));
    return fmaxf(closeness(best, cue), as_taught);
}

void fv_known_compare(const fv_known *known, const fv_look *look, fv_evidence *evidence) {
    const float least_same_hue = 0.68f;
    float *terms = evidence->terms;
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        terms[cue] = fv_known_closeness(known, look, cue);
    terms[FV_TERM_RELIT] = closeness_relit(known, look, FV_CUE_COLOUR, terms[FV_CUE_COLOUR]);
    float hue = closeness_relit(known, look, FV_CUE_VIVID, terms[FV_CUE_VIVID]);
    terms[FV_TERM_HUE_AGREES] = fminf(hue - closeness(least_same_hue, FV_CUE_VIVID), 0);
}

float fv_known_likeness(const fv_known *known, const fv_embedding *embedding, fv_part part) {
    float best = 0;
    for (size_t v = 0; v < known->view_count; v++) {
        const fv_embedding *taught = fv_description_embedding(&known->views[v], part);
        if (taught != embedding) best = fmaxf(best, fv_embedding_likeness(taught, embedding));
    }
    return best;
}

static void set_learned(fv_evidence *evidence, float whole, float mean, float parts) {
    evidence->terms[FV_TERM_LEARNED_WHOLE] = -logf(FV_MAX(1 - whole, 0) + FV_CLASS_TOKEN_FLOOR);
    evidence->terms[FV_TERM_LEARNED_MEAN] = -logf(FV_MAX(1 - mean, 0) + FV_PATCH_TOKEN_FLOOR);
    evidence->terms[FV_TERM_LEARNED_PARTS] = -logf(FV_MAX(1 - parts, 0) + FV_PATCH_TOKEN_FLOOR);
}

void fv_known_compare_learned(const fv_known *known, const fv_embedding *embedding, fv_part part,
                              fv_evidence *evidence) {
    /* Parts cost a hundred times as much, so they are compared only for the likeliest views. */
    float least = fv_known_likeness(known, embedding, part) - 0.03f, whole = 0, mean = 0, parts = 0;
    for (size_t v = 0; v < known->view_count; v++) {
        const fv_embedding *taught = fv_description_embedding(&known->views[v], part);
        if (taught == embedding) continue;
        whole = fmaxf(whole, fv_token_cosine(&taught->whole, &embedding->whole));
        mean = fmaxf(mean, fv_token_cosine(&taught->mean, &embedding->mean));
        if (fv_embedding_likeness(taught, embedding) >= least)
            parts = fmaxf(parts, fv_embedding_parts_cosine(taught, embedding));
    }
    set_learned(evidence, whole, mean, parts);
}

fv_evidence fv_known_compare_view(const fv_known *known, const fv_description *view) {
    fv_evidence evidence = {0};
    fv_known_compare(known, fv_description_look(view), &evidence);
    const fv_embedding *embedding = fv_description_embedding(view, FV_PART_CUT_OUT);
    if (embedding && fv_description_embedding(known->views, FV_PART_CUT_OUT))
        fv_known_compare_learned(known, embedding, FV_PART_CUT_OUT, &evidence);
    return evidence;
}

static void measure_spread(fv_known *known) {
    size_t count = known->view_count > 1 ? FV_MIN(known->view_count, MOST_VIEWS_FOR_SPREAD) : 0;
    for (size_t v = 0; v < count; v++) {
        fv_evidence own = fv_known_compare_view(known, &known->views[v]);
        for (int t = 0; t < FV_NAMING_TERMS; t++)
            known->spread.terms[t] += own.terms[t] / (float)count;
    }
}

/* Two specimens of a kind: DINOv2 sees the same thing, in plainly different colours. */
static bool are_specimens(const fv_description *a, const fv_description *b) {
    const float same_thing = 0.6f, other_hue = 0.6f;
    return fv_embedding_likeness(fv_description_embedding(a, FV_PART_CUT_OUT),
                                 fv_description_embedding(b, FV_PART_CUT_OUT)) > same_thing &&
           fv_appearance_cosine(&fv_description_look(a)->appearance,
                                &fv_description_look(b)->appearance, FV_CUE_VIVID) < other_hue;
}

/* It takes three, since one thing's front and back may differ. */
static bool shows_a_kind(const fv_known *known) {
    const fv_description *views = known->views;
    size_t count = fv_description_embedding(views, FV_PART_CUT_OUT)
                       ? FV_MIN(known->view_count, MOST_VIEWS_FOR_SPREAD)
                       : 0;
    for (size_t a = 0; a < count; a++)
        for (size_t b = 0; b < a; b++) {
            if (!are_specimens(&views[a], &views[b])) continue;
            for (size_t c = 0; c < b; c++)
                if (are_specimens(&views[a], &views[c]) && are_specimens(&views[b], &views[c]))
                    return true;
        }
    return false;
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
    known->is_kind = shows_a_kind(known);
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
    const float cosines[FV_CUE_COUNT] = {0.97f, 0.96f, 0.99f, 0.97f, 0.99f,
                                         0.85f, 0.8f,  0.98f, 0.98f};
    fv_evidence evidence = {0};
    for (fv_cue cue = 0; cue < FV_CUE_COUNT; cue++)
        evidence.terms[cue] = closeness(cosines[cue], cue);
    evidence.terms[FV_TERM_RELIT] = evidence.terms[FV_CUE_COLOUR];
    set_learned(&evidence, 0.9f, 0.95f, 0.9f);
    return evidence;
}
