/* A scene may be mainly of one thing, in a pose that no template fits. So its outline is also put
 * to the test that a showing gets. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/find/survey.h"

/** Adds the scene's main thing, with its log-odds as its merit, if it is like one of the objects.
 *  Only DINOv2 is sure enough for this; without it nothing is added. */
fv_status fv_propose_portrait(const fv_recognizer *recognizer, fv_shortlist shortlist,
                              const fv_survey *scene, fv_candidates *candidates, fv_error *err);
