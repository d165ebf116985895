/* A robot with a laser that drives through a floor plan, with the truth kept beside its readings.
 */
#pragma once

#include "base/error.h"
#include "support/check.h"

#include <fovea/mapping.h>

typedef struct {
    int beams;            /**< Over a full circle. */
    float range, noise;   /**< Metres. */
    float odometry_error; /**< A share of each move and turn, half of it systematic. */
    double stride;        /**< The longest move or turn between two scans. */
    bool slow_sweep;      /**< The robot turns on during a scan, which lasts until the next. */
    int walkers;          /**< People who pace to and fro near the robot. */
    uint64_t seed;
} test_rig;

/** A hobby robot's: 360 beams, 8 m, 2 cm of noise and 5% of odometry error. */
test_rig test_hobby_rig(void);

typedef struct {
    fv_scan scan;
    float *ranges; /**< The scan's. */
    fv_pose2 truth, odometry;
} test_reading;

typedef struct {
    test_reading *items;
    size_t count, capacity;
} test_drive;

/** A free plan of this many metres at 5 cm, with a wall around it. */
fv_grid test_plan(double width, double height);
void test_plan_block(fv_grid *plan, double x, double y, double width, double height);

/** A corridor around a block, 16 by 10 m, with pillars that make each part of it different. */
fv_grid test_ring_plan(void);
/** Once around it and a little more. */
test_drive test_ring_drive(const fv_grid *plan, test_rig rig);

/** Starts at the first point, facing the second. Odometry starts at the truth. */
test_drive test_drive_through(const fv_grid *plan, test_rig rig, const fv_point2 *route,
                              size_t count);
void test_drive_free(test_drive *drive);

/** Gives every scan of the drive to a new mapper, which the caller destroys. */
fv_slam *test_map_drive(const test_drive *drive, fv_slam_options options);

/** The largest distance between the truth and the mapper's pose, over all scans. */
double test_worst_error(const test_drive *drive, const fv_slam *slam);
