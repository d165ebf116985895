/* The laser of a bag or of the network as `map` reads it, and what the node `map ros2` publishes.
 */
#pragma once

#include "jobs/reply.h"
#include "rosmsg/scans.h"

typedef struct fv_ros_laser fv_ros_laser;

/** Close it even if this fails. Messages do not name the input. */
fv_status fv_ros_laser_open(const fv_job *job, const char *input, fv_ros_laser **laser,
                            fv_error *err);
/** Accepts NULL. */
void fv_ros_laser_close(fv_ros_laser *laser);

/** It holds until the next call. NULL at a bag's end, after the job's `seconds`, and when the job
 * is told to stop. A silent network is waited for. */
fv_status fv_ros_laser_next(fv_ros_laser *laser, const fv_placed_scan **scan, fv_error *err);

/** Counts the scan in hand as malformed. */
void fv_ros_laser_drop(fv_ros_laser *laser, const char *cause);

bool fv_ros_laser_is_live(const fv_ros_laser *laser);

/** The robot in the map at the scan in hand. For a bag it does nothing, and no map is ever due. */
fv_status fv_ros_laser_tell_pose(fv_ros_laser *laser, fv_pose2 pose, fv_error *err);
bool fv_ros_laser_map_is_due(const fv_ros_laser *laser);
fv_status fv_ros_laser_tell_map(fv_ros_laser *laser, const fv_grid *map, const fv_timed_pose *path,
                                size_t count, fv_error *err);

/** Adds the topic, and the counts of what was dropped. */
void fv_ros_laser_report(const fv_ros_laser *laser, fv_reply *reply);

/** Fails, with why there was no scan. */
fv_status fv_ros_laser_explain(const fv_ros_laser *laser, fv_error *err);
/** FV_ERR_FORMAT if the bag is cut off or damaged. */
fv_status fv_ros_laser_damage(const fv_ros_laser *laser, fv_error *err);
