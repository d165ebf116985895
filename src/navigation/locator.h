/* Where the robot is and has been, and the map: by its own SLAM, or as another program says. */
#pragma once

#include "mapping/count_grid.h"
#include "mapping/slam.h"

#include <fovea/navigation.h>

/** One scan of a robot that has `locate`. */
typedef struct {
    fv_timed_pose at;
    double travelled;
} fv_told_pose;

/** Start from all zeros. */
typedef struct {
    const fv_robot *robot;
    fv_slam_options options;
    fv_forewarning forewarning;
    fv_slam *slam; /**< NULL if the robot has `locate`. The rest is for such a robot. */
    fv_told_pose *path;
    size_t count, capacity;
    fv_pose2 odometry;
    fv_count_grid counts; /**< Its map, with the scans since that came drawn over it. */
    uint64_t map_version;
    size_t drawn; /**< The last scan that was. */
} fv_locator;

fv_status fv_locator_start(fv_locator *locator, const fv_robot *robot,
                           const fv_pilot_options *options, fv_forewarning forewarning,
                           fv_error *err);
void fv_locator_free(fv_locator *locator);

fv_status fv_locator_add(fv_locator *locator, const fv_robot_state *state, fv_error *err);

/* As their namesakes for fv_slam. */
size_t fv_locator_count(const fv_locator *locator);
fv_timed_pose fv_locator_scan_pose(const fv_locator *locator, size_t scan);
fv_pose2 fv_locator_pose(const fv_locator *locator);
fv_status fv_locator_map(fv_locator *locator, const fv_grid **map, fv_error *err);
