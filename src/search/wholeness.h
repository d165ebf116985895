/* A plain object's colour and grain are often those of the furniture too. So a region counts for
 * less unless it is a whole thing: closed off by its outline, or standing free in depth. */
#pragma once

#include "search/exam.h"

/** From 0 to 1: how plainly the background lies behind the region's top and both of its sides.
 *  Below 0 if the depth picture cannot tell. */
float fv_freedom(const fv_exam *exam, const fv_appraisal *appraisal);

/** Attention may box only a label, or one face. Outlined anew in this wider box, such a part runs
 * on into the rest of its thing. */
fv_box fv_room_to_run_on(fv_box box, const fv_image *picture);
/** Whether `box` was a part, given the box of that new outline. */
bool fv_has_run_on(fv_box box, fv_box anew);

/** Lowers the scores that were just set, and sets `decoy_of`. */
void fv_doubt_if_part(const fv_exam *exam, fv_glimpse *glimpse);
