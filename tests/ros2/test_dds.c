#include "ros2/waiting.h"
#include "support/command.h"
#include "support/network.h"

#include <stdlib.h>
#include <string.h>

static fv_dds_node *talker, *listener;

static int close_nodes(void **state) {
    (void)state;
    fv_dds_close(talker);
    fv_dds_close(listener);
    talker = listener = NULL;
    return 0;
}

static void open_nodes(void) {
    test_network_require();
    talker = open_node("/robot1/talker");
    listener = open_node("listener");
}

static const char *next_text(fv_dds_reader *reader) {
    const fv_msg_string *heard;
    until ((heard = fv_dds_receive(reader))) {
    }
    return heard->data;
}

static void a_late_reader_gets_what_was_latched(void **state) {
    (void)state;
    open_nodes();
    fv_dds_writer *writer = advertise(talker, "/news", FV_MSG(string), FV_QOS_LATCHED(1));
    publish(writer, &(fv_msg_string){"old"});
    publish(writer, &(fv_msg_string){"new"});
    fv_dds_reader *reader = subscribe(listener, "news", FV_MSG(string), FV_QOS_LATCHED(5));
    assert_string_equal(next_text(reader), "new");
    assert_int_equal(fv_dds_listeners(writer), 1);
    fv_dds_unsubscribe(reader);
    until (fv_dds_listeners(writer) == 0) {
    }
}

static void a_reader_asks_for_no_more_than_is_offered(void **state) {
    (void)state;
    open_nodes();
    fv_dds_reader *reader = subscribe(listener, "/news", FV_MSG(string), FV_QOS_LATCHED(5));
    fv_dds_writer *writer = advertise(talker, "/news", FV_MSG(string), FV_QOS_SENSOR);
    const fv_msg_string *heard;
    until ((heard = fv_dds_receive(reader))) publish(writer, &(fv_msg_string){"best effort"});
    assert_string_equal(heard->data, "best effort");
}

static void malformed_messages_are_dropped_and_counted(void **state) {
    (void)state;
    open_nodes();
    fv_dds_writer *writer = advertise(talker, "/news", FV_MSG(string), FV_QOS_LATCHED(9));
    static const uint8_t endless[] = {0, 1, 0, 0, 0xff, 0xff, 0xff, 0x7f, 'a', 'b', 'c', 0};
    for (size_t size = 4; size <= sizeof endless; size += 4)
        assert_ok(fv_dds_write(writer, endless, size, &test_error));
    publish(writer, &(fv_msg_string){"sound"});
    fv_dds_reader *reader = subscribe(listener, "/news", FV_MSG(string), FV_QOS_LATCHED(9));
    assert_string_equal(next_text(reader), "sound");
    assert_int_equal(fv_dds_reader_counts(reader).malformed, 3);
    assert_int_equal(fv_dds_malformed(listener), 3);
    fv_dds_explain_silence(reader, &test_error);
    assert_contains(test_error.message, "/news: 3 of 4 messages were malformed");
}

static void the_graph_names_topics_and_their_nodes(void **state) {
    (void)state;
    open_nodes();
    advertise(talker, "/robot1/scan", FV_MSG(laser_scan), FV_QOS_SENSOR);
    fv_dds_graph graph = {0};
    until (graph.endpoint_count &&*graph.endpoints[0].node) {
        fv_dds_graph_free(&graph);
        assert_ok(fv_dds_graph_read(listener, &graph, &test_error));
    }
    assert_int_equal(graph.endpoint_count, 1);
    assert_string_equal(graph.endpoints[0].topic, "/robot1/scan");
    assert_string_equal(graph.endpoints[0].type, "sensor_msgs/msg/LaserScan");
    assert_string_equal(graph.endpoints[0].node, "/robot1/talker");
    assert_true(graph.endpoints[0].publishes && !graph.endpoints[0].qos.reliable);
    assert_int_equal(graph.node_count, 1);
    assert_int_equal(graph.participants, 1);

    fv_dds_close(talker);
    talker = NULL;
    until (graph.endpoint_count + graph.node_count + graph.participants == 0) {
        fv_dds_graph_free(&graph);
        assert_ok(fv_dds_graph_read(listener, &graph, &test_error));
    }
    fv_dds_graph_free(&graph);
}

static bool is_silent_because(const fv_dds_reader *reader, const char *words) {
    fv_dds_explain_silence(reader, &test_error);
    return strstr(test_error.message, words);
}

static bool is_unheard_because(const fv_dds_writer *writer, const char *words) {
    fv_dds_explain_unheard(writer, &test_error);
    return strstr(test_error.message, words);
}

