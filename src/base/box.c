#include "base/box.h"

float fv_box_overlap(fv_box a, fv_box b) {
    float shared = fv_box_area(fv_box_intersection(a, b));
    return shared > 0 ? shared / (fv_box_area(a) + fv_box_area(b) - shared) : 0;
}

float fv_box_containment(fv_box a, fv_box b) {
    return fv_box_area(fv_box_intersection(a, b)) / FV_MIN(fv_box_area(a), fv_box_area(b));
}

fv_box fv_box_clip(fv_box box, int width, int height) {
    return fv_box_intersection(box, (fv_box){0, 0, (float)width, (float)height});
}

fv_box fv_box_scale(fv_box box, float x_factor, float y_factor) {
    return (fv_box){box.x * x_factor, box.y * y_factor, box.w * x_factor, box.h * y_factor};
}

fv_box fv_box_pad(fv_box box, float margin) {
    return (fv_box){box.x - margin, box.y - margin, box.w + 2 * margin, box.h + 2 * margin};
}
