/* Joining what users' descriptors say with the built-in features' evidence. Both are log-odds, and
 * are added. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/recognizer.h"
#include "recognition/verdict.h"

/** As fv_verdict_for, with the descriptors' log-odds for each object of the shortlist. */
fv_status fv_custom_verdict(const fv_recognizer *recognizer, bool grey, fv_shortlist shortlist,
                            const fv_evidence *evidence, const float *opinions, fv_verdict *verdict,
                            fv_error *err);

/** The features whose evidence should place a candidate, and give the merit that it comes to
 *  fv_custom_rate with. A descriptor cannot propose places, so templates may have to. */
unsigned fv_placing_features(unsigned features);

/** Describes the likely candidates and revises their log-odds; drops the others. */
fv_status fv_custom_rate(const fv_recognizer *recognizer, fv_shortlist shortlist,
                         const fv_picture *scene, fv_candidates *candidates, fv_error *err);
