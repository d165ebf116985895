/* From the evidence for each object to a name, or to "unknown". */
#pragma once

#include "recognition/known.h"
#include "recognition/weights.h"

typedef struct {
    size_t best;           /**< In the shortlist. */
    const fv_known *rival; /**< In a close call; else NULL. */
    float doubts[FV_DOUBT_COUNT];
    float log_odds;
} fv_verdict;

/** There is evidence for each object of the shortlist, which is not empty. */
fv_verdict fv_verdict_reach(const fv_weights *weights, fv_shortlist shortlist,
                            const fv_evidence *evidence);

/** The same, by the weights that suit these features and each object. `grey` is the showing's. */
fv_verdict fv_verdict_for(unsigned features, bool grey, fv_shortlist shortlist,
                          const fv_evidence *evidence);

/** Whether the views of two objects are as like each other as each one's are among themselves. */
bool fv_are_twins(const fv_weights *weights, const fv_known *first, const fv_known *second);

/** How far a twin may rank below a good match. */
float fv_twin_leeway(const fv_weights *weights);
