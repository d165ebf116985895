/* Small things that stand out in depth, whatever their colour: a wooden block on a wooden floor. */
#pragma once

#include <fovea/robot.h>

typedef struct {
    fv_box box;    /**< In the depth picture. */
    fv_image mask; /**< Stretched over the box. */
} fv_bump;

typedef struct {
    fv_bump *items;
    size_t count;
} fv_bumps;

/** Free them even if this fails. */
fv_status fv_bumps_find(const fv_shot *depth, fv_bumps *bumps, fv_error *err);
void fv_bumps_free(fv_bumps *bumps);
