/* What a memory teaches about users' descriptors: how much each column is worth, and which
 * distances mean "the same object". */
#pragma once

#include "recognition/known.h"

/** The log-odds of a distance d are slope * (middle - log(d + floor)). */
typedef struct {
    float *gains;
    size_t length;
    float floor, middle, slope;
    float usual;       /**< log(d + floor) between views of one object. */
    float reliability; /**< From 0 to 1: how well it tells the taught objects apart. */
} fv_scale;

typedef struct {
    unsigned features; /**< The custom ones. */
    bool alone;        /**< No built-in feature is in use. */
    fv_scale scales[FV_MAX_DESCRIPTORS];
} fv_metric;

/** Free the metric even if this fails. */
fv_status fv_metric_learn(const fv_recognition_options *options, fv_shortlist objects,
                          fv_metric *metric, fv_error *err);
void fv_metric_free(fv_metric *metric);

/** Paper A, eq. 9, over the columns of all the descriptors. */
float fv_metric_distance(const fv_metric *metric, const fv_vectors *first,
                         const fv_vectors *second);

/** That the vectors are of this object, by its nearest view. */
float fv_metric_log_odds(const fv_metric *metric, const fv_known *known, const fv_vectors *vectors);

/** Whether some descriptor finds two objects' views farther apart than one object's usually are. */
bool fv_metric_tells_apart(const fv_metric *metric, const fv_known *first, const fv_known *second);
