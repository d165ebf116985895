/* A place where an object may be. */
#pragma once

#include "recognition/known.h"

typedef struct {
    const fv_known *known;
    const fv_description *view; /**< The one that fits. */
    fv_affine pose;             /**< Of that view. */
    fv_box box;
    const fv_known *rival; /**< In a close call; else NULL. */
    fv_evidence evidence;
    float merit; /**< Each stage orders by its own; in the end it is the log-odds. */
    bool trusted;
} fv_candidate;

typedef struct {
    fv_candidate *items;
    size_t count, capacity;
} fv_candidates;

/** Puts the box round the view at this pose. The evidence is left empty. */
fv_candidate fv_candidate_at(const fv_known *known, const fv_description *view, fv_affine pose);

/** That it is right, by the terms of these features. */
float fv_candidate_log_odds(const fv_candidate *candidate, unsigned features, bool grey_scene);

fv_status fv_candidates_add(fv_candidates *candidates, const fv_candidate *candidate,
                            fv_error *err);
void fv_candidates_free(fv_candidates *candidates);

/** Orders them by merit, and drops each that overlaps a better one of its object by more than
 *  `overlap`, and all past the first `most`. */
void fv_candidates_thin(fv_candidates *candidates, float overlap, size_t most);
