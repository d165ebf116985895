/* Small things that stand out in depth, whatever their colour: a wooden block on a wooden floor. */
#pragma once

#include <fovea/attention.h>
#include <fovea/robot.h>

/** In the depth picture's pixels. Their scores are 0. */
fv_status fv_bumps_find(const fv_shot *depth, fv_regions *bumps, fv_error *err);
