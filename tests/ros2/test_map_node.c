#include "ros2/waiting.h"
#include "rosmsg/transform.h"
#include "support/command.h"
#include "support/laser.h"
#include "support/network.h"

#include <fovea/map_file.h>

#include <string.h>

static const double SCAN_SECONDS = 0.1;

typedef struct {
    fv_dds_node *node;
    fv_dds_writer *scans, *tf;
    fv_grid plan;
    test_drive drive;
    double time;
} robot;

static void switch_off(robot *self) {
    fv_dds_close(self->node);
    test_drive_free(&self->drive);
    fv_grid_free(&self->plan);
}

/* It lives in a namespace, with a tf of its own and a best-effort laser. */
static robot switch_on(void) {
    robot self = {open_node("/one/base"), .plan = test_ring_plan(), .time = 50};
    self.drive = test_ring_drive(&self.plan, test_hobby_rig());
    self.scans = advertise(self.node, "/one/scan", FV_MSG(laser_scan), FV_QOS_SENSOR);
    self.tf = advertise(self.node, "/one/tf", FV_MSG(tf), FV_QOS_RELIABLE(100));
    fv_msg_transform_stamped mount = {{.frame_id = "base_link"},
                                      "laser",
                                      fv_transform_from_pose2(self.drive.items[0].scan.mount)};
    publish(advertise(self.node, "/one/tf_static", FV_MSG(tf), FV_QOS_LATCHED(1)),
            &(fv_msg_tf){{&mount, 1}});
    return self;
}

static void send_reading(robot *self, size_t index) {
    const test_reading *reading = &self->drive.items[index];
    const fv_scan *scan = &reading->scan;
    fv_msg_time now = fv_msg_time_at(self->time += SCAN_SECONDS);
    fv_msg_transform_stamped link = {
        {now, "odom"}, "base_link", fv_transform_from_pose2(reading->odometry)};
    publish(self->scans, &(fv_msg_laser_scan){{now, "laser"},
                                              scan->angle_min,
                                              .angle_increment = scan->angle_step,
                                              .range_min = scan->range_min,
                                              scan->range_max,
                                              {scan->ranges, scan->count}});
    publish(self->tf, &(fv_msg_tf){{&link, 1}});
}

/* The newest map -> odom, among the robot's own transforms. */
static bool hear_correction(fv_dds_reader *tf, double since, fv_pose2 *correction) {
    bool heard = false;
    for (const fv_msg_tf *message; (message = fv_dds_receive(tf));) {
        const fv_msg_transform_stamped *link = message->transforms.items;
        if (strcmp(link->header.frame_id, "map") != 0) continue;
        assert_string_equal(link->child_frame_id, "odom");
        *correction = fv_transform_to_pose2(link->transform);
        heard |= fv_msg_seconds(link->header.stamp) > since;
    }
    return heard;
}

static int8_t cell_at(const fv_msg_occupancy_grid *map, double x, double y) {
    long column = lrint(floor((x - map->info.origin.position.x) / map->info.resolution));
    long row = lrint(floor((y - map->info.origin.position.y) / map->info.resolution));
    return map->data.items[row * map->info.width + column];
}

static void it_publishes_as_it_maps_and_saves_when_interrupted(void **state) {
    (void)state;
    enum { READINGS = 80, STRIDE = 4 };
    test_network_require();
    test_child mapper = start_fovea("map", "ros2", "--output", "home.yaml", "--json");
    FV_SCOPED(switch_off) robot self = switch_on();
    fv_dds_reader *tf = subscribe(self.node, "/one/tf", FV_MSG(tf), FV_QOS_RELIABLE(100));
    fv_pose2 correction;
    until (hear_correction(tf, 0, &correction)) send_reading(&self, 0);
    until (test_child_said(mapper, "/one/scan: a message is dropped"))
        assert_ok(fv_dds_write(self.scans, "\0\1\0\0broken!", 12, &test_error));
    for (size_t i = 1; i <= READINGS; i++) {
        send_reading(&self, i);
        if (i % STRIDE) continue;
        double stamped_ahead = self.time + 0.45;
        until (hear_correction(tf, stamped_ahead, &correction)) send_reading(&self, i);
    }
    const test_reading *last = &self.drive.items[READINGS];
    fv_pose2 pose = fv_pose2_compose(correction, last->odometry);
    assert_true(hypot(last->odometry.x - last->truth.x, last->odometry.y - last->truth.y) > 0.15);
    assert_near(hypot(pose.x - last->truth.x, pose.y - last->truth.y), 0, 0.06);

    fv_dds_reader *maps =
        subscribe(self.node, "/one/map", FV_MSG(occupancy_grid), FV_QOS_LATCHED(1));
    fv_dds_reader *paths = subscribe(self.node, "/one/fovea/path", FV_MSG(path), FV_QOS_LATCHED(1));
    const fv_msg_path *path;
    const fv_msg_occupancy_grid *map;
    double arrived = self.time;
    until ((path = fv_dds_receive(paths)) && fv_msg_seconds(path->header.stamp) > arrived)
        send_reading(&self, READINGS);
    until ((map = fv_dds_receive(maps)) && fv_msg_seconds(map->header.stamp) > arrived)
        send_reading(&self, READINGS);
    assert_near(path->poses.items[path->poses.count - 1].pose.position.x, last->truth.x, 0.06);
    assert_string_equal(map->header.frame_id, "map");
    assert_int_equal(cell_at(map, last->truth.x, last->truth.y), 0);
    size_t occupied = 0;
    for (size_t i = 0; i < map->data.count; i++) occupied += map->data.items[i] == 100;
    assert_true(occupied > 300);

    until (test_child_said(mapper, "/one/scan has a publisher, but is silent")) {
    }
    finish_fovea(mapper, SIGINT, 0);
    assert_true(test_number(test_line(0), "scans") > READINGS / 2.0);
    assert_true(test_number(test_line(0), "malformed") >= 1);
    FV_SCOPED(fv_grid_free) fv_grid saved = {0};
    assert_ok(fv_map_load("home.yaml", &saved, &(fv_error){""}, &test_error));
    assert_int_equal(fv_grid_occupancy(&saved, (fv_point2){last->truth.x, last->truth.y}), FV_FREE);
}

static void with_no_laser_it_says_so_and_writes_nothing(void **state) {
    (void)state;
    test_network_require();
    run_fovea(1, "map", "ros2:/scan", "--output", "home.yaml", "--seconds", "0.2");
    assert_contains(test_stderr(), "there are no messages on /scan; the network has no topics");
    assert_false(test_file_exists("home.yaml"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(it_publishes_as_it_maps_and_saves_when_interrupted),
        scratch_test(with_no_laser_it_says_so_and_writes_nothing),
    };
    return test_run_side_by_side(tests);
}
