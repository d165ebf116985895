/* Messages pass both ways with fast_peer.cpp, in another process and on the wire. */
#include "ros2/driving.h"

#include "image/image.h"

static const char peer_program[] = FV_BUILD_DIR "/test_fast_peer";
static test_child peer, explorer;

static void start_peer(const char *mode) {
    test_network_require();
    if (!test_file_exists(peer_program)) {
        print_message("skipped: Fast DDS 2 is not installed\n");
        skip();
    }
    peer = test_start_program(peer_program, (const char *[]){mode, NULL});
    until (test_child_said(peer, "ready")) {
    }
}

static int clean_up(void **state) {
    close_robot();
    test_kill_child(explorer);
    test_kill_child(peer);
    return test_leave_scratch(state);
}

static void exchange_with(const char *release) {
    start_peer(release);
    assert_ok(open_robot(PATIENT "cameras: {main: camera/image_raw}"));
    fv_robot_state state = sense();
    assert_int_equal(state.scan.count, 360);
    assert_near(state.scan.ranges[359], 2, 0);
    assert_near(state.scan.range_max, 3.5, 0);
    assert_near(state.scan.mount.x, 0.125, 1e-9);
    assert_near(state.odometry.y, -2.5, 1e-9);

    fv_shot shot = capture(FV_CAMERA_MAIN, 1);
    assert_int_equal(shot.height, 240);
    assert_memory_equal(fv_image_row(&shot.colour, 239) + 3 * 200, ((uint8_t[]){200, 239, 7}), 3);
    assert_near(shot.mount.z.x, 1, 1e-6);
    assert_near(shot.mount.origin.z, 0.25, 1e-6);

    until (test_child_said(peer, "velocity 0.125 -0.500 on time")) sense_and_drive(0.125f, -0.5f);
    until (test_child_said(peer, "node /fovea with topics")) sense();
}

static void a_humble_base_takes_twist_and_lists_us(void **state) {
    (void)state;
    exchange_with("humble");
}

static void a_jazzy_base_takes_twist_stamped_and_lists_us(void **state) {
    (void)state;
    exchange_with("jazzy");
}

static void a_guard_knows_that_it_is_on_this_computer(void **state) {
    (void)state;
    start_peer("jazzy");
    explorer = start_fovea("guard", "--json");
    until (test_child_said(explorer, "ready")) {
    }
    finish_fovea(explorer, SIGINT, 0);
}

static void the_map_reaches_it(void **state) {
    (void)state;
    start_peer("humble");
    test_write_text("robot.yaml", PATIENT);
    explorer = start_fovea("explore", "--robot", "ros2:robot.yaml", "--output", "run", "--json");
    until (test_child_said(peer, "walls in map at 0.05")) {
    }
    finish_fovea(explorer, SIGINT, 0);
}

static void assert_clash(const char *mode, const char *words) {
    start_peer(mode);
    test_write_text("robot.yaml", PATIENT);
    explorer = start_fovea("explore", "--robot", "ros2:robot.yaml", "--output", "run");
    until (test_child_said(explorer, words)) {
    }
    finish_fovea(explorer, SIGINT, 1);
}

static void a_laser_with_another_qos_is_named_with_the_policy(void **state) {
    (void)state;
    assert_clash("exclusive", "publisher of /scan has an incompatible QoS: change its ownership");
}

static void so_is_a_base(void **state) {
    (void)state;
    assert_clash("deadline", "subscriber of /cmd_vel has an incompatible QoS: change its deadline");
}

#define peer_test(function) cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        peer_test(a_humble_base_takes_twist_and_lists_us),
        peer_test(a_jazzy_base_takes_twist_stamped_and_lists_us),
        peer_test(a_guard_knows_that_it_is_on_this_computer),
        peer_test(the_map_reaches_it),
        peer_test(a_laser_with_another_qos_is_named_with_the_policy),
        peer_test(so_is_a_base),
    };
    return test_run_side_by_side(tests);
}
