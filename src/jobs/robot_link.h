/* Reaching the robot that a job names with --robot. */
#pragma once

#include <fovea/jobs.h>

/** Start from all zeros. */
typedef struct {
    const fv_robot *robot;
    fv_sim *sim;         /**< NULL unless the robot is simulated. */
    const char *warning; /**< For the user, from opening it; or NULL. */
} fv_robot_link;

/** `address` is "sim:WORLD.yaml". */
fv_status fv_robot_link_open(const char *address, uint64_t seed, fv_robot_link *link,
                             fv_error *err);
void fv_robot_link_close(fv_robot_link *link);

/** Opens `address` and passes on its warning; or if that is NULL, takes the caller's `driver`. */
fv_status fv_job_reach_robot(const fv_job *job, const char *address, const fv_robot *driver,
                             fv_robot_link *link, fv_error *err);

/** What only a simulator knows: its count of collisions, and how much of the floor `map` shows. */
fv_status fv_robot_link_judge(const fv_robot_link *link, const fv_grid *map, size_t *collisions,
                              double *mapped, fv_error *err);

#define FV_NO_SIMULATOR "this Fovea was built without the simulator; set FOVEA_SIMULATOR=ON"
