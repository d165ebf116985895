/* Maps and trajectories on disk, in the forms that ROS tools read. */
#pragma once

#include <fovea/mapping.h>

/** Reads a ROS map: a YAML file that names a PGM or PNG picture, in trinary, scale or raw mode.
 *  Free the map with fv_grid_free. In a trinary map grey 205 is always unknown; where the file's
 *  free_thresh would make it free, `warning` says so, and otherwise it gets an empty message.
 *  `warning` may be NULL. */
FV_API fv_status fv_map_load(const char *path, fv_grid *map, fv_error *warning, fv_error *err);

/** Writes a trinary ROS map, by the grid's thresholds: the YAML file at `path`, and a picture
 *  beside it whose name ends in .pgm instead. */
FV_API fv_status fv_map_save(const char *path, const fv_grid *map, fv_error *err);

/** Writes one line for each pose in the TUM format, `time x y z qx qy qz qw`. */
FV_API fv_status fv_trajectory_save(const char *path, const fv_timed_pose *poses, size_t count,
                                    fv_error *err);
