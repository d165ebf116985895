/* Clustering of blobs by their centres, as in paper A, II-A. */
#pragma once

#include "attention/blobs.h"

#include <stdbool.h>

/** The kernel width of eq. 1, no less than `least`, that makes each centre likeliest under the
 *  density of the others. */
float fv_parzen_sigma(const fv_blob *blobs, size_t count, float least);

/** Eq. 2: sets `outlier` for each blob whose centre lies where the density is low. */
fv_status fv_parzen_outliers(const fv_blob *blobs, size_t count, float sigma, bool *outlier,
                             fv_error *err);

/** Drops the outliers, and joins the blobs whose centres climb by mean shift to the same peak. A
 *  region has their common box and their best score. The regions are in no order. */
fv_status fv_parzen_cluster(const fv_blobs *blobs, fv_regions *regions, fv_error *err);
