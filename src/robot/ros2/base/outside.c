#include "robot/ros2/base/outside.h"

#include "mapping/pose.h"

#include <stdio.h>
#include <string.h>

fv_status fv_outside_open(fv_dds_node *node, const fv_robot_setup *setup, fv_whereabouts *where,
                          fv_outside *outside, fv_error *err) {
    *outside = (fv_outside){.where = where};
    if (setup->nav2)
        FV_TRY(fv_dds_advertise_in(node, setup->space, setup->topics[FV_TOPIC_GOAL],
                                   FV_MSG(pose_stamped), FV_QOS_RELIABLE(1), &outside->goals, err));
    if (!setup->nav2 && !setup->outside_map) return FV_OK;
    return fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_MAP],
                               FV_MSG(occupancy_grid), FV_QOS_LATCHED(1), &outside->maps, err);
}

void fv_outside_free(fv_outside *outside) {
    const double flush_seconds = 0.5;
    fv_outside_navigate(outside, NULL, NULL);
    if (outside->goals) fv_dds_flush(outside->goals, flush_seconds);
    fv_grid_free(&outside->map);
}

static fv_status hear_map(fv_outside *outside, const fv_msg_occupancy_grid *message,
                          fv_error *err) {
    const fv_msg_map_meta_data *info = &message->info;
    size_t cells = (size_t)info->width * info->height;
    fv_msg_transform origin = fv_transform_from_pose(info->origin);
    if (cells == 0 || cells != message->data.count || cells > FV_MAX_CELLS ||
        !fv_transform_normalise(&origin))
        return fv_fail(err, FV_ERR_FORMAT, "the map's size or origin makes no sense");
    fv_grid map;
    FV_TRY(fv_grid_create((int)info->width, (int)info->height, info->resolution,
                          fv_transform_to_pose2(origin), &map, err));
    const int8_t certain = 100;
    for (size_t i = 0; i < cells; i++) {
        int8_t cell = message->data.items[i];
        if (cell >= 0) map.cells[i] = cell < certain ? cell : certain;
    }
    fv_grid_free(&outside->map);
    outside->map = map;
    outside->version++;
    const char *frame = message->header.frame_id;
    snprintf(outside->frame, sizeof outside->frame, "%s", *frame ? frame : "map");
    return FV_OK;
}

bool fv_outside_is_ready(void *context, fv_error *why) {
    fv_outside *outside = context;
    fv_whereabouts *where = outside->where;
    fv_whereabouts_listen(where);
    fv_error cause;
    const fv_msg_occupancy_grid *message = fv_dds_receive(outside->maps);
    if (message && hear_map(outside, message, &cause) != FV_OK)
        fv_dds_reject(outside->maps, cause.message);
    if (!outside->map.cells) {
        fv_dds_explain_silence(outside->maps, why);
        return false;
    }
    fv_msg_transform correction;
    if (fv_tf_find(where->tf, outside->frame, where->odometry_frame, INFINITY, &correction) ==
        FV_TF_UNCONNECTED) {
        fv_error_set(why,
                     "tf does not place %s in %s; start the localiser, and give it a first pose",
                     where->odometry_frame, outside->frame);
        return false;
    }
    outside->correction = fv_transform_to_pose2(correction);
    if (!outside->goals || fv_dds_listeners(outside->goals)) return true;
    if (why) fv_dds_explain_unheard(outside->goals, why);
    return false;
}

static fv_status send_goal(fv_outside *outside, fv_pose2 goal, fv_error *err) {
    /* A stamp of zero asks tf for its newest. */
    fv_msg_pose_stamped message = {{.frame_id = outside->frame},
                                   fv_transform_to_pose(fv_transform_from_pose2(goal))};
    return fv_dds_publish(outside->goals, &message, err);
}

fv_status fv_outside_navigate(fv_outside *outside, const fv_pose2 *goal, fv_error *err) {
    if (goal && !fv_pose2_is_finite(*goal))
        return fv_fail(err, FV_ERR_ARGUMENT, "a goal is not a number");
    bool had_goal = outside->has_goal;
    outside->has_goal = goal;
    if (goal) return send_goal(outside, *goal, err);
    if (!had_goal) return FV_OK;
    /* The topic has no way to cancel, but a goal where the robot stands ends the one before. */
    fv_whereabouts *where = outside->where;
    fv_msg_transform here;
    fv_whereabouts_listen(where);
    if (fv_tf_find(where->tf, where->odometry_frame, where->base_frame, INFINITY, &here) ==
        FV_TF_UNCONNECTED)
        return fv_fail(err, FV_ERR_IO, "cannot stop Nav2, since tf has lost the robot");
    return send_goal(outside, fv_pose2_compose(outside->correction, fv_transform_to_pose2(here)),
                     err);
}
