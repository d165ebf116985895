/* Arithmetic on ROS transforms, and their passage to and from Fovea's own poses. A transform is a
 * child frame as seen in its parent: it takes points from the child to the parent. */
#pragma once

#include "rosmsg/messages.h"

#include <fovea/robot.h>

#define FV_TRANSFORM_IDENTITY ((fv_msg_transform){.rotation.w = 1})

/** Makes the rotation's length 1. False if a number is not finite, or the rotation is zero. */
bool fv_transform_normalise(fv_msg_transform *transform);

fv_msg_vector3 fv_transform_apply(fv_msg_transform transform, fv_msg_vector3 point);
/** `local`, which is given in `frame`, in the parent of `frame`. */
fv_msg_transform fv_transform_compose(fv_msg_transform frame, fv_msg_transform local);
fv_msg_transform fv_transform_invert(fv_msg_transform transform);
/** `share` of the way from one to the other, turning the short way round. */
fv_msg_transform fv_transform_blend(fv_msg_transform from, fv_msg_transform to, double share);

/** As seen from above. The yaw is that of the x axis. */
fv_pose2 fv_transform_to_pose2(fv_msg_transform transform);
fv_msg_transform fv_transform_from_pose2(fv_pose2 pose);
fv_pose3 fv_transform_to_pose3(fv_msg_transform transform);
fv_msg_transform fv_transform_from_pose3(fv_pose3 pose);

static inline fv_msg_transform fv_transform_from_pose(fv_msg_pose pose) {
    return (fv_msg_transform){{pose.position.x, pose.position.y, pose.position.z},
                              pose.orientation};
}

static inline fv_msg_pose fv_transform_to_pose(fv_msg_transform transform) {
    fv_msg_vector3 at = transform.translation;
    return (fv_msg_pose){{at.x, at.y, at.z}, transform.rotation};
}
