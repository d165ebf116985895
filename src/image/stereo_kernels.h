/* Stereo matching, two rows of pixels at a time. Costs are bytes, and a vector holds neighbouring
 * pixels at one disparity. */
#pragma once

#include "base/cpu.h"

#include <stddef.h>
#include <stdint.h>

enum {
    FV_STEREO_FLAT = 128,       /**< The slope of a plain surface. */
    FV_STEREO_SLOPE_LIMIT = 20, /**< Steeper slopes count as this. */
    FV_STEREO_MAX_COST = 30,    /**< Of one pixel. */
    FV_STEREO_RADIUS = 3,       /**< The window is 7 pixels wide, and 6 high. */
    FV_STEREO_SLANT = 9,        /**< The price of differing by one from the match above. */
    FV_STEREO_JUMP = 72,        /**< And by more. */
    FV_STEREO_FAN = 2,          /**< "Above" is the mean of the pixels this far to either side. */
    FV_STEREO_LEAST_LEAD = 8,   /**< Over any rival, however good the match. */
    FV_STEREO_BLIND = 12,     /**< Columns on the left, where a match has too few rivals to beat. */
    FV_STEREO_FRACTIONS = 64, /**< Of a pixel, in a disparity. */
    FV_STEREO_NONE = -1024,   /**< No disparity. */
    FV_STEREO_WITNESS_GAP = 5, /**< Pixels to the neighbours that must bear a match out. */
    FV_STEREO_WITNESSES = 2,   /**< Of those eight. */
    FV_STEREO_AGREEMENT = FV_STEREO_FRACTIONS,
    /** Every row of bytes has this many before it and after it, which kernels read and write. */
    FV_STEREO_MARGIN = 128,
};

/** One row of a picture's slopes, which are what is compared. */
typedef struct {
    uint8_t *across, *down;
} fv_stereo_slopes;

/** What a sweep down a band of the pictures holds. Every member is a row, or a row for each
 *  disparity. Kernels leave alone the vectors that lie wholly to the left of their disparity. */
typedef struct {
    int width, disparities;
    size_t stride;
    fv_stereo_slopes left[2], right[2]; /**< The two rows that enter the window. */
    /** For each disparity, the costs of the window's other two pairs of rows. */
    uint8_t *older, *newer;
    /** For each disparity, the window's cost plus that of the cheapest way to it from above; 255
     *  where the match is outside the picture. Start from all 255. */
    uint8_t *paths;
    uint8_t *best, *cost;    /**< The first disparity with the cheapest path. Start from 255. */
    uint8_t *before, *after; /**< The costs of its two neighbours; 255 where there is none. */
    uint8_t *rival;          /**< The least cost of all others. */
    uint8_t *right_best;     /**< As `best`, for the pixels of the right picture. */
    uint8_t *scratch;        /**< FV_STEREO_SCRATCH_ROWS. */
} fv_stereo_sweep;

#define FV_STEREO_SCRATCH_ROWS 5

typedef struct {
    void (*grey)(const uint8_t *rgb, int width, uint8_t *grey);
    /** Of the middle one of three rows of grey. */
    void (*slopes)(uint8_t *const *rows, int width, fv_stereo_slopes slopes);
    /** Puts the entering rows' costs in place of `older`, and renews `paths`, `best` and `cost`. */
    void (*advance)(const fv_stereo_sweep *sweep);
    /** Fills in the rest, and from it `width` disparities in fractions, or FV_STEREO_NONE. */
    void (*judge)(const fv_stereo_sweep *sweep, float uniqueness, int16_t *matches);
    /** The middle row's matches that enough neighbours agree with, in pixels; FV_NO_DISPARITY for
     *  the others. It reads FV_STEREO_WITNESS_GAP past the ends of the three rows. */
    void (*confirm)(const int16_t *const *rows, int width, float *disparity);
} fv_stereo_kernels;

FV_DECLARE_KERNELS(fv_stereo_kernels)
