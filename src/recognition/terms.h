/* The measurements that speak for an object. Each is higher for a better fit, and 0 if it was not
 * taken. weights.h says what each is worth. */
#pragma once

#include "features/appearance/appearance.h"

typedef enum {
    /* The first FV_CUE_COUNT are the cues' closeness. */
    FV_TERM_RELIT = FV_CUE_COUNT, /**< The colour cue under the lamp that suits best. */
    FV_TERM_HUE_AGREES,           /**< Below 0 only if the colour is plainly another. */
    FV_TERM_BAG,                  /**< Paper B's bag-of-features score. */
    FV_TERM_GEOMETRY,             /**< Paper B's geometric score, as a count of features. */
    FV_TERM_COVERAGE,             /**< The same, as a share of the view's features. */
    FV_TERM_LEARNED_WHOLE,        /**< Closeness of DINOv2's class tokens. */
    FV_TERM_LEARNED_MEAN,         /**< Of the means of the patches on the object. */
    FV_TERM_LEARNED_PARTS,        /**< Of each part and the most like part of the other. */
    FV_NAMING_TERMS,

    /* These need a place in a scene. */
    FV_TERM_EDGES = FV_NAMING_TERMS, /**< The template's fit. */
    FV_TERM_CONTRAST,                /**< The object's colours lie inside, and not round it. */
    FV_TERM_OUTLINE,                 /**< Edges run along the outline. */
    FV_TERM_UPRIGHT,                 /**< It stands as it was taught. */
    FV_TERM_SIZE,                    /**< Small windows fit by chance more often. */
    FV_TERM_COLOUR_LEAD,             /**< Below 0 if another object's colours fit better. */
    FV_TERM_LEARNED_COARSE,          /**< The whole frame's patches here resemble the object. */
    FV_TERM_LEARNED_CONTRAST,        /**< And those round it do not. */
    FV_TERM_LEARNED_LEAD,            /**< Below 0 if DINOv2 prefers another object. */
    FV_TERM_COUNT,
} fv_term;

typedef struct {
    float terms[FV_TERM_COUNT];
} fv_evidence;
