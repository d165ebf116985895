#include "attention/blobs.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "jobs/each_frame.h"
#include "jobs/settings.h"

#include <fovea/attention.h>
#include <fovea/recognition.h>

#include <stdio.h>
#include <string.h>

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
    size_t span; /* Frames of a video that are pooled. */
} attending;

typedef struct {
    attending how;
    const fv_video_frame *frames;
    /* Oldest first: those of the `earlier` frames that are still pooled, then those of `frames`.
     * The last is always empty. */
    fv_blobs blobs[FV_MAX_ATTENTION_FRAMES + FV_MOST_FORESEEN];
    fv_regions regions[FV_MOST_FORESEEN];
    size_t earlier, answered;
} video_state;

static fv_status answer(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(&photo->picture, &((const attending *)context)->options, &regions, err));
    report(&regions, photo, reply, drawing);
    return FV_OK;
}

static fv_status begin_video(const void *context, void **state, fv_error *err) {
    *state =
        fv_duplicate(&(video_state){.how = *(const attending *)context}, 1, sizeof(video_state));
    return *state ? FV_OK : fv_out_of_memory(err);
}

static fv_status find_blobs(void *state, size_t index, fv_error *err) {
    video_state *video = state;
    return fv_blobs_add(&video->frames[index].picture, &video->how.options,
                        &video->blobs[video->earlier + index], err);
}

static fv_status cluster_blobs(void *state, size_t index, fv_error *err) {
    video_state *video = state;
    size_t end = video->earlier + index + 1;
    FV_SCOPED(fv_blobs_free) fv_blobs pool = {0};
    for (size_t i = end - FV_MIN(end, video->how.span); i < end; i++)
        FV_TRY(fv_blobs_join(&pool, &video->blobs[i], err));
    fv_regions_free(&video->regions[index]);
    return fv_blobs_cluster(&pool, &video->how.options, &video->regions[index], err);
}

static fv_status foresee(void *state, const fv_video_frame *frames, size_t count, fv_error *err) {
    video_state *video = state;
    for (video->earlier += video->answered; video->earlier >= video->how.span; video->earlier--) {
        fv_blobs_free(video->blobs);
        memmove(video->blobs, video->blobs + 1, sizeof video->blobs - sizeof *video->blobs);
    }
    video->frames = frames;
    video->answered = 0;
    FV_TRY(fv_parallel_try(count, find_blobs, video, err));
    return fv_parallel_try(count, cluster_blobs, video, err);
}

static fv_status answer_video(void *state, const fv_photo *frame, fv_reply *reply,
                              fv_drawing *drawing, fv_error *err) {
    (void)err;
    video_state *video = state;
    report(&video->regions[video->answered++], frame, reply, drawing);
    return FV_OK;
}

static void end_video(void *state) {
    video_state *video = state;
    for (size_t i = 0; i < FV_COUNT(video->blobs); i++) fv_blobs_free(&video->blobs[i]);
    for (size_t i = 0; i < FV_COUNT(video->regions); i++) fv_regions_free(&video->regions[i]);
    fv_free(video);
}

fv_status fv_job_attend(const fv_job *job, fv_strings inputs, const char *draw, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    attending context = {.options = settings.attention,
                         .span = (size_t)settings.observer.attention_frames};
    context.options.max_regions = (size_t)settings.attend_regions;
    context.options.method = job->method;
    fv_frame_question question = {
        "attend",
        inputs,
        .max_side = FV_RECOGNITION_MAX_SIDE,
        .draw = draw,
        .answer = answer,
        .context = &context,
        .video = {begin_video, answer_video, end_video, .foresee = foresee}};
    return fv_answer_each_frame(job, &question, err);
}
