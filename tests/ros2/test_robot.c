#include "ros2/driving.h"
#include "ros2/mock_robot.h"

#include "mapping/pose.h"
#include "robot/ros2/base/robot.h"
#include "support/studio.h"

#include <fovea/photo.h>

static mock_robot mock, other;
static test_child guard, explorer, searcher;

static int clean_up(void **state) {
    close_robot();
    test_kill_child(guard);
    test_kill_child(explorer);
    test_kill_child(searcher);
    mock_stop(&mock);
    mock_stop(&other);
    return test_leave_scratch(state);
}

static void start(int turtlebot, const char *space, const char *yaml) {
    test_network_require();
    mock_start(&mock, turtlebot, space);
    assert_ok(open_robot(yaml));
}

static void get_moving(void) {
    until (mock.forward == 0.125) sense_and_drive(0.125f, 0);
}

static void a_turtlebot3_is_found_and_driven_slowly(void **state) {
    (void)state;
    start(3, "", PATIENT);
    assert_contains(told, "found a TurtleBot 3 in /");
    assert_contains(told, "no guard is heard");
    fv_robot_state now = sense();
    assert_near(now.odometry.y, 2, 1e-9);
    assert_near(fabs(now.scan.mount.yaw), M_PI, 1e-6);
    fv_shot shot = capture(FV_CAMERA_MAIN, 2);
    assert_int_equal(shot.width, MOCK_WIDTH / 2);
    assert_near(shot.focal, 16 / tan(31 * FV_DEGREE), 1e-3);
    assert_contains(told, "/image_raw is not calibrated");
    assert_contains(told, "tf does not place \"camera\"");
    assert_fails(robot->aim(robot->self, (fv_head){0}, &test_error), FV_ERR_UNSUPPORTED, "no head");
    mock_await(&mock);
    assert_int_equal(mock.commands, 0);

    until (mock.forward == 0.2f && mock.turn == -(float)(45 * FV_DEGREE)) sense_and_drive(9, -9);
    mock.bumper = FV_BUMPER_BACKWARD;
    mock_await(&mock);
    mock.bumper = 0;
    mock_await(&mock);
    now = sense();
    assert_true(now.bumper && !now.cliff);
    assert_near(now.contact_bearing, M_PI, 1e-6);
    assert_false(sense().bumper);
}

static void a_turtlebot4_is_found_in_its_namespace(void **state) {
    (void)state;
    start(4, "/tb4", PATIENT);
    assert_contains(told, "found a TurtleBot 4 in /tb4: radius 0.18 m");
    assert_contains(told, "camera /tb4/oakd/rgb/preview/image_raw with depth");
    get_moving();
    assert_near(mock.stamp, mock_time(), 2 * PATIENCE_SECONDS);

    /* The depth camera is 0.2 m to the left: the post moves 10 pixels, and the wall 5. */
    for (int paired = 0; paired < 2; paired++) {
        sense();
        if (paired) assert_near(capture(FV_CAMERA_MAIN, 1).focal, 50, 0);
        fv_shot shot = capture(FV_CAMERA_DEPTH, 1);
        const float *row = shot.depth + 20 * MOCK_WIDTH;
        assert_near(shot.mount.origin.y, 0, 1e-6);
        assert_near(row[19], 2, 1e-4);
        assert_near(row[23], 1, 1e-4);
        assert_near(row[28], 1, 1e-4);
        assert_near(row[38], 2, 1e-4);
    }

    fv_robot_state now;
    mock.hazard = FV_HAZARD_BUMP;
    until ((now = sense()).bumper) {
    }
    assert_near(now.contact_bearing, 1.2, 1e-6);
    mock.hazard = FV_HAZARD_CLIFF;
    until ((now = sense()).cliff) {
    }
    assert_near(now.contact_bearing, -0.3, 1e-6);
    mock.hazard = FV_HAZARD_WHEEL_DROP;
    mock_await(&mock);
    ros->setup.patience = 0.2;
    until (robot->sense(robot->self, &now, &test_error) &&
           strstr(test_error.message, "off the floor")) {
    }
}

static void a_create3_behind_its_republisher_is_one_robot_with_a_bumper(void **state) {
    (void)state;
    test_network_require();
    mock.hazard_topic = "_do_not_use/hazard_detection";
    mock_start(&mock, 4, "/tb4");
    mock_advertise(&mock, "_do_not_use/odom", FV_MSG(odometry), FV_QOS_SENSOR);
    fv_dds_reader *hidden =
        subscribe(mock.node, "/tb4/_do_not_use/cmd_vel", FV_MSG(twist), FV_QOS_SENSOR);
    assert_ok(open_robot(PATIENT));
    assert_contains(told, "found a TurtleBot 4 in /tb4: radius 0.18 m");
    get_moving();
    assert_null(fv_dds_receive(hidden));

    /* The bump is told once, and its end is lost on the way. */
    mock.hazard = FV_HAZARD_BUMP;
    until (sense().bumper) {
    }
    mock_await(&mock);
    assert_true(sense().bumper);
    mock.shift = -0.05;
    until (!sense().bumper) {
    }
}

