/* A video's frames are answered in turn, since each answer builds on the last. */
#include "jobs/each_frame.h"
#include "jobs/footage.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    const fv_frame_question *question;
    void *state;
    fv_footage footage;
    char *drawing_path;
} reel;

static void end_reel(reel *run) {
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
    while (fv_footage_next(&run.footage)) FV_TRY(answer_frame(&run, err));
    if (question->draw) fv_job_message(job, FV_NOTE, "drawn in %s", run.drawing_path);
    return fv_footage_finish(&run.footage, err);
}
