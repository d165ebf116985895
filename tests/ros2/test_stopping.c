/* Everything that must stop a base. */
#include "ros2/mocked.h"

#include "robot/ros2/base/robot.h"
#include "ros2/teaching.h"

static void a_stop_that_is_lost_with_the_link_is_sent_until_the_base_stands(void **state) {
    (void)state;
    start(3, "", PATIENT);
    until (mock.cut_off &&mock.forward != 0) {
        mock.cut_off = false;
        get_moving();
        mock.cut_off = true;
        mock_await(&mock);
    }
    /* The run fails, brakes and rests, for longer than a stop is usually repeated. */
    fv_robot_state now;
    ros->setup.patience = 0.5;
    until (robot->sense(robot->self, &now, &test_error) != FV_OK) {
    }
    assert_ok(robot->drive(robot->self, (fv_velocity){0}, &test_error));
    for (size_t later = mock.ticks + 20; mock.ticks < later; mock_await(&mock)) fv_ros2_rest(ros);
    mock.cut_off = false;
    until (mock.forward == 0) fv_ros2_rest(ros);

    size_t commands = 0;
    until (mock.commands == commands) { /* And then others may drive. */
        fv_ros2_rest(ros);
        commands = mock.commands;
        mock_await(&mock);
    }
}

static void the_base_stops_when_it_must(void **state) {
    (void)state;
    start(3, "", PATIENT);
    get_moving();
    until (mock.forward == 0) {
    } /* The caller has stalled. */

    get_moving();
    assert_fails(robot->drive(robot->self, (fv_velocity){NAN, 0}, &test_error), FV_ERR_ARGUMENT,
                 "not a number");
    until (mock.forward == 0) {
    }

    get_moving();
    mock.laser_off = true;
    until (mock.forward == 0) robot->drive(robot->self, (fv_velocity){0.125f, 0}, NULL);
    print_message("stopped %.3f s after the last scan\n", mock.heard_at - mock.scanned_at);
    fv_robot_state now;
    ros->setup.patience = 0.2;
    until (robot->sense(robot->self, &now, &test_error) != FV_OK &&
           strstr(test_error.message, "/scan has a publisher, but is silent")) {
    }
    ros->setup.patience = PATIENCE_SECONDS;
    mock.laser_off = false;
    sense();
    mock_await(&mock);
    assert_near(mock.forward, 0, 0); /* The old command is not taken up again. */

    get_moving();
    close_robot();
    until (mock.forward == 0) {
    }
}

static bool is_moving(void) {
    return mock.forward != 0 || mock.turn != 0;
}

static void a_signal_stops_the_base_even_if_it_comes_twice(void **state) {
    (void)state;
    test_network_require();
    mock_start(&mock, 3, "");
    test_write_text("robot.yaml", PATIENT);
    explorer = start_fovea("explore", "--robot", "ros2:robot.yaml", "--output", "run", "--json");
    until (is_moving()) {
    }
    double sent = fv_steady_time();
    kill(explorer.pid, SIGSTOP); /* So that the two arrive together. */
    kill(explorer.pid, SIGQUIT);
    kill(explorer.pid, SIGTERM);
    finish_fovea(explorer, SIGCONT, 0);
    until (!is_moving()) {
    }
    print_message("stopped %.3f s after the signal\n", mock.heard_at - sent);
    assert_string_equal(test_text(test_line(test_line_count() - 1), "reason"), "stopped");
}

static void a_cancel_on_the_heels_of_an_order_is_obeyed(void **state) {
    (void)state;
    test_network_require();
    mock_start(&mock, 3, "");
    test_write_text("robot.yaml", PATIENT);
    teach(&test_cereal);
    searcher = start_fovea("search", "--wait", "--robot", "ros2:robot.yaml", "--output", "run");
    const fv_qos qos = FV_QOS_RELIABLE(1);
    fv_dds_writer *searches = advertise(mock.node, "/fovea/search", FV_MSG(string), qos);
    fv_dds_writer *cancels = advertise(mock.node, "/fovea/cancel", FV_MSG(empty), qos);
    fv_dds_reader *results =
        subscribe(mock.node, "/fovea/result", FV_MSG(string), FV_QOS_LATCHED(1));
    until (fv_dds_listeners(searches) && fv_dds_listeners(cancels)) {
    }
    publish(searches, &(fv_msg_string){"cereal"});
    assert_true(fv_dds_flush(searches, PATIENCE_SECONDS));
    publish(cancels, &(fv_msg_empty){0});
    const fv_msg_string *result;
    until ((result = fv_dds_receive(results))) {
    }
    assert_contains(result->data, "\"reason\": \"stopped\"");
    finish_fovea(searcher, SIGTERM, 0);
}

static void bad_data_is_never_driven_by(void **state) {
    (void)state;
    start(3, "", PATIENT);
    fv_robot_state now;
    fv_shot shot;
    capture(FV_CAMERA_MAIN, 1);
    const struct {
        bool garbled;
        double clock_error;
        const char *words;
    } troubles[] = {{true, 0, "messages were malformed"},
                    {false, -2, "s old when they come"},
                    {false, -20, "s behind the odometry's"},
                    {false, 30, "s ahead of the odometry's"}};
    ros->setup.patience = 0.2;
    for (size_t i = 0; i < FV_COUNT(troubles); i++) {
        mock.garbled = troubles[i].garbled;
        mock.laser_clock_error = troubles[i].clock_error;
        until (robot->sense(robot->self, &now, &test_error) != FV_OK &&
               strstr(test_error.message, troubles[i].words)) {
        }
        if (mock.garbled)
            until (robot->capture(robot->self, FV_CAMERA_MAIN, 1, &shot, &test_error) != FV_OK &&
                   strstr(test_error.message, "/image_raw: ")) {
            }
    }
    mock.laser_clock_error = 0;
    ros->setup.patience = PATIENCE_SECONDS;
    get_moving();
    close_robot();
    assert_contains(told, "malformed messages that were dropped");
}

static void a_guard_stops_the_base_and_is_missed_if_it_dies(void **state) {
    (void)state;
    test_network_require();
    mock_start(&mock, 4, "");
    guard = start_fovea("guard", "--json");
    until (test_child_said(guard, "ready")) {
    }
    mock_await(&mock);
    assert_int_equal(mock.commands, 0);

    fv_dds_writer *laptop =
        advertise(mock.node, "/fovea/cmd_vel", FV_MSG(twist), FV_QOS_RELIABLE(1));
    double sent = 0;
    until (mock.forward == 0.25) {
        publish(laptop, &(fv_msg_twist){.linear.x = 0.25});
        sent = fv_steady_time();
    }
    until (mock.forward == 0 && test_child_said(guard, "stopped")) {
    }
    print_message("the guard stopped it %.3f s after the last command\n", mock.heard_at - sent);

    assert_ok(open_robot(PATIENT "guard: true"));
    get_moving();
    test_kill_child(guard);
    until (mock.forward == 0) {
    }
    fv_robot_state now;
    ros->setup.patience = 0.2;
    until (robot->sense(robot->self, &now, &test_error) != FV_OK &&
           strstr(test_error.message, "the guard is silent")) {
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        robot_test(a_stop_that_is_lost_with_the_link_is_sent_until_the_base_stands),
        robot_test(the_base_stops_when_it_must),
        robot_test(a_signal_stops_the_base_even_if_it_comes_twice),
        robot_test(a_cancel_on_the_heels_of_an_order_is_obeyed),
        robot_test(bad_data_is_never_driven_by),
        robot_test(a_guard_stops_the_base_and_is_missed_if_it_dies),
    };
    return test_run_side_by_side(tests);
}