static void a_create3_whose_bumper_is_not_heard_gets_a_warning(void **state) {
    (void)state;
    mock.hazard_topic = "elsewhere";
    start(4, "", PATIENT);
    assert_contains(told, "found a TurtleBot 4");
    assert_contains(told, "no bumps or cliffs are heard");
}

static void a_docked_turtlebot4_is_not_driven(void **state) {
    (void)state;
    test_network_require();
    mock.docked = mock.laser_off = true;
    mock_start(&mock, 4, "");
    assert_fails(open_robot(PATIENT), FV_ERR_IO, "on its dock; lift it off");
    assert_int_equal(mock.commands, 0);
    mock.docked = mock.laser_off = false;
    assert_ok(open_robot(PATIENT));
    get_moving();

    mock.docked = true;
    fv_robot_state now;
    ros->setup.patience = 0.2;
    until (robot->sense(robot->self, &now, &test_error) != FV_OK &&
           strstr(test_error.message, "on its dock")) {
    }
    until (mock.forward == 0) {
    }
}

static void an_onlooker_of_the_other_type_does_not_hide_the_base(void **state) {
    (void)state;
    test_network_require();
    mock.nameless = true;
    mock_start(&mock, 4, "");
    FV_SCOPED(fv_dds_close_at) fv_dds_node *onlooker = open_node("onlooker");
    subscribe(onlooker, "/cmd_vel", FV_MSG(twist), FV_QOS_SENSOR);
    assert_ok(open_robot(PATIENT));
    get_moving();
}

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
    FV_SCOPED(fv_image_free) fv_image photo = test_portrait(&test_cereal, 0, NULL);
    assert_ok(fv_photo_write("lesson.png", &photo, &test_error));
    run_fovea(0, "learn", "cereal", "lesson.png");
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

static void a_forced_type_that_does_not_fit_is_reported(void **state) {
    (void)state;
    test_network_require();
    mock_start(&mock, 4, "");
    until (open_robot("velocity_type: Twist\nwait: 0.5") == FV_ERR_IO &&
           strstr(test_error.message,
                  "the base takes geometry_msgs/msg/TwistStamped on /cmd_vel, but "
                  "velocity_type asks for geometry_msgs/msg/Twist")) {
    }
    assert_ok(open_robot(PATIENT "velocity_type: TwistStamped"));
    get_moving();
}

static void of_two_robots_one_must_be_named(void **state) {
    (void)state;
    test_network_require();
    assert_fails(open_robot("wait: 0.1"), FV_ERR_IO, "no node can be seen in ROS domain 0");
    mock_start(&other, 3, "/a");
    mock_start(&mock, 3, "/b");
    assert_fails(open_robot("wait: 0.1"), FV_ERR_IO, "there are robots in /a and in /b");
    assert_ok(open_robot(PATIENT "namespace: b"));
    get_moving();
    assert_int_equal(other.commands, 0);
}

static void two_robots_on_the_same_topics_are_not_driven(void **state) {
    (void)state;
    test_network_require();
    mock_start(&other, 3, "");
    mock_start(&mock, 3, "");
    assert_fails(open_robot("wait: 0.1"), FV_ERR_IO, "/odom has several publishers");
    mock_stop(&other);
    assert_ok(open_robot(PATIENT));
}

static void a_head_is_moved_by_its_joints(void **state) {
    (void)state;
    start(4, "",
          PATIENT "head:\n  command: ptu/joint_trajectory\n  speed: 360\n"
                  "  pan: {joint: yaw, range: [-90, 90]}\n"
                  "  tilt: {joint: pitch, range: [-30, 30], reversed: true}\n");
    assert_true(robot->body.has_head);
    assert_ok(robot->aim(robot->self, (fv_head){0.5f, -1, 1}, &test_error));
    fv_robot_state now;
    until (!(now = sense()).head_moving && now.head.pan != 0) {
    }
    assert_near(mock.tilt, 0.98 * 30 * FV_DEGREE, 1e-6);
    assert_near(now.head.tilt, -mock.tilt, 1e-6);
    assert_near(now.head.pan, 0.49, 1e-6);
    assert_true(capture(FV_CAMERA_MAIN, 1).time >= ros->cameras.still_since);
}

static fv_pose2 next_goal(fv_dds_reader *goals) {
    const fv_msg_pose_stamped *goal;
    until ((goal = fv_dds_receive(goals))) {
    }
    assert_string_equal(goal->header.frame_id, "map");
    return fv_transform_to_pose2(fv_transform_from_pose(goal->pose));
}

