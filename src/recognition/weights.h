/* What each term of evidence is worth, for each choice of features. bench/calibrate fits them, and
 * writes weights_table.c; docs/recognition.md gives the method. */
#pragma once

#include "recognition/terms.h"

#include <fovea/recognition.h>

#include <math.h>
#include <stdbool.h>

/** With the FV_FEATURE_* bits, when a picture or an object has no colour. */
#define FV_WITHOUT_COLOUR 0x100U

/** What the log-odds of a name rest on, beside the best object's own terms. */
typedef enum {
    FV_DOUBT_BIAS,
    FV_DOUBT_LEAD,      /**< How far it ranks above the next object. */
    FV_DOUBT_CROWDED,   /**< A small lead among many objects. */
    FV_DOUBT_NO_RIVAL,  /**< 1 over the number of objects: with few, a lead says little. */
    FV_DOUBT_SHORTFALL, /**< How far it ranks above what the taught views reach among themselves. */
    FV_DOUBT_NO_SPREAD, /**< How little is known of that. */
    FV_DOUBT_COUNT,
} fv_doubt;

typedef struct {
    unsigned mode;
    fv_evidence rank; /**< Orders the objects for one showing. */
    fv_evidence name; /**< With `doubts`, the log-odds that the first of them is right. */
    float doubts[FV_DOUBT_COUNT];
    fv_evidence detection; /**< With `detection_bias`, the log-odds that a box is right. */
    float detection_bias;
} fv_weights;

extern const fv_weights fv_weights_table[];
extern const size_t fv_weights_count;

/** Users' descriptors have no weights here. If there is nothing else, it gives the histogram's. */
const fv_weights *fv_weights_for(unsigned features, bool grey);

float fv_weigh(const fv_evidence *weights, const fv_evidence *evidence);

/** Caps log-odds when the colour is plainly another: however well print and shape fit, they then
 *  belong to a look-alike. */
float fv_veto_by_colour(const fv_weights *weights, const fv_evidence *evidence, float log_odds);

static inline float fv_probability(float log_odds) {
    return 1 / (1 + expf(-log_odds));
}
