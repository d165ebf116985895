/* Getting a robot from here to there, and through a whole building. Each layer can be used alone:
 * the planner finds routes in a map, fv_steer follows one past what the map lacks, the pilot runs
 * both on a robot while it maps, and the explorer gives the pilot its goals.
 *
 *     fv_pilot_options options = fv_pilot_defaults();
 *     fv_pilot_create(robot, &options, &pilot, &err);
 *     fv_pilot_go(pilot, (fv_point2){3, 1}, NULL);
 *     do fv_pilot_step(pilot, &err);
 *     while (fv_pilot_status(pilot) == FV_PILOT_BUSY);
 *     fv_pilot_destroy(pilot);
 *
 * Units and frames are those of mapping.h. A handle is for one thread at a time. */
#pragma once

#include <fovea/robot.h>

/* ---- Planning ---- */

typedef struct fv_planner fv_planner;

/** For a disc of this radius, from 0.01 to 2 m. */
FV_API fv_status fv_planner_create(double radius, fv_planner **planner, fv_error *err);
/** Accepts NULL. */
FV_API void fv_planner_destroy(fv_planner *planner);

/** Routes will run on the map's free cells, and keep the disc off its occupied cells and off
 *  `obstacles`, which are further points of the map frame. Borrows both for this call. */
FV_API fv_status fv_planner_set_map(fv_planner *planner, const fv_grid *map,
                                    const fv_point2 *obstacles, size_t count, fv_error *err);

typedef struct {
    const fv_point2 *points; /**< One for each cell. They hold until the planner's next route. */
    size_t count;
    double length;
} fv_route;

/** The cheapest route, by A*. Cells near obstacles cost more. It may start up to 0.4 m from `from`
 *  and end up to `slack` from `to`, where the disc does not fit at those points themselves.
 *  FV_ERR_NOT_FOUND if there is none. */
FV_API fv_status fv_planner_route(fv_planner *planner, fv_point2 from, fv_point2 to, double slack,
                                  fv_route *route, fv_error *err);

/** Finds the cost of every place at once, for choosing among many goals. */
FV_API fv_status fv_planner_spread(fv_planner *planner, fv_point2 from, fv_error *err);

/** After fv_planner_spread, and until the next route or map: the cost of getting to a point, in
 *  metres of open floor. INFINITY if it cannot be reached. */
FV_API double fv_planner_cost(const fv_planner *planner, fv_point2 point);

/* ---- Steering ---- */

typedef struct {
    fv_velocity velocity; /**< Never backward, and slow enough to stop short of any obstacle. */
    double direction;     /**< That it heads for, in the base frame. */
    bool blocked;         /**< No way leads toward the target, so it only turns to face it. */
} fv_steering;

/** One cycle of the Vector Field Histogram. The obstacles and the target are in the base frame.
 *  `previous` is the last cycle's direction in today's base frame, and keeps it from wavering. */
FV_API fv_steering fv_steer(const fv_robot_body *body, const fv_point2 *obstacles, size_t count,
                            fv_point2 target, double previous);

/* ---- Driving a robot ---- */

#define FV_MAX_AREA_CORNERS 1024

typedef struct {
    fv_slam_options slam;
    /** How far above or below its true place the floor may seem, at a depth of 1 m, in the robot's
     *  depth pictures. It is taken to grow with the square of the depth. Default 0.006. */
    double floor_tolerance;

    /* The rest is optional, and fv_pilot_create copies it. */

    /** A saved map, whose frame becomes the map frame. It may be partial or a little out of date.
     *  Not for a robot that has `locate`. */
    const fv_grid *map;
    /** A guess of where the robot stands in that map, good to about a metre and 30 degrees. */
    const fv_pose2 *start;
    /** The corners of a polygon in the map frame, from 3 to FV_MAX_AREA_CORNERS, that the whole
     *  robot stays in. A robot that starts outside takes the shortest way in. */
    const fv_point2 *area;
    size_t area_corners;
    /** The whole robot stays off this grid's occupied cells, as with a Nav2 keep-out filter mask.
     *  It may have any size, resolution and origin in the map frame. */
    const fv_grid *keep_out;
} fv_pilot_options;

FV_API fv_pilot_options fv_pilot_defaults(void);

typedef struct fv_pilot fv_pilot;

/** Borrows `robot` until the pilot is destroyed. It waits for one scan, and does not move. */
FV_API fv_status fv_pilot_create(const fv_robot *robot, const fv_pilot_options *options,
                                 fv_pilot **pilot, fv_error *err);
/** Stops the base. Accepts NULL. */
FV_API void fv_pilot_destroy(fv_pilot *pilot);

/* Each order replaces the one before. Only fv_pilot_step carries it out. */

/** To within 0.3 m of `goal`, and nearer where there is room. It then turns toward `face`, unless
 *  that is NULL. */
FV_API void fv_pilot_go(fv_pilot *pilot, fv_point2 goal, const fv_point2 *face);
/** On the spot, by any angle, counter-clockwise. */
FV_API void fv_pilot_turn(fv_pilot *pilot, double angle);
/** Finds the robot in the saved map: it looks round, and drives by the laser alone until it is
 *  sure. Done at once if it is sure already. fv_pilot_go does this first by itself. If the map
 *  never fits, fv_pilot_step fails with FV_ERR_NOT_FOUND. */
FV_API void fv_pilot_localise(fv_pilot *pilot);
/** This one acts at once: it brakes the base. */
FV_API fv_status fv_pilot_stop(fv_pilot *pilot, fv_error *err);

/** One cycle: waits for a scan, maps it, looks for hazards, and gives the base its next command.
 *  The base holds that command, so call this again at once, or stop first. If it fails, it has
 *  told the base to stop. FV_ERR_IO if no beam of the laser has been usable for ten seconds. */
