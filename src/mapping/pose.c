#include "mapping/pose.h"

fv_point2 fv_pose2_to_world(fv_pose2 pose, fv_point2 local) {
    double c = cos(pose.yaw), s = sin(pose.yaw);
    return (fv_point2){pose.x + c * local.x - s * local.y, pose.y + s * local.x + c * local.y};
}

fv_point2 fv_pose2_to_local(fv_pose2 pose, fv_point2 world) {
    double c = cos(pose.yaw), s = sin(pose.yaw);
    double dx = world.x - pose.x, dy = world.y - pose.y;
    return (fv_point2){c * dx + s * dy, c * dy - s * dx};
}

fv_pose2 fv_pose2_compose(fv_pose2 frame, fv_pose2 local) {
    fv_point2 at = fv_pose2_to_world(frame, fv_pose2_position(local));
    return (fv_pose2){at.x, at.y, fv_wrap_yaw(frame.yaw + local.yaw)};
}

fv_pose2 fv_pose2_between(fv_pose2 from, fv_pose2 to) {
    fv_point2 at = fv_pose2_to_local(from, fv_pose2_position(to));
    return (fv_pose2){at.x, at.y, fv_wrap_yaw(to.yaw - from.yaw)};
}

fv_pose2 fv_pose2_inverse(fv_pose2 pose) {
    return fv_pose2_between(pose, (fv_pose2){0});
}
