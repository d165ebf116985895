/* How like each of a few sought objects one region of a picture is. A search asks this of many
 * regions quickly, and of a few closely. */
#pragma once

#include "recognition/recognizer.h"

/** The sought objects, and those that they could be mistaken for. It is only read once made. */
typedef struct {
    const fv_recognizer *recognizer;
    fv_loan loan;
    fv_shortlist shortlist;
    size_t *places; /**< Of each name in the shortlist. */
    size_t count;   /**< Of the names. */
} fv_panel;

/** FV_ERR_NOT_FOUND if a name is not taught. Free the panel even if this fails. */
fv_status fv_panel_create(const fv_recognizer *recognizer, const char *const *names, size_t count,
                          fv_panel *panel, fv_error *err);
void fv_panel_free(fv_panel *panel);

/** No score is lower. */
#define FV_LEAST_SCORE (-12.0f)

typedef struct {
    /** The caller's: log-odds for each name. Under FV_METHOD_PAPER they are in the order of the
     *  bag-of-features score, and above 0 if the geometric score trusts. */
    float *scores;
    float likeness; /**< The same for whichever object it is most like, sought or not. */
    fv_box box;     /**< Round the outline that was found. */
    float outline; /**< From 0 to 1: how plainly the picture shows that outline. */
    fv_appearance appearance;
    fv_image mask; /**< Of the outline, stretched over `box`. The caller frees it. */
} fv_appraisal;

/** By colour, shape and texture, in a few milliseconds, and by users' descriptors. The box lies in
 * the RGB picture. */
fv_status fv_appraise_quickly(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err);

/** By all of the recogniser's features, and by its method. It sets only the scores and likeness. */
fv_status fv_appraise_closely(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err);
