#include "robot/ros2/base/robot_file.h"

#include "mapping/pose.h"
#include "robot/space.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

const char *const fv_robot_topic_names[] = {
    "scan",         "odom",         "cmd_vel", "tf",        "tf_static", "hazard_detection",
    "sensor_state", "joint_states", "map",     "goal_pose", NULL};
const char *const fv_camera_names[] = {"main", "right", "zoom", "depth", "floor", NULL};

static const double largest_radius = 2, largest_height = 3;

fv_robot_setup fv_robot_setup_defaults(void) {
    fv_robot_setup setup = {.radius = 0.25,
                            .height = 0.6,
                            .step_height = 0.02,
                            .speed = 0.2,
                            .turn_speed = 45 * FV_DEGREE,
                            .acceleration = 0.5,
                            .turn_acceleration = 120 * FV_DEGREE,
                            .joints = {[FV_JOINT_ZOOM] = {.low = 1, .high = 1}},
                            .head_speed = 60 * FV_DEGREE,
                            .wait = 10,
                            .patience = 60};
    for (int i = 0; i < FV_ROBOT_TOPICS; i++)
        snprintf(setup.topics[i], FV_DDS_NAME, "%s", fv_robot_topic_names[i]);
    return setup;
}

static fv_status read_text(fv_yaml_node node, char to[FV_DDS_NAME], fv_error *err) {
    const char *text = NULL;
    FV_TRY(fv_yaml_text(node, &text, err));
    if (text && snprintf(to, FV_DDS_NAME, "%s", text) >= FV_DDS_NAME)
        return fv_yaml_fail(node, err, "'%s' is longer than %d bytes", node.name, FV_DDS_NAME - 1);
    return FV_OK;
}

static fv_status read_name(fv_yaml_node node, char to[FV_DDS_NAME], fv_error *err) {
    char full[FV_DDS_NAME];
    FV_TRY(read_text(node, to, err));
    if (!fv_yaml_exists(node) || fv_dds_resolve("", to, full, err) == FV_OK) return FV_OK;
    fv_yaml_blame(node, err);
    return FV_ERR_FORMAT;
}

static fv_status read_space(fv_yaml_node node, char to[FV_DDS_NAME], fv_error *err) {
    char full[FV_DDS_NAME];
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(read_text(node, to, err));
    if (fv_dds_resolve(to, "scan", full, err) != FV_OK) {
        fv_yaml_blame(node, err);
        return FV_ERR_FORMAT;
    }
    snprintf(to, FV_DDS_NAME, "%.*s", FV_MAX((int)(strrchr(full, '/') - full), 1), full);
    return FV_OK;
}

static fv_status read_angle(fv_yaml_node node, double low, double high, double *radians,
                            fv_error *err) {
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(fv_yaml_number(node, low, high, radians, err));
    *radians *= FV_DEGREE;
    return FV_OK;
}

static fv_status read_twist_form(fv_yaml_node node, fv_twist_form *form, fv_error *err) {
    static const char *const names[] = {"auto", "Twist", "TwistStamped"};
    const char *text;
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(fv_yaml_text(node, &text, err));
    const char *slash = strrchr(text, '/');
    for (size_t i = 0; i < FV_COUNT(names); i++)
        if (strcasecmp(slash ? slash + 1 : text, names[i]) == 0) {
            *form = (fv_twist_form)i;
            return FV_OK;
        }
    return fv_yaml_fail(node, err, "'%s' is Twist, TwistStamped or auto, not \"%s\"", node.name,
                        text);
}

