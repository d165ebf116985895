/* Each robot lives in a domain of its own, so that all are examined at once. */
#include "base/maths.h"
#include "ros2/waiting.h"
#include "rosmsg/transform.h"
#include "support/command.h"
#include "support/network.h"

#include <string.h>

enum { DOCKED = 1, SKEWED = 2, MISMATCHED = 4, RENAMED = 8 };

typedef struct {
    uint32_t domain, sought_in;
    unsigned faults;
    const char *space;
    const char *expected[7], *absent[3];

    fv_dds_node *node;
    fv_dds_writer *scans, *odometry, *images, *infos, *dock;
    test_child doctor;
    bool passed;
} patient;

static fv_dds_writer *offer(const patient *robot, const char *topic, fv_msg_kind kind, fv_qos qos) {
    char full[FV_DDS_NAME];
    assert_ok(fv_dds_resolve(robot->space, topic, full, &test_error));
    return advertise(robot->node, full, kind, qos);
}

static void switch_on(patient *robot) {
    assert_ok(fv_dds_open_in("base", robot->domain, &robot->node, &test_error));
    const char *camera = robot->faults & DOCKED ? "oakd/rgb/preview/image_raw" : "camera/image_raw";
    robot->scans =
        offer(robot, robot->faults & RENAMED ? "lidar" : "scan", FV_MSG(laser_scan), FV_QOS_SENSOR);
    robot->odometry = offer(robot, "odom", FV_MSG(odometry), FV_QOS_RELIABLE(10));
    robot->images = offer(robot, camera, FV_MSG(image), FV_QOS_RELIABLE(1));
    robot->infos = offer(robot, "camera/camera_info", FV_MSG(camera_info), FV_QOS_RELIABLE(1));
    robot->dock = offer(robot, "dock_status", FV_MSG(dock_status), FV_QOS_SENSOR);
    if (!(robot->faults & DOCKED))
        offer(robot, "hazard_detection", FV_MSG(hazard_vector), FV_QOS_RELIABLE(1));
    fv_msg_transform_stamped links[] = {
        {{.frame_id = "base_link"}, "eye", FV_TRANSFORM_IDENTITY},
        {{.frame_id = "base_link"}, "laser", FV_TRANSFORM_IDENTITY}};
    publish(offer(robot, "tf_static", FV_MSG(tf), FV_QOS_LATCHED(1)),
            &(fv_msg_tf){{links, robot->faults & SKEWED ? 1 : 2}});
    if (!(robot->faults & (DOCKED | SKEWED)))
        subscribe(robot->node, "/cmd_vel", FV_MSG(twist_stamped), FV_QOS_RELIABLE(1));
    if (!(robot->faults & MISMATCHED)) return;
    offer(robot, "cmd_vel", FV_MSG(twist), FV_QOS_RELIABLE(1));
    subscribe(robot->node, "/scan", FV_MSG(laser_scan), FV_QOS_RELIABLE(1));
}

static void beat(const patient *robot) {
    static const float ranges[] = {1, 2};
    static const uint8_t pixels[640 * 2];
    double now = fv_clock_seconds(CLOCK_REALTIME);
    fv_msg_time stamp = fv_msg_time_at(now);
    fv_msg_time lasers = fv_msg_time_at(robot->faults & SKEWED ? now - 3600 : now);
    uint32_t width = robot->faults & DOCKED ? 250 : 640;
    if (!(robot->faults & DOCKED))
        publish(robot->scans,
                &(fv_msg_laser_scan){
                    {lasers, "laser"}, .angle_increment = 1, .range_max = 8, {ranges, 2}});
    publish(robot->odometry,
            &(fv_msg_odometry){{stamp, "odom"}, "base_link", .pose.pose.orientation.w = 1});
    publish(
        robot->images,
        &(fv_msg_image){{stamp, "eye"}, 2, width, "mono8", false, width, {pixels, sizeof pixels}});
    publish(robot->infos, &(fv_msg_camera_info){{stamp, "eye"}, 2, 640, .k = {500, [4] = 500}});
    if (robot->faults & MISMATCHED)
        assert_ok(fv_dds_write(robot->dock, "\0\1\0\0bad", 8, &test_error));
    else
        publish(robot->dock, &(fv_msg_dock_status){.is_docked = robot->faults & DOCKED});
}

