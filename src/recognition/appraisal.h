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

/** FV_ERR_NOT_FOUND if a name is not taught. Free the panel even if this fails. With no recogniser,
 *  it has no names, and nothing is like anything. */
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
    float outline;  /**< From 0 to 1: how plainly the picture shows that outline. */
    fv_appearance appearance;
    fv_image mask; /**< Of the outline, stretched over `box`. The caller frees it. */
} fv_appraisal;

/** By colour, shape and texture, in a few milliseconds, and by users' descriptors. The box lies in
 *  the RGB picture. If the appraisal has a mask already, for that box, no outline is looked for. */
fv_status fv_appraise_quickly(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err);

/** After that, by all of the recogniser's features, under the same outline. FV_METHOD_PAPER takes
 *  all that is in the box. It sets only the scores and the likeness. */
fv_status fv_appraise_closely(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err);

/** Raises the scores to those of fv_find about the appraisal's box. That is slow, but it needs no
 *  outline, so it can mend a box round a part of the object, or round the object and more. */
fv_status fv_appraise_by_finding(const fv_panel *panel, const fv_image *picture,
                                 fv_appraisal *appraisal, fv_error *err);
