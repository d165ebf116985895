/* One showing, while it goes on. The tracker keeps hold of the object, the senses outline it, and
 * each makes up for the other (paper A, II-B). */
#pragma once

#include "pursuit/album.h"
#include "watch/senses.h"

/** An outline gives a view if its box overlaps the tracker's this much. */
#define FV_USABLE_OVERLAP 0.5f

typedef struct {
    fv_box first, last; /* In the small picture. */
    float length;
    double time; /* Of `last`. */
} fv_course;

/** All zeros while nothing is followed. */
typedef struct {
    fv_tracker *tracker;
    fv_track track;
    fv_box box;   /**< The track's box in the small picture. */
    bool pointed; /* The caller gave the box. */
    bool filmed;  /* It was chosen by attention alone, with no backdrop to outline it. */
    fv_signature colours;
    fv_white white;
    float usual_area, usual_fill;
    int frames_at_odds, frames_unlike;
    fv_album outlined, boxed;
    fv_course course;
    int64_t first_frame, last_frame;
    double last_seen, last_moved, moving_seconds;
} fv_following;

/** Starts on the object in `box` of the frame, or takes it up again there. */
fv_status fv_following_seat(fv_following *following, fv_senses *senses, const fv_video_frame *frame,
                            fv_box box, fv_error *err);

/** The senses and the tracker have had the frame, which came `seconds` after the last. */
fv_status fv_following_step(fv_following *following, fv_senses *senses, const fv_video_frame *frame,
                            float seconds, fv_error *err);

/** Whether the object has gone, come to rest, or turned into another. */
bool fv_following_is_over(const fv_following *following, const fv_senses *senses, double time,
                          float patience);

/** From 0 to 1: how far what is outlined has the object's colours. */
float fv_following_likeness(const fv_following *following, fv_outline outline);

/** The views to choose from, or NULL if what was followed does not count as shown. */
fv_album *fv_following_album(fv_following *following, const fv_senses *senses);

/** Zeroes it. */
void fv_following_free(fv_following *following);
