/* Peripheral attention (paper B, III-C): what stands out in a wide picture, and how far off. */
#pragma once

#include "search/exam.h"

/** Starts a glimpse for each region that could be an object. The exam's depth must be ready. */
fv_status fv_periphery_attend(fv_exam *exam, fv_error *err);

/** The depth at a position in the colour picture; 0 if there is no reading. */
float fv_periphery_reading(const fv_exam *exam, float x, float y);

/** The depth of the surface in a box of the colour picture, or 0. `mask` is stretched over the box;
 *  with NULL, the middle of the box counts. */
float fv_periphery_depth(const fv_exam *exam, fv_box box, const fv_image *mask);
