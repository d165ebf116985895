/* DINOv2 in a scene, as the papers' periphery and fovea: the whole frame's coarse patches say where
 * to look, and the best places are cropped and described again. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/find/survey.h"

/** For each of the scene's patches, the cosine with the object's most like part. */
fv_status fv_resemblance_create(const fv_survey *scene, const fv_known *known,
                                fv_plane *resemblance, fv_error *err);

/** Sets the candidate's terms for how the patches under it, and round it, resemble its object. */
void fv_rate_resemblance(const fv_survey *scene, const fv_plane *resemblance,
                         fv_candidate *candidate);

/** Describes the most promising places, sets the learned terms of every candidate that lies at one,
 *  and drops the other candidates. */
fv_status fv_look_closely(const fv_model *model, const fv_survey *scene, fv_shortlist shortlist,
                          fv_candidates *candidates, fv_error *err);
