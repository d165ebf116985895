/* Arithmetic on boxes. */
#pragma once

#include "base/maths.h"

#include <fovea/image.h>

#include <stdbool.h>

static inline float fv_box_area(fv_box box) {
    return box.w * box.h;
}

static inline bool fv_box_holds(fv_box box, float x, float y) {
    return x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
}

/** The part that both share; its area is 0 if they do not meet. */
static inline fv_box fv_box_intersection(fv_box a, fv_box b) {
    float left = FV_MAX(a.x, b.x), right = FV_MIN(a.x + a.w, b.x + b.w);
    float top = FV_MAX(a.y, b.y), bottom = FV_MIN(a.y + a.h, b.y + b.h);
    return (fv_box){left, top, FV_MAX(right - left, 0), FV_MAX(bottom - top, 0)};
}

/** The share of the smaller that lies in the larger. Neither may be empty. */
float fv_box_containment(fv_box a, fv_box b);
/** The smallest box that holds both. */
static inline fv_box fv_box_union(fv_box a, fv_box b) {
    float left = FV_MIN(a.x, b.x), right = FV_MAX(a.x + a.w, b.x + b.w);
    float top = FV_MIN(a.y, b.y), bottom = FV_MAX(a.y + a.h, b.y + b.h);
    return (fv_box){left, top, right - left, bottom - top};
}

/** The part inside a picture of this size. */
fv_box fv_box_clip(fv_box box, int width, int height);
/** The same box in a picture that was resized by these factors. */
fv_box fv_box_scale(fv_box box, float x_factor, float y_factor);
/** Moves each side outward by `margin` pixels. */
fv_box fv_box_pad(fv_box box, float margin);

/** A box in one picture as a box in a resized copy of it. */
static inline fv_box fv_box_between(fv_box box, const fv_image *from, const fv_image *to) {
    return fv_box_scale(box, (float)to->width / (float)from->width,
                        (float)to->height / (float)from->height);
}

/** Whether it reaches into the picture's outermost pixels, or past them. */
static inline bool fv_box_touches_edge(fv_box box, const fv_image *picture) {
    return box.x < 1 || box.y < 1 || box.x + box.w > (float)picture->width - 1 ||
           box.y + box.h > (float)picture->height - 1;
}
