/* Reading an image between its pixels. Positions are measured from the top left corner, as boxes
 * are, and one that lies outside takes the nearest edge's value. */
#pragma once

#include "base/maths.h"
#include "image/image.h"

/** The two pixels round a position on one axis, and the second one's weight. */
typedef struct {
    int first, second;
    float weight;
} fv_taps;

static inline fv_taps fv_taps_at(float position, int size) {
    float centred = FV_CLAMP(position - 0.5f, 0, (float)(size - 1));
    int first = (int)centred;
    return (fv_taps){first, FV_MIN(first + 1, size - 1), centred - (float)first};
}

static inline float fv_plane_blend(const fv_plane *plane, fv_taps x, fv_taps y) {
    const float *upper = fv_plane_row(plane, y.first), *lower = fv_plane_row(plane, y.second);
    float top = upper[x.first] + x.weight * (upper[x.second] - upper[x.first]);
    float bottom = lower[x.first] + x.weight * (lower[x.second] - lower[x.first]);
    return top + y.weight * (bottom - top);
}

static inline float fv_plane_sample(const fv_plane *plane, float x, float y) {
    return fv_plane_blend(plane, fv_taps_at(x, plane->width), fv_taps_at(y, plane->height));
}
