#include "jobs/doctor/checkup.h"

#include "io/file.h"
#include "robot/ros2/base/wheels.h"
#include "rosmsg/lens.h"
#include "rosmsg/picture.h"
#include "rosmsg/scan.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static const double SKEW_SECONDS = 1, SLOW_PICTURES_A_SECOND = 2;
enum { SMALL_WIDTH = 400 };

#define ONE_CLOCK "run chrony or another NTP client on every computer, against one server"
#define OAK_SETTINGS "In turtlebot4_bringup's config/oakd_pro.yaml or oakd_lite.yaml, set "
#define STATIC_TF                                                                                  \
    "start robot_state_publisher, or give the place with tf2_ros static_transform_publisher"

static const void *latest(const fv_findings *findings, const fv_topic *topic) {
    return topic ? fv_pulse_of(findings->checkup, topic)->latest : NULL;
}

static const fv_topic *first_of_kind(const fv_checkup *checkup, fv_msg_kind kind) {
    for (size_t i = 0; i < checkup->topics.count; i++) {
        const fv_topic *topic = &checkup->topics.items[i];
        if (topic->kind == kind &&
            (kind == FV_MSG(clock) || fv_topic_lies_in(topic->name, checkup->space)))
            return topic;
    }
    return NULL;
}

static void check_dock(fv_findings *findings) {
    const fv_msg_dock_status *dock =
        latest(findings, first_of_kind(findings->checkup, FV_MSG(dock_status)));
    if (!dock || !dock->is_docked) return;
    bool scanning = latest(findings, findings->checkup->laser.of[FV_ROLE_SCAN]);
    fv_finding(findings, scanning ? FV_FINDING_WARNING : FV_FINDING_PROBLEM, "docked", FV_UNDOCK,
               "the robot is docked, and a docked TurtleBot 4 turns off its lidar and camera");
}

static void check_bumper(fv_findings *findings) {
    if (first_of_kind(findings->checkup, FV_MSG(dock_status)) &&
        !first_of_kind(findings->checkup, FV_MSG(hazard_vector)))
        fv_finding(findings, FV_FINDING_WARNING, "no_bumper", FV_RELAY_HAZARDS,
                   "the Create 3's bumps and cliffs do not reach this computer");
}

/* Malformed messages have their own finding. */
static bool check_heard(fv_findings *findings, const fv_topic *topic, fv_finding_level level) {
    const fv_pulse *pulse = fv_pulse_of(findings->checkup, topic);
    if (pulse->messages == 0)
        fv_finding(findings, level, "silent",
                   "see that the device is on and its driver running. Large pictures may not get "
                   "through Wi-Fi: publish them compressed",
                   "%s has a publisher, but nothing comes", topic->name);
    return pulse->latest;
}

/* Every sensor's message starts with its header. */
static void check_frame(fv_findings *findings, const fv_topic *topic, fv_finding_level level) {
    const fv_tf *tf = findings->checkup->tf;
    const fv_msg_header *header = latest(findings, topic);
    const char *any_base = fv_tf_base(tf, NULL), *base = fv_tf_base(tf, header->frame_id);
    if (!any_base) return;
    if (!base)
        fv_finding(findings, level, "missing_tf", STATIC_TF,
                   "tf does not join %s to \"%s\", the frame of %s", any_base, header->frame_id,
                   topic->name);
    base = base ? base : any_base;
    /* A slow sensor's last stamp is older than the newest odometry, and that is no skew. */
    double stamp = fv_msg_seconds(header->stamp), lead = fv_tf_newest(tf, base) - stamp;
    double age = findings->checkup->ended_at - fv_pulse_of(findings->checkup, topic)->heard_at;
    if (lead < -SKEW_SECONDS || lead > SKEW_SECONDS + age * findings->checkup->clock_speed)
        fv_finding(findings, level, "clock_skew",
                   ONE_CLOCK "; in a simulator, give every node use_sim_time",
                   "the stamps of %s are %.1f s %s those of the odometry", topic->name, fabs(lead),
                   lead > 0 ? "behind" : "ahead of");
}

