/* The options that say where a robot may drive, and on what map. */
#pragma once

#include "verb.h"

/** What CLI_SITE_OPTIONS said. The area's corners go into `corners`. Exits with a usage error if a
 *  value is wrong. */
fv_site cli_site(const cli_call *call, fv_point2 corners[FV_MAX_AREA_CORNERS]);

// clang-format off
#define CLI_SITE_OPTIONS \
    {"map", "MAP.yaml", "Drive on this ROS map, or on an earlier run's folder"}, \
    {"start", "X,Y,YAW", "Roughly where the robot stands in it (metres, radians)"}, \
    {"area", "X,Y,X,Y...", "Stay in this rectangle (2 corners) or polygon (3 or more)"}, \
    {"keep-out", "MASK.yaml", "Stay off the black cells of this ROS map"}
// clang-format on
