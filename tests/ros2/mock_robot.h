/* A robot that stands in a round room, on a thread of the test. Set its first fields, start it, and
 * change the atomic ones at will. Its clock is nowhere near the computer's. */
#pragma once

#include "base/maths.h"
#include "ros2/waiting.h"
#include "rosmsg/transform.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

enum { MOCK_WIDTH = 64, MOCK_HEIGHT = 48, MOCK_BEAMS = 90, MOCK_NO_HAZARD = -1 };

typedef struct {
    const char *space;
    int turtlebot; /**< 3: Twist, a bare camera. 4: TwistStamped, depth, and a pan-tilt head. */

    /** A TurtleBot 4 tells of hazards here, only when they change; NULL is the usual topic. */
    const char *hazard_topic;
    bool nameless; /**< Its odometry names no child frame. */

    atomic_bool laser_off, garbled, docked;
    atomic_bool cut_off; /**< It says nothing, hears nothing, and holds its command. */
    _Atomic double laser_clock_error, shift;
    atomic_int bumper, hazard;

    _Atomic double forward, turn, stamp, heard_at, scanned_at, pan, tilt;
    atomic_size_t commands, ticks;

    fv_dds_node *node;
    fv_dds_reader *velocity, *head;
    fv_dds_writer *scan, *odometry, *contacts, *dock, *joints, *colour, *colour_info, *depth,
        *depth_info;
    pthread_t thread;
    int hazard_told;
    atomic_bool closing;
} mock_robot;

static inline double mock_time(void) {
    return 5000 + fv_steady_time();
}

static inline void mock_obey(mock_robot *mock) {
    for (const void *message; (message = fv_dds_receive(mock->velocity)); mock->commands++) {
        if (mock->cut_off) continue;
        const fv_msg_twist_stamped *stamped = message;
        const fv_msg_twist *twist = mock->turtlebot == 4 ? &stamped->twist : message;
        if (mock->turtlebot == 4) mock->stamp = fv_msg_seconds(stamped->header.stamp);
        if (twist->linear.x != mock->forward || twist->angular.z != mock->turn)
            mock->heard_at = fv_dds_latest_arrival(mock->velocity);
        mock->turn = twist->angular.z;
        mock->forward = twist->linear.x;
    }
    /* Like a hobby servo, it stops a little short. */
    for (const fv_msg_joint_trajectory *move; (move = fv_dds_receive(mock->head));)
        for (size_t i = 0; i < move->joint_names.count; i++)
            *(strcmp(move->joint_names.items[i], "yaw") ? &mock->tilt : &mock->pan) =
                0.98 * move->points.items[0].positions.items[i];
}

/* A wall 2 m ahead with a post at 1 m, whose left edge is on the depth camera's axis. */
static inline void mock_film(mock_robot *mock, fv_msg_time stamp) {
    static const uint8_t black[MOCK_HEIGHT * MOCK_WIDTH * 3];
    uint16_t depth[MOCK_HEIGHT * MOCK_WIDTH];
    for (size_t i = 0; i < FV_COUNT(depth); i++) depth[i] = i % MOCK_WIDTH / 8 == 4 ? 1000 : 2000;
    fv_msg_header header = {stamp, mock->turtlebot == 4 ? "rgb_optical" : "camera"};
    fv_msg_image image = {header, MOCK_HEIGHT,    MOCK_WIDTH,           "rgb8",
                          0,      3 * MOCK_WIDTH, {black, sizeof black}};
    fv_msg_camera_info info = {.header = header, .height = MOCK_HEIGHT, .width = MOCK_WIDTH};
    if (mock->turtlebot == 4)
        memcpy(info.k, (double[]){50, 0, 31.5, 0, 50, 23.5, 0, 0, 1}, sizeof info.k);
    if (mock->garbled) image.step *= 2;
    fv_dds_publish(mock->colour_info, &info, NULL);
    fv_dds_publish(mock->colour, &image, NULL);
    if (!mock->depth) return;
    header.frame_id = "depth_optical";
    image = (fv_msg_image){header,
                           MOCK_HEIGHT,
                           MOCK_WIDTH,
                           "16UC1",
                           0,
                           2 * MOCK_WIDTH,
                           {(uint8_t *)depth, sizeof depth}};
    fv_dds_publish(mock->depth_info, &info, NULL);
    fv_dds_publish(mock->depth, &image, NULL);
}

static inline void mock_feel(mock_robot *mock, fv_msg_time stamp) {
    if (mock->turtlebot == 3) {
        fv_dds_publish(mock->contacts, &(fv_msg_sensor_state){.bumper = (uint8_t)mock->bumper},
                       NULL);
        return;
    }
    int type = mock->hazard;
    fv_msg_hazard hazard = {{stamp, type == FV_HAZARD_BUMP ? "bump_left" : "cliff_front_right"},
                            (uint8_t)type};
    fv_msg_hazard_vector hazards = {.detections = {&hazard, type != MOCK_NO_HAZARD}};
    if (type != mock->hazard_told) fv_dds_publish(mock->contacts, &hazards, NULL);
    mock->hazard_told = type;
    fv_dds_publish(mock->dock, &(fv_msg_dock_status){.is_docked = mock->docked}, NULL);
    const char *const names[] = {"left_wheel", "pitch", "yaw"};
    const double positions[] = {9, mock->tilt, mock->pan};
    fv_dds_publish(mock->joints,
                   &(fv_msg_joint_state){.name = {names, 3}, .position = {positions, 3}}, NULL);
}

