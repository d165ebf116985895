/* From rated candidates to detections: one for each thing in the scene. */
#pragma once

#include "recognition/find/candidate.h"

/** Each candidate's merit is its log-odds. Afterwards they are best first, repeats are gone, and
 *  those that another object explains better have lost their odds to it. */
void fv_settle(fv_candidates *candidates);
