/* What a node that maps or localises tells the network: SPACE/map, map -> odom on SPACE/tf, and
 * SPACE/fovea/path. Times are by the robot's clock, and the frame is "map". */
#pragma once

#include "dds/node.h"

#include <fovea/mapping.h>

typedef struct {
    fv_dds_writer *grid, *tf, *path;
} fv_map_topics;

/** `space` is "" or such as "/robot1". The writers belong to the node. */
fv_status fv_map_topics_open(fv_dds_node *node, const char *space, fv_map_topics *topics,
                             fv_error *err);

/** Cells go out as -1, 0 and 100, since Nav2 takes anything under 100 for free. */
fv_status fv_publish_grid(const fv_map_topics *topics, double time, const fv_grid *grid,
                          fv_error *err);

/** The transform that takes `odometry` to `pose`. It is stamped a little ahead, as AMCL's is, so
 *  that others can place their newest data. */
fv_status fv_publish_correction(const fv_map_topics *topics, double time,
                                const char *odometry_frame, fv_pose2 pose, fv_pose2 odometry,
                                fv_error *err);

/** A long path is thinned, and keeps its last pose. */
fv_status fv_publish_path(const fv_map_topics *topics, const fv_timed_pose *poses, size_t count,
                          fv_error *err);
