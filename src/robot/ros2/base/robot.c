/* A ROS 2 robot behind the robot interface. */
#include "robot/ros2/base/robot.h"

#include "base/clock.h"
#include "base/maths.h"
#include "robot/ros2/base/survey.h"

/* Gives a new state only if it is safe to drive by. */
static bool has_new_state(void *context, fv_error *why) {
    fv_ros2 *ros = context;
    fv_whereabouts *where = &ros->where;
    fv_whereabouts_listen(where);
    if (fv_contacts_listen(&ros->contacts, where) || fv_waiter_should_stop(&ros->waiter))
        fv_wheels_halt(ros->wheels);
    if (ros->contacts.docked) {
        fv_error_set(why, FV_IS_DOCKED);
        return false;
    }
    /* The laser is asked last, since it gives each scan once. But its reason is the one to tell. */
    bool rest = fv_neck_listen(&ros->neck, where->simulated ? where->clock.pace : 1, why) &&
                fv_wheels_are_ready(ros->wheels, why);
    if (rest && ros->contacts.lifted) {
        fv_error_set(why, "a wheel is off the floor; put the robot down");
        rest = false;
    }
    if (!rest && why && fv_steady_time() - fv_dds_latest_arrival(ros->laser.reader) < 1) why = NULL;
    fv_robot_state state = {.velocity = where->velocity};
    double stale;
    if (!fv_laser_next(&ros->laser, where, &state, &stale, why) || !rest) return false;

    fv_wheels_allow(ros->wheels, stale, where->clock);
    fv_contacts_report(&ros->contacts, &state);
    fv_neck_report(&ros->neck, where->clock.time, &state);
    fv_cameras_follow(&ros->cameras, &state, where);
    ros->state = state;
    return true;
}

static fv_status stop_on_failure(fv_ros2 *ros, fv_status status) {
    if (status != FV_OK) fv_wheels_halt(ros->wheels);
    return status;
}

static fv_status sense(void *self, fv_robot_state *state, fv_error *err) {
    fv_ros2 *ros = self;
    fv_status status = fv_wait_for(&ros->waiter, has_new_state, ros, ros->setup.patience, err);
    if (status == FV_OK) *state = ros->state;
    return stop_on_failure(ros, status);
}

static fv_status drive(void *self, fv_velocity velocity, fv_error *err) {
    fv_ros2 *ros = self;
    fv_velocity most = ros->robot.body.max_speed;
    if (isnan(velocity.forward) || isnan(velocity.turn)) {
        fv_wheels_halt(ros->wheels);
        return fv_fail(err, FV_ERR_ARGUMENT, "a velocity is not a number, so the base has stopped");
    }
    if (fv_waiter_should_stop(&ros->waiter)) velocity = (fv_velocity){0};
    fv_wheels_drive(ros->wheels,
                    (fv_velocity){FV_CLAMP(velocity.forward, -most.forward, most.forward),
                                  FV_CLAMP(velocity.turn, -most.turn, most.turn)});
    return FV_OK;
}

static fv_status aim(void *self, fv_head target, fv_error *err) {
    fv_ros2 *ros = self;
    return fv_neck_aim(&ros->neck, target, fv_robot_clock_now(&ros->where.clock), err);
}

static fv_status capture(void *self, fv_camera camera, int shrink, fv_shot *shot, fv_error *err) {
    fv_ros2 *ros = self;
    if ((unsigned)camera >= FV_CAMERA_COUNT || !ros->robot.body.has_camera[camera])
        return fv_fail(err, FV_ERR_UNSUPPORTED,
                       "this robot has no such camera; name its topic in a robot file");
    if (shrink < 1) return fv_fail(err, FV_ERR_ARGUMENT, "shrink is %d; it starts at 1", shrink);
    return stop_on_failure(ros, fv_cameras_capture(&ros->cameras, camera, shrink, shot, err));
}

static fv_status locate(void *self, fv_fix *fix, fv_error *err) {
    fv_ros2 *ros = self;
    fv_outside *outside = &ros->outside;
    FV_TRY(stop_on_failure(
        ros, fv_wait_for(&ros->waiter, fv_outside_is_ready, outside, ros->setup.patience, err)));
    *fix = (fv_fix){fv_pose2_compose(outside->correction, ros->state.odometry), &outside->map,
                    outside->version};
    return FV_OK;
}

static fv_status navigate(void *self, const fv_pose2 *goal, fv_error *err) {
    fv_ros2 *ros = self;
    if (goal) fv_wheels_release(ros->wheels);
    return fv_outside_navigate(&ros->outside, goal, err);
}

