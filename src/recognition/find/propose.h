/* From a scene to candidates with all their evidence. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/find/survey.h"

/** Proposes from the bottom up and from the top down, then looks closely at each proposal. */
fv_status fv_propose(const fv_recognizer *recognizer, fv_shortlist shortlist,
                     const fv_survey *scene, fv_candidates *candidates, fv_error *err);
