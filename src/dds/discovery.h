/* Turns ROS 2's environment variables into a configuration for Cyclone. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* These give FV_ERR_ARGUMENT, naming the variable, if one makes no sense. */

fv_status fv_discovery_domain(uint32_t *domain, fv_error *err);

/** Cyclone's XML, then CYCLONEDDS_URI, which so has the last word. Release it with free. */
fv_status fv_discovery_config(char **config, fv_error *err);
