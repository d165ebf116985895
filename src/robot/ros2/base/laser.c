#include "robot/ros2/base/laser.h"

#include "base/clock.h"
#include "robot/ros2/base/wheels.h"
#include "rosmsg/scan.h"

/* The most that the robot's clock is believed to lose each second, and a lag so long that the clock
 * must have been set back. */
static const double drift = 0.05, clock_jump = 5;
/* Odometry that ends this much before a scan will do, once no more has come for as long. */
static const double odometry_slack = 0.05;
/* A scan that comes promptly with an older stamp than this goes by another clock. */
static const double oldest_stamp = 1;

fv_status fv_laser_open(fv_dds_node *node, const fv_robot_setup *setup, fv_laser *laser,
                        fv_error *err) {
    *laser = (fv_laser){.lead = -INFINITY};
    return fv_dds_subscribe_in(node, setup->space, setup->topics[FV_TOPIC_SCAN], FV_MSG(laser_scan),
                               FV_QOS_SENSOR, &laser->reader, err);
}

void fv_laser_free(fv_laser *laser) {
    fv_free(laser->waiting);
    fv_free(laser->lent);
    laser->waiting = laser->lent = NULL;
}

/* The two clocks need not agree. The scan whose stamp led its arrival by most came quickest, and
 * one that leads by less has sat in a queue for the difference. */
static double lag(fv_laser *laser, double stamp, double arrival) {
    double lead = stamp - arrival, best = laser->lead - drift * (arrival - laser->lead_time);
    laser->lead = best - lead > clock_jump ? lead : fmax(best, lead);
    laser->lead_time = arrival;
    return laser->lead - lead;
}

static void take_newest(fv_laser *laser, const fv_whereabouts *where) {
    for (const fv_msg_laser_scan *message; (message = fv_dds_receive(laser->reader));) {
        fv_scan scan;
        fv_error cause;
        if (fv_scan_from_msg(message, FV_TRANSFORM_IDENTITY, &scan, &cause) != FV_OK) {
            fv_dds_reject(laser->reader, cause.message);
            continue;
        }
        laser->arrival = fv_dds_latest_arrival(laser->reader);
        if (!where->simulated) laser->arrival -= lag(laser, scan.time, laser->arrival);
        fv_free(laser->waiting);
        laser->waiting = fv_dds_claim(laser->reader);
    }
}

bool fv_laser_next(fv_laser *laser, const fv_whereabouts *where, fv_robot_state *state,
                   double *stale, fv_error *why) {
    take_newest(laser, where);
    const fv_msg_laser_scan *message = laser->waiting;
    double now = fv_steady_time(), pace = where->simulated ? where->clock.pace : 1;
    *stale = laser->arrival + FV_STALE_SECONDS / pace;
    if (!message || now - fv_dds_latest_arrival(laser->reader) > 1 / pace) {
        fv_dds_explain_silence(laser->reader, why);
        return false;
    }
    state->time = fv_msg_seconds(message->header.stamp);
    double slack = now - laser->arrival > odometry_slack ? odometry_slack : 0;
    if (!fv_whereabouts_at(where, state->time, slack, &state->odometry, why)) return false;
    fv_msg_transform mount;
    if (fv_tf_find(where->tf, where->base_frame, message->header.frame_id, state->time, &mount) ==
        FV_TF_UNCONNECTED) {
        fv_error_set(why,
                     "tf does not place the laser's frame \"%s\" on \"%s\"; run "
                     "robot_state_publisher, or a static_transform_publisher",
                     message->header.frame_id, where->base_frame);
        return false;
    }
    if (now >= *stale) {
        fv_error_set(why, "the scans are %.1f s old when they come; the link may be overloaded",
                     now - laser->arrival);
        return false;
    }
    double robot_now = fv_robot_clock_now(&where->clock);
    if (robot_now - state->time > oldest_stamp) {
        fv_whereabouts_blame_clocks(where, state->time, why);
        return false;
    }
    state->time = fmax(state->time, robot_now);
    if (fv_scan_from_msg(message, mount, &state->scan, why) != FV_OK) return false;
    fv_free(laser->lent);
    laser->lent = laser->waiting;
    laser->waiting = NULL;
    return true;
}
