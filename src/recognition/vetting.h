/* Pictures gathered from the web include mislabelled ones and cartoons (paper B, VI-A). */
#pragma once

#include "recognition/lesson.h"

/** From 0 to 1: how much of the object is painted in flat colour, with no shading or noise. */
float fv_flatness(const fv_view *view);

/** Gives a reason to each of the lesson's examples that does not belong with the rest. One whose
 *  object the teacher has pointed out is never doubted. */
fv_status fv_vet(fv_lesson *lesson, const fv_example *examples, fv_error *err);
