/* What the published methods learn from a whole memory. */
#pragma once

#include "recognition/recognizer.h"

typedef struct {
    size_t object;
    const fv_description *description;
    fv_histogram weighted;     /**< A, eq. 7. */
    fv_neighbour *backgrounds; /**< B, IV-A: each feature's nearest in the background set. */
} fv_paper_view;

struct fv_paper_model {
    fv_paper_view *views; /**< The rows of A's matrix F, by object. */
    size_t view_count;
    fv_histogram gains; /**< w / m of eq. 8. */
    size_t votes;       /**< M. */
    bool by_keypoints;  /**< A, III-C: SIFT stands in for the combined descriptor. */
    float limit;        /**< Where novelty begins: above this distance, or below these matches. */
};

fv_histogram fv_paper_weigh(const fv_paper_model *model, const fv_histogram *histogram);

/** The L1 distance of eq. 9, with users' descriptors as further columns; or the number of matching
 * keypoints. */
fv_status fv_paper_measure(const fv_recognizer *recognizer, const fv_paper_model *model,
                           const fv_histogram *weighted, const fv_features *features,
                           const fv_vectors *vectors, const fv_paper_view *view, float *measure,
                           fv_error *err);
