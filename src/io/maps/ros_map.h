/* How a ROS map looks as a picture. */
#pragma once

#include <fovea/image.h>
#include <fovea/map_file.h>

/** One grey pixel for each cell, with the highest y on top: obstacles black, free space white. */
fv_status fv_map_to_image(const fv_grid *map, fv_image *grey, fv_error *err);

/** FV_ERR_EXISTS if `file` holds anything, unless `map` is a map's YAML file: a new map may replace
 *  an earlier one and the files that are named after it, and no others. */
fv_status fv_map_spare_file(const char *map, const char *file, fv_error *err);

/** The picture that the map's YAML file names. Free it with fv_free. */
fv_status fv_map_image_path(const char *path, char **image_path, fv_error *err);