static void check_own_clock(fv_findings *findings, const fv_topic *topic) {
    const fv_msg_header *header = latest(findings, topic);
    double lead = fv_msg_seconds(header->stamp) - fv_pulse_of(findings->checkup, topic)->heard_at;
    if (fabs(lead) > SKEW_SECONDS && !first_of_kind(findings->checkup, FV_MSG(clock)))
        fv_finding(findings, FV_FINDING_WARNING, "clock_skew",
                   "Fovea follows the robot's clock, but RViz and Nav2 do not: " ONE_CLOCK,
                   "the stamps of %s are %.1f s %s this computer's clock", topic->name, fabs(lead),
                   lead > 0 ? "ahead of" : "behind");
}

static void check_laser(fv_findings *findings) {
    const fv_topic *topic = findings->checkup->laser.of[FV_ROLE_SCAN];
    if (!topic) {
        fv_finding(findings, FV_FINDING_PROBLEM, "no_laser",
                   "start the lidar's driver; a TurtleBot 4 must be off its dock",
                   "no topic holds a LaserScan, which map and search need");
        return;
    }
    if (!check_heard(findings, topic, FV_FINDING_PROBLEM)) return;
    const fv_pulse *pulse = fv_pulse_of(findings->checkup, topic);
    fv_error why;
    if (fv_scan_from_msg(pulse->latest, FV_TRANSFORM_IDENTITY, &(fv_scan){0}, &why) != FV_OK)
        fv_finding(findings, FV_FINDING_PROBLEM, "malformed", "correct the driver's settings",
                   "%s: %s", topic->name, why.message);
    if (pulse->longest_gap > FV_STALE_SECONDS)
        fv_finding(findings, FV_FINDING_WARNING, "slow_laser",
                   "spin the lidar at 5 Hz or more, and lighten the link or run Fovea on the robot",
                   "%s pauses for up to %.2f s, and Fovea stops the base after %.2f", topic->name,
                   pulse->longest_gap, FV_STALE_SECONDS);
    if (!fv_tf_base(findings->checkup->tf, NULL))
        fv_finding(findings, FV_FINDING_PROBLEM, "no_odometry",
                   "start the base's driver; on a TurtleBot 4, see that the Create 3 has the same "
                   "ROS_DOMAIN_ID and middleware",
                   "no odometry comes, neither on an Odometry topic nor as a frame odom on tf");
    check_frame(findings, topic, FV_FINDING_PROBLEM);
    check_own_clock(findings, topic);
}

static const fv_dds_endpoint *find_base(const fv_checkup *checkup) {
    const fv_dds_endpoint *best = NULL;
    for (size_t i = 0; i < checkup->graph.endpoint_count; i++) {
        const fv_dds_endpoint *each = &checkup->graph.endpoints[i];
        if (!each->publishes && strcmp(fv_path_name(each->topic), "cmd_vel") == 0 &&
            fv_topic_lies_in(each->topic, checkup->space) && !strstr(each->topic, "/fovea/") &&
            (!best || strlen(each->topic) < strlen(best->topic)))
            best = each;
    }
    return best;
}

static bool has_node(const fv_checkup *checkup, const char *name) {
    for (size_t i = 0; i < checkup->graph.node_count; i++)
        if (strcmp(fv_path_name(checkup->graph.nodes[i].name), name) == 0) return true;
    return false;
}

/* `map` takes any laser, and odometry from tf alone. To drive, the two must lie beside cmd_vel. */
static void check_name(fv_findings *findings, const fv_dds_endpoint *base, const char *name,
                       const fv_topic *found) {
    char usual[FV_DDS_NAME];
    snprintf(usual, sizeof usual, "%.*s%s", (int)(fv_path_name(base->topic) - base->topic),
             base->topic, name);
    if (fv_topics_find(&findings->checkup->topics, usual)) return;
    FV_OWNED char *fix =
        found ? fv_format("put `topics: {%s: %s}` in a robot file", name, found->name) : NULL;
    fv_finding(findings, FV_FINDING_WARNING, "topic_name",
               fix ? fix : "have the base's driver publish it",
               "a search looks for %s beside %s, and there is none", usual, base->topic);
}