/* The robot turns on the spot, so what counts is the corner that reaches farthest. */
static fv_status read_footprint(fv_yaml_node node, double *radius, fv_error *err) {
    size_t count;
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(fv_yaml_list(node, &count, err));
    double farthest = 0, corner[2];
    for (size_t i = 0; i < count; i++) {
        FV_TRY(fv_yaml_numbers(fv_yaml_item(node, i), 2, -largest_radius, largest_radius, corner,
                               err));
        farthest = fmax(farthest, hypot(corner[0], corner[1]));
    }
    if (count < 3 || farthest == 0)
        return fv_yaml_fail(node, err, "'footprint' needs three or more corners, each as [x, y]");
    *radius = farthest;
    return FV_OK;
}

static fv_status read_body(fv_yaml_node root, fv_robot_setup *setup, fv_error *err) {
    fv_yaml_node radius = fv_yaml_optional(root, "radius");
    fv_yaml_node footprint = fv_yaml_optional(root, "footprint");
    if (fv_yaml_exists(radius) && fv_yaml_exists(footprint))
        return fv_yaml_fail(footprint, err, "give 'radius' or 'footprint', not both");
    FV_TRY(read_footprint(footprint, &setup->radius, err));
    const struct {
        const char *key;
        double low, high, *value;
    } numbers[] = {{"radius", 0.05, largest_radius, &setup->radius},
                   {"height", 0.05, largest_height, &setup->height},
                   {"step_height", 0.005, 0.2, &setup->step_height},
                   {"speed", 0.02, 1, &setup->speed},
                   {"acceleration", 0.05, 5, &setup->acceleration},
                   {"wait", 0.1, 3600, &setup->wait},
                   {"patience", 0.1, 3600, &setup->patience}};
    for (size_t i = 0; i < FV_COUNT(numbers); i++)
        FV_TRY(fv_yaml_number(fv_yaml_optional(root, numbers[i].key), numbers[i].low,
                              numbers[i].high, numbers[i].value, err));
    /* These floors also catch a value that was given in radians. */
    FV_TRY(read_angle(fv_yaml_optional(root, "turn_speed"), 5, 180, &setup->turn_speed, err));
    return read_angle(fv_yaml_optional(root, "turn_acceleration"), 10, 1000,
                      &setup->turn_acceleration, err);
}

static fv_status read_mount(fv_yaml_node node, fv_camera_setup *camera, fv_error *err) {
    fv_yaml_node turns[] = {fv_yaml_optional(node, "pan"), fv_yaml_optional(node, "tilt")};
    if (!fv_yaml_exists(fv_yaml_get(node, "at")) && !fv_yaml_exists(turns[0]) &&
        !fv_yaml_exists(turns[1]))
        return FV_OK;
    double at[3], pan = 0, tilt = 0;
    FV_TRY(fv_yaml_numbers(fv_yaml_get(node, "at"), 3, -largest_height, largest_height, at, err));
    FV_TRY(read_angle(turns[0], -180, 180, &pan, err));
    FV_TRY(read_angle(turns[1], -90, 90, &tilt, err));
    fv_point3 origin = {(float)at[0], (float)at[1], (float)at[2]};
    camera->mount = fv_pose3_optical(fv_pose3_aimed(origin, (float)pan, (float)tilt));
    camera->placed = true;
    return FV_OK;
}

static fv_status read_camera(fv_yaml_node node, fv_camera_setup *camera, fv_error *err) {
    const char *word;
    if (!fv_yaml_exists(node)) return FV_OK;
    if (fv_yaml_text(node, &word, NULL) == FV_OK) {
        *camera = (fv_camera_setup){.unwanted = strcasecmp(word, "none") == 0};
        return camera->unwanted ? FV_OK : read_name(node, camera->image, err);
    }
    FV_TRY(fv_yaml_mapping(node, WORDS("image", "info", "view", "at", "pan", "tilt"), err));
    FV_TRY(read_name(fv_yaml_optional(node, "image"), camera->image, err));
    FV_TRY(read_name(fv_yaml_optional(node, "info"), camera->info, err));
    FV_TRY(read_angle(fv_yaml_optional(node, "view"), 5, 150, &camera->view, err));
    return read_mount(node, camera, err);
}