static fv_robot_body describe(const fv_robot_setup *setup) {
    const fv_joint_setup *pan = &setup->joints[FV_JOINT_PAN], *tilt = &setup->joints[FV_JOINT_TILT],
                         *zoom = &setup->joints[FV_JOINT_ZOOM];
    fv_robot_body body = {
        .radius = (float)setup->radius,
        .height = (float)setup->height,
        .step_height = (float)setup->step_height,
        .max_speed = {(float)setup->speed, (float)setup->turn_speed},
        .max_acceleration = {(float)setup->acceleration, (float)setup->turn_acceleration},
        .has_head = *setup->head_topic,
        .head_min = {(float)pan->low, (float)tilt->low, (float)zoom->low},
        .head_max = {(float)pan->high, (float)tilt->high, (float)zoom->high}};
    for (int i = 0; i < FV_CAMERA_COUNT; i++) body.has_camera[i] = *setup->cameras[i].image;
    body.has_camera[FV_CAMERA_DEPTH] &= body.has_camera[FV_CAMERA_MAIN];
    return body;
}

static void introduce(fv_ros2 *ros, const char *model) {
    const fv_robot_setup *setup = &ros->setup;
    const char *camera = setup->cameras[FV_CAMERA_MAIN].image;
    fv_waiter_tell(&ros->waiter, FV_NOTE, "found %s in %s: radius %g m, at most %g m/s, %s%s%s",
                   model, setup->space, setup->radius, setup->speed,
                   *camera ? "camera " : "no camera", camera,
                   ros->robot.body.has_camera[FV_CAMERA_DEPTH] ? " with depth" : "");
    if (!fv_wheels_are_guarded(ros->wheels))
        fv_waiter_tell(&ros->waiter, FV_WARNING,
                       "no guard is heard, so the base may drive on if the link fails; run `fovea "
                       "guard` on the robot");
}

static fv_status start(fv_ros2 *ros, fv_error *err) {
    const fv_robot_setup *setup = &ros->setup;
    const char *model;
    FV_TRY(fv_survey(&ros->waiter, "fovea", true, &ros->setup, &model, err));
    fv_dds_node *node = ros->waiter.node;
    FV_TRY(fv_wheels_open(node, setup, true, &ros->wheels, err));
    FV_TRY(fv_whereabouts_open(node, setup, &ros->where, err));
    FV_TRY(fv_laser_open(node, setup, &ros->laser, err));
    FV_TRY(fv_contacts_open(node, setup, &ros->contacts, err));
    FV_TRY(fv_neck_open(node, setup, &ros->neck, err));
    FV_TRY(fv_outside_open(node, setup, &ros->where, &ros->outside, err));
    fv_cameras_open(&ros->cameras, setup, &ros->waiter, &ros->where);
    ros->robot = (fv_robot){.self = ros,
                            .body = describe(setup),
                            .sense = sense,
                            .drive = drive,
                            .aim = aim,
                            .capture = capture,
                            .locate = ros->outside.maps ? locate : NULL,
                            .navigate = setup->nav2 ? navigate : NULL};
    fv_error cause;
    if (fv_wait_for(&ros->waiter, has_new_state, ros, setup->wait, &cause) != FV_OK)
        return fv_fail(err, FV_ERR_IO, "%s is not ready (`fovea doctor` says more): %s", model,
                       cause.message);
    if (ros->outside.maps)
        FV_TRY(fv_wait_for(&ros->waiter, fv_outside_is_ready, &ros->outside, setup->wait, err));
    introduce(ros, model);
    return FV_OK;
}

fv_status fv_ros2_open(const fv_ros2_options *options, fv_ros2 **ros, fv_error *err) {
    fv_ros2 *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->waiter.caller = *options;
    fv_status status = start(made, err);
    if (status == FV_OK)
        *ros = made;
    else
        fv_ros2_close(made);
    return status;
}

void fv_ros2_close(fv_ros2 *ros) {
    if (!ros) return;
    size_t stops = ros->wheels ? fv_wheels_timeouts(ros->wheels) : 0;
    fv_wheels_close(ros->wheels);
    if (stops) fv_waiter_tell(&ros->waiter, FV_NOTE, "stops for want of a fresh scan: %zu", stops);
    fv_outside_free(&ros->outside);
    size_t malformed = ros->waiter.node ? fv_dds_malformed(ros->waiter.node) : 0;
    if (malformed)
        fv_waiter_tell(&ros->waiter, FV_WARNING, "malformed messages that were dropped: %zu",
                       malformed);
    fv_free(ros->broadcast.objects);
    fv_cameras_free(&ros->cameras);
    fv_laser_free(&ros->laser);
    fv_whereabouts_free(&ros->where);
    fv_dds_close(ros->waiter.node);
    fv_free(ros);
}

void fv_ros2_rest(fv_ros2 *ros) {
    fv_whereabouts_listen(&ros->where);
    fv_wheels_halt(ros->wheels);
    bool heard = fv_steady_time() - ros->where.clock.arrival < FV_STALE_SECONDS;
    if (heard && fv_whereabouts_is_still(&ros->where)) fv_wheels_release(ros->wheels);
    fv_contacts_listen(&ros->contacts, &ros->where);
    fv_contacts_forget(&ros->contacts);
    for (int i = 0; i < FV_CAMERA_COUNT; i++) fv_eye_shut(&ros->cameras.eyes[i]);
    fv_broadcast_again(ros, NULL);
}

const fv_robot *fv_ros2_robot(const fv_ros2 *ros) {
    return &ros->robot;
}
