/* The direction of a gradient, for kernels. */
#pragma once

#include "base/simd.h"

#include <float.h>

/** atan2 in turns, from 0 to 1, to within 0.3 degrees. Within a quadrant the angle is
 * 45 degrees + atan(t), with t = (|y| - |x|) / (|y| + |x|); a cubic stands for that arctangent. */
FV_INLINE fv_vf fv_turns(fv_vf y, fv_vf x) {
    fv_vf t = (fv_abs(y) - fv_abs(x)) / (fv_abs(y) + fv_abs(x) + FLT_MIN);
    fv_vf angle = 0.125f + t * (0.15476f - 0.03055f * t * t);
    angle = fv_select(x < 0, 0.5f - angle, angle);
    return fv_select(y < 0, 1 - angle, angle);
}
