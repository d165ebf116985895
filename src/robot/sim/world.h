/* A world as its YAML file describes it. Angles are in radians here, and in degrees there. */
#pragma once

#include "base/error.h"
#include "mapping/pose.h"

#include <fovea/sim.h>

#define FV_WALKING_SPEED 0.8

enum { FV_MAX_THINGS = 4096, FV_MAX_DROPS = 64 };

typedef enum {
    FV_FORM_BOX,
    FV_FORM_TABLE,
    FV_FORM_SHELF,
    FV_FORM_DROP,
    FV_FORM_CAN,
    FV_FORM_BOTTLE,
    FV_FORM_BALL,
    FV_FORM_CUP,
    FV_FORM_BOWL,
    FV_FORM_SHOE,
    FV_FORM_MESH,
    FV_FORM_COUNT
} fv_form;

extern const char *const fv_form_names[FV_FORM_COUNT + 1];
extern const char *const fv_rig_names[];

/** A piece of furniture, an object or a hole in the floor. Its front faces along its own -y. */
typedef struct {
    fv_form shape;
    fv_pose2 pose;    /**< Of the middle of its underside. */
    float above;      /**< From the floor to its underside. */
    fv_point3 size;   /**< Unused for a mesh. The z of a drop is its depth. */
    fv_point3 colour; /**< sRGB, from 0 to 1. */
    uint32_t print;   /**< The seed of its label; 0 leaves it plain. */
    char *name, *mesh;
    bool z_up; /**< Of the mesh file; otherwise y is up. */
    size_t line;
} fv_thing;

typedef struct {
    fv_point2 start;
    double speed;
    size_t line;
} fv_walker_plan;

/** A part that is not mounted quite as drawn: x, y, z, then pan and tilt. */
typedef struct {
    fv_point3 shift;
    float pan, tilt;
} fv_misfit;

typedef struct {
    fv_pose2 start;
    fv_rig rig;
    double radius, height, speed, turn_speed, acceleration, turn_acceleration;
    double odometry_error;
    double laser_height, laser_range, laser_min_range, laser_noise, laser_beams, laser_view;
    double laser_rate;
    double camera_width, camera_view, camera_noise, camera_tilt, baseline;
    double head_speed, max_zoom;
    fv_misfit head_error, zoom_error;
    bool floor_camera;
    size_t line;
} fv_robot_plan;

typedef struct {
    uint32_t seed;
    fv_grid plan; /**< Every cell that is not free is wall. */
    double wall_height;
    fv_robot_plan robot;
    fv_thing *things;
    size_t thing_count, thing_capacity;
    size_t drops[FV_MAX_DROPS], drop_count; /**< Which of the things are drops. */
    fv_walker_plan walkers[FV_SIM_MAX_WALKERS];
    size_t walker_count;
    const char *path; /**< Borrowed, for messages; NULL if it was not read from a file. */
    fv_error warning; /**< About the plan that was read. */
} fv_world;

/** With no plan and nothing in it. */
fv_world fv_world_empty(void);
void fv_world_free(fv_world *world);

/** Copies the thing's name and mesh path. FV_ERR_LIMIT past FV_MAX_DROPS. */
fv_status fv_world_add(fv_world *world, fv_thing thing, fv_error *err);
/** Takes out a thing that comes after every drop. */
void fv_world_remove(fv_world *world, size_t index);

static inline fv_point3 fv_thing_centre(const fv_thing *thing) {
    return (fv_point3){(float)thing->pose.x, (float)thing->pose.y,
                       thing->above + thing->size.z / 2};
}

/** From a point to the rectangle that a thing stands on; 0 inside it. */
double fv_thing_distance(const fv_thing *thing, fv_point2 point);

/** From a point to the nearest drop; 0 over one, and infinite if there is none. */
double fv_world_drop_distance(const fv_world *world, fv_point2 point);

/** Whether files with this path's ending have z up, by the habit of their format. */
bool fv_mesh_is_z_up(const char *path);

fv_status fv_world_read(const char *path, fv_world *world, fv_error *err);

/** Writes world.yaml and the plan into `folder`. Of the robot, it keeps the start and the rig. */
fv_status fv_world_write(const fv_world *world, const char *folder, fv_error *err);
