/* A video's frames are answered in turn, since each answer builds on the last. */
#include "base/maths.h"
#include "image/image.h"
#include "jobs/each_frame.h"
#include "jobs/footage.h"

#include <fovea/runtime.h>

#include <inttypes.h>
#include <string.h>

typedef struct {
    const fv_frame_question *question;
    void *state;
    fv_footage footage;
    char *drawing_path;
    fv_video_frame frames[FV_MOST_FORESEEN];
    fv_image copies[FV_MOST_FORESEEN]; /* Of the pictures that the video has moved on from. */
} reel;

static void end_reel(reel *run) {
    for (size_t i = 0; i < FV_MOST_FORESEEN; i++) fv_image_free(&run->copies[i]);
    if (run->state) run->question->video.end(run->state);
    fv_footage_close(&run->footage);
    fv_free(run->drawing_path);
}

static fv_status answer_frame(reel *run, fv_error *err) {
    fv_footage *footage = &run->footage;
    const fv_video_frame *frame = footage->frame;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    FV_SCOPED(fv_drawing_free) fv_drawing drawing = {0};
    fv_reply_set(&reply, "input", fv_json_text(footage->input));
    fv_reply_set(&reply, "frame", json_integer(frame->index));
    fv_reply_say(&reply, "%s, frame %" PRId64 ": ", footage->input, frame->index);
    fv_photo photo = {.picture = frame->picture,
                      .full_width = frame->picture.width,
                      .full_height = frame->picture.height};
    fv_status status = run->question->video.answer(run->state, &photo, &reply,
                                                   footage->writer ? &drawing : NULL, err);
    FV_TRY(fv_footage_blame(footage, status, err));
    if (footage->writer) {
        FV_TRY(fv_footage_draw(footage, &drawing.sketch, err));
        fv_reply_set(&reply, "drawing", fv_json_text(run->drawing_path));
    }
    return fv_reply_send(footage->job, &reply, err);
}

/* A live frame must not wait for the next, and a large one is work enough for all threads. */
static size_t frames_at_once(const reel *run) {
    enum { MOST_PIXELS = 4000000 };
    if (!run->question->video.foresee || fv_video_is_live(run->footage.video) || fv_threads() == 1)
        return 1;
    return FV_CLAMP(MOST_PIXELS / fv_image_area(&run->footage.frame->picture), 1, FV_MOST_FORESEEN);
}

/* From the frame in hand. */
static fv_status answer_some_frames(reel *run, fv_error *err) {
    fv_footage *footage = &run->footage;
    size_t count = 0, most = frames_at_once(run);
    do {
        fv_video_frame *frame = &run->frames[count];
        fv_image *copy = &run->copies[count];
        *frame = *footage->frame;
        if (++count == most) break;
        fv_image_free(copy);
        FV_TRY(fv_image_copy(&frame->picture, copy, err));
        frame->picture = *copy;
    } while (fv_footage_next(footage));
    if (run->question->video.foresee)
        FV_TRY(fv_footage_blame(
            footage, run->question->video.foresee(run->state, run->frames, count, err), err));
    for (size_t i = 0; i < count && (i == 0 || !fv_footage_is_stopped(footage)); i++) {
        footage->frame = &run->frames[i];
        FV_TRY(answer_frame(run, err));
    }
    return FV_OK;
}

/* A stream's URL may hold a password, and a bag's folder may end in a slash. */
static char *stem_of(const char *input) {
    char *stem = fv_duplicate_text(fv_video_is_stream(input) ? "stream" : input);
    for (size_t end = stem ? strlen(stem) : 0; end > 1 && stem[end - 1] == '/';) stem[--end] = '\0';
    return stem;
}

fv_status fv_answer_each_video_frame(const fv_job *job, const fv_frame_question *question,
                                     const char *input, fv_drawings *drawings, fv_error *err) {
    FV_SCOPED(end_reel) reel run = {.question = question};
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    settings.purpose = question->verb;
    FV_OWNED char *stem = stem_of(input);
    if (!stem) return fv_out_of_memory(err);
    if (question->draw) FV_TRY(fv_drawings_name(drawings, stem, "mp4", &run.drawing_path, err));
    FV_TRY(fv_footage_open(job, &settings, input, run.drawing_path, &run.footage, err));
    FV_TRY(question->video.begin(question->context, &run.state, err));
    fv_ros_camera *camera = fv_video_ros_camera(run.footage.video);
    if (camera && question->video.join) FV_TRY(question->video.join(run.state, camera, err));
    while (fv_footage_next(&run.footage)) FV_TRY(answer_some_frames(&run, err));
    if (question->draw) fv_job_message(job, FV_NOTE, "drawn in %s", run.drawing_path);
    return fv_footage_finish(&run.footage, err);
}