static fv_status read_joint(fv_yaml_node node, bool zoom, fv_joint_setup *joint, fv_error *err) {
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(fv_yaml_mapping(
        node, zoom ? WORDS("joint", "range") : WORDS("joint", "range", "reversed"), err));
    FV_TRY(read_text(fv_yaml_get(node, "joint"), joint->name, err));
    double range[2], unit = zoom ? 1 : FV_DEGREE;
    FV_TRY(fv_yaml_numbers(fv_yaml_get(node, "range"), 2, zoom ? 1 : -180, zoom ? 100 : 180, range,
                           err));
    if (range[0] > range[1]) return fv_yaml_fail(node, err, "'range' goes from low to high");
    joint->low = range[0] * unit;
    joint->high = range[1] * unit;
    return fv_yaml_flag(fv_yaml_optional(node, "reversed"), &joint->reversed, err);
}

static fv_status read_head(fv_yaml_node node, fv_robot_setup *setup, fv_error *err) {
    static const char *const keys[] = {"pan", "tilt", "zoom", "command", "speed", NULL};
    if (!fv_yaml_exists(node)) return FV_OK;
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(read_name(fv_yaml_get(node, "command"), setup->head_topic, err));
    for (int i = 0; i < FV_HEAD_JOINTS; i++)
        FV_TRY(read_joint(fv_yaml_optional(node, keys[i]), i == FV_JOINT_ZOOM, &setup->joints[i],
                          err));
    if (!*setup->joints[FV_JOINT_PAN].name && !*setup->joints[FV_JOINT_TILT].name)
        return fv_yaml_fail(node, err, "'head' needs 'pan' or 'tilt'");
    return read_angle(fv_yaml_optional(node, "speed"), 5, 720, &setup->head_speed, err);
}

static fv_status read_sections(fv_yaml_node root, fv_robot_setup *setup, fv_error *err) {
    fv_yaml_node topics = fv_yaml_optional(root, "topics");
    if (fv_yaml_exists(topics)) FV_TRY(fv_yaml_mapping(topics, fv_robot_topic_names, err));
    for (int i = 0; i < FV_ROBOT_TOPICS; i++)
        FV_TRY(read_name(fv_yaml_optional(topics, fv_robot_topic_names[i]), setup->topics[i], err));
    fv_yaml_node cameras = fv_yaml_optional(root, "cameras");
    if (fv_yaml_exists(cameras)) FV_TRY(fv_yaml_mapping(cameras, fv_camera_names, err));
    for (int i = 0; i < FV_CAMERA_COUNT; i++)
        FV_TRY(read_camera(fv_yaml_optional(cameras, fv_camera_names[i]), &setup->cameras[i], err));
    return read_head(fv_yaml_optional(root, "head"), setup, err);
}

fv_status fv_robot_setup_read(fv_yaml_node root, fv_robot_setup *setup, fv_error *err) {
    FV_TRY(fv_yaml_mapping(root,
                           WORDS("namespace", "topics", "velocity_type", "radius", "footprint",
                                 "height", "step_height", "speed", "turn_speed", "acceleration",
                                 "turn_acceleration", "cameras", "head", "guard", "outside_map",
                                 "nav2", "wait", "patience"),
                           err));
    FV_TRY(read_space(fv_yaml_optional(root, "namespace"), setup->space, err));
    FV_TRY(read_twist_form(fv_yaml_optional(root, "velocity_type"), &setup->twist_form, err));
    FV_TRY(read_body(root, setup, err));
    FV_TRY(read_sections(root, setup, err));
    FV_TRY(fv_yaml_flag(fv_yaml_optional(root, "guard"), &setup->needs_guard, err));
    FV_TRY(fv_yaml_flag(fv_yaml_optional(root, "outside_map"), &setup->outside_map, err));
    return fv_yaml_flag(fv_yaml_optional(root, "nav2"), &setup->nav2, err);
}
