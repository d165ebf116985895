#include "base/maths.h"
#include "robot/space.h"
#include "ros2/teaching.h"
#include "ros2/waiting.h"
#include "rosmsg/picture.h"
#include "rosmsg/transform.h"
#include "support/command.h"
#include "support/network.h"
#include "support/stage.h"

#include <string.h>

#define PICTURE FV_SCOPED(fv_image_free) fv_image
#define NODE FV_SCOPED(fv_dds_close_at) fv_dds_node *

enum { WIDTH = 480, HEIGHT = 360, FOCAL = 400, WALL_MILLIMETRES = 4000 };

static const test_thing stool = {"bar stool", TEST_STOOL, 0x9c4a12, 130, 170};

typedef struct {
    fv_dds_writer *images, *depths, *infos;
    fv_image picture;
    uint16_t depth[WIDTH * HEIGHT];
    int frames;
} camera;

static fv_box put(camera *self, const test_thing *thing, fv_placement at, uint16_t millimetres) {
    PICTURE cover = test_cover(thing, at, WIDTH, HEIGHT);
    for (size_t i = 0; i < FV_COUNT(self->depth); i++)
        if (cover.pixels[i] || !self->depth[i])
            self->depth[i] = cover.pixels[i] ? millimetres : WALL_MILLIMETRES;
    return test_put(thing, at, &self->picture);
}

static void shoot(camera *self) {
    fv_msg_header header = {{self->frames++, 7}, "eye"};
    fv_msg_image colour = fv_picture_to_msg(&self->picture, header);
    publish(self->infos, &(fv_msg_camera_info){header, HEIGHT, WIDTH,
                                               .k = {FOCAL, 0, 239.5, 0, FOCAL, 179.5, 0, 0, 1}});
    publish(self->depths, &(fv_msg_image){header,
                                          HEIGHT,
                                          WIDTH,
                                          "16UC1",
                                          false,
                                          2 * WIDTH,
                                          {(const uint8_t *)self->depth, sizeof self->depth}});
    publish(self->images, &colour);
}

/* The camera is 1 m above (5, 0) in the map, and looks along x. */
static void mount(fv_dds_node *node, camera *self) {
    self->images = advertise(node, "/front/image_raw", FV_MSG(image), FV_QOS_SENSOR);
    self->depths = advertise(node, "/front/depth/image_raw", FV_MSG(image), FV_QOS_RELIABLE(1));
    self->infos = advertise(node, "/front/camera_info", FV_MSG(camera_info), FV_QOS_RELIABLE(1));
    fv_pose3 eye = fv_pose3_optical(fv_pose3_aimed((fv_point3){5, 0, 1}, 0, 0));
    fv_msg_transform_stamped link = {{.frame_id = "map"}, "eye", fv_transform_from_pose3(eye)};
    publish(advertise(node, "/tf_static", FV_MSG(tf), FV_QOS_LATCHED(1)), &(fv_msg_tf){{&link, 1}});
}

static size_t count_at(const fv_msg_detection3d_array *found, const char *name, fv_box box,
                       double range) {
    double left = (WIDTH - 2 * box.x - box.w) / 2 / FOCAL * range;
    double up = (HEIGHT - 2 * box.y - box.h) / 2 / FOCAL * range;
    size_t count = 0;
    for (size_t i = 0; i < found->detections.count; i++) {
        const fv_msg_detection3d *each = &found->detections.items[i];
        fv_msg_point at = each->bbox.center.position;
        count += strcmp(each->results.items[0].hypothesis.class_id, name) == 0 &&
                 fabs(at.x - 5 - range) < 0.001 && hypot(at.y - left, at.z - 1 - up) < 0.06;
    }
    return count;
}

static bool has_node(fv_dds_node *node, const char *name) {
    FV_SCOPED(fv_dds_graph_free) fv_dds_graph graph = {0};
    assert_ok(fv_dds_graph_read(node, &graph, &test_error));
    for (size_t i = 0; i < graph.node_count; i++)
        if (strcmp(graph.nodes[i].name, name) == 0) return true;
    return false;
}

/* Shoots until the topic gives a message, which holds as long as the node. */
static const void *await(fv_dds_node *node, camera *self, const char *topic, fv_msg_kind kind) {
    fv_dds_reader *reader = subscribe(node, topic, kind, FV_QOS_RELIABLE(1));
    until (fv_dds_receive(reader)) shoot(self);
    return fv_dds_latest(reader);
}

static void check_what_rviz_gets(fv_dds_node *node, camera *self) {
    const fv_msg_tf *tf = await(node, self, "/tf", FV_MSG(tf));
    static const char *const frames[] = {"fovea/front/bar_stool", "fovea/front/cereal",
                                         "fovea/front/cereal_2"};
    unsigned named = 0;
    for (size_t i = 0; i < tf->transforms.count; i++)
        for (unsigned f = 0; f < FV_COUNT(frames); f++)
            named |= (unsigned)(strcmp(tf->transforms.items[i].child_frame_id, frames[f]) == 0)
                     << f;
    assert_int_equal(named, 7);
    const fv_msg_marker_array *marks =
        await(node, self, "/fovea/front/markers", FV_MSG(marker_array));
    assert_int_equal(marks->markers.count, 1 + 2 * 3);
    assert_int_equal(marks->markers.items[0].action, FV_MARKER_DELETE_ALL);
    PICTURE drawn = {0};
    const void *jpeg =
        await(node, self, "/fovea/front/annotated/compressed", FV_MSG(compressed_image));
    assert_ok(fv_picture_from_msg(FV_MSG(compressed_image), jpeg, &drawn, &test_error));
    fv_image_free(&drawn);
    const void *raw = await(node, self, "/fovea/front/annotated", FV_MSG(image));
    assert_ok(fv_picture_from_msg(FV_MSG(image), raw, &drawn, &test_error));
    assert_near(test_picture_difference(&drawn, &self->picture), 2.5, 2);
}

