/* What all that follow frames ask of them. */
#pragma once

#include <fovea/pursuit.h>

/** Refuses a frame that is malformed, too small, or not of the size that `first` holds. A zeroed
 *  `first` takes this frame's size. */
fv_status fv_check_next_frame(const fv_image *frame, fv_image *first, fv_error *err);
