/* How ROS names are spelt in DDS: /scan is rt/scan, and pkg/msg/T is pkg::msg::dds_::T_. */
#pragma once

#include "dds/node.h"

typedef struct {
    char topic[2 * FV_DDS_NAME], type[2 * FV_DDS_NAME];
} fv_dds_names;

fv_dds_names fv_names_to_dds(const char *topic, const char *type);

/** Fills in the endpoint's topic and type. False for what is no ROS topic, such as a service. */
bool fv_names_from_dds(const char *topic, const char *type, fv_dds_endpoint *endpoint);

/** Copies a name that came over the network, cut to fit, with ? for what no name may hold. */
void fv_name_copy(char to[FV_DDS_NAME], const char *from);
