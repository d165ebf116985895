/* Figure and ground in one window of a picture, at a small working size. */
#pragma once

#include "segment/cut.h"
#include "segment/palette.h"
#include "segment/segment.h"

typedef struct {
    fv_box window; /**< In the picture; on whole pixels. */
    fv_lab lab;
    uint16_t *bins;
    float *prior;  /**< Log-odds of being the object, before its colours are known. */
    float *ground; /**< 1 where the background is taken for granted. */
    fv_cut cut;
    fv_palette inside, outside;
} fv_figure;

/** Makes the first guess. Pixels outside the subject's box, if it has one, are background. */
fv_status fv_figure_create(const fv_subject *subject, fv_box window, fv_figure *figure,
                           fv_error *err);
void fv_figure_free(fv_figure *figure);

/** Learns the colours of both sides and cuts again, a few times. `shared`, if not NULL, holds the
 *  log-odds that other pictures give to each colour. */
fv_status fv_figure_refine(fv_figure *figure, const fv_palette *shared, fv_error *err);

/** The object's mask at the working size: one thing, without specks. It is never empty. */
fv_status fv_figure_mask(const fv_figure *figure, fv_image *mask, fv_error *err);
