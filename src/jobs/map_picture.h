/* A picture of a map with the robot's path on it. */
#pragma once

#include <fovea/image.h>
#include <fovea/mapping.h>

/** The path runs from a green dot to a red one. A bar gives the scale. */
fv_status fv_map_picture(const fv_grid *map, const fv_timed_pose *path, size_t count,
                         fv_image *picture, fv_error *err);

/** Where a point of the map frame lies in such a picture, as a box of no size. */
fv_box fv_map_pixel(const fv_grid *map, const fv_image *picture, fv_point2 point);
