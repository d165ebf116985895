/* Mapping a building with a laser, and finding the robot in a map.
 *
 *     fv_slam_options options = fv_slam_defaults();
 *     fv_slam *slam;
 *     fv_slam_create(&options, &slam, &err);
 *     for (each scan) {
 *         fv_slam_add_scan(slam, &scan, odometry, &err);
 *         steer_from(fv_slam_pose(slam));
 *     }
 *     fv_slam_refine(slam, &err);
 *     fv_slam_map(slam, &map, &err);
 *
 * Units are metres, radians and seconds. Frames follow REP 103: x is forward, y is left, and yaw
 * turns counter-clockwise. A handle is for one thread at a time. */
#pragma once

#include <fovea/runtime.h>
#include <fovea/status.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** The most cells that one grid may hold: 400 m square at 5 cm. */
#define FV_MAX_CELLS 67108864
/** The most beams that one scan may hold. */
#define FV_MAX_BEAMS 65536

typedef struct {
    double x, y;
} fv_point2;

typedef struct {
    double x, y, yaw;
} fv_pose2;

typedef struct {
    double time;
    fv_pose2 pose;
} fv_timed_pose;

/** `local`, which is given in the frame of `frame`, in the frame that `frame` is given in. */
FV_API fv_pose2 fv_pose2_compose(fv_pose2 frame, fv_pose2 local);
/** `to` as seen from `from`. */
FV_API fv_pose2 fv_pose2_between(fv_pose2 from, fv_pose2 to);

/** One sweep of a planar laser. Ranges mean what they do in REP 117:
 *
 *  | range                            | meaning                                              |
 *  | from range_min to range_max      | an obstacle, with free space before it               |
 *  | +INFINITY                        | no return: weak evidence of free space, close by     |
 *  | -INFINITY                        | something is too close to measure; the map is spared |
 *  | NaN, 0, or outside of the limits | nothing                                              | */
typedef struct {
    double time;
    const float *ranges;
    size_t count;     /**< May differ from scan to scan. */
    float angle_min;  /**< Of the first beam, in the laser's own frame. */
    float angle_step; /**< From one beam to the next; negative for a clockwise sweep. */
    float range_min, range_max;
    fv_pose2 mount;   /**< The laser on the robot. A yaw of pi faces backwards. */
    bool upside_down; /**< Rolled by half a turn about its own x axis, which mirrors the sweep. */
    /** Seconds from one beam to the next, the first being at `time`; or 0. With it, the robot's
     *  turn during a slow sweep is taken out. */
    float time_step;
} fv_scan;

#define FV_CELL_UNKNOWN (-1)

/** An occupancy grid, laid out as a ROS OccupancyGrid: rows without gaps, from the lowest y. */
typedef struct {
    int8_t *cells; /**< FV_CELL_UNKNOWN, or the chance of an obstacle from 0 to 100. */
    int width, height;
    double resolution;  /**< The side of a cell. */
    fv_pose2 origin;    /**< The outer corner of cell (0, 0) in the map frame. */
    int occupied_above; /**< A cell with a higher value is an obstacle. 65 by default. */
    int free_below;     /**< A known cell with a lower value is free. 25 by default. */
} fv_grid;

/** A cell between the thresholds is unknown. */
typedef enum { FV_UNKNOWN, FV_FREE, FV_OCCUPIED } fv_occupancy;

/** Makes a grid of unknown cells with default thresholds. Free it with fv_grid_free.
 *  FV_ERR_LIMIT past FV_MAX_CELLS. */
FV_API fv_status fv_grid_create(int width, int height, double resolution, fv_pose2 origin,
                                fv_grid *grid, fv_error *err);

/** Frees a grid that Fovea made, and zeroes it. Accepts a zeroed one. */
FV_API void fv_grid_free(fv_grid *grid);

/** What is at a point of the map frame. Unknown outside the grid. */
FV_API fv_occupancy fv_grid_occupancy(const fv_grid *grid, fv_point2 point);

/* ---- Mapping ---- */

