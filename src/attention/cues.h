/* Small maps of a picture in which objects tend to be brighter or darker than their surround. */
#pragma once

#include "image/image.h"

typedef enum {
    FV_CUE_L, /**< CIELAB, slightly blurred. */
    FV_CUE_A,
    FV_CUE_B,
    FV_CUE_SALIENCY, /**< The square root of the saliency map. */
    FV_CUE_BARRIER,  /**< How much colour must change on any path to the border, in CIELAB units. */
    FV_CUE_EDGE,     /**< The colour difference between opposite neighbours, in CIELAB units. */
    FV_CUE_COUNT
} fv_cue;

enum { FV_CUE_COLOURS = 5 * 7 * 7 };

typedef struct {
    fv_plane planes[FV_CUE_COUNT];
    fv_image colours; /**< For each pixel, its bin of L, a and b: below FV_CUE_COLOURS. */
} fv_cues;

/** Free them whether or not this fails. */
fv_status fv_cues_make(const fv_image *picture, int width, int height, fv_cues *cues,
                       fv_error *err);
void fv_cues_free(fv_cues *cues);