static void check_base(fv_findings *findings) {
    const fv_dds_endpoint *base = find_base(findings->checkup);
    fv_msg_kind kind = base ? fv_msg_kind_named(base->type) : FV_MSG_KINDS;
    const char *fix = "start the base's driver, or name its topic in a robot file";
    if (!base)
        fv_finding(findings, FV_FINDING_PROBLEM, "no_base", fix,
                   "nothing listens to cmd_vel, so a search cannot move the robot");
    else if (kind != FV_MSG(twist) && kind != FV_MSG(twist_stamped))
        fv_finding(findings, FV_FINDING_PROBLEM, "twist_type", fix,
                   "%s takes %s, which is neither Twist nor TwistStamped", base->topic, base->type);
    else if (!has_node(findings->checkup, "fovea_guard"))
        fv_finding(findings, FV_FINDING_NOTE, "no_guard",
                   "if Fovea is to drive from another computer, run `fovea guard` on the robot",
                   "the base takes %s on %s, and no guard stops it if the link is cut",
                   fv_path_name(base->type), base->topic);
    const fv_topic *const *chosen = findings->checkup->laser.of;
    if (!base || !chosen[FV_ROLE_SCAN]) return;
    check_name(findings, base, "scan", chosen[FV_ROLE_SCAN]);
    check_name(findings, base, "odom", chosen[FV_ROLE_ODOMETRY]);
}

static void check_picture(fv_findings *findings, const fv_topic *topic, bool oak) {
    const fv_pulse *pulse = fv_pulse_of(findings->checkup, topic);
    const fv_topic *info = findings->checkup->eye.of[FV_ROLE_IMAGE_INFO];
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    fv_error why;
    if (fv_picture_from_msg(topic->kind, pulse->latest, &picture, &why) != FV_OK) {
        fv_finding(findings, FV_FINDING_PROBLEM, "encoding", "change the camera's format", "%s: %s",
                   topic->name, why.message);
        return;
    }
    if (picture.width < SMALL_WIDTH)
        fv_finding(findings, FV_FINDING_WARNING, "small_picture",
                   oak ? OAK_SETTINGS "rgb's i_publish_topic to true"
                       : "set the camera to 640 x 480 or more",
                   "%s is %s%d x %d, in which only near objects can be found", topic->name,
                   strstr(topic->name, "preview") ? "a preview of " : "", picture.width,
                   picture.height);
    if (topic->kind == FV_MSG(image) && fv_pulse_rate(pulse) < SLOW_PICTURES_A_SECOND)
        fv_finding(findings, FV_FINDING_WARNING, "slow_camera",
                   "over Wi-Fi, install compressed_image_transport on the robot",
                   "%s is not compressed, and brings %.1f pictures a second", topic->name,
                   fv_pulse_rate(pulse));
    if (!latest(findings, info) ||
        fv_lens_from_msg(latest(findings, info), picture.width, picture.height, false,
                         &(fv_lens){0}, NULL) != FV_OK)
        fv_finding(findings, FV_FINDING_WARNING, "no_calibration",
                   "calibrate it with camera_calibration, and publish camera_info beside the image",
                   "%s has no calibration, so objects cannot be placed", topic->name);
}

static void check_camera(fv_findings *findings) {
    const fv_topic *topic = findings->checkup->eye.of[FV_ROLE_IMAGE];
    const fv_topic *depth = findings->checkup->eye.of[FV_ROLE_DEPTH];
    if (!topic) {
        fv_finding(findings, FV_FINDING_PROBLEM, "no_camera",
                   "start the camera's driver; a TurtleBot 4 must be off its dock",
                   "no topic holds a camera's pictures, which find and search need");
        return;
    }
    bool oak = strstr(topic->name, "oakd");
    if (!check_heard(findings, topic, FV_FINDING_PROBLEM)) return;
    check_picture(findings, topic, oak);
    check_frame(findings, topic, FV_FINDING_WARNING);
    if (!depth)
        fv_finding(findings, oak ? FV_FINDING_WARNING : FV_FINDING_NOTE, "no_depth",
                   oak ? OAK_SETTINGS "i_pipeline_type to RGBD"
                       : "if the camera measures depth, turn that on",
                   "no depth goes with %s, so find gives no positions", topic->name);
    else if (check_heard(findings, depth, FV_FINDING_WARNING))
        check_frame(findings, depth, FV_FINDING_WARNING);
}

void fv_diagnose_robot(fv_findings *findings) {
    check_dock(findings);
    check_bumper(findings);
    check_laser(findings);
    check_base(findings);
    check_camera(findings);
}