static inline void mock_sweep(mock_robot *mock, double time) {
    float ranges[MOCK_BEAMS];
    for (int i = 0; i < MOCK_BEAMS; i++) ranges[i] = 2;
    fv_msg_laser_scan scan = {.header = {fv_msg_time_at(time + mock->laser_clock_error), "laser"},
                              .angle_increment = mock->garbled ? NAN : 2 * FV_PI / MOCK_BEAMS,
                              .range_min = 0.1f,
                              .range_max = 8,
                              .ranges = {ranges, MOCK_BEAMS}};
    if (mock->laser_off) return;
    fv_dds_publish(mock->scan, &scan, NULL);
    mock->scanned_at = fv_steady_time();
    static const uint8_t cut_short[] = {0, 1, 0, 0, 1, 2, 3, 4};
    if (mock->garbled) fv_dds_write(mock->odometry, cut_short, sizeof cut_short, NULL);
}

static inline void *mock_run(void *context) {
    for (mock_robot *mock = context; !mock->closing; mock->ticks++) {
        double time = mock_time();
        fv_msg_odometry odometry = {.header = {fv_msg_time_at(time), "odom"},
                                    .child_frame_id = mock->nameless ? "" : "base_link",
                                    .pose.pose = {{1 + mock->shift, 2, 0}, {.w = 1}},
                                    .twist.twist.linear.x = mock->forward};
        mock_obey(mock);
        if (!mock->cut_off) {
            fv_dds_publish(mock->odometry, &odometry, NULL);
            mock_feel(mock, odometry.header.stamp);
            mock_film(mock, odometry.header.stamp);
            mock_sweep(mock, time);
        }
        fv_sleep_until(fv_steady_time() + 0.04);
    }
    return NULL;
}

static inline fv_dds_writer *mock_advertise(mock_robot *mock, const char *topic, fv_msg_kind kind,
                                            fv_qos qos) {
    fv_dds_writer *writer = NULL;
    assert_ok(fv_dds_advertise_in(mock->node, mock->space, topic, kind, qos, &writer, &test_error));
    return writer;
}

static inline void mock_start(mock_robot *mock, int turtlebot, const char *space) {
    mock->space = space;
    mock->turtlebot = turtlebot;
    mock->hazard = mock->hazard_told = MOCK_NO_HAZARD;
    mock->node = open_node("mock");
    const char *hazards = mock->hazard_topic ? mock->hazard_topic : "hazard_detection";
    const fv_qos qos = FV_QOS_SENSOR, reliable = FV_QOS_RELIABLE(100);
    bool four = turtlebot == 4;
    const fv_msg_quaternion optical = {-0.5, 0.5, -0.5, 0.5};
    const fv_msg_transform_stamped mounts[] = {
        {{.frame_id = "base_link"}, "laser", {{-0.04, 0, 0.2}, {.z = 1}}},
        {{.frame_id = "base_link"}, "rgb_optical", {{0, 0, 0.25}, optical}},
        {{.frame_id = "base_link"}, "depth_optical", {{0, 0.2, 0.25}, optical}}};
    publish(mock_advertise(mock, "tf_static", FV_MSG(tf), FV_QOS_LATCHED(1)),
            &(fv_msg_tf){{mounts, 3}});
    mock->scan = mock_advertise(mock, "scan", FV_MSG(laser_scan), qos);
    mock->odometry = mock_advertise(mock, "odom", FV_MSG(odometry), qos);
    mock->colour =
        mock_advertise(mock, four ? "oakd/rgb/preview/image_raw" : "image_raw", FV_MSG(image), qos);
    mock->colour_info = mock_advertise(mock, four ? "oakd/rgb/preview/camera_info" : "camera_info",
                                       FV_MSG(camera_info), qos);
    mock->contacts = four ? mock_advertise(mock, hazards, FV_MSG(hazard_vector), qos)
                          : mock_advertise(mock, "sensor_state", FV_MSG(sensor_state), qos);
    if (four) {
        mock->dock = mock_advertise(mock, "dock_status", FV_MSG(dock_status), qos);
        mock->depth = mock_advertise(mock, "oakd/stereo/image_raw", FV_MSG(image), qos);
        mock->depth_info =
            mock_advertise(mock, "oakd/stereo/camera_info", FV_MSG(camera_info), qos);
        mock->joints = mock_advertise(mock, "joint_states", FV_MSG(joint_state), qos);
        assert_ok(fv_dds_subscribe_in(mock->node, space, "ptu/joint_trajectory",
                                      FV_MSG(joint_trajectory), reliable, &mock->head,
                                      &test_error));
    }
    assert_ok(fv_dds_subscribe_in(mock->node, space, "cmd_vel",
                                  four ? FV_MSG(twist_stamped) : FV_MSG(twist), reliable,
                                  &mock->velocity, &test_error));
    assert_int_equal(pthread_create(&mock->thread, NULL, mock_run, mock), 0);
}

/** Returns once it has gone through two whole cycles. */
static inline void mock_await(const mock_robot *mock) {
    size_t later = mock->ticks + 3;
    until (mock->ticks >= later) {
    }
}

/** Accepts one that was not started. */
static inline void mock_stop(mock_robot *mock) {
    if (!mock->node) return;
    mock->closing = true;
    if (mock->thread) pthread_join(mock->thread, NULL);
    fv_dds_close(mock->node);
    mock->node = NULL;
}
