/* Affine maps of the picture plane. */
#pragma once

#include <fovea/image.h>

typedef struct {
    float x, y;
} fv_spot;

/** Takes (u, v) to origin + u * across + v * down. */
typedef struct {
    fv_spot across, down, origin;
} fv_affine;

static inline fv_spot fv_affine_apply(fv_affine map, fv_spot spot) {
    return (fv_spot){map.origin.x + spot.x * map.across.x + spot.y * map.down.x,
                     map.origin.y + spot.x * map.across.y + spot.y * map.down.y};
}

/** The factor on areas; below 0 if the map mirrors. */
static inline float fv_affine_determinant(fv_affine map) {
    return map.across.x * map.down.y - map.across.y * map.down.x;
}

/** Takes the unit square to `box`. */
static inline fv_affine fv_affine_onto(fv_box box) {
    return (fv_affine){{box.w, 0}, {0, box.h}, {box.x, box.y}};
}

/** Scales, and turns from +x toward +y, about the origin. */
fv_affine fv_affine_turn(float scale, float radians);

/** `inner`, then `outer`. */
fv_affine fv_affine_compose(fv_affine outer, fv_affine inner);
fv_affine fv_affine_invert(fv_affine map);

/** The longest axis of the unit circle's image over its shortest: 1 if shapes are kept. */
float fv_affine_stretch(fv_affine map);
