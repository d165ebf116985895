/* A coarse colour histogram, enough to tell whether two outlines hold the same thing. */
#pragma once

#include "image/image.h"

enum { FV_SIGNATURE_LEVELS = 5 };

typedef struct {
    float shares[FV_SIGNATURE_LEVELS * FV_SIGNATURE_LEVELS * FV_SIGNATURE_LEVELS];
} fv_signature;

/** An object in a colour picture. */
typedef struct {
    const fv_image *picture;
    const fv_image *mask; /**< At the picture's size, or NULL. Only what is in the box counts. */
    fv_box box;
} fv_outline;

fv_signature fv_signature_of(fv_outline outline);

/** The Bhattacharyya coefficient, from 0 to 1. */
float fv_signature_likeness(const fv_signature *a, const fv_signature *b);

/** Moves `mean` toward `sample`, by the share `rate`. */
void fv_signature_mix(fv_signature *mean, const fv_signature *sample, float rate);
