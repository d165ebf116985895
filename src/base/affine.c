#include "base/affine.h"

#include "base/maths.h"

fv_affine fv_affine_turn(float scale, float radians) {
    float cosine = scale * cosf(radians), sine = scale * sinf(radians);
    return (fv_affine){{cosine, sine}, {-sine, cosine}, {0, 0}};
}

fv_affine fv_affine_compose(fv_affine outer, fv_affine inner) {
    fv_affine linear = {outer.across, outer.down, {0, 0}};
    return (fv_affine){fv_affine_apply(linear, inner.across), fv_affine_apply(linear, inner.down),
                       fv_affine_apply(outer, inner.origin)};
}

fv_affine fv_affine_invert(fv_affine map) {
    float scale = 1 / fv_affine_determinant(map);
    fv_affine inverse = {{map.down.y * scale, -map.across.y * scale},
                         {-map.down.x * scale, map.across.x * scale},
                         {0, 0}};
    inverse.origin = fv_affine_apply(inverse, (fv_spot){-map.origin.x, -map.origin.y});
    return inverse;
}

float fv_affine_stretch(fv_affine map) {
    float turning = hypotf(map.across.x + map.down.y, map.across.y - map.down.x);
    float mirroring = hypotf(map.across.x - map.down.y, map.across.y + map.down.x);
    return (turning + mirroring) / fabsf(turning - mirroring);
}
