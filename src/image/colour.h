/* Colour spaces. Each call takes a grey or a colour image. */
#pragma once

#include "image/image.h"

/** Luma by Rec. 601, from 0 to 1. */
fv_status fv_to_grey_plane(const fv_image *image, fv_plane *grey, fv_error *err);

/** Three channels, whatever it had. */
fv_status fv_to_rgb(const fv_image *image, fv_image *rgb, fv_error *err);

/** CIELAB under D65: L from 0 to 100, then a and b. */
typedef struct {
    fv_plane l, a, b;
} fv_lab;

fv_status fv_to_lab(const fv_image *image, fv_lab *lab, fv_error *err);
void fv_lab_free(fv_lab *lab);
