/* The views of the one object that a video shows, for `learn` and `recognize`. */
#pragma once

#include "jobs/footage.h"

typedef struct {
    fv_image picture, mask;
    fv_box box, in_frame;
    const char *input;
} fv_video_view;

/** Start from all zeros. */
typedef struct {
    fv_video_view *items;
    size_t count, capacity;
    int64_t first_frame, last_frame; /**< Of the showing that was added last. */
    fv_white white;                  /**< The same. */
} fv_video_views;

/** Adds the views of the longest showing; none, if nothing is shown. A live source is read until
 *  one showing is complete or has given enough. `box` is all zeros, or the object in the first
 *  frame. */
fv_status fv_video_views_gather(fv_footage *footage, const fv_settings *settings, fv_box box,
                                fv_video_views *views, fv_error *err);

fv_status fv_video_views_add(fv_video_views *views, const fv_shown *shown, const char *input,
                             fv_error *err);

/** Adds one view, with copies of the example's pictures. */
fv_status fv_video_views_copy(fv_video_views *views, const fv_example *example, fv_box in_frame,
                              const char *input, fv_error *err);

/** It points into the view. */
fv_example fv_video_view_example(const fv_video_view *view);

void fv_video_views_free(fv_video_views *views);
