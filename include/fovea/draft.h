/* A lesson in the making, for a person who sees each view's mask and may correct it.
 *
 *     fv_draft_create(&job, &draft, &err);
 *     fv_draft_add(draft, &job, (fv_strings){(const char *[]){"mug.jpg"}, 1}, &err);
 *     fv_draft_correct(draft, fv_draft_views(draft).items[0].id, box, &err);
 *     fv_draft_teach(draft, &job, "mug", &err);
 *
 * A draft belongs to one thread at a time. A call that fails leaves its views as they were. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/watch.h>

#define FV_DRAFT_MAX_VIEWS 48

typedef struct fv_draft fv_draft;

/** It takes its method, features and settings from `job`. */
FV_API fv_status fv_draft_create(const fv_job *job, fv_draft **draft, fv_error *err);

/** Accepts NULL. */
FV_API void fv_draft_destroy(fv_draft *draft);

typedef struct {
    int64_t id; /**< From 1. A view gets a new one when it is corrected. */
    fv_image picture, mask;
    fv_box box; /**< Round the mask. */
} fv_draft_view;

typedef struct {
    const fv_draft_view *items; /**< They last until the draft next changes. */
    size_t count;
} fv_draft_list;

FV_API fv_draft_list fv_draft_views(const fv_draft *draft);

/** FV_ERR_NOT_FOUND if no view has this id. */
FV_API fv_status fv_draft_find(const fv_draft *draft, int64_t id, const fv_draft_view **view,
                               fv_error *err);

/** Adds the views that fv_job_learn would take from these photos and videos. FV_ERR_LIMIT if that
 *  would make over FV_DRAFT_MAX_VIEWS. */
FV_API fv_status fv_draft_add(fv_draft *draft, const fv_job *job, fv_strings inputs, fv_error *err);

/** Outlines the view anew, as the object in `box` of its picture. */
FV_API fv_status fv_draft_correct(fv_draft *draft, int64_t id, fv_box box, fv_error *err);

FV_API fv_status fv_draft_remove(fv_draft *draft, int64_t id, fv_error *err);

typedef struct {
    fv_track track;
    fv_preview preview; /**< Free its mask with fv_image_free. */
    bool ended;         /**< The showing is over, and its views are in the draft. */
} fv_draft_glimpse;

/** Takes the next frame of a camera to which the object is shown. `box` is all zeros, or starts the
 *  showing again on the object there. A frame of another size, or a time that goes back, first
 *  pauses. */
FV_API fv_status fv_draft_watch(fv_draft *draft, const fv_video_frame *frame, fv_box box,
                                fv_draft_glimpse *glimpse, fv_error *err);

/** Ends the showing under way, if any, and adds as many of its views as there is room for. */
FV_API fv_status fv_draft_pause(fv_draft *draft, fv_error *err);

/** Pauses, runs fv_job_learn on the views with their masks, and empties the draft. */
FV_API fv_status fv_draft_teach(fv_draft *draft, const fv_job *job, const char *name,
                                fv_error *err);
