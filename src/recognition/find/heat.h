/* Colour back-projection (Swain and Ballard, 1991): how much likelier each pixel's colour is on an
 * object than in the scene at large. */
#pragma once

#include "recognition/find/survey.h"

#define FV_FULL_HEAT 255

typedef struct {
    uint32_t *sums; /**< (width + 1) x (height + 1): of all the heat above and to the left. */
    int width, height;
    float weight; /**< Of its contrast in a window's merit, where a perfect fit of edges is 1. */
} fv_heat;

fv_status fv_heat_create(const fv_survey *scene, const fv_known *known, fv_heat *heat,
                         fv_error *err);
/** The same from how much each of the scene's patches resembles the object. */
fv_status fv_heat_from_resemblance(const fv_survey *scene, const fv_plane *resemblance,
                                   fv_heat *heat, fv_error *err);
void fv_heat_free(fv_heat *heat);

static inline size_t fv_heat_pitch(const fv_heat *heat) {
    return (size_t)heat->width + 1;
}

/** `top` and `bottom` are offsets of rows. */
static inline float fv_heat_sum(const fv_heat *heat, size_t left, size_t top, size_t right,
                                size_t bottom) {
    const uint32_t *sums = heat->sums;
    return (float)(int32_t)(sums[bottom + right] - sums[bottom + left] - sums[top + right] +
                            sums[top + left]);
}

/** The mean heat, from 0 to 1, of each of a window's cells, and of a ring round the window. */
void fv_heat_grid(const fv_heat *heat, fv_box window, float cells[FV_GRID_CELLS], float *ring);
