/* SIFT features (Lowe, IJCV 2004), and matches between two pictures.
 *
 *     fv_sift_options options = fv_sift_defaults();
 *     fv_features features;
 *     if (fv_sift(&picture, &options, &features, &err) != FV_OK) puts(err.message);
 */
#pragma once

#include <fovea/image.h>

#include <stdbool.h>

#define FV_SIFT_DIMENSIONS 128

/** A descriptor is RootSIFT (Arandjelovic and Zisserman, CVPR 2012): compare two by Euclidean
 *  distance. It is scaled to this length, then rounded to bytes of at most FV_SIFT_MAX_VALUE. Its
 *  length is thus always under 256, and a dot product fits in 16 bits. */
#define FV_SIFT_NORM 250
#define FV_SIFT_MAX_VALUE 127

/** A picture with more pixels than this is never enlarged. */
#define FV_SIFT_ENLARGE_LIMIT 4194304

typedef struct {
    float x, y;     /**< In pixels; (0, 0) is the centre of the top left pixel. */
    float scale;    /**< The Gaussian's sigma, in pixels. */
    float angle;    /**< Radians in [0, 2 pi), from +x toward +y. */
    float strength; /**< Contrast at the extremum, where black to white is 1. */
} fv_keypoint;

typedef struct {
    fv_keypoint *points;
    uint8_t *descriptors; /**< FV_SIFT_DIMENSIONS bytes for each point. */
    size_t count;
} fv_features;

typedef struct {
    bool enlarge;         /**< Start from twice the size, to find the smallest features. */
    float min_contrast;   /**< Weaker extrema are dropped. */
    size_t max_features;  /**< Keep only this many, the strongest; 0 keeps all. */
    const fv_image *mask; /**< If set, keep only points where it is not 0. The picture's size. */
} fv_sift_options;

/** Enlarges, and keeps every feature with a contrast of 0.04 / 3 or more. */
FV_API fv_sift_options fv_sift_defaults(void);

/** Detects and describes the features of a grey or colour picture; a flat or tiny one has none.
 *  Their order means nothing, but is the same on every run. While it works it holds 8 bytes for
 *  each pixel, or 32 if it enlarges. Free with fv_features_free. */
FV_API fv_status fv_sift(const fv_image *picture, const fv_sift_options *options,
                         fv_features *features, fv_error *err);

FV_API void fv_features_free(fv_features *features);

typedef struct {
    uint32_t first, second; /**< Indexes into the two sets of features. */
} fv_match;

typedef struct {
    fv_match *items;
    size_t count;
} fv_matches;

/** Pairs each feature of `first` with its nearest in `second`, if that one is nearer than `ratio`
 *  (Lowe: 0.8) times the next nearest. The search is exact. There are no matches if `second` has
 *  fewer than two features. FV_ERR_ARGUMENT if a descriptor is outside the range that fv_sift
 *  makes. Free with fv_matches_free. */
FV_API fv_status fv_match_features(const fv_features *first, const fv_features *second, float ratio,
                                   fv_matches *matches, fv_error *err);

FV_API void fv_matches_free(fv_matches *matches);
