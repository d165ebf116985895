/* The colours that a batch of a camera's rays see. */
#pragma once

#include "robot/sim/stage.h"

enum { FV_BATCH = 256 };

typedef struct {
    fv_point3 colour; /**< sRGB, from 0 to 255 or a little over. */
    uint32_t region;  /**< Changes at the edge of a surface or of a shadow. */
} fv_sample;

/** `count` is at most FV_BATCH. The rays have a depth of 1, and a pixel is 1 / `focal` wide. */
void fv_shade(const fv_stage *stage, const fv_ray *rays, size_t count, float focal,
              fv_sample *samples);