static void silence_is_explained(void **state) {
    (void)state;
    open_nodes();
    fv_dds_reader *reader = subscribe(listener, "/scan", FV_MSG(laser_scan), FV_QOS_SENSOR);
    until (is_silent_because(reader, "/scan has no publisher;")) {
    }
    advertise(talker, "/scan", FV_MSG(image), FV_QOS_SENSOR);
    until (is_silent_because(reader, "uses sensor_msgs/msg/Image, not sensor_msgs/msg/Laser")) {
    }
    advertise(talker, "/scan", FV_MSG(laser_scan), FV_QOS_SENSOR);
    until (is_silent_because(reader, "/scan has a publisher, but is silent")) {
    }

    /* It is never read, so it does not adapt. */
    subscribe(listener, "/cmd_vel", FV_MSG(twist), FV_QOS_LATCHED(1));
    fv_dds_writer *writer = advertise(talker, "/cmd_vel", FV_MSG(twist), FV_QOS_RELIABLE(1));
    until (is_unheard_because(writer, "/cmd_vel has an incompatible QoS: change its durability")) {
    }
}

static void senseless_names_and_variables_are_refused(void **state) {
    (void)state;
    test_network_require();
    char full[FV_DDS_NAME];
    assert_ok(fv_dds_resolve("robot1/", "scan", full, &test_error));
    assert_string_equal(full, "/robot1/scan");
    assert_ok(fv_dds_resolve("/robot1", "/tf", full, &test_error));
    assert_string_equal(full, "/tf");
    const char *wrong[] = {"", "/", "a//b", "a/", "3d", "my scan", "~/scan"};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_fails(fv_dds_resolve("", wrong[i], full, &test_error), FV_ERR_ARGUMENT,
                     "no ROS name");

    const char *variables[][3] = {{"ROS_DOMAIN_ID", "233", ""},
                                  {"ROS_DOMAIN_ID", "thirty", ""},
                                  {"ROS_STATIC_PEERS", "a\"/><b", ""},
                                  {"ROS_AUTOMATIC_DISCOVERY_RANGE", "far", "LOCALHOST"},
                                  {"CYCLONEDDS_URI", "<Nonsense/>", ""}};
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        setenv(variables[i][0], variables[i][1], 1);
        assert_int_not_equal(fv_dds_open("node", &talker, &test_error), FV_OK);
        assert_contains(test_error.message, variables[i][0]);
        setenv(variables[i][0], variables[i][2], 1);
    }
    setenv("ROS_DOMAIN_ID", "30", 1);
    assert_int_equal(fv_dds_domain(talker = open_node("node")), 30);
    unsetenv("ROS_DOMAIN_ID");
}

static size_t count_nodes(void) {
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    assert_ok(fv_dds_graph_read(listener, &graph, &test_error));
    return graph.node_count;
}

static void meet_a_guard(const char *variable, const char *value) {
    setenv(variable, value, 1);
    listener = open_node("listener");
    test_child guard = start_fovea("guard");
    until (count_nodes() == 1) {
    }
    test_kill_child(guard);
    close_nodes(NULL);
}

static void nodes_meet_under_each_setting_of_discovery(void **state) {
    (void)state;
    test_network_require();
    meet_a_guard("ROS_LOCALHOST_ONLY", "1");
    unsetenv("ROS_LOCALHOST_ONLY");
    meet_a_guard("ROS_AUTOMATIC_DISCOVERY_RANGE", "");
    meet_a_guard("ROS_STATIC_PEERS", "127.0.0.1; localhost");
    setenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "OFF", 1);
    listener = open_node("listener");
    test_child guard = start_fovea("guard");
    until (test_child_said(guard, "no node can be seen")) {
    }
    test_kill_child(guard);
    assert_int_equal(count_nodes(), 0);
}

static void hosts_with_two_interfaces_meet(void **state) {
    test_link *link = test_link_open();
    test_link_enter(link, TEST_ROBOT_HOST);
    test_child guard = start_fovea("guard");
    test_link_enter(link, TEST_LAPTOP_HOST);
    listener = open_node("listener");
    until (count_nodes() == 1) {
    }
    test_kill_child(guard);
    close_nodes(state);
    test_link_close(link);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_late_reader_gets_what_was_latched, close_nodes),
        cmocka_unit_test_teardown(a_reader_asks_for_no_more_than_is_offered, close_nodes),
        cmocka_unit_test_teardown(malformed_messages_are_dropped_and_counted, close_nodes),
        cmocka_unit_test_teardown(the_graph_names_topics_and_their_nodes, close_nodes),
        cmocka_unit_test_teardown(silence_is_explained, close_nodes),
        cmocka_unit_test_teardown(senseless_names_and_variables_are_refused, close_nodes),
        cmocka_unit_test_teardown(nodes_meet_under_each_setting_of_discovery, close_nodes),
        cmocka_unit_test_teardown(hosts_with_two_interfaces_meet, close_nodes),
    };
    return test_run_side_by_side(tests);
}
