#include "base/maths.h"
#include "image/resize.h"
#include "jobs/recognize.h"
#include "jobs/video_views.h"
#include "watch/light.h"

enum { WHOLE_FRAMES = 8, WHOLE_FRAME_SIDE = 1024 };

static fv_status answer_views(fv_recognizing *run, const char *input, const fv_video_views *views,
                              fv_error *err) {
    fv_example examples[FV_MAX_SHOWN_VIEWS];
    for (size_t i = 0; i < views->count; i++) examples[i] = fv_video_view_example(&views->items[i]);
    fv_lesson *lesson;
    fv_answer answer;
    fv_shown shown = {.views = examples, .count = views->count, .white = views->white};
    fv_status status = fv_recognize_in_light(run->recognizer, &run->settings.recognition, &shown,
                                             &lesson, &answer, err);
    fv_lesson_destroy(lesson);
    if (status != FV_OK) fv_error_prefix(err, "%s", input);
    FV_TRY(status);
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_answer(run, input, &answer, &reply);
    fv_reply_set(&reply, "frames",
                 json_pack("[II]", (json_int_t)views->first_frame, (json_int_t)views->last_frame));
    return fv_reply_send(run->job, &reply, err);
}

static fv_status answer_showing(void *run, fv_footage *footage, const fv_observation *seen,
                                fv_error *err) {
    if (!seen->shown) return FV_OK;
    FV_SCOPED(fv_video_views_free) fv_video_views views = {0};
    FV_TRY(fv_video_views_add(&views, seen->shown, footage->input, err));
    return answer_views(run, footage->input, &views, err);
}

typedef struct {
    fv_image pictures[WHOLE_FRAMES];
    size_t count;
} samples;

static void free_samples(samples *taken) {
    while (taken->count) fv_image_free(&taken->pictures[--taken->count]);
}

/* Keeps evenly spaced frames of a video of unknown length: when full, every second one goes. */
static fv_status take_samples(fv_footage *footage, samples *taken, fv_error *err) {
    for (int64_t step = 1; fv_footage_next(footage);) {
        if (footage->frame->index % step) continue;
        if (taken->count == WHOLE_FRAMES) {
            for (size_t i = 0; i < WHOLE_FRAMES / 2; i++) {
                fv_image_free(&taken->pictures[2 * i + 1]);
                taken->pictures[i] = taken->pictures[2 * i];
            }
            taken->count /= 2;
            step *= 2;
        }
        const fv_image *picture = &footage->frame->picture;
        float factor = WHOLE_FRAME_SIDE / (float)FV_MAX(picture->width, picture->height);
        FV_TRY(fv_resize_by(picture, fminf(factor, 1), &taken->pictures[taken->count], err));
        taken->count++;
    }
    return FV_OK;
}

/* Where nothing is moved, the frames are as good as photos. */
static fv_status answer_whole_frames(fv_recognizing *run, const char *input, fv_error *err) {
    FV_SCOPED(fv_footage_close) fv_footage footage = {0};
    FV_SCOPED(free_samples) samples taken = {0};
    FV_TRY(fv_footage_open(run->job, &run->settings, input, NULL, &footage, err));
    FV_TRY(take_samples(&footage, &taken, err));
    if (taken.count == 0) return fv_footage_finish(&footage, err);
    fv_answer answer;
    fv_status status = fv_recognize(run->recognizer, taken.pictures, taken.count, &answer, err);
    FV_TRY(fv_footage_blame(&footage, status, err));
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_answer(run, input, &answer, &reply);
    return fv_reply_send(run->job, &reply, err);
}

static fv_status recognize(fv_recognizing *run, const char *input, fv_error *err) {
    FV_SCOPED(fv_footage_close) fv_footage footage = {0};
    FV_SCOPED(fv_video_views_free) fv_video_views views = {0};
    FV_TRY(fv_footage_open(run->job, &run->settings, input, NULL, &footage, err));
    if (fv_video_is_live(footage.video)) {
        FV_TRY(fv_footage_observe(&footage, &run->settings.observer, answer_showing, run, err));
    } else {
        FV_TRY(fv_video_views_gather(&footage, &run->settings, (fv_box){0}, &views, err));
        fv_video_close(footage.video); /* It may be read again, and 8K frames take much room. */
        footage.video = NULL;
        FV_TRY(views.count ? answer_views(run, input, &views, err)
                           : answer_whole_frames(run, input, err));
    }
    return fv_footage_finish(&footage, err);
}

void fv_recognize_video(fv_recognizing *run, const char *input) {
    fv_error cause;
    fv_tally_input(run->job, &run->tally, input, recognize(run, input, &cause), &cause);
}
