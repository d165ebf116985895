/* Attention in two steps, so that a caller can pool the blobs of several frames, or drop some by
 * their depth, before they are clustered:
 *
 *     fv_blobs blobs = {0};
 *     for (int i = 0; i < 5; i++) fv_blobs_add(&frames[i], &options, &blobs, err);
 *     fv_blobs_cluster(&blobs, &options, &regions, err);
 *     fv_blobs_free(&blobs);
 */
#pragma once

#include "attention/mser.h"

#include <fovea/attention.h>

/** An MSER that stands out, in the picture's pixels. Blobs nest and overlap. */
typedef struct {
    fv_box box;
    float x, y; /**< The centroid. */
    float area;
    float score; /**< From 0 to 1. */
    int picture; /**< Which of the pictures it came from, from 0. */
} fv_blob;

typedef struct {
    fv_blob *items;
    size_t count, capacity;
    int pictures;     /**< How many were added. */
    float resolution; /**< The side of a saliency map's pixel, in the pictures' pixels. */
} fv_blobs;

/** Adds a picture's blobs to the list, which starts zeroed. On failure it is left as it was. */
fv_status fv_blobs_add(const fv_image *picture, const fv_attention_options *options,
                       fv_blobs *blobs, fv_error *err);

/** Best first. The options must be those that the blobs were added with. */
fv_status fv_blobs_cluster(const fv_blobs *blobs, const fv_attention_options *options,
                           fv_regions *regions, fv_error *err);

/** Adds the blobs of other pictures, as if by fv_blobs_add. */
fv_status fv_blobs_join(fv_blobs *blobs, const fv_blobs *more, fv_error *err);

void fv_blobs_free(fv_blobs *blobs);

/** For the detectors: adds an MSER of `map`, which covers `picture`. */
fv_status fv_blobs_append(fv_blobs *blobs, const fv_mser *mser, float score, const fv_image *map,
                          const fv_image *picture, fv_error *err);
