/* What is known of a ROS 2 robot, and the YAML file that says it. Angles are in radians here, and
 * in degrees there. A topic with no leading slash lies in the robot's namespace. */
#pragma once

#include "dds/node.h"
#include "io/yaml/yaml.h"

#include <fovea/robot.h>

typedef enum {
    FV_TOPIC_SCAN,
    FV_TOPIC_ODOMETRY,
    FV_TOPIC_VELOCITY,
    FV_TOPIC_TF,
    FV_TOPIC_TF_STATIC,
    FV_TOPIC_HAZARDS,
    FV_TOPIC_SENSOR_STATE,
    FV_TOPIC_JOINTS,
    FV_TOPIC_MAP,
    FV_TOPIC_GOAL,
    FV_ROBOT_TOPICS
} fv_robot_topic;

/** The usual name of each, which is also its key in the file. */
extern const char *const fv_robot_topic_names[FV_ROBOT_TOPICS + 1];

/** From Jazzy a TurtleBot 4 hides its Create 3 in this namespace below its own, and relays a few of
 *  the topics. The hazards are not among them. */
#define FV_CREATE3_SPACE "_do_not_use"
#define FV_RELAY_HAZARDS                                                                           \
    "on the robot, list hazard_detection in create3_republisher's bringup/params.yaml"

#define FV_DOCK_TOPIC "dock_status"
#define FV_UNDOCK                                                                                  \
    "lift it off, or: ros2 action send_goal /undock irobot_create_msgs/action/Undock {}"
#define FV_IS_DOCKED "the robot is on its dock; " FV_UNDOCK

/** Where a robot may publish a file of its own, latched. */
#define FV_DESCRIPTION_TOPIC "fovea/robot"

typedef enum { FV_TWIST_DETECTED, FV_TWIST_PLAIN, FV_TWIST_STAMPED } fv_twist_form;

typedef struct {
    char image[FV_DDS_NAME], info[FV_DDS_NAME]; /**< Empty if there is none. */
    fv_msg_kind kind;                           /**< Of the image, once it has been discovered. */
    bool unwanted;
    double view; /**< Across the picture, in place of a calibration; or 0. */
    bool placed; /**< `mount` stands in for tf. */
    fv_pose3 mount;
} fv_camera_setup;

enum { FV_JOINT_PAN, FV_JOINT_TILT, FV_JOINT_ZOOM, FV_HEAD_JOINTS };

typedef struct {
    char name[FV_DDS_NAME]; /**< Empty if the head lacks it. */
    double low, high;       /**< As in fv_head. */
    bool reversed;          /**< The joint counts to the right, or downward. */
} fv_joint_setup;

typedef struct {
    char space[FV_DDS_NAME]; /**< Empty until it is known; "/" for the root. */
    char topics[FV_ROBOT_TOPICS][FV_DDS_NAME];
    fv_twist_form twist_form;
    double radius, height, step_height;
    double speed, turn_speed, acceleration, turn_acceleration;
    fv_camera_setup cameras[FV_CAMERA_COUNT];
    char head_topic[FV_DDS_NAME]; /**< Empty with no head. */
    fv_joint_setup joints[FV_HEAD_JOINTS];
    double head_speed;
    bool needs_guard, outside_map, nav2;
    double wait, patience; /**< Seconds: for a part to answer at first, and to answer again. */
} fv_robot_setup;

/** Slow, and as wide as a TurtleBot 3 Waffle. */
fv_robot_setup fv_robot_setup_defaults(void);

/** Changes what the file speaks of, and leaves the rest. */
fv_status fv_robot_setup_read(fv_yaml_node root, fv_robot_setup *setup, fv_error *err);

extern const char *const fv_camera_names[FV_CAMERA_COUNT + 1];
