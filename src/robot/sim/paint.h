/* The pictures that cover generated surfaces. All but the label repeat without a seam. */
#pragma once

#include "base/random.h"

#include <fovea/robot.h>

typedef enum {
    FV_PAINT_GRAIN, /**< Nearly white and faintly mottled, to be tinted. */
    FV_PAINT_WOOD,  /**< Likewise, with streaks. */
    FV_PAINT_FLOOR, /**< Boards, two metres square. */
    FV_PAINT_WALL,  /**< Papered from floor to ceiling, with a skirting board. */
    FV_PAINT_LABEL  /**< Shapes and lettering on a ground of the given colour. */
} fv_paint;

fv_status fv_paint_picture(fv_paint paint, uint64_t seed, fv_point3 colour, fv_image *picture,
                           fv_error *err);

/** A colour of any hue, from 0 to 1. */
fv_point3 fv_random_colour(fv_random *random, float saturation, float brightness);
