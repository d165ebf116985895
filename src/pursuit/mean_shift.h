/* The tracker of paper A, II-B: mean shift on a joint colour-texture histogram (its reference 16),
 * with the motion-history image to fall back on. */
#pragma once

#include <fovea/pursuit.h>

typedef struct fv_mean_shift fv_mean_shift;

/** Destroy `tracker` even after a failure, if it was set. */
fv_status fv_mean_shift_create(const fv_image *frame, fv_box box, fv_mean_shift **tracker,
                               fv_error *err);
fv_status fv_mean_shift_update(fv_mean_shift *tracker, const fv_image *frame, fv_track *track,
                               fv_error *err);
/** Accepts NULL. */
void fv_mean_shift_destroy(fv_mean_shift *tracker);
