/* What one frame offers, before anything is decided: what moves, what stands out, and where an
 * object's outline runs. Boxes are in the pixels of a small copy of the frame. */
#pragma once

#include "pursuit/history.h"
#include "pursuit/signature.h"
#include "pursuit/things.h"

#include <fovea/watch.h>

/** Start from all zeros, but for the first three. */
typedef struct {
    fv_method method;
    int span;                                 /**< Frames that attention pools. */
    bool in_place;                            /**< As in the observer's options. */
    fv_image recent[FV_MAX_ATTENTION_FRAMES]; /**< The small copies, newest first. */
    fv_backdrop backdrop;
    fv_things things;
    fv_motion_history history; /* For the paper's method, in place of the two above. */
    fv_box turning;            /**< What keeps changing where it stands, or all zeros; */
    float turning_seconds;     /* and for how long. */
    fv_box stirring;           /* Something that moves and is not being followed, */
    int stirring_frames;       /* and for how long. */
} fv_senses;

/** `followed` is the box of the object that is being followed, or all zeros. */
fv_status fv_senses_add(fv_senses *senses, const fv_image *frame, float seconds, fv_box followed,
                        fv_error *err);

typedef struct {
    bool present; /**< Something other than the background is there. */
    bool moving;
    bool outlined; /**< The outline has a mask, which lasts until the next call. */
    fv_outline outline;
    float area;
} fv_sensed;

/** What is in and round a tracker's box. */
fv_sensed fv_senses_examine(fv_senses *senses, fv_box box);

/** Whether the object cannot be told from a backdrop: the camera moves, or it turns in place. */
bool fv_senses_lack_backdrop(const fv_senses *senses);

/** Whether something besides the followed object has moved for `span` frames. */
bool fv_senses_stirred(const fv_senses *senses);

/** Then attention over those frames chooses what to follow; `chosen` is all zeros if nothing fits.
 */
fv_status fv_senses_choose(fv_senses *senses, fv_box followed, fv_box *chosen, fv_error *err);

void fv_senses_free(fv_senses *senses);
