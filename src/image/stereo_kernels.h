/* Block matching, a row at a time. Everything is a byte, and a vector holds neighbouring pixels at
 * one disparity. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    FV_STEREO_RADIUS = 3, /**< Of the window. */
    FV_STEREO_ROWS = 2 * FV_STEREO_RADIUS + 1,
    FV_STEREO_MAX_COST = UINT8_MAX / FV_STEREO_ROWS, /**< Of one pixel. */
    FV_STEREO_FLAT = 128,                            /**< The slope of a plain surface. */
    /** Every row has this many bytes before it and after it, which kernels read and write. */
    FV_STEREO_MARGIN = 128,
};

/** One row of both pictures' slopes, which are what is compared. */
typedef struct {
    uint8_t *left_across, *left_down, *right_across, *right_down;
} fv_stereo_slopes;

/** A row of bytes for each disparity. */
typedef struct {
    int width, disparities;
    size_t stride;
    uint8_t *columns; /**< Costs, summed down the window's columns. */
    uint8_t *windows; /**< Those averaged across it; 255 where the match is outside the picture. */
} fv_stereo_costs;

/** For each pixel of a row. */
typedef struct {
    uint8_t *best, *cost;    /**< The first disparity with the least cost. */
    uint8_t *before, *after; /**< The costs of its two neighbours; 255 where there is none. */
    uint8_t *rival;          /**< The least cost of all others. */
    uint8_t *right_best;     /**< As `best`, for the pixels of the right picture. */
} fv_stereo_choices;

typedef struct {
    void (*grey)(const uint8_t *rgb, int width, uint8_t *grey);
    /** From three rows of grey. */
    void (*slopes)(const uint8_t *const *rows, int width, uint8_t *across, uint8_t *down);
    /** Adds a row's costs to the columns, and takes away those of `leaving`, unless it is NULL. */
    void (*slide)(const fv_stereo_costs *costs, const fv_stereo_slopes *entering,
                  const fv_stereo_slopes *leaving);
    /** Makes the windows from the columns, and chooses among them. */
    void (*choose)(const fv_stereo_costs *costs, const fv_stereo_choices *choices);
    /** Sub-pixel disparities, or FV_NO_DISPARITY. It writes `width` values and no more. */
    void (*judge)(const fv_stereo_choices *choices, int width, float uniqueness, float *disparity);
} fv_stereo_kernels;

FV_DECLARE_KERNELS(fv_stereo_kernels)
