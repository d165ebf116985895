/* What `find` adds for a bag or a topic: positions from depth, and on the network, publishing. */
#pragma once

#include "io/feed/camera.h"
#include "jobs/reply.h"

#include <fovea/watch.h>

typedef struct fv_ros_finder fv_ros_finder;

/** Before the first frame. It borrows the camera. */
fv_status fv_ros_finder_create(fv_ros_camera *camera, fv_ros_finder **finder, fv_error *err);
/** Accepts NULL. */
void fv_ros_finder_destroy(fv_ros_finder *finder);

/** Places and publishes what was found in the camera's frame, and adds the frame's own fields. */
fv_status fv_ros_finder_step(fv_ros_finder *finder, const fv_image *picture,
                             const fv_instances *found, fv_reply *reply, fv_error *err);

/** Adds the position of one of those, if it has one, to its `item` and to the text. */
void fv_ros_finder_report(const fv_ros_finder *finder, size_t index, json_t *item, fv_reply *reply);
