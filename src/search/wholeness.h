/* A plain object's colour and grain are often those of the furniture too. So a region counts for
 * less unless it is a whole thing: closed off by its outline, or standing free in depth. */
#pragma once

#include "search/exam.h"

/** From 0 to 1: how plainly the background lies behind the region's top and both of its sides.
 *  Below 0 if the depth picture cannot tell. */
float fv_freedom(const fv_exam *exam, const fv_appraisal *appraisal);

/** Lowers the scores that were just set, and sets `decoy_of`. */
void fv_doubt_if_part(const fv_exam *exam, fv_glimpse *glimpse);
