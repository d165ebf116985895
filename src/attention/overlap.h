/* Clustering of blobs by how their boxes overlap. Unlike clustering by centres, it keeps a small
 * object apart from the large thing that it stands before. */
#pragma once

#include "attention/blobs.h"

/** A region's score is the mean, over the pictures, of its best blob in each: what shows in one
 *  frame of many fades. The regions are in no order, and some below `min_score` are left out. */
fv_status fv_overlap_cluster(const fv_blobs *blobs, float min_score, fv_regions *regions,
                             fv_error *err);
