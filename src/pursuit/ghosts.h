/* Where something has been taken away, the picture differs from the backdrop too. Such a ghost
 * gives itself away by its outline, which is in the backdrop and not in the picture. */
#pragma once

#include "image/mask.h"
#include "pursuit/backdrop.h"

typedef struct {
    float seen,
        remembered; /**< Contrast across the outline: in the picture, and in the backdrop. */
    int length, whole_length;
} fv_outline_contrast;

/** For one of the `parts`, leaving out the stretches where it borders on `ignored`. */
fv_outline_contrast fv_measure_outline(const fv_backdrop *backdrop, const fv_image *picture,
                                       const fv_components *parts, int32_t label,
                                       const fv_image *ignored);

/** Makes ghosts part of the backdrop, and takes them out of its `foreground` mask. An object that
 *  is picked up from a table is then clear of its old place within FV_MOTION_SECONDS. */
fv_status fv_lay_ghosts(fv_backdrop *backdrop, const fv_image *picture, const fv_image *foreground,
                        fv_error *err);