FV_API fv_status fv_pilot_step(fv_pilot *pilot, fv_error *err);

typedef enum {
    FV_PILOT_DONE, /**< The last order is carried out, or there is none. */
    FV_PILOT_BUSY,
    FV_PILOT_NO_ROUTE, /**< The map has no way to the goal. */
    FV_PILOT_STUCK     /**< It has one, but the robot could not get through. */
} fv_pilot_outcome;

FV_API fv_pilot_outcome fv_pilot_status(const fv_pilot *pilot);

/** As of the last cycle. */
FV_API const fv_robot_state *fv_pilot_state(const fv_pilot *pilot);
FV_API const fv_robot *fv_pilot_robot(const fv_pilot *pilot);
/** Seconds since the pilot was made, by the robot's clock but never stepping back; and the metres
 *  driven in that time, by odometry. */
FV_API double fv_pilot_time(const fv_pilot *pilot);
FV_API double fv_pilot_distance(const fv_pilot *pilot);

/* These mean the same whether the pilot maps for itself, drives on a saved map, or is told where it
 * is by the robot's `locate`. See their namesakes in mapping.h. */

/** False only until the robot is first found in a saved map. Until then poses and the map are in
 *  the odometry frame. Anchors and the path then move into the saved map's frame. */
FV_API bool fv_pilot_is_localised(const fv_pilot *pilot);
FV_API fv_pose2 fv_pilot_pose(const fv_pilot *pilot);
/** A saved map comes with what the robot has seen drawn over it. The origin's yaw may not be 0.
 *  It holds until the next fv_pilot_step or fv_pilot_refine. */
FV_API fv_status fv_pilot_map(fv_pilot *pilot, const fv_grid **map, fv_error *err);
FV_API fv_anchor fv_pilot_anchor(const fv_pilot *pilot, fv_pose2 pose);
FV_API fv_pose2 fv_pilot_anchor_pose(const fv_pilot *pilot, fv_anchor anchor);
/** The path so far, from index 0 at the start. An anchor's `scan` is such an index. */
FV_API size_t fv_pilot_path_count(const fv_pilot *pilot);
FV_API fv_timed_pose fv_pilot_path_pose(const fv_pilot *pilot, size_t index);
/** Brings the path and the map to their best, for saving. It is slow: stop the robot first. */
FV_API fv_status fv_pilot_refine(fv_pilot *pilot, fv_error *err);

/** What is left of the route that it follows; empty if there is none. It holds until the next step
 *  or order. */
FV_API fv_route fv_pilot_route(const fv_pilot *pilot);
/** Whether a point of the map frame is inside the area and off the keep-out mask. */
FV_API bool fv_pilot_allows(const fv_pilot *pilot, fv_point2 point);

/** The pilot owns it, and feeds it every scan. NULL if the robot has `locate`. */
FV_API fv_slam *fv_pilot_slam(fv_pilot *pilot);
/** The pilot's planner, brought up to date with the map, the hazards, the area and the mask. */
FV_API fv_status fv_pilot_planner(fv_pilot *pilot, fv_planner **planner, fv_error *err);
/** Low things, overhangs and drops, in the map frame. They hold until the next call on `pilot`. */
FV_API fv_status fv_pilot_hazards(fv_pilot *pilot, const fv_point2 **points, size_t *count,
                                  fv_error *err);

/* ---- Exploring ---- */

/** A stretch of the border between free and unknown cells. */
typedef struct {
    fv_point2 position;
    double length;
    bool reachable; /**< Whether the robot can get to a place that overlooks it. */
} fv_frontier;

typedef struct fv_explorer fv_explorer;

/** Borrows `pilot` until the explorer is destroyed. */
FV_API fv_status fv_explorer_create(fv_pilot *pilot, fv_explorer **explorer, fv_error *err);
/** Accepts NULL. */
FV_API void fv_explorer_destroy(fv_explorer *explorer);

/** Call it before each fv_pilot_step. It gives the pilot a new order when one is due, and sets
 *  `finished` once no frontier is worth another try. */
FV_API fv_status fv_explorer_step(fv_explorer *explorer, bool *finished, fv_error *err);

/** Those that the map has now. They hold until the next call on `explorer`. */
FV_API fv_status fv_explorer_frontiers(fv_explorer *explorer, const fv_frontier **frontiers,
                                       size_t *count, fv_error *err);

typedef struct {
    double time_limit; /**< Seconds by the robot's clock, above 0. Default 7200. */
    bool return_home;  /**< Drive back to the start, even after the time limit. */
    /** If set, it is called after every cycle. Returning false stops the robot where it is. */
    bool (*proceed)(void *context);
    void *context;
} fv_explore_options;

FV_API fv_explore_options fv_explore_defaults(void);

typedef enum {
    FV_EXPLORE_COMPLETE,    /**< No frontier is left. */
    FV_EXPLORE_UNREACHABLE, /**< Those that are left cannot be reached, or cannot be seen past. */
    FV_EXPLORE_TIME_LIMIT,
    FV_EXPLORE_STOPPED, /**< By `proceed`. */
    FV_EXPLORE_FAILED   /**< The call gives the cause. */
} fv_explore_end;

typedef struct {
    fv_explore_end end;
    double time, distance; /**< By the robot's clock and odometry, with the way home. */
    bool home;             /**< It was asked to return, and did. */
} fv_explore_report;

/** Steps the explorer and its pilot to the end. Whatever happens, the base is told to stop and
 *  `report` is filled in. */
FV_API fv_status fv_explore(fv_explorer *explorer, const fv_explore_options *options,
                            fv_explore_report *report, fv_error *err);
