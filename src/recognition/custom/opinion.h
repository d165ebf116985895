/* Joining what users' descriptors say with the built-in features' evidence. Both are log-odds, and
 * are added. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/recognizer.h"
#include "recognition/verdict.h"

/** Writes the descriptors' log-odds for each object of the shortlist: 0 if there are none. */
void fv_custom_opinions(const fv_metric *metric, fv_shortlist shortlist, const fv_vectors *vectors,
                        float *opinions);

/** What orders the objects for one showing, by built-in and custom `features` together. */
float fv_joint_rank(unsigned features, bool grey, const fv_evidence *evidence, float opinion);

/** As fv_verdict_for, and the same if no feature is custom. */
fv_status fv_joint_verdict(unsigned features, bool grey, fv_shortlist shortlist,
                           const fv_evidence *evidence, const float *opinions, fv_verdict *verdict,
                           fv_error *err);

/** The features whose evidence should place a candidate, and give the merit that it comes to
 *  fv_custom_rate with. A descriptor cannot propose places, so templates may have to. */
unsigned fv_placing_features(unsigned features);

/** Describes the likely candidates and revises their log-odds; drops the others. */
fv_status fv_custom_rate(const fv_recognizer *recognizer, fv_shortlist shortlist,
                         const fv_picture *scene, fv_candidates *candidates, fv_error *err);
