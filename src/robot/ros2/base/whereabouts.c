#include "robot/ros2/base/whereabouts.h"

#include "base/clock.h"

#include <stdio.h>

enum { BACKLOG = 100 };

/* /clock is the robot's if its odometry is stamped this near to it. */
static const double same_clock = 2;
static const fv_velocity resting = {0.01f, 0.03f};

fv_status fv_whereabouts_open(fv_dds_node *node, const fv_robot_setup *setup, fv_whereabouts *where,
                              fv_error *err) {
    /* Best effort: on a poor link, a lost message must not hold up the newer ones. */
    const fv_qos stream = {.depth = BACKLOG};
    *where = (fv_whereabouts){0};
    FV_TRY(fv_tf_create(&where->tf, err));
    FV_TRY(fv_sim_clock_open(node, &where->sim, err));
    FV_TRY(fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_ODOMETRY],
                               FV_MSG(odometry), stream, &where->odometry, err));
    FV_TRY(fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_TF], FV_MSG(tf), stream,
                               &where->moving, err));
    return fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_TF_STATIC], FV_MSG(tf),
                               FV_QOS_LATCHED(BACKLOG), &where->fixed, err);
}

void fv_whereabouts_free(fv_whereabouts *where) {
    fv_tf_destroy(where->tf);
    where->tf = NULL;
}

static void hear_transforms(fv_tf *tf, fv_dds_reader *reader, bool fixed) {
    fv_error cause;
    for (const fv_msg_tf *message; (message = fv_dds_receive(reader));)
        if (fv_tf_add(tf, message, fixed, &cause) != FV_OK) fv_dds_reject(reader, cause.message);
}

static fv_status hear_odometry(fv_whereabouts *where, const fv_msg_odometry *odometry,
                               fv_error *err) {
    fv_velocity velocity = {(float)odometry->twist.twist.linear.x,
                            (float)odometry->twist.twist.angular.z};
    if (!isfinite(velocity.forward) || !isfinite(velocity.turn))
        return fv_fail(err, FV_ERR_FORMAT, "its velocity is not a number");
    FV_TRY(fv_tf_add_odometry(where->tf, odometry, err));
    snprintf(where->odometry_frame, FV_DDS_NAME, "%s", odometry->header.frame_id);
    snprintf(where->base_frame, FV_DDS_NAME, "%s", fv_odometry_base(odometry));
    where->velocity = velocity;
    double time = fv_msg_seconds(odometry->header.stamp);
    where->simulated = where->sim.clock.pace > 0 && fabs(time - where->sim.clock.time) < same_clock;
    where->clock = (fv_robot_clock){time, fv_dds_latest_arrival(where->odometry),
                                    where->simulated ? where->sim.clock.pace : 1};
    return FV_OK;
}

void fv_whereabouts_listen(fv_whereabouts *where) {
    fv_sim_clock_listen(&where->sim);
    hear_transforms(where->tf, where->fixed, true);
    hear_transforms(where->tf, where->moving, false);
    fv_error cause;
    for (const fv_msg_odometry *odometry; (odometry = fv_dds_receive(where->odometry));)
        if (hear_odometry(where, odometry, &cause) != FV_OK)
            fv_dds_reject(where->odometry, cause.message);
}

void fv_whereabouts_blame_clocks(const fv_whereabouts *where, double time, fv_error *why) {
    double apart = time - where->clock.time;
    fv_error_set(why,
                 "a sensor's stamps are %.1f s %s the odometry's; set the clocks of the robot's "
                 "computers alike, with chrony for one",
                 fabs(apart), apart > 0 ? "ahead of" : "behind");
}

bool fv_whereabouts_at(const fv_whereabouts *where, double time, double slack, fv_pose2 *odometry,
                       fv_error *why) {
    const char *frame = where->odometry_frame, *base = where->base_frame;
    fv_msg_transform pose, near;
    fv_tf_answer answer =
        *frame ? fv_tf_find(where->tf, frame, base, time, &pose) : FV_TF_UNCONNECTED;
    if (answer == FV_TF_NOT_YET) answer = fv_tf_find(where->tf, frame, base, time - slack, &near);
    if (answer == FV_TF_FOUND) {
        *odometry = fv_transform_to_pose2(pose);
        return true;
    }
    if (!*frame || fv_steady_time() - where->clock.arrival > 1)
        fv_dds_explain_silence(where->odometry, why);
    else if (fabs(time - where->clock.time) > slack)
        fv_whereabouts_blame_clocks(where, time, why);
    else
        fv_error_set(why, "tf has stopped telling where %s is in %s", base, frame);
    return false;
}

bool fv_whereabouts_is_still(const fv_whereabouts *where) {
    return fabsf(where->velocity.forward) <= resting.forward &&
           fabsf(where->velocity.turn) <= resting.turn;
}
