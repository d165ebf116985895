/* Trials in scenes: where attention points, what is there, and what `find` says. */
#pragma once

#include "jobs/eval/trials.h"

/* A box is on an object if its centre is, and they overlap this much. Attention need only point,
 * since the paper's pursuit takes over from there; `find` must be tight. */
#define FV_LOOSE_OVERLAP 0.1f
#define FV_TIGHT_OVERLAP 0.5f

/** What one method's attention makes of some scenes. */
typedef struct {
    const fv_set_scenes *scenes;
    struct fv_scene_scouting *items;
} fv_scouting;

/** With `describe`, the region on each object is also described, in scenes with several objects.
 *  Free the scouting even if this fails. */
fv_status fv_scouting_create(const fv_study *study, const fv_set_scenes *scenes, fv_method method,
                             bool describe, fv_scouting *scouting, fv_error *err);
void fv_scouting_free(fv_scouting *scouting);

/** Adds answered trials for the scenes with `fewest` to `most` objects: whether the n best regions
 *  of a scene are its n objects. */
fv_status fv_scouting_localise(const fv_study *study, const fv_scouting *scouting, size_t fewest,
                               size_t most, float least_overlap, fv_trials *trials, fv_error *err);

/** Adds a trial, yet to be asked, for each object in the scenes with several. It has the object's
 *  region, and then other views of it as if it were picked up; or none if attention missed it. */
fv_status fv_scouting_show(const fv_study *study, const fv_scouting *scouting, size_t observations,
                           fv_trials *trials, fv_error *err);

/** Adds answered trials for fv_find on the first `most` scenes with several objects. */
fv_status fv_scouting_find(const fv_study *study, const fv_set_scenes *scenes, size_t most,
                           const fv_recognizer *recognizer, fv_trials *trials, fv_error *err);