static void another_nodes_map_is_used_and_nav2_gets_the_goals(void **state) {
    (void)state;
    test_network_require();
    mock_start(&mock, 3, "");
    fv_dds_reader *goals =
        subscribe(mock.node, "/goal_pose", FV_MSG(pose_stamped), FV_QOS_RELIABLE(9));
    fv_dds_writer *maps = advertise(mock.node, "/map", FV_MSG(occupancy_grid), FV_QOS_LATCHED(1));
    const int8_t cells[] = {-1, 0, 70, 100, 0, 0};
    fv_msg_occupancy_grid map = {
        {.frame_id = "map"}, {.resolution = 0.5f, 3, 2, {.orientation.w = 1}}, {cells, 6}};
    publish(maps, &map);
    fv_msg_transform_stamped link = {
        {.frame_id = "map"}, "odom", fv_transform_from_pose2((fv_pose2){10, 0, M_PI / 2})};
    publish(advertise(mock.node, "/tf_static", FV_MSG(tf), FV_QOS_LATCHED(1)),
            &(fv_msg_tf){{&link, 1}});
    assert_ok(open_robot(PATIENT "nav2: true"));

    fv_fix fix, later;
    map.info.width = 300;
    publish(maps, &map);
    assert_ok(robot->locate(robot->self, &fix, &test_error));
    assert_true(fv_pose2_near(fix.pose, (fv_pose2){8, 1, M_PI / 2}, 1e-6, 1e-6));
    assert_memory_equal(fix.map->cells, cells, sizeof cells);
    map.info = (fv_msg_map_meta_data){.resolution = 0.5f, 2, 3, {.orientation.w = 1}};
    publish(maps, &map);
    until (robot->locate(robot->self, &later, NULL) == FV_OK &&
           later.map_version != fix.map_version) {
    }
    assert_int_equal(later.map->width, 2);

    get_moving();
    assert_ok(robot->navigate(robot->self, &(fv_pose2){3, 4, 1}, &test_error));
    assert_true(fv_pose2_near(next_goal(goals), (fv_pose2){3, 4, 1}, 1e-6, 1e-6));
    mock_await(&mock);
    size_t commands = mock.commands;
    mock_await(&mock);
    assert_int_equal(mock.commands, commands);
    close_robot();
    assert_true(fv_pose2_near(next_goal(goals), fix.pose, 1e-6, 1e-6));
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

static void a_wrong_robot_file_is_refused_with_its_line(void **state) {
    (void)state;
    test_network_require();
    const char *const wrong[][2] = {
        {"radius: 0.2\nsped: 0.1", "robot.yaml:2"},
        {"speed: 5", "speed"},
        {"turn_speed: 1.0", "turn_speed"},
        {"topics: {scan: my scan}", "no ROS name"},
        {"namespace: 1st", "no ROS name"},
        {"velocity_type: fast", "Twist, TwistStamped or auto"},
        {"radius: 0.2\nfootprint: [[1, 0], [0, 1], [0, 0]]", "not both"},
        {"footprint: [[1, 0]]", "three or more corners"},
        {"cameras: {main: {tilt: -10}}", "at"},
        {"head: {command: ptu}", "needs 'pan' or 'tilt'"},
        {"head: {command: ptu, pan: {joint: a, range: [9, -9]}}", "from low to high"}};
    for (size_t i = 0; i < FV_COUNT(wrong); i++)
        assert_fails(open_robot(wrong[i][0]), FV_ERR_FORMAT, wrong[i][1]);

    start(3, "",
          PATIENT "footprint: [[0.3, 0.4], [0.3, -0.4], [-0.1, 0]]\nspeed: 0.1\n"
                  "cameras: {main: {view: 90, at: [0.1, 0, 0.4], tilt: -30}}");
    assert_near(robot->body.radius, 0.5, 1e-6);
    assert_near(robot->body.max_speed.forward, 0.1, 1e-6);
    fv_shot shot = capture(FV_CAMERA_MAIN, 1);
    assert_near(shot.focal, MOCK_WIDTH / 2.0, 1e-4);
    assert_near(shot.mount.z.z, -0.5, 1e-6);
}

#define robot_test(function) cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        robot_test(a_turtlebot3_is_found_and_driven_slowly),
        robot_test(a_turtlebot4_is_found_in_its_namespace),
        robot_test(a_create3_behind_its_republisher_is_one_robot_with_a_bumper),
        robot_test(a_create3_whose_bumper_is_not_heard_gets_a_warning),
        robot_test(a_docked_turtlebot4_is_not_driven),
        robot_test(an_onlooker_of_the_other_type_does_not_hide_the_base),
        robot_test(a_stop_that_is_lost_with_the_link_is_sent_until_the_base_stands),
        robot_test(a_cancel_on_the_heels_of_an_order_is_obeyed),
        robot_test(the_base_stops_when_it_must),
        robot_test(a_signal_stops_the_base_even_if_it_comes_twice),
        robot_test(bad_data_is_never_driven_by),
        robot_test(a_forced_type_that_does_not_fit_is_reported),
        robot_test(of_two_robots_one_must_be_named),
        robot_test(two_robots_on_the_same_topics_are_not_driven),
        robot_test(a_head_is_moved_by_its_joints),
        robot_test(another_nodes_map_is_used_and_nav2_gets_the_goals),
        robot_test(a_guard_stops_the_base_and_is_missed_if_it_dies),
        robot_test(a_wrong_robot_file_is_refused_with_its_line),
    };
    return test_run_side_by_side(tests);
}
