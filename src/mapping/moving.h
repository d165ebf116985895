/* Keeping people and other things that move out of the maps that scans are matched against. */
#pragma once

#include "mapping/cloud.h"

/** Removes from the cloud of the sweep `own` what was elsewhere at the time of another sweep.
 *  `in_other` is the cloud's frame as seen from the other sweep's robot. */
void fv_drop_moving(fv_cloud *cloud, const fv_sweep *own, const fv_sweep *other, fv_pose2 in_other);
