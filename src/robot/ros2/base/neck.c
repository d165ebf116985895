#include "robot/ros2/base/neck.h"

#include "base/clock.h"
#include "base/maths.h"

#include <string.h>

enum { BACKLOG = 32 };

/* Radians, or shares of the zoom: a hit that needs no settling; what a hobby servo manages; and the
 * jitter of one that stands still. */
static const double exact = 1e-4, near_enough = 0.03, jitter = 0.004;
/* Seconds: the shortest move, how much longer than planned one may take, and the longest silence.
 */
static const double shortest_move = 0.1, grace = 3, longest_silence = 1;

fv_status fv_neck_open(fv_dds_node *node, const fv_robot_setup *setup, fv_neck *neck,
                       fv_error *err) {
    *neck = (fv_neck){.setup = setup, .position[FV_JOINT_ZOOM] = 1};
    if (!*setup->head_topic) return FV_OK;
    FV_TRY(fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_JOINTS],
                               FV_MSG(joint_state), (fv_qos){.depth = BACKLOG}, &neck->states,
                               err));
    return fv_dds_advertise_in(node, setup->space, setup->head_topic, FV_MSG(joint_trajectory),
                               FV_QOS_RELIABLE(1), &neck->commands, err);
}

static double gap(int joint, double from, double to) {
    return fabs(joint == FV_JOINT_ZOOM ? log(to / from) : to - from);
}

static void hear(fv_neck *neck, const fv_msg_joint_state *message) {
    for (size_t i = 0; i < FV_MIN(message->name.count, message->position.count); i++)
        for (int joint = 0; joint < FV_HEAD_JOINTS; joint++) {
            const fv_joint_setup *setup = &neck->setup->joints[joint];
            if (!*setup->name || strcmp(setup->name, message->name.items[i]) != 0) continue;
            double position =
                setup->reversed ? -message->position.items[i] : message->position.items[i];
            if (!isfinite((float)position) || (joint == FV_JOINT_ZOOM && position <= 0)) {
                fv_dds_reject(neck->states, "a joint's position makes no sense");
                return;
            }
            neck->turning[joint] =
                neck->heard[joint] > 0 && gap(joint, neck->position[joint], position) > jitter;
            neck->position[joint] = position;
            neck->heard[joint] = fv_dds_latest_arrival(neck->states);
        }
}

bool fv_neck_listen(fv_neck *neck, double pace, fv_error *why) {
    if (!neck->states) return true;
    for (const fv_msg_joint_state *message; (message = fv_dds_receive(neck->states));)
        hear(neck, message);
    double since = fv_steady_time() - longest_silence / fmin(pace, 1);
    for (int joint = 0; joint < FV_HEAD_JOINTS; joint++) {
        const char *name = neck->setup->joints[joint].name;
        if (!*name || neck->heard[joint] > since) continue;
        if (fv_dds_latest_arrival(neck->states) > since)
            fv_error_set(why, "%s gives no position for the head's joint \"%s\"",
                         neck->setup->topics[FV_TOPIC_JOINTS], name);
        else
            fv_dds_explain_silence(neck->states, why);
        return false;
    }
    if (fv_dds_listeners(neck->commands)) return true;
    if (why) fv_dds_explain_unheard(neck->commands, why);
    return false;
}

fv_status fv_neck_aim(fv_neck *neck, fv_head target, double now, fv_error *err) {
    if (!neck->commands)
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "this robot has no head; if it does, describe it in a robot file");
    if (isnan(target.pan) || isnan(target.tilt) || isnan(target.zoom))
        return fv_fail(err, FV_ERR_ARGUMENT, "the head's target is not a number");
    const double wanted[FV_HEAD_JOINTS] = {target.pan, target.tilt, target.zoom};
    const char *names[FV_HEAD_JOINTS];
    double positions[FV_HEAD_JOINTS], seconds = shortest_move;
    size_t count = 0;
    for (int joint = 0; joint < FV_HEAD_JOINTS; joint++) {
        const fv_joint_setup *setup = &neck->setup->joints[joint];
        double goal = neck->target[joint] = FV_CLAMP(wanted[joint], setup->low, setup->high);
        if (!*setup->name) continue;
        seconds = fmax(seconds, gap(joint, neck->position[joint], goal) / neck->setup->head_speed);
        names[count] = setup->name;
        positions[count++] = setup->reversed ? -goal : goal;
    }
    neck->under_way = true;
    neck->due = now + seconds;
    fv_msg_joint_trajectory_point point = {.positions = {positions, count},
                                           .time_from_start = fv_msg_duration_of(seconds)};
    /* A stamp of zero means at once. */
    fv_msg_joint_trajectory move = {.joint_names = {names, count}, .points = {&point, 1}};
    return fv_dds_publish(neck->commands, &move, err);
}

void fv_neck_report(fv_neck *neck, double now, fv_robot_state *state) {
    bool turning = false;
    double miss = 0;
    for (int joint = 0; joint < FV_HEAD_JOINTS; joint++) {
        turning |= neck->turning[joint];
        miss = fmax(miss, gap(joint, neck->position[joint], neck->target[joint]));
    }
    bool rests = !turning && now >= neck->due && miss < near_enough;
    if (miss < exact || rests || now > neck->due + grace) neck->under_way = false;
    state->head =
        (fv_head){(float)neck->position[FV_JOINT_PAN], (float)neck->position[FV_JOINT_TILT],
                  (float)neck->position[FV_JOINT_ZOOM]};
    state->head_moving = neck->under_way;
}
