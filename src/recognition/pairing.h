/* Matching a picture's SIFT features with the taught ones. */
#pragma once

#include "recognition/geometry.h"
#include "recognition/recognizer.h"

/** By view, and the surest first. */
typedef struct {
    fv_pair *items;
    size_t count;
} fv_pairs;

/** One list for each object of a shortlist. */
typedef struct {
    fv_pairs *objects;
    size_t count;
} fv_pairing;

/** Keeps the matches that pass the ratio test against the background set, the rest of their own
 *  view, and the other objects. Free the pairing even if this fails. */
fv_status fv_pairing_create(const fv_recognizer *recognizer, fv_shortlist shortlist,
                            const fv_features *features, fv_pairing *pairing, fv_error *err);
void fv_pairing_free(fv_pairing *pairing);

/** The run of pairs, from `first` on, that share its view. */
fv_pairs fv_pairs_of_view(fv_pairs pairs, size_t first);

/** For qsort: the order that fv_pairs keeps. */
int fv_pair_order(const void *first, const void *second);

/** Where a fit puts the view's box. */
fv_affine fv_fit_pose(fv_fit fit, const fv_description *view);

/** Sets the terms for `matches` pairs in all, of which `support` agree on a view's placement. */
void fv_evidence_set_keypoints(fv_evidence *evidence, const fv_description *view, float matches,
                               float support);
