/* What an object looks like, by its shape and by its colours, and the search for it in a frame. */
#pragma once

#include "pursuit/colours.h"
#include "pursuit/pose.h"

typedef struct {
    fv_filter filter;
    fv_colours colours;
    float usual_shape, usual_colour; /* How strongly each answers to the object itself. */
} fv_looks;

/** The frame in hand, and room to work on it. */
typedef struct {
    fv_patch_source source;
    fv_patch_layout layout;
    fv_filter_scratch scratch;
    fv_belief_map beliefs;
    unsigned next_tile;
} fv_lookout;

typedef struct {
    fv_object_pose pose;
    float shape, colour; /**< Each is near 1 for the object as it usually looks. */
    float score;         /**< Both together; colour counts as far as it sets the object apart. */
} fv_glimpse;

void fv_looks_init(fv_looks *looks, fv_lookout *lookout, fv_object_pose pose);

/** Mixes in how the object looks at `pose`, by the share `rate`. */
void fv_looks_learn(fv_looks *looks, fv_lookout *lookout, fv_object_pose pose, float rate);

/** Moves the meaning of "usual" toward this glimpse, by the share `rate`. */
void fv_looks_get_used(fv_looks *looks, fv_glimpse glimpse, float rate);

/** The best place for the object within about its own size of `pose`. */
fv_glimpse fv_look_near(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose);

/** The best in the next few of the tiles that cover the frame, at the size and angle of `pose`. */
fv_glimpse fv_look_around(const fv_looks *looks, fv_lookout *lookout, fv_object_pose pose,
                          unsigned tiles);

/** Draws the sides of `pose` toward where the object's colours end, if that is clear. This is what
 *  follows a change of proportions, and undoes slow drift. */
fv_object_pose fv_looks_fit_outline(const fv_looks *looks, fv_lookout *lookout,
                                    fv_object_pose pose);
