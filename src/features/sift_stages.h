/* The stages of fv_sift, and what passes between them. */
#pragma once

#include "features/sift_patch_kernels.h"
#include "features/sift_scan_kernels.h"

/** The blur of an octave's first level, in its own pixels (Lowe, section 3.3). */
#define FV_SIFT_BASE_SIGMA 1.6f

typedef struct {
    fv_sift_layer
        layers[FV_SIFT_LAYERS]; /**< Levels 1 and up: those that points are described in. */
    float pixel;                /**< The size of its pixels, in the picture's. */
    float origin;               /**< Where in the picture its pixel 0 lies, on each axis. */
} fv_sift_octave;

/** An extremum of the scale space, in its octave's pixels. */
typedef struct {
    float x, y, sigma, strength;
    const fv_sift_octave *octave;
    const fv_sift_layer *layer;
} fv_extremum;

typedef struct {
    fv_extremum *items;
    size_t count, capacity;
} fv_extrema;

/** Where an extremum lies in the picture. Its angle is left 0. */
static inline fv_keypoint fv_extremum_keypoint(const fv_extremum *extremum) {
    float pixel = extremum->octave->pixel, origin = extremum->octave->origin;
    return (fv_keypoint){origin + extremum->x * pixel, origin + extremum->y * pixel,
                         extremum->sigma * pixel, 0, extremum->strength};
}

/** Fills the layers of `octave` from the octave before it, or from the picture if `previous` is
 *  NULL, and appends the extrema that `options` admit. */
fv_status fv_sift_scan(const fv_image *picture, const fv_sift_options *options,
                       const fv_sift_octave *previous, const fv_sift_octave *octave,
                       fv_extrema *extrema, fv_error *err);

/** Locates a peak between samples, with `y` relative to the slice's row. Sets `x`, `y`, `sigma` and
 *  `strength`, or returns false if the peak is unstable. */
bool fv_sift_refine(const fv_sift_slice *slice, fv_sift_peak peak, fv_extremum *extremum);

/** Makes a feature for each main direction of each extremum, in order. */
fv_status fv_sift_describe(const fv_extrema *extrema, fv_features *features, fv_error *err);

/** The shares that fv_sift_describe pools gradients with. */
void fv_direction_shares_fill(fv_direction_shares *shares);
