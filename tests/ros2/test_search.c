/* Whole searches, with the simulator and its guard on one host and the search on another. */
#include "ros2/waiting.h"
#include "support/command.h"
#include "support/network.h"

#include "mapping/pose.h"
#include "robot/sim/make/stages.h"
#include "rosmsg/picture.h"
#include "rosmsg/tf.h"

#include <string.h>

/* The carton is behind a partition, so the robot has to drive. */
static const fv_point2 carton = {3.3, 0.9};
#define ROOM(rig)                                                                                  \
    "room: [4, 3]\n"                                                                               \
    "robot: {at: [0.9, 1.3], turn: 45, height: 0.7, camera_width: 480, rig: " rig "}\n"            \
    "things:\n"                                                                                    \
    "  - {shape: box, size: [0.1, 1.4, 1.5], at: [2, 0.7]}\n"                                      \
    "  - {shape: box, size: [0.3, 0.3, 0.4], colour: [230, 200, 60], print: 7, at: [3.3, 0.9]}\n"

static test_link *wire;
static test_child sim, guard, search;
static fv_dds_node *node;
static fv_tf *tf;

static int clean_up(void **state) {
    test_kill_child(search);
    test_kill_child(guard);
    test_kill_child(sim);
    fv_dds_close(node);
    fv_tf_destroy(tf);
    if (wire) test_link_close(wire);
    node = NULL, tf = NULL, wire = NULL;
    return test_leave_scratch(state);
}

static void set_up(const char *world, const char *speed) {
#if defined(__SANITIZE_ADDRESS__) || !defined(FV_HAVE_SIMULATOR)
    (void)world;
    print_message("skipped: it needs the simulator, at full speed\n");
    skip();
#else
    wire = test_link_open();
    test_write_text("world.yaml", world);
    test_write_text("robot.yaml", "wait: 60\nguard: true\nspeed: 0.3\nturn_speed: 60\n");
    FV_SCOPED(fv_world_free) fv_world room = {0};
    assert_ok(fv_world_read("world.yaml", &room, &test_error));
    assert_ok(fv_photograph(&room.things[1], 1, "carton", &test_error));
#endif
    run_fovea(0, "learn", "carton", "carton");
    test_link_enter(wire, TEST_ROBOT_HOST);
    sim = start_fovea("sim", "run", "world.yaml", "--speed", speed, "--json");
    guard = start_fovea("guard", "--json");
}

static void start_search(const char *what) {
    test_link_enter(wire, TEST_LAPTOP_HOST);
    search = start_fovea("search", what, "--robot", "ros2:robot.yaml", "--output", "run", "--json");
}

static void assert_at_carton(double x, double y) {
    assert_near(fv_point2_distance((fv_point2){x, y}, carton), 0, 0.5);
}

static void assert_found(const json_t *done) {
    assert_string_equal(test_text(done, "reason"), "all_found");
    json_t *place = test_array(json_array_get(test_array(done, "found"), 0), "position");
    assert_at_carton(json_number_value(json_array_get(place, 0)),
                     json_number_value(json_array_get(place, 1)));
}

static json_t *last_line(void) {
    return test_line(test_line_count() - 1);
}

static void assert_it_drove_and_hit_nothing(void) {
    finish_fovea(sim, SIGINT, 0);
    print_message("%s", test_stdout());
    assert_near(test_number(last_line(), "collisions"), 0, 0);
    assert_true(test_number(last_line(), "distance") > 0.3);
}

static void it_searches_over_a_link_that_loses_packets(void **state) {
    (void)state;
    set_up(ROOM("foveal"), "2");
    test_link_set_loss(wire, 0.05f);
    start_search("carton");
    finish_fovea(search, 0, 0);
    assert_found(last_line());
    assert_true(test_link_dropped(wire) > 100);
    assert_it_drove_and_hit_nothing();
}

static const fv_msg_odometry *next_odometry(fv_dds_reader *reader) {
    until (fv_dds_receive(reader)) {
    }
    return fv_dds_latest(reader);
}