typedef struct {
    /** FV_METHOD_PAPER is the particle filter with a smoothed path, and no more. The default also
     *  closes loops that the particles missed, and refines all poses against each other's scans. */
    fv_method method;
    double resolution; /**< The side of a map cell, from 0.01 to 0.5. Default 0.05. */
    double max_range;  /**< Returns from farther away mark nothing. Default 30. */
    int particles;     /**< From 1 to 1000; 0, the default, leaves it to the method. */
    uint64_t seed;
} fv_slam_options;

FV_API fv_slam_options fv_slam_defaults(void);

typedef struct fv_slam fv_slam;

FV_API fv_status fv_slam_create(const fv_slam_options *options, fv_slam **slam, fv_error *err);
/** Accepts NULL. */
FV_API void fv_slam_destroy(fv_slam *slam);

/** Takes the next scan, with the robot's pose by odometry when it was measured. The map frame is
 *  the odometry frame at the first scan. Scans count in the order given, whatever their times.
 *  Borrows `scan` for this call. FV_ERR_ARGUMENT, with nothing changed, if its fields make no
 *  sense; after any other failure the handle can only be destroyed. */
FV_API fv_status fv_slam_add_scan(fv_slam *slam, const fv_scan *scan, fv_pose2 odometry,
                                  fv_error *err);

/** The robot in the map frame at the latest scan. It jumps when a loop closes. */
FV_API fv_pose2 fv_slam_pose(const fv_slam *slam);

/** The map as it stands, with graded cells and an origin yaw of 0. It belongs to the handle and
 *  holds until the next call that changes it. Only what has changed is drawn, so a planner may
 *  ask after every scan. Its size and origin change as it grows, by whole cells; before the first
 *  scan it is a few unknown cells. FV_ERR_LIMIT past FV_MAX_CELLS; after a failure the handle can
 * only be destroyed. */
FV_API fv_status fv_slam_map(fv_slam *slam, const fv_grid **map, fv_error *err);

/** How many scans were taken, and the best estimate so far of the robot's pose at one of them.
 *  It is all zeros for a scan that was not. */
FV_API size_t fv_slam_scan_count(const fv_slam *slam);
FV_API fv_timed_pose fv_slam_scan_pose(const fv_slam *slam, size_t scan);

/** Spends more time to bring the whole path and the map to their best. Call it before saving
 *  them. More scans may follow. */
FV_API fv_status fv_slam_refine(fv_slam *slam, fv_error *err);

/** A pose tied to the robot's path, which moves with the path when that is corrected. Plain data,
 *  good for as long as the handle lives. */
typedef struct {
    size_t scan;
    fv_pose2 offset; /**< From the robot's pose at that scan. */
} fv_anchor;

/** Ties a pose in the map frame to the latest scan. */
FV_API fv_anchor fv_slam_anchor(const fv_slam *slam, fv_pose2 pose);
/** Where that pose is now. */
FV_API fv_pose2 fv_slam_anchor_pose(const fv_slam *slam, fv_anchor anchor);

/* ---- Localising in a saved map ---- */

typedef struct fv_localiser fv_localiser;

/** `start` is a guess of the first pose, good to about a metre and 30 degrees. With NULL the robot
 *  may be anywhere. Borrows `map` for this call. FV_ERR_ARGUMENT if no obstacle in it borders
 *  on free space; FV_ERR_LIMIT if a side is over 1 km. */
FV_API fv_status fv_localiser_create(const fv_grid *map, const fv_pose2 *start,
                                     fv_localiser **localiser, fv_error *err);
/** Accepts NULL. */
FV_API void fv_localiser_destroy(fv_localiser *localiser);

/** As fv_slam_add_scan. */
FV_API fv_status fv_localiser_add_scan(fv_localiser *localiser, const fv_scan *scan,
                                       fv_pose2 odometry, fv_error *err);

/** The likeliest pose in the map frame at the latest scan. */
FV_API fv_pose2 fv_localiser_pose(const fv_localiser *localiser);

/** Whether that pose fits the scans and has no rival. Until then, drive on the laser alone. */
FV_API bool fv_localiser_is_sure(const fv_localiser *localiser);

/** As fv_slam_scan_pose. On becoming sure, it corrects the poses of the scans while it was not. */
FV_API fv_timed_pose fv_localiser_scan_pose(const fv_localiser *localiser, size_t scan);
