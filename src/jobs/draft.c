#include <fovea/draft.h>

#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"
#include "jobs/job_model.h"
#include "jobs/teaching.h"
#include "recognition/lesson.h"
#include "recognition/outline.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

struct fv_draft {
    fv_settings settings;
    fv_draft_view views[FV_DRAFT_MAX_VIEWS];
    size_t count;
    int64_t last_id;
    fv_observer *observer; /* Of the showing under way. */
    fv_video_frame latest; /* Its pixels are gone. */
};

fv_status fv_draft_create(const fv_job *job, fv_draft **draft, fv_error *err) {
    *draft = NULL;
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_use_model(job, &settings, err));
    *draft = fv_duplicate(&(fv_draft){.settings = settings}, 1, sizeof **draft);
    return *draft ? FV_OK : fv_out_of_memory(err);
}

static void drop_view(fv_draft *draft, size_t index) {
    fv_draft_view *view = &draft->views[index];
    fv_image_free(&view->picture);
    fv_image_free(&view->mask);
    memmove(view, view + 1, (--draft->count - index) * sizeof *view);
}

static void drop_showing(fv_draft *draft) {
    fv_observer_destroy(draft->observer);
    draft->observer = NULL;
}

void fv_draft_destroy(fv_draft *draft) {
    if (!draft) return;
    while (draft->count) drop_view(draft, draft->count - 1);
    drop_showing(draft);
    fv_free(draft);
}

fv_draft_list fv_draft_views(const fv_draft *draft) {
    return (fv_draft_list){draft->views, draft->count};
}

fv_status fv_draft_find(const fv_draft *draft, int64_t id, const fv_draft_view **view,
                        fv_error *err) {
    for (*view = draft->views; *view < draft->views + draft->count; ++*view)
        if ((*view)->id == id) return FV_OK;
    *view = NULL;
    return fv_fail(err, FV_ERR_NOT_FOUND, "the lesson has no view with the id %" PRId64, id);
}

static fv_subject subject_of(const fv_image *picture, fv_box box) {
    return (fv_subject){picture, fv_box_clip(box, picture->width, picture->height), NULL};
}

static void set_mask(fv_draft *draft, fv_draft_view *view, fv_image mask) {
    *view = (fv_draft_view){++draft->last_id, view->picture, mask, fv_mask_box(&mask)};
}

/* Takes over the pictures of as many views as fit. Those with no mask are outlined together. */
static fv_status adopt(fv_draft *draft, fv_video_views *views, fv_error *err) {
    size_t count = FV_MIN(views->count, FV_DRAFT_MAX_VIEWS - draft->count), unmasked = 0;
    fv_subject subjects[FV_DRAFT_MAX_VIEWS];
    fv_image masks[FV_DRAFT_MAX_VIEWS], *next_mask = masks;
    for (size_t i = 0; i < count; i++) {
        fv_example example = fv_video_view_example(&views->items[i]);
        fv_status status = fv_example_check(&example, err);
        if (status != FV_OK) fv_error_prefix(err, "%s", views->items[i].input);
        FV_TRY(status);
        if (!example.mask) subjects[unmasked++] = subject_of(example.picture, example.box);
    }
    if (unmasked) FV_TRY(fv_outline(&draft->settings.recognition, subjects, unmasked, masks, err));
    for (size_t i = 0; i < count; i++) {
        fv_video_view *from = &views->items[i];
        fv_draft_view *view = &draft->views[draft->count++];
        view->picture = from->picture;
        set_mask(draft, view, from->mask.pixels ? from->mask : *next_mask++);
        from->picture = from->mask = (fv_image){0};
    }
    return FV_OK;
}

fv_status fv_draft_add(fv_draft *draft, const fv_job *job, fv_strings inputs, fv_error *err) {
    FV_SCOPED(fv_video_views_free) fv_video_views views = {0};
    FV_TRY(fv_teaching_gather(job, &draft->settings, inputs, FV_DRAFT_MAX_VIEWS - draft->count,
                              &views, err));
    return adopt(draft, &views, err);
}

