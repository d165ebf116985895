/* The default tracker. A correlation filter and a colour model find the object's place. A second
 * filter reads a log-polar patch, in which growing and turning are shifts too.
 *
 * The object's looks are kept twice. The recent ones keep up as it turns, and so can be led astray
 * by whatever slides in front of it. The lasting ones learn only what they already half recognise,
 * and take over when they find the object somewhere else. */
#pragma once

#include <fovea/pursuit.h>

typedef struct fv_correlation fv_correlation;

/** Frames have 3 channels. Free the tracker with fv_free. */
fv_status fv_correlation_create(const fv_image *frame, fv_box box, fv_correlation **tracker,
                                fv_error *err);
fv_status fv_correlation_update(fv_correlation *tracker, const fv_image *frame, fv_track *track,
                                fv_error *err);