static void over_a_cut_link_it_stops_and_then_goes_on(void **state) {
    (void)state;
    const double cut_seconds = 11; /* DDS gives a silent node up after ten. */
    set_up(ROOM("foveal"), "2");
    node = open_node("witness");
    fv_dds_reader *reader = subscribe(node, "/odom", FV_MSG(odometry), (fv_qos){.depth = 1});
    start_search("carton");
    until (next_odometry(reader)->twist.twist.linear.x > 0.1) {
    }

    test_link_set_loss(wire, 1);
    double cut = fv_steady_time();
    fv_msg_point before = next_odometry(reader)->pose.pose.position;
    until (next_odometry(reader)->twist.twist.linear.x == 0) {
    }
    fv_msg_point stopped = next_odometry(reader)->pose.pose.position;
    print_message("it rolled on for %.2f m\n", hypot(stopped.x - before.x, stopped.y - before.y));
    fv_sleep_until(cut + cut_seconds);
    fv_msg_point after = next_odometry(reader)->pose.pose.position;
    assert_near(hypot(after.x - stopped.x, after.y - stopped.y), 0, 0.01);

    test_link_set_loss(wire, 0);
    finish_fovea(search, 0, 0);
    assert_found(last_line());
    assert_contains(test_stderr(), "going on after");
    assert_it_drove_and_hit_nothing();
}

static const char *await_text(fv_dds_reader *reader, const char *words) {
    const fv_msg_string *heard = NULL;
    /* A search may take several times the usual patience on a busy machine. */
    for (double give_up = fv_steady_time() + 5 * PATIENCE_SECONDS;
         !heard || !strstr(heard->data, words); heard = fv_dds_receive(reader))
        if (!heard) keep_waiting(give_up, words);
    return heard->data;
}

static bool tf_places_carton(fv_dds_reader *frames, fv_msg_transform *place) {
    for (const fv_msg_tf *links; (links = fv_dds_receive(frames));)
        assert_ok(fv_tf_add(tf, links, false, &test_error));
    return fv_tf_find(tf, "base_footprint", "fovea/carton", INFINITY, place) != FV_TF_UNCONNECTED &&
           fv_tf_find(tf, "map", "fovea/carton", INFINITY, place) != FV_TF_UNCONNECTED;
}

/* These are all still told once the search is over. */
static void assert_the_find_is_published(void) {
    const fv_qos last = FV_QOS_LATCHED(1);
    fv_dds_reader *maps = subscribe(node, "/map", FV_MSG(occupancy_grid), last);
    fv_dds_reader *paths = subscribe(node, "/fovea/path", FV_MSG(path), last);
    fv_dds_reader *markers = subscribe(node, "/fovea/markers", FV_MSG(marker_array), last);
    fv_dds_reader *places =
        subscribe(node, "/fovea/detections_3d", FV_MSG(detection3d_array), last);
    fv_dds_reader *frames = subscribe(node, "/tf", FV_MSG(tf), FV_QOS_TF);
    const fv_msg_occupancy_grid *map;
    until ((map = fv_dds_receive(maps))) {
    }
    assert_true((float)map->info.width * map->info.resolution > 4);
    const fv_msg_path *path;
    until ((path = fv_dds_receive(paths))) {
    }
    assert_true(path->poses.count > 10);
    assert_near(path->poses.items[0].pose.position.x, 1, 1); /* This side of the partition. */
    const fv_msg_marker_array *drawn;
    until ((drawn = fv_dds_receive(markers))) {
    }
    assert_string_equal(drawn->markers.items[drawn->markers.count - 1].text, "carton");
    const fv_msg_detection3d_array *found;
    until ((found = fv_dds_receive(places))) {
    }
    assert_int_equal(found->detections.count, 1);
    fv_msg_point centre = found->detections.items[0].bbox.center.position;
    assert_at_carton(centre.x, centre.y);
    fv_msg_transform place;
    assert_ok(fv_tf_create(&tf, &test_error));
    until (tf_places_carton(frames, &place)) {
    }
    assert_at_carton(place.translation.x, place.translation.y);
}

enum { FRAMES_KEPT = 8192 };

/* The header names one of the camera's own pictures, and in that the box holds the yellow print. */
static void assert_the_box_is_on_the_carton(const fv_msg_detection2d_array *seen,
                                            fv_dds_reader *frames) {
    const fv_msg_compressed_image *frame;
    do assert_non_null(frame = fv_dds_receive(frames));
    while (fv_msg_seconds(frame->header.stamp) < fv_msg_seconds(seen->header.stamp));
    assert_string_equal(seen->header.frame_id, frame->header.frame_id);
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    assert_ok(fv_picture_from_msg(FV_MSG(compressed_image), frame, &picture, &test_error));
    fv_msg_box2d box = seen->detections.items[0].bbox;
    double yellow = 0, inside = 0;
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++) {
            const uint8_t *rgb = fv_image_row(&picture, y) + 3 * x;
            if (rgb[0] < 2 * rgb[2] + 20 || 4 * rgb[1] < 3 * rgb[0]) continue;
            yellow++;
            inside += fabs(x - box.center.position.x) < box.size_x / 2 &&
                      fabs(y - box.center.position.y) < box.size_y / 2;
        }
    print_message("%.0f of %.0f yellow pixels are in the box\n", inside, yellow);
    assert_true(inside > yellow / 2);
}