fv_status fv_draft_correct(fv_draft *draft, int64_t id, fv_box box, fv_error *err) {
    const fv_draft_view *found;
    FV_TRY(fv_draft_find(draft, id, &found, err));
    fv_draft_view *view = &draft->views[found - draft->views];
    FV_TRY(fv_example_check(&(fv_example){.picture = &view->picture, .box = box}, err));
    fv_subject subject = subject_of(&view->picture, box);
    fv_image mask;
    FV_TRY(fv_outline(&draft->settings.recognition, &subject, 1, &mask, err));
    fv_image_free(&view->mask);
    set_mask(draft, view, mask);
    return FV_OK;
}

fv_status fv_draft_remove(fv_draft *draft, int64_t id, fv_error *err) {
    const fv_draft_view *view;
    FV_TRY(fv_draft_find(draft, id, &view, err));
    drop_view(draft, (size_t)(view - draft->views));
    return FV_OK;
}

static fv_status end_showing(fv_draft *draft, const fv_shown *shown, fv_error *err) {
    FV_SCOPED(fv_video_views_free) fv_video_views views = {0};
    fv_status status = shown ? fv_video_views_add(&views, shown, "the camera", err) : FV_OK;
    drop_showing(draft);
    return status == FV_OK ? adopt(draft, &views, err) : status;
}

fv_status fv_draft_pause(fv_draft *draft, fv_error *err) {
    return draft->observer ? end_showing(draft, fv_observer_finish(draft->observer), err) : FV_OK;
}

static bool follows_on(const fv_video_frame *latest, const fv_video_frame *frame) {
    return frame->picture.width == latest->picture.width &&
           frame->picture.height == latest->picture.height && frame->time >= latest->time;
}

static fv_status begin_showing(fv_draft *draft, fv_box box, fv_error *err) {
    fv_observer_options options = draft->settings.observer;
    options.box = box;
    /* The hand that drew the box needs time to pick the object up. */
    if (fv_box_area(box) != 0) options.patience = INFINITY;
    drop_showing(draft);
    return fv_observer_create(&options, &draft->observer, err);
}

fv_status fv_draft_watch(fv_draft *draft, const fv_video_frame *frame, fv_box box,
                         fv_draft_glimpse *glimpse, fv_error *err) {
    *glimpse = (fv_draft_glimpse){0};
    bool pointed = fv_box_area(box) != 0;
    /* A phone that is turned on its side has still shown the object, but a box says it was wrong.
     */
    if (!pointed && !follows_on(&draft->latest, frame)) FV_TRY(fv_draft_pause(draft, err));
    if (pointed || !draft->observer) FV_TRY(begin_showing(draft, box, err));
    draft->latest = *frame;
    fv_observation seen;
    fv_status status = fv_observer_step(draft->observer, frame, &seen, err);
    if (status != FV_OK) drop_showing(draft);
    FV_TRY(status);
    glimpse->ended = seen.shown || seen.enough;
    if (seen.shown) return end_showing(draft, seen.shown, err);
    if (seen.enough) return fv_draft_pause(draft, err);
    glimpse->track = seen.track;
    return fv_observer_preview(draft->observer, &glimpse->preview, err);
}

fv_status fv_draft_teach(fv_draft *draft, const fv_job *job, const char *name, fv_error *err) {
    FV_TRY(fv_name_check(name, err));
    FV_TRY(fv_draft_pause(draft, err));
    if (draft->count == 0)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the lesson has no view yet; show the object, or add a photo");
    char labels[FV_DRAFT_MAX_VIEWS][32];
    const char *names[FV_DRAFT_MAX_VIEWS];
    fv_input inputs[FV_DRAFT_MAX_VIEWS];
    for (size_t i = 0; i < draft->count; i++) {
        snprintf(labels[i], sizeof labels[i], "view %zu", i + 1);
        names[i] = labels[i];
        inputs[i] =
            (fv_input){labels[i], .picture = draft->views[i].picture, .mask = draft->views[i].mask};
    }
    fv_job holding = *job;
    holding.held = (fv_inputs){inputs, draft->count};
    FV_TRY(fv_job_learn(&holding, name, (fv_strings){names, draft->count}, (fv_box){0}, err));
    while (draft->count) drop_view(draft, draft->count - 1);
    return FV_OK;
}
