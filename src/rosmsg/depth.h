/* Where things are, from a depth picture. */
#pragma once

#include "rosmsg/lens.h"

/** The depth as another camera sees it, pixel for pixel; the nearest surface wins. `pose` is the
 *  depth camera as seen in that other. */
fv_status fv_depth_register(const fv_plane *depth, const fv_lens *lens, fv_pose3 pose,
                            const fv_lens *other, fv_plane *registered, fv_error *err);

/** An object's place and extent, in metres, along the axes of the optical frame. */
typedef struct {
    fv_point3 centre, size;
} fv_place;

/** The middle of `box`, at the median of the depths inside `mask`, leaving out what shows through a
 * hollow object. The mask covers the box, at any scale. `depth` is registered to `lens`.
 * FV_ERR_NOT_FOUND if too few pixels have a reading. */
fv_status fv_depth_locate(const fv_plane *depth, const fv_lens *lens, fv_box box,
                          const fv_image *mask, fv_place *place, fv_error *err);
