/* The pilot's state. pilot.c perceives, and follow.c carries out the orders. */
#pragma once

#include "navigation/fence.h"
#include "navigation/hazards.h"

typedef enum { FV_ORDER_NONE, FV_ORDER_GO, FV_ORDER_TURN } fv_order;

/** One order to go somewhere. Times are by the pilot's clock. */
typedef struct {
    fv_point2 goal, face;
    bool must_face;
    fv_point_list route;
    size_t passed; /**< The route's point that the robot is nearest to. */
    double began, planned, longest_route;
    double routed;    /**< When there last was a route. */
    double direction; /**< The last one steered for, in the odometry frame. */
    fv_point2 milestone;
    double milestone_time;
    int stalls;
    bool hindered; /**< The steering has had to leave the route. */
} fv_trip;

struct fv_pilot {
    const fv_robot *robot;
    fv_pilot_options options;
    fv_locator locator;
    bool localised;
    fv_fence fence;
    fv_planner *planner;
    size_t planner_scans; /**< How many scans the planner's map holds. */

    fv_robot_state state;
    double clock;     /**< Seconds since the start. Unlike the robot's, it never steps back. */
    double travelled; /**< By odometry. */
    double sighted;   /**< When the laser last gave a usable beam. */
    fv_hazards hazards;
    fv_pose2 look_pose; /**< By odometry, at the last depth picture. */
    double look_time;
    fv_point_list near;  /**< Obstacles about the robot, in the base frame. */
    fv_point_list avoid; /**< Scratch: the hazards that routes keep away from. */
    bool tight;          /**< Something is very near to the rim. */
    size_t *squeezes;    /**< The scans at which it drove with little room. */
    size_t squeeze_count, squeeze_capacity;

    fv_order order;
    fv_pilot_outcome outcome;
    fv_trip trip;
    double turn_left;
    double backing_until, backing_from; /**< A time, and a value of `travelled`. */
};

static inline fv_situation fv_pilot_situation(const fv_pilot *pilot) {
    return (fv_situation){&pilot->robot->body, &pilot->state, &pilot->locator, pilot->clock};
}

/** The base's command for this cycle. */
fv_status fv_pilot_follow(fv_pilot *pilot, fv_velocity *command, fv_error *err);

/** Forgets where it was jammed; and with `all`, the other hazards too, unless they are close by. */
void fv_pilot_doubt_hazards(fv_pilot *pilot, bool all);

/** Call it before giving the pilot an order of your own, or the explorer takes the outcome for that
 *  of its own trip. */
void fv_explorer_pause(fv_explorer *explorer);
