/* Which base a guard takes for its own, with a neighbour on another host. */
#include "ros2/driving.h"
#include "ros2/mock_robot.h"

#include "dds/interfaces.h"

static test_link *wire;
static mock_robot mock;
static test_child guard, own_base;

static int clean_up(void **state) {
    test_kill_child(guard);
    test_kill_child(own_base);
    mock_stop(&mock);
    if (wire) test_link_close(wire);
    return test_leave_scratch(state);
}

static void start_neighbour(const char *space) {
    wire = test_link_open();
    test_link_enter(wire, TEST_LAPTOP_HOST);
    mock_start(&mock, 3, space);
    test_link_enter(wire, TEST_ROBOT_HOST);
}

static void await_pulse(const char *topic) {
    fv_dds_reader *pulses = subscribe(mock.node, topic, FV_MSG(empty), FV_QOS_SENSOR);
    until (fv_dds_receive(pulses)) {
    }
}

static void wait_beside(const char *neighbour) {
#ifndef FV_HAVE_SIMULATOR
    print_message("skipped: it needs the simulator\n");
    skip();
#endif
    start_neighbour(neighbour);
    guard = start_fovea("guard", "--json");
    until (test_child_said(guard, "is published from this computer")) {
    }
    assert_false(test_child_said(guard, "ready"));
    test_write_text("world.yaml", "room: [3, 3]\nrobot: {at: [1, 1], rig: fixed}");
    own_base = start_fovea("sim", "run", "world.yaml", "--namespace", "own");
    await_pulse("/own/fovea/guard");
}

static void it_waits_for_its_own_base_beside_a_neighbour_in_a_namespace(void **state) {
    (void)state;
    wait_beside("/neighbour");
}

static void and_beside_one_at_the_root(void **state) {
    (void)state;
    wait_beside("");
}

static void a_base_that_is_named_may_be_on_any_host(void **state) {
    (void)state;
    start_neighbour("/named");
    test_write_text("robot.yaml", "namespace: named");
    guard = start_fovea("guard", "--robot", "ros2:robot.yaml");
    await_pulse("/named/fovea/guard");
}

static void one_shared_address_does_not_make_a_host_ours(void **state) {
    (void)state;
    wire = test_link_open();
    test_link_enter(wire, TEST_ROBOT_HOST);
    assert_true(fv_addresses_are_own("udp/239.255.0.1:7400@2,udp/192.0.2.1:7410@3"));
    assert_true(fv_addresses_are_own("localprocess"));
    assert_false(fv_addresses_are_own("udp/198.51.100.1:7410@2,udp/192.0.2.2:7410@3"));
    assert_false(fv_addresses_are_own("udp6/[2001:db8::1]:7410@2"));
    assert_false(fv_addresses_are_own(""));
}

#define guard_test(function) cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        guard_test(it_waits_for_its_own_base_beside_a_neighbour_in_a_namespace),
        guard_test(and_beside_one_at_the_root),
        guard_test(a_base_that_is_named_may_be_on_any_host),
        guard_test(one_shared_address_does_not_make_a_host_ours),
    };
    return test_run_side_by_side(tests);
}
