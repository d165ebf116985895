/* Paper B's geometric score (IV-A): how well matched features agree on one placement of a view. */
#pragma once

#include "base/affine.h"

#include <fovea/sift.h>

typedef struct {
    fv_keypoint taught, seen;
    uint32_t view;
    float ratio; /**< Its distance over its rival's; lower is surer. */
} fv_pair;

typedef struct {
    fv_affine map; /**< From the view's pixels to the picture's. */
    float support; /**< The sum of the pairs' Gaussian agreement. Each place counts once. */
} fv_fit;

/** The similarity that one pair implies. */
fv_affine fv_pair_similarity(const fv_pair *pair);

/** The placement that most of one view's pairs agree on. `size` is the object's mean side in the
 *  view. It is a similarity, as published, unless `affine`, which lets the object tilt. The pairs
 *  that agree are moved to the end and taken off `count`, so another call finds the next instance.
 *  There must be at least one pair; the surest come first. */
fv_fit fv_fit_take(fv_pair *pairs, size_t *count, float size, bool affine);
