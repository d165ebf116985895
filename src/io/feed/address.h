/* An input that is ROS 2 data: "ros2" or a bag's path, and then perhaps ":/topic,/topic". */
#pragma once

#include "rosmsg/topics.h"

typedef struct {
    char *bag;    /**< NULL for the network. */
    char *topics; /**< With commas between; it may be empty. */
} fv_ros_address;

/** Whatever names a file or a folder of photos is that, even if it is called ros2. */
bool fv_is_ros_input(const char *input);

/** All but the network is taken for a bag. Free it even if this fails. */
fv_status fv_ros_address_parse(const char *input, fv_ros_address *address, fv_error *err);
void fv_ros_address_free(fv_ros_address *address);

/** As fv_topics_choose, after the topics that the address names. FV_ERR_NOT_FOUND, with a list of
 *  what there is, if one of those or the lead is not among `topics`. */
fv_status fv_ros_address_choose(const fv_ros_address *address, const fv_topics *topics,
                                fv_role lead, fv_topic_choice *choice, fv_error *err);
