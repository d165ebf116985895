#include "jobs/video_views.h"

#include "image/image.h"
#include "jobs/reply.h"

#include <math.h>

fv_status fv_video_views_copy(fv_video_views *views, const fv_example *example, fv_box in_frame,
                              const char *input, fv_error *err) {
    if (!FV_RESERVE(views->items, views->capacity, views->count + 1)) return fv_out_of_memory(err);
    fv_video_view *view = &views->items[views->count++];
    *view = (fv_video_view){.box = example->box, .in_frame = in_frame, .input = input};
    FV_TRY(fv_image_copy(example->picture, &view->picture, err));
    return example->mask ? fv_image_copy(example->mask, &view->mask, err) : FV_OK;
}

fv_status fv_video_views_add(fv_video_views *views, const fv_shown *shown, const char *input,
                             fv_error *err) {
    views->first_frame = shown->first_frame;
    views->last_frame = shown->last_frame;
    views->white = shown->white;
    for (size_t i = 0; i < shown->count; i++)
        FV_TRY(fv_video_views_copy(views, &shown->views[i], shown->boxes[i], input, err));
    return FV_OK;
}

static void cut_back(fv_video_views *views, size_t count) {
    while (views->count > count) {
        fv_video_view *view = &views->items[--views->count];
        fv_image_free(&view->picture);
        fv_image_free(&view->mask);
    }
}

typedef struct {
    fv_video_views *views;
    size_t count_before;
    double longest;
} gathering;

static fv_status keep_longest(void *context, fv_footage *footage, const fv_observation *seen,
                              fv_error *err) {
    gathering *run = context;
    if (fv_video_is_live(footage->video) && (seen->shown || seen->enough)) footage->ended = true;
    if (!seen->shown || seen->shown->seconds <= run->longest) return FV_OK;
    run->longest = seen->shown->seconds;
    cut_back(run->views, run->count_before);
    return fv_video_views_add(run->views, seen->shown, footage->input, err);
}

fv_status fv_video_views_gather(fv_footage *footage, const fv_settings *settings, fv_box box,
                                fv_video_views *views, fv_error *err) {
    fv_observer_options options = settings->observer;
    options.box = box;
    if (fv_video_is_live(footage->video))
        fv_job_message(footage->job, FV_NOTE, "watching %s: hold the object up, and turn it",
                       footage->input);
    else
        options.patience = INFINITY;
    gathering run = {views, views->count, -1};
    return fv_footage_observe(footage, &options, keep_longest, &run, err);
}

fv_example fv_video_view_example(const fv_video_view *view) {
    return (fv_example){&view->picture, view->mask.pixels ? &view->mask : NULL, view->box};
}

void fv_video_views_free(fv_video_views *views) {
    cut_back(views, 0);
    fv_free(views->items);
    *views = (fv_video_views){0};
}
