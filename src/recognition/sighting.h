/* One picture of a showing, and the evidence that it gives for each object. */
#pragma once

#include "recognition/recognizer.h"

typedef struct {
    const fv_look *look;
    fv_features features;          /**< Of the object and its surroundings. */
    const fv_embedding *embedding; /**< Cut out; NULL without DINOv2. */
    const fv_vectors *vectors;     /**< Of users' descriptors. */
    const fv_picture *picture;     /**< NULL if the object's outline is known already. */
} fv_sighting;

/** A sighting, and all that it borrows. It must not be moved. */
typedef struct {
    fv_sighting sighting;
    fv_picture picture;
    fv_look look;
    fv_embedding embedding;
    fv_vectors vectors;
} fv_glance;

/** Finds the object in the picture, and describes it. Free the glance even if this fails. */
fv_status fv_glance_create(const fv_recognizer *recognizer, const fv_image *image,
                           fv_glance *glance, fv_error *err);
/** The same for the object under a mask, unless that is NULL. */
fv_status fv_glance_under_mask(const fv_recognizer *recognizer, const fv_image *image,
                               const fv_image *mask, fv_glance *glance, fv_error *err);
void fv_glance_free(fv_glance *glance);

fv_sighting fv_sighting_of_view(const fv_description *view);

/** Writes the evidence for each object of the shortlist. */
fv_status fv_sighting_examine(const fv_sighting *sighting, const fv_recognizer *recognizer,
                              fv_shortlist shortlist, fv_evidence *evidence, fv_error *err);
