/* The robot under test, opened from the text of a robot file. Each test needs a scratch folder. */
#pragma once

#include "ros2/waiting.h"
#include "support/command.h"
#include "support/network.h"

#include <fovea/ros2.h>

#include <string.h>

/** So that a busy machine fails no test. */
#define PATIENT "wait: 60\n"

static fv_ros2 *ros;
static const fv_robot *robot;
/** All that the robot has told its caller. */
static char told[8192];

static inline void note_message(void *user, fv_severity severity, const char *text) {
    (void)user, (void)severity;
    snprintf(told + strlen(told), sizeof told - strlen(told), "%s\n", text);
}

static inline void close_robot(void) {
    fv_ros2_close(ros);
    ros = NULL;
}

static inline fv_status open_robot(const char *yaml) {
    test_write_text("robot.yaml", yaml);
    *told = 0;
    fv_ros2_options options = {.file = "robot.yaml", .on_message = note_message};
    FV_TRY(fv_ros2_open(&options, &ros, &test_error));
    robot = fv_ros2_robot(ros);
    return FV_OK;
}

static inline fv_robot_state sense(void) {
    fv_robot_state state = {0};
    assert_ok(robot->sense(robot->self, &state, &test_error));
    return state;
}

static inline void sense_and_drive(float forward, float turn) {
    sense();
    assert_ok(robot->drive(robot->self, (fv_velocity){forward, turn}, &test_error));
}

static inline fv_shot capture(fv_camera camera, int shrink) {
    fv_shot shot = {0};
    assert_ok(robot->capture(robot->self, camera, shrink, &shot, &test_error));
    return shot;
}
