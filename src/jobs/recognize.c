#include "jobs/recognize.h"

#include "base/maths.h"
#include "jobs/inputs.h"
#include "jobs/job_recognizer.h"
#include "jobs/pipeline.h"
#include "jobs/showing.h"

/* Photos and folders that follow each other among the inputs. */
typedef struct {
    fv_recognizing *all;
    fv_strings inputs;
    size_t next;
} batch;

typedef struct {
    const char *input;
    fv_reply reply;
    fv_status status;
    fv_error err;
} task;

static bool take(void *context, void *slot) {
    batch *run = context;
    if (run->next == run->inputs.count) return false;
    ((task *)slot)->input = run->inputs.items[run->next++];
    return true;
}

static fv_status ask(const fv_recognizing *run, const char *input, fv_answer *answer,
                     fv_error *err) {
    FV_SCOPED(fv_showing_free) fv_showing showing = {0};
    size_t failed;
    FV_TRY(fv_showing_add(&showing, input, fv_job_held(run->job, input),
                          (size_t)run->settings.showing_views, err));
    FV_TRY(fv_showing_load(&showing, false, &failed, err));
    FV_OWNED fv_image *pictures = fv_alloc(showing.count, sizeof *pictures);
    if (!pictures) return fv_out_of_memory(err);
    for (size_t i = 0; i < showing.count; i++) pictures[i] = showing.frames[i].photo.picture;
    fv_status status = fv_recognize(run->recognizer, pictures, showing.count, answer, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", input);
    return status;
}

void fv_reply_answer(const fv_recognizing *run, const char *input, const fv_answer *answer,
                     fv_reply *reply) {
    fv_reply_set(reply, "input", fv_json_text(input));
    fv_reply_set(reply, "object", fv_json_text(answer->object));
    fv_reply_set(reply, "best", fv_json_text(answer->best));
    fv_reply_set(reply, "score", fv_json_score(answer->score));
    if (answer->rival) fv_reply_set(reply, "rival", fv_json_text(answer->rival));
    fv_reply_set(reply, "features", fv_json_features(run->settings.recognition.features));
    if (answer->object)
        fv_reply_say(reply, "%s: %s (%.2f)", input, answer->object, answer->score);
    else
        fv_reply_say(reply, "%s: unknown; the nearest is %s (%.2f)", input, answer->best,
                     answer->score);
    if (answer->rival) fv_reply_say(reply, ", in a close call with %s", answer->rival);
}

static void work(void *context, void *slot) {
    const fv_recognizing *run = ((const batch *)context)->all;
    task *item = slot;
    fv_answer answer = {0};
    fv_reply_set(&item->reply, "input", fv_json_text(item->input));
    item->status = ask(run, item->input, &answer, &item->err);
    if (item->status == FV_OK) fv_reply_answer(run, item->input, &answer, &item->reply);
}

static void deliver(void *context, void *slot) {
    fv_recognizing *run = ((batch *)context)->all;
    task *item = slot;
    fv_tally_send(run->job, &run->tally, &item->reply, item->status, &item->err, run->input_count);
    fv_reply_free(&item->reply);
}

fv_status fv_job_recognize(const fv_job *job, fv_strings inputs, fv_error *err) {
    fv_recognizing run = {job, .input_count = inputs.count};
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_TRY(fv_job_settings(job, &run.settings, err));
    run.settings.purpose = "recognize";
    run.settings.recognition.naming_only = true;
    FV_TRY(fv_job_open_recognizer(job, &run.settings, (fv_strings){0}, &recognizer, err));
    run.recognizer = recognizer;
    while (inputs.count && !fv_job_should_stop(job)) {
        batch photos = {&run, {inputs.items, fv_count_leading_photos(job, inputs)}, 0};
        if (photos.inputs.count)
            FV_TRY(fv_pipeline_run(job, &(fv_pipeline){sizeof(task), take, work, deliver}, &photos,
                                   err));
        else
            fv_recognize_video(&run, inputs.items[0]);
        size_t answered = FV_MAX(photos.inputs.count, 1);
        inputs = (fv_strings){inputs.items + answered, inputs.count - answered};
    }
    return fv_tally_status(&run.tally, err);
}