static void find_places_twins_and_a_hollow_stool(void **state) {
    (void)state;
    test_network_require();
    teach(&stool);
    teach(&test_cereal);
    test_child finder = start_fovea("find", "ros2:/front/image_raw", "--json");
    NODE node = open_node("camera");
    static camera self;
    PICTURE scene = self.picture = test_backdrop(WIDTH, HEIGHT, 0x9fc3d9, 20);
    fv_box frame = put(&self, &stool, (fv_placement){100, 200, 0.9f, 0}, 2000);
    fv_box first = put(&self, &test_cereal, (fv_placement){270, 100, 0.8f, 0}, 1200);
    fv_box second = put(&self, &test_cereal, (fv_placement){390, 250, 0.9f, 0}, 1000);
    test_add_grain(&scene, 1);
    mount(node, &self);

    const fv_msg_detection2d_array *boxes =
        await(node, &self, "/fovea/front/detections", FV_MSG(detection2d_array));
    assert_string_equal(boxes->header.frame_id, "eye");
    assert_int_equal(boxes->header.stamp.nanosec, 7);
    assert_int_equal(boxes->detections.count, 3);
    size_t on_first = 0;
    for (size_t i = 0; i < 3; i++) {
        fv_msg_box2d box = boxes->detections.items[i].bbox;
        on_first += hypot(box.center.position.x - 270, box.center.position.y - 100) < 4 &&
                    fabs(box.size_y - first.h) < 8;
    }
    assert_int_equal(on_first, 1);

    fv_dds_reader *places = subscribe(node, "/fovea/front/detections_3d", FV_MSG(detection3d_array),
                                      FV_QOS_RELIABLE(1));
    const fv_msg_detection3d_array *found;
    until ((found = fv_dds_receive(places)) && found->detections.count == 3 &&
           strcmp(found->header.frame_id, "map") == 0)
        shoot(&self);
    assert_int_equal(count_at(found, stool.name, frame, 2), 1);
    assert_int_equal(count_at(found, test_cereal.name, first, 1.2), 1);
    assert_int_equal(count_at(found, test_cereal.name, second, 1), 1);
    check_what_rviz_gets(node, &self);
    until (has_node(node, "/fovea_find_front")) shoot(&self);

    until (test_child_said(finder, "does not fit its step"))
        publish(self.images,
                &(fv_msg_image){.height = HEIGHT, WIDTH, "rgb8", false, 3 * WIDTH, {0}});
    finish_fovea(finder, SIGINT, 0);
    json_t *last = test_line(test_line_count() - 1);
    assert_string_equal(test_text(last, "frame_id"), "map");
    assert_int_equal(
        json_array_size(test_array(json_array_get(test_array(last, "detections"), 0), "position")),
        3);
}

static bool is_busy(test_child child) {
    char path[32], state = 0;
    snprintf(path, sizeof path, "/proc/%d/stat", child.pid);
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    assert_int_equal(fscanf(file, "%*d %*s %c", &state), 1);
    fclose(file);
    return state == 'R' || state == 'D';
}

/* Shows the tin again and again. The next frame waits for the viewer, which so drops none on a
 * busy machine. */
static void film(fv_dds_writer *images, test_child viewer, int *frame) {
    if (!fv_dds_listeners(images) || is_busy(viewer)) return;
    stage scene = stage_act("2", (*frame)++ % STAGE_ACT_FRAMES);
    fv_msg_image message = fv_picture_to_msg(stage_draw(&scene), (fv_msg_header){0});
    publish(images, &message);
    fv_sleep_until(fv_steady_time() + 1.0 / STAGE_FPS - POLL_SECONDS);
}

static void learn_watch_and_recognize_take_a_topic(void **state) {
    (void)state;
    test_network_require();
    NODE node = open_node("camera");
    fv_dds_writer *images = advertise(node, "/image_raw", FV_MSG(image), FV_QOS_RELIABLE(1));
    int frame = 0;
    test_child learner = start_fovea("learn", "tin", "ros2:/image_raw", "--json", "--threads", "1");
    until (!test_child_is_running(learner)) film(images, learner, &frame);
    finish_fovea(learner, 0, 0);
    assert_true(test_number(test_line(0), "views") >= 1);

    frame = 0;
    test_child watcher = start_fovea("watch", "ros2", "--no-learn", "--threads", "1");
    fv_dds_reader *events =
        subscribe(node, "/fovea/camera/events", FV_MSG(string), FV_QOS_RELIABLE(9));
    const fv_msg_string *event;
    until ((event = fv_dds_receive(events)) && strstr(event->data, "\"object\": \"tin\""))
        film(images, watcher, &frame);
    assert_true(has_node(node, "/fovea_watch"));
    finish_fovea(watcher, SIGTERM, 0);
    assert_contains(test_stdout(), "recognized tin");

    frame = 0;
    test_child namer = start_fovea("recognize", "ros2:/image_raw", "--json", "--threads", "1");
    until (test_child_said(namer, "\"object\": \"tin\"")) film(images, namer, &frame);
    assert_true(has_node(node, "/fovea_recognize"));
    finish_fovea(namer, SIGINT, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(find_places_twins_and_a_hollow_stool),
        scratch_test(learn_watch_and_recognize_take_a_topic),
    };
    return test_run_side_by_side(tests);
}
