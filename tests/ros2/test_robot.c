/* Finding a robot, and driving it. */
#include "ros2/mocked.h"

#include "mapping/pose.h"
#include "robot/ros2/base/robot.h"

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

int main(void) {
    const struct CMUnitTest tests[] = {
        robot_test(a_turtlebot3_is_found_and_driven_slowly),
        robot_test(a_turtlebot4_is_found_in_its_namespace),
        robot_test(a_create3_behind_its_republisher_is_one_robot_with_a_bumper),
        robot_test(a_create3_whose_bumper_is_not_heard_gets_a_warning),
        robot_test(a_docked_turtlebot4_is_not_driven),
        robot_test(an_onlooker_of_the_other_type_does_not_hide_the_base),
        robot_test(a_forced_type_that_does_not_fit_is_reported),
        robot_test(of_two_robots_one_must_be_named),
        robot_test(two_robots_on_the_same_topics_are_not_driven),
        robot_test(a_head_is_moved_by_its_joints),
        robot_test(another_nodes_map_is_used_and_nav2_gets_the_goals),
        robot_test(a_wrong_robot_file_is_refused_with_its_line),
    };
    return test_run_side_by_side(tests);
}
