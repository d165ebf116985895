/* A LaserScan as an fv_scan. */
#pragma once

#include "rosmsg/transform.h"

/** `mount` is the message's frame as seen in the base's. The scan borrows the message's ranges. The
 *  count of ranges rules over angle_max. FV_ERR_FORMAT if the message makes no sense. */
fv_status fv_scan_from_msg(const fv_msg_laser_scan *message, fv_msg_transform mount, fv_scan *scan,
                           fv_error *err);
