/* Top-down proposals from an object's colours and edges, which need no print on it. */
#pragma once

#include "recognition/find/candidate.h"
#include "recognition/find/hot_spots.h"

/** Adds the places where one of the object's templates fits best. The search starts from its hot
 *  spots and from `leads`, which are in the coarse picture. */
fv_status fv_propose_windows(const fv_survey *scene, const fv_known *known, const fv_heat *heat,
                             const fv_boxes *leads, fv_candidates *candidates, fv_error *err);

/** 0 for a box in the coarse picture that shows enough detail, and less for a smaller one. */
float fv_size_term(fv_box box);

/** Sets the candidate's edge and contrast terms from the template that suits its box. */
void fv_rate_window(const fv_survey *scene, const fv_heat *heat, fv_candidate *candidate);