static void call_doctor(patient *robot) {
    char domain[32];
    snprintf(domain, sizeof domain, "ROS_DOMAIN_ID=%u", robot->sought_in);
    robot->doctor =
        start_fovea(domain, "doctor", "--seconds", "1", "--json", "--namespace", robot->space);
}

static bool diagnosis_is_right(const patient *robot) {
    finish_fovea(robot->doctor, 0, 0);
    bool right = strcmp(test_text(test_line(test_line_count() - 1), "event"), "done") == 0;
    for (size_t i = 0; i < FV_COUNT(robot->expected) && robot->expected[i]; i++)
        right &= strstr(test_stdout(), robot->expected[i]) != NULL;
    for (size_t i = 0; i < FV_COUNT(robot->absent) && robot->absent[i]; i++)
        right &= strstr(test_stdout(), robot->absent[i]) == NULL;
    if (!right) print_message("not yet:\n%s", test_stdout());
    return right;
}

/* The doctor listens for a set time, in which a busy machine may not be heard; then it is called
 * again. */
static void examine(patient *robots, size_t count) {
    for (size_t i = 0; i < count; i++) call_doctor(&robots[i]);
    size_t passed = 0;
    until (passed == count)
        for (patient *robot = robots; robot < robots + count; robot++) {
            if (robot->node) beat(robot);
            if (robot->passed || test_child_is_running(robot->doctor)) continue;
            passed += robot->passed = diagnosis_is_right(robot);
            if (!robot->passed) call_doctor(robot);
        }
}

static void each_fault_is_named_with_its_fix(void **state) {
    (void)state;
    test_network_require();
    patient robots[] = {
        {50, 50, 0, "/",
         .expected = {"\"problems\": 0, \"warnings\": 0", "takes TwistStamped on /cmd_vel",
                      "\"nodes\": [\"/base\"], \"laser\": \"/scan\"",
                      "LaserScan\", \"publishers\": 1, \"subscribers\": 0, \"reliable\": false"},
         .absent = {"\"reliable\": false, \"latched\": false, \"rate\": 0.0"}},
        {55, 55, RENAMED, "/", .expected = {"topics: {scan: /lidar}"}, .absent = {"{odom: "}},
        {51, 51, DOCKED, "/tb4",
         .expected = {"\"problem\", \"code\": \"docked\"", "/tb4/scan has a publisher, but nothing",
                      "a preview of 250 x 2", "i_pipeline_type to RGBD", "no_calibration",
                      "no_base", "no_bumper"}},
        {52, 52, SKEWED, "/",
         .expected = {"tf does not join base_link to \\\"laser\\\"",
                      "s behind those of the odometry", "s behind this computer's clock", "chrony"},
         .absent = {"stamps of /camera"}},
        {53, 53, MISMATCHED, "/",
         .expected = {"/base publishes Twist, but /base takes TwistStamped",
                      "/dock_status: ", "messages are malformed",
                      "/scan: /base publishes best effort, so the reliable"}},
        {30, 54, 0, "/", .expected = {"no_robot", "export ROS_DOMAIN_ID=30"}},
    };
    for (size_t i = 0; i < FV_COUNT(robots); i++) switch_on(&robots[i]);
    examine(robots, FV_COUNT(robots));
    for (size_t i = 0; i < FV_COUNT(robots); i++) fv_dds_close(robots[i].node);
}

static void an_empty_network_gets_its_likely_causes(void **state) {
    (void)state;
    test_network_require();
    run_fovea(0, "ROS_DISCOVERY_SERVER=robot:11811", "doctor", "--seconds", "0.1");
    assert_contains(test_stdout(), "problem: ROS_DISCOVERY_SERVER is set here\n  fix: Cyclone DDS");
    assert_contains(test_stdout(), "ROS_AUTOMATIC_DISCOVERY_RANGE=LOCALHOST hides other computers");
    run_fovea(1, "ROS_DOMAIN_ID=many", "doctor");
    assert_contains(test_stderr(), "ROS_DOMAIN_ID");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(each_fault_is_named_with_its_fix),
        scratch_test(an_empty_network_gets_its_likely_causes),
    };
    return test_run_side_by_side(tests);
}
