#include "jobs/each_frame.h"

#include "image/colour.h"
#include "jobs/inputs.h"
#include "jobs/pipeline.h"

typedef struct {
    const fv_job *job;
    const fv_frame_question *question;
    fv_drawings drawings;
    fv_frames *frames; /* Of the input before `next_input`, until it ends. */
    size_t next_input, photos_end, expected;
    fv_tally tally;
} batch;

typedef struct {
    fv_frame frame;
    char *drawing_path;
    size_t expected;
    fv_reply reply;
    fv_status status;
    fv_error err;
} task;

static fv_status take_frame(batch *run, task *item, bool *found) {
    const fv_frame_question *question = run->question;
    *found = false;
    while (!*found) {
        if (!run->frames) {
            if (run->next_input == run->photos_end) return FV_OK;
            const char *input = question->inputs.items[run->next_input++];
            FV_TRY(fv_frames_open(input, fv_job_held(run->job, input), question->max_side,
                                  &run->frames, &item->err));
            size_t count = fv_frames_count(run->frames);
            run->expected = count && run->expected ? run->expected + count - 1 : 0;
        }
        fv_status status = fv_frames_next(run->frames, &item->frame, found, &item->err);
        if (status != FV_OK || !*found) fv_frames_close(&run->frames);
        FV_TRY(status);
    }
    if (!question->draw) return FV_OK;
    return fv_drawings_name(&run->drawings, item->frame.path, "jpg", &item->drawing_path,
                            &item->err);
}

static bool take(void *context, void *slot) {
    batch *run = context;
    task *item = slot;
    bool found;
    item->status = take_frame(run, item, &found);
    if (item->status == FV_OK && !found) return false;
    item->expected = run->expected;
    fv_reply_set(&item->reply, "input",
                 fv_json_text(run->question->inputs.items[run->next_input - 1]));
    return true;
}

static fv_status save_drawing(fv_drawing *drawing, task *item) {
    if (!drawing->canvas.pixels)
        FV_TRY(fv_to_rgb(&item->frame.photo.picture, &drawing->canvas, &item->err));
    FV_TRY(fv_sketch_paint(&drawing->sketch, NULL, &drawing->canvas, &item->err));
    FV_TRY(fv_photo_write(item->drawing_path, &drawing->canvas, &item->err));
    fv_reply_set(&item->reply, "drawing", fv_json_text(item->drawing_path));
    fv_reply_say(&item->reply, "\n  drawn in %s", item->drawing_path);
    return FV_OK;
}

void fv_drawing_free(fv_drawing *drawing) {
    fv_sketch_free(&drawing->sketch);
    fv_image_free(&drawing->canvas);
}

static fv_status answer(const fv_frame_question *question, task *item) {
    fv_frame *frame = &item->frame;
    fv_reply_set(&item->reply, "frame", fv_json_count(frame->index));
    if (frame->in_folder) fv_reply_set(&item->reply, "file", fv_json_text(frame->path));
    fv_reply_say(&item->reply, "%s: ", frame->path);
    FV_TRY(fv_frame_load(frame, &item->err));
    FV_SCOPED(fv_drawing_free) fv_drawing drawing = {0};
    fv_status status = question->answer(question->context, &frame->photo, &item->reply,
                                        item->drawing_path ? &drawing : NULL, &item->err);
    if (status != FV_OK) fv_error_prefix(&item->err, "%s", frame->path);
    return status == FV_OK && item->drawing_path ? save_drawing(&drawing, item) : status;
}

static void work(void *context, void *slot) {
    const batch *run = context;
    task *item = slot;
    if (item->status == FV_OK) item->status = answer(run->question, item);
    fv_frame_free(&item->frame);
    fv_free(item->drawing_path);
}

static void deliver(void *context, void *slot) {
    batch *run = context;
    task *item = slot;
    fv_tally_send(run->job, &run->tally, &item->reply, item->status, &item->err, item->expected);
    fv_reply_free(&item->reply);
}

/* One video, or all the photos before the next one. */
static fv_status answer_next_inputs(batch *run, fv_error *err) {
    const fv_frame_question *question = run->question;
    fv_strings rest = {question->inputs.items + run->next_input,
                       question->inputs.count - run->next_input};
    size_t photos = question->video.answer ? fv_count_leading_photos(run->job, rest) : rest.count;
    run->photos_end = run->next_input + photos;
    if (photos)
        return fv_pipeline_run(run->job, &(fv_pipeline){sizeof(task), take, work, deliver}, run,
                               err);
    run->next_input++;
    fv_error cause;
    fv_status status =
        fv_answer_each_video_frame(run->job, question, rest.items[0], &run->drawings, &cause);
    fv_tally_input(run->job, &run->tally, rest.items[0], status, &cause);
    return FV_OK;
}

static void end_batch(batch *run) {
    fv_frames_close(&run->frames);
    fv_drawings_close(&run->drawings);
}

fv_status fv_answer_each_frame(const fv_job *job, const fv_frame_question *question,
                               fv_error *err) {
    FV_SCOPED(end_batch) batch run = {job, question, .expected = question->inputs.count};
    if (question->draw) {
        FV_TRY(fv_drawings_open(question->draw, question->verb, &run.drawings, err));
        for (size_t i = 0; i < question->inputs.count; i++)
            FV_TRY(fv_drawings_protect(&run.drawings, question->inputs.items[i], err));
        if (question->other_input)
            FV_TRY(fv_drawings_protect(&run.drawings, question->other_input, err));
    }
    while (run.next_input < question->inputs.count && !fv_job_should_stop(job))
        FV_TRY(answer_next_inputs(&run, err));
    return fv_tally_status(&run.tally, err);
}
