/* A test of the robot on a mock base, with a second base and child processes if it needs them. */
#pragma once

#include "ros2/driving.h"
#include "ros2/mock_robot.h"

static mock_robot mock, other;
static test_child guard, explorer, searcher;

static inline int clean_up(void **state) {
    close_robot();
    test_kill_child(guard);
    test_kill_child(explorer);
    test_kill_child(searcher);
    mock_stop(&mock);
    mock_stop(&other);
    return test_leave_scratch(state);
}

static inline void start(int turtlebot, const char *space, const char *yaml) {
    test_network_require();
    mock_start(&mock, turtlebot, space);
    assert_ok(open_robot(yaml));
}

static inline void get_moving(void) {
    until (mock.forward == 0.125) sense_and_drive(0.125f, 0);
}

#define robot_test(function) cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)
