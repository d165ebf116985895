/* The simulated cameras on their topics. A thread renders them in a copy of the world, so that the
 * laser never waits, and only while someone listens. */
#pragma once

#include "dds/node.h"
#include "robot/sim/simulation.h"

typedef struct fv_film_crew fv_film_crew;

/** The namespace of each camera's topics, and its optical frame. */
extern const char *const fv_sim_camera_topics[FV_CAMERA_COUNT];
extern const char *const fv_sim_camera_frames[FV_CAMERA_COUNT];

/** Close it even if this fails. */
fv_status fv_film_crew_open(fv_dds_node *node, const char *space, const char *world, uint64_t seed,
                            fv_film_crew **crew, fv_error *err);
/** Accepts NULL. */
void fv_film_crew_close(fv_film_crew *crew);

/** Hands over the present moment, and returns at once: with the thread's failure, if it had one. */
fv_status fv_film_crew_cue(fv_film_crew *crew, const fv_sim *sim, fv_error *err);
