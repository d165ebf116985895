/* The pilot's state, and what its files ask of each other. */
#pragma once

#include "navigation/fence.h"
#include "navigation/hazards.h"
#include "navigation/steer.h"

typedef enum { FV_ORDER_NONE, FV_ORDER_GO, FV_ORDER_TURN } fv_order;

typedef struct {
    fv_point2 goal, face;
    bool must_face;
} fv_destination;

/** One order to go somewhere, or to turn. Times are by the pilot's clock. */
typedef struct {
    fv_destination destination;
    bool homeward;    /**< To a start that lies beyond the fence. */
    bool toward_area; /**< Its goal may lie outside, while no way in is known. */
    bool entering; /**< The route leads to the right side of the fence, and not yet to the goal. */
    bool self_driven; /**< Another navigator may not take it on. */
    bool handed_over;
    fv_point_list route;
    size_t passed; /**< The route's point that the robot is nearest to. */
    double began, planned, longest_route;
    double routed;    /**< When there last was a route. */
    double direction; /**< The last one steered for, in the odometry frame. */
    fv_point2 milestone;
    double milestone_time;
    double moving_time; /**< When it last rolled, or was far from the end of its turn. */
    int stalls;
    bool hindered; /**< The steering has had to leave the route. */
} fv_trip;

typedef struct {
    fv_fence fence;
    bool beyond[FV_FENCE_PARTS]; /**< Some of the robot is on the wrong side. */
    bool entered;                /**< It has been wholly on the right side. */
    size_t way_in;               /**< The scans that it took to get there. */
} fv_bounds;

/** Looking for the robot in a saved map. */
typedef struct {
    bool active, has_destination;
    fv_destination destination; /**< For afterwards. */
    fv_explorer *scout;
    bool has_looked_round;
    double began;
    double tried; /**< A value of `travelled`. */
} fv_seeking;

/** What the base is to do: hold a velocity, or let another navigator take it to a goal. */
typedef struct {
    fv_velocity velocity;
    bool handed_over;
    fv_pose2 goal;
} fv_command;

struct fv_pilot {
    const fv_robot *robot;
    double floor_tolerance;
    fv_locator locator;
    bool localised;
    fv_bounds bounds;
    fv_planner *planner;
    size_t planner_scans; /**< How many scans the planner's map holds; 0 if it is out of date. */

    fv_robot_state state;
    double elapsed;   /**< Seconds since the start. Unlike the robot's, they never step back. */
    double clock;     /**< The same less long waits for a scan, which are no fault of an order. */
    double slowest;   /**< The longest recent wait for a scan while the base moved. */
    double travelled; /**< By odometry. */
    double sighted;   /**< When the laser last gave a usable beam in time. */
    fv_hazards hazards;
    fv_pose2 look_pose; /**< By odometry, at the last depth picture. */
    double look_time;
    fv_point_list near;  /**< Obstacles about the robot, in the base frame. */
    size_t near_scanned; /**< The first so many of them are the laser's. */
    fv_point_list avoid; /**< Scratch: the hazards that routes keep away from. */
    bool tight;          /**< Something is very near to the rim. */
    size_t *squeezes;    /**< The scans at which it drove with little room. */
    size_t squeeze_count, squeeze_capacity;
    double squeezed; /**< The value of `travelled` at the last of them. */

    fv_order order;
    fv_pilot_outcome outcome;
    fv_trip trip;
    fv_seeking seeking;
    fv_command command; /**< The last one given. */
    double turn_left;
    double backing_until, backing_from; /**< A time, and a value of `travelled`. */
};

static inline fv_situation fv_pilot_situation(const fv_pilot *pilot) {
    return (fv_situation){&pilot->robot->body, &pilot->state, &pilot->locator, pilot->clock};
}

/* ---- perceive.c ---- */

/** Waits for a scan, and takes in all that the sensors say. */
fv_status fv_pilot_perceive(fv_pilot *pilot, fv_error *err);

/** Seconds from a scan until the command after the one that answers it takes hold. */
double fv_pilot_lag(const fv_pilot *pilot);

/* ---- pilot.c ---- */

/** Before work that would leave a real base on its last command for too long. */
fv_status fv_pilot_brake(fv_pilot *pilot, fv_error *err);

/** Forgets where it was jammed; and with `all`, the other hazards too, unless they are close by. */
void fv_pilot_doubt_hazards(fv_pilot *pilot, bool all);

/* ---- orders.c ---- */

/* Orders in the frame that the pilot has now, whether or not it is localised. */
void fv_pilot_begin_trip(fv_pilot *pilot, fv_destination destination);
void fv_pilot_begin_turn(fv_pilot *pilot, double angle);
void fv_pilot_finish(fv_pilot *pilot, fv_pilot_outcome outcome);

/* ---- follow.c ---- */

/** Whether it has not got `distance` from one spot in so many seconds. The count then starts anew.
 */
bool fv_pilot_has_stalled(fv_pilot *pilot, double distance, double seconds);

/** The command for this cycle. */
fv_status fv_pilot_follow(fv_pilot *pilot, fv_command *command, fv_error *err);

/* ---- handover.c ---- */

/** Whether another navigator should drive the trip in hand, which has a route, in this cycle. */
bool fv_pilot_may_hand_over(fv_pilot *pilot);
/** How that trip stands. While it is busy, `command` is set. */
fv_pilot_outcome fv_pilot_hand_over(fv_pilot *pilot, fv_command *command);

/** Gives a command to the base or to the navigator, and takes the other off the job. */
fv_status fv_pilot_issue(fv_pilot *pilot, fv_command command, fv_error *err);

/* ---- bounds.c ---- */

/** Call after each scan. */
void fv_pilot_check_bounds(fv_pilot *pilot);
bool fv_pilot_is_trespassing(const fv_pilot *pilot);
/** Whether a goal is the robot's start, and that lies beyond the fence. */
bool fv_pilot_leads_home(const fv_pilot *pilot, fv_point2 goal);
/** As fv_fence_trace, for all that is a wall to the robot now. */
bool fv_pilot_add_fence(const fv_pilot *pilot, fv_point2 centre, double reach, double spacing,
                        fv_point_list *points);
/** The cheapest place where a trespass would end. */
fv_status fv_pilot_find_way_in(fv_pilot *pilot, fv_planner *planner, fv_point2 *place, bool *found,
                               fv_error *err);

/* ---- seek.c ---- */

/** Looks for the robot in the saved map, from what it has seen so far. */
fv_status fv_pilot_try_map(fv_pilot *pilot, fv_seek effort, fv_fit *fit, fv_error *err);
/** Call in each cycle, before fv_pilot_follow. It gives the orders while the robot is sought. */
fv_status fv_pilot_seek(fv_pilot *pilot, fv_error *err);

/* ---- explorer.c ---- */

/** fv_explorer_step, in the frame that the pilot has now. */
fv_status fv_explorer_advance(fv_explorer *explorer, bool *finished, fv_error *err);

/** Call it before giving the pilot an order of your own, or the explorer takes the outcome for that
 *  of its own trip. */
void fv_explorer_pause(fv_explorer *explorer);
