/* A simulated robot in a textured, lit building. docs/simulator.md describes the world file.
 *
 *     fv_sim *sim;
 *     fv_sim_open("flat/world.yaml", 0, &sim, &err);
 *     explore_with(fv_sim_robot(sim));
 *     printf("%zu collisions\n", fv_sim_truth(sim).collisions);
 *     fv_sim_close(sim);
 *
 * Its clock moves only when the robot is asked to sense, so a run repeats exactly. These calls
 * are missing from a build with FOVEA_SIMULATOR off. */
#pragma once

#include <fovea/robot.h>

typedef struct fv_sim fv_sim;

/** `seed` joins the world's own seed in making the noise and steering the walkers. FV_ERR_FORMAT,
 *  with the file and line, if the world is malformed. */
FV_API fv_status fv_sim_open(const char *world_path, uint64_t seed, fv_sim **sim, fv_error *err);
/** Accepts NULL. */
FV_API void fv_sim_close(fv_sim *sim);

/** What fv_map_load had to say of the world's plan; usually empty. */
FV_API const char *fv_sim_warning(const fv_sim *sim);

/** It lives as long as `sim`. Its odometry starts at its true pose. */
FV_API const fv_robot *fv_sim_robot(const fv_sim *sim);

/** What really happened, for judging a run. The robot itself cannot know it. */
typedef struct {
    double time;
    fv_pose2 pose;
    double distance;   /**< Driven so far. */
    size_t collisions; /**< Times that it ran into something or someone, or over an edge. */
} fv_truth;

FV_API fv_truth fv_sim_truth(const fv_sim *sim);

/** The tolerance at which Fovea reports the share below. */
#define FV_MAPPED_TOLERANCE 0.1

/** The share, from 0 to 1, of the floor that the robot's disc can cover from its start that `map`
 *  shows as free, give or take `tolerance` metres. */
FV_API fv_status fv_sim_mapped_share(const fv_sim *sim, const fv_grid *map, double tolerance,
                                     double *share, fv_error *err);

/* ---- Making a world ---- */

typedef enum {
    FV_RIG_FOVEAL, /**< A pan-tilt head with a stereo pair, depth and a zoom camera. */
    FV_RIG_FIXED   /**< One colour camera that cannot move. */
} fv_rig;

#define FV_SIM_USUAL_SOUGHT 6
#define FV_SIM_MAX_SOUGHT 48
#define FV_SIM_MAX_WALKERS 64

typedef struct {
    uint64_t seed;
    const char *plan;   /**< A ROS map to take the walls from; NULL generates a flat. */
    const char *meshes; /**< A folder of mesh files, at true size; NULL generates objects. */
    int sought;         /**< How many objects get teaching views. Default 6. */
    int walkers;        /**< Default 0. */
    fv_rig rig;
    /** If set, it hears of each object once the world is written. `centre` is in the map frame. */
    void (*placed)(void *context, const char *name, fv_point3 centre, bool sought);
    void *context;
    fv_error *warning; /**< If set, it gets the plan's warning, as from fv_map_load. */
} fv_world_options;

FV_API fv_world_options fv_world_defaults(void);

/** Furnishes a world and writes it to `folder`, which is made if need be: world.yaml, its plan,
 *  sought.txt, and four views of each sought object under teach/. FV_ERR_EXISTS if the folder
 *  holds a world or teaching views already. FV_ERR_LIMIT if the plan has no room for the robot
 *  or the sought objects. */
FV_API fv_status fv_world_create(const char *folder, const fv_world_options *options,
                                 fv_error *err);
