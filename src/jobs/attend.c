#include "attention/blobs.h"
#include "jobs/each_frame.h"
#include "jobs/settings.h"

#include <fovea/attention.h>
#include <fovea/recognition.h>

#include <stdio.h>

static void report(const fv_regions *regions, const fv_photo *photo, fv_reply *reply,
                   fv_drawing *drawing) {
    fv_reply_set(reply, "regions", json_array());
    fv_reply_say(reply, "%zu region%s", regions->count, fv_plural(regions->count));
    for (size_t i = 0; i < regions->count; i++) {
        const fv_region *region = &regions->items[i];
        fv_box box = fv_photo_box_to_full(photo, region->box);
        fv_reply_append(
            reply, "regions",
            json_pack("{so so}", "box", fv_json_box(box), "score", fv_json_score(region->score)));
        char label[16];
        snprintf(label, sizeof label, "%.2f", region->score);
        fv_reply_say(reply, "\n  %s", label);
        fv_reply_say_box(reply, box);
        if (drawing)
            fv_sketch_mark(&drawing->sketch, &photo->picture, region->box, fv_sketch_colour(i),
                           false, label);
    }
}

typedef struct {
    fv_attention_options options;
    int span; /* Frames of a video that are pooled. */
    fv_blobs pool;
} attending;

static fv_status answer(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(&photo->picture, &((const attending *)context)->options, &regions, err));
    report(&regions, photo, reply, drawing);
    return FV_OK;
}

static fv_status begin_video(const void *context, void **state, fv_error *err) {
    *state = fv_duplicate(context, 1, sizeof(attending));
    return *state ? FV_OK : fv_out_of_memory(err);
}

static fv_status answer_video(void *state, const fv_photo *frame, fv_reply *reply,
                              fv_drawing *drawing, fv_error *err) {
    attending *video = state;
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    if (video->pool.pictures == video->span) fv_blobs_drop_oldest(&video->pool);
    FV_TRY(fv_blobs_add(&frame->picture, &video->options, &video->pool, err));
    FV_TRY(fv_blobs_cluster(&video->pool, &video->options, &regions, err));
    report(&regions, frame, reply, drawing);
    return FV_OK;
}

static void end_video(void *state) {
    fv_blobs_free(&((attending *)state)->pool);
    fv_free(state);
}

fv_status fv_job_attend(const fv_job *job, fv_strings inputs, const char *draw, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    attending context = {.options = settings.attention, .span = settings.observer.attention_frames};
    context.options.max_regions = (size_t)settings.attend_regions;
    context.options.method = job->method;
    fv_frame_question question = {"attend",
                                  inputs,
                                  .max_side = FV_RECOGNITION_MAX_SIDE,
                                  .draw = draw,
                                  .answer = answer,
                                  .context = &context,
                                  .video = {begin_video, answer_video, end_video, NULL}};
    return fv_answer_each_frame(job, &question, err);
}
