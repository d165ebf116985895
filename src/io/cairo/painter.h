/* What the cairo module exports, as `fv_cairo_painter`. */
#pragma once

#include "io/sketch.h"

typedef struct {
    fv_status (*paint)(const fv_sketch *sketch, const fv_placement *placement, fv_image *picture,
                       fv_error *err);
} fv_painter;