static void other_nodes_start_and_cancel_a_search_and_teach(void **state) {
    (void)state;
    set_up(ROOM("fixed"), "3");
    start_search("--wait");
    node = open_node("client");
    const fv_qos qos = FV_QOS_LATCHED(100);
    fv_dds_reader *status = subscribe(node, "/fovea/status", FV_MSG(string), qos);
    fv_dds_reader *results = subscribe(node, "/fovea/result", FV_MSG(string), qos);
    fv_dds_reader *boxes =
        subscribe(node, "/fovea/detections", FV_MSG(detection2d_array), FV_QOS_RELIABLE(100));
    fv_dds_reader *pictures =
        subscribe(node, "/fovea/annotated", FV_MSG(image), FV_QOS_RELIABLE(1));
    fv_dds_reader *frames = subscribe(node, "/camera/image_raw/compressed",
                                      FV_MSG(compressed_image), FV_QOS_RELIABLE(FRAMES_KEPT));
    fv_dds_reader *events = subscribe(node, "/fovea/events", FV_MSG(string), FV_QOS_RELIABLE(100));
    fv_dds_writer *searches = advertise(node, "/fovea/search", FV_MSG(string), FV_QOS_RELIABLE(1));
    fv_dds_writer *lessons = advertise(node, "/fovea/learn", FV_MSG(string), FV_QOS_RELIABLE(1));
    fv_dds_writer *cancels = advertise(node, "/fovea/cancel", FV_MSG(empty), FV_QOS_RELIABLE(1));
    await_text(status, "idle");
    until (fv_dds_listeners(searches) && fv_dds_listeners(lessons) && fv_dds_listeners(cancels)) {
    }

    publish(searches, &(fv_msg_string){"carton, unicorn"});
    await_text(results, "unicorn");
    publish(searches, &(fv_msg_string){"[\"carton\", 3]"});
    await_text(results, "expected names such as");
    publish(searches, &(fv_msg_string){"[\"carton\"]"});
    await_text(events, "\"phase\"");
    publish(lessons, &(fv_msg_string){"mug"});
    await_text(events, "refused");
    publish(cancels, &(fv_msg_empty){0});
    await_text(results, "\"reason\": \"stopped\"");

    publish(searches, &(fv_msg_string){"carton"});
    json_auto_t *done = json_loads(await_text(results, "\"done\""), 0, NULL);
    assert_found(done);
    assert_the_find_is_published();
    const fv_msg_detection2d_array *seen;
    until ((seen = fv_dds_receive(boxes)) && seen->detections.count) {
    }
    assert_string_equal(seen->detections.items[0].results.items[0].hypothesis.class_id, "carton");
    assert_the_box_is_on_the_carton(seen, frames);
    until (fv_dds_receive(pictures)) {
    }

    publish(lessons, &(fv_msg_string){"{\"object\": \"corner\", \"box\": [120, 60, 240, 240]}"});
    assert_contains(await_text(results, "corner"), "\"views\": 1");
    await_text(status, "learning");
    await_text(status, "idle");
    publish(lessons, &(fv_msg_string){"nothing"});
    await_text(status, "learning");
    publish(cancels, &(fv_msg_empty){0});
    assert_contains(await_text(results, "error"), "ros2:/camera/image_raw/compressed");
    finish_fovea(search, SIGTERM, 0);
    assert_it_drove_and_hit_nothing();
}

#define search_test(function)                                                                      \
    cmocka_unit_test_setup_teardown(function, test_enter_scratch, clean_up)

int main(void) {
    const struct CMUnitTest tests[] = {
        search_test(it_searches_over_a_link_that_loses_packets),
        search_test(over_a_cut_link_it_stops_and_then_goes_on),
        search_test(other_nodes_start_and_cancel_a_search_and_teach),
    };
    return test_run_side_by_side(tests);
}
