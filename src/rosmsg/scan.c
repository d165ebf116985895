#include "rosmsg/scan.h"

#include "mapping/scan.h"

/* Some drivers put a whole sweep's time, or another unit, into time_increment. */
static const float LONGEST_SWEEP_SECONDS = 1;

fv_status fv_scan_from_msg(const fv_msg_laser_scan *message, fv_msg_transform mount, fv_scan *scan,
                           fv_error *err) {
    float sweep = fabsf(message->time_increment) * (float)message->ranges.count;
    *scan = (fv_scan){.time = fv_msg_seconds(message->header.stamp),
                      .ranges = message->ranges.items,
                      .count = message->ranges.count,
                      .angle_min = message->angle_min,
                      .angle_step = message->angle_increment,
                      .range_min = message->range_min,
                      .range_max = message->range_max,
                      .mount = fv_transform_to_pose2(mount),
                      .upside_down = fv_transform_to_pose3(mount).z.z < 0,
                      .time_step = sweep <= LONGEST_SWEEP_SECONDS ? message->time_increment : 0};
    return fv_scan_check(scan, err) == FV_OK ? FV_OK : FV_ERR_FORMAT;
}
