/* Top-down proposals from an object's SIFT features. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/pairing.h"

/** Adds a candidate for each group of pairs that agree on a placement, with its support as its
 *  merit. Only placements that lie mostly inside `picture` count. It reorders the pairs. */
fv_status fv_propose_fits(const fv_known *known, fv_pairs pairs, const fv_image *picture,
                          fv_candidates *fits, fv_error *err);

/** Sets a candidate's keypoint terms from the pairs and fits that put the object where it is. */
void fv_count_votes(fv_pairs pairs, const fv_candidates *fits, fv_candidate *candidate);
