/* The running state of a simulation. */
#pragma once

#include "robot/sim/scene.h"

typedef struct {
    fv_point2 position;
    double heading;
    double way_left; /**< Metres until it chooses another heading. */
    double pause;    /**< Seconds until it walks on. */
} fv_walker;

struct fv_sim {
    fv_world world;
    fv_scene scene;
    fv_robot robot;
    uint64_t seed, cycles;
    double cycle; /**< Seconds from one scan to the next. */

    fv_truth truth;
    fv_velocity command, velocity;
    fv_pose2 odometry;
    double distance_gain, turn_gain; /**< The odometry's steady errors. */
    bool touching, fallen;
    double contact_bearing;
    fv_head head, head_target;
    fv_walker walkers[FV_SIM_MAX_WALKERS];
    fv_random wheel_noise, laser_noise, whims;

    fv_ray *beams;
    fv_hit *returns;
    float *ranges;
    struct {
        uint8_t *bytes;
        size_t capacity;
    } films[FV_CAMERA_COUNT];
};

/** Moves the base and the head on by one cycle. */
void fv_sim_move_robot(fv_sim *sim);
bool fv_sim_head_is_moving(const fv_sim *sim);
/** Whether the front of the rim hangs over a drop, and where. */
bool fv_sim_senses_cliff(const fv_sim *sim, float *bearing);

fv_status fv_sim_move_walkers(fv_sim *sim, fv_error *err);
/** Puts their bodies where `walkers` says. */
fv_status fv_sim_place_walkers(fv_sim *sim, fv_error *err);

fv_scan fv_sim_scan(fv_sim *sim);
/** Where a camera really is on the base. */
fv_pose3 fv_sim_true_mount(const fv_sim *sim, fv_camera camera);
/** A shot with no pixels. */
fv_shot fv_sim_camera(const fv_sim *sim, fv_camera camera, int shrink);
fv_status fv_sim_capture(void *self, fv_camera camera, int shrink, fv_shot *shot, fv_error *err);

/** The height of the main camera above the floor. */
static inline float fv_eye_height(const fv_robot_plan *robot) {
    return (float)robot->height - 0.1f;
}
