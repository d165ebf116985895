#include "jobs/footage.h"

#include "image/image.h"
#include "io/file.h"
#include "jobs/inputs.h"
#include "jobs/job_memory.h"
#include "jobs/reply.h"

static bool should_stop(void *job) {
    return fv_job_should_stop(job);
}

fv_status fv_footage_open(const fv_job *job, const fv_settings *settings, const char *input,
                          const char *draw, fv_footage *footage, fv_error *err) {
    *footage = (fv_footage){.job = job, .input = input};
    fv_video_options options = {.width = job->camera.width,
                                .height = job->camera.height,
                                .fps = job->camera.fps,
                                .reconnect = settings->reconnect,
                                .should_stop = should_stop,
                                .context = (void *)job,
                                .on_warning = fv_job_warn,
                                .purpose = settings->purpose};
    const fv_input *held = fv_job_held(job, input);
    FV_TRY(held ? fv_video_decode(input, held->data, held->size, &footage->video, err)
                : fv_video_open(input, &options, &footage->video, err));
    if (!draw) return FV_OK;
    FV_TRY(fv_video_writer_create(draw, fv_video_fps(footage->video), &footage->writer, err));
    /* A path may lead to the input only once its folders are there. */
    FV_TRY(fv_make_parent_folders(draw, err));
    FV_TRY(fv_job_spare_memory(job, draw, err));
    if (!fv_are_one_file(input, draw)) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT,
                   "%s: the drawing would replace the input; name another file", draw);
}

bool fv_footage_is_stopped(fv_footage *footage) {
    footage->stopped = footage->stopped || fv_job_should_stop(footage->job);
    return footage->stopped;
}

bool fv_footage_next(fv_footage *footage) {
    const fv_job *job = footage->job;
    footage->frame = NULL;
    if (footage->ended || fv_footage_is_stopped(footage)) return false;
    const fv_video_frame *frame;
    footage->damage = fv_video_read(footage->video, &frame, &footage->cause);
    footage->ended = !frame || (job->seconds > 0 && frame->time >= job->seconds);
    if (footage->ended) return false;
    footage->frame = frame;
    fv_job_progress(job, (size_t)frame->index + 1, fv_video_length(footage->video));
    return true;
}

fv_status fv_footage_draw(fv_footage *footage, const fv_sketch *sketch, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image canvas = {0};
    fv_video_frame drawn = *footage->frame;
    if (sketch->count || sketch->incomplete) {
        FV_TRY(fv_image_copy(&drawn.picture, &canvas, err));
        FV_TRY(fv_sketch_paint(sketch, NULL, &canvas, err));
        drawn.picture = canvas;
    }
    return fv_video_write(footage->writer, &drawn, err);
}

fv_status fv_footage_blame(const fv_footage *footage, fv_status status, fv_error *err) {
    if (status != FV_OK) fv_error_prefix(err, "%s", footage->input);
    return status;
}

static void destroy_observer(fv_observer **observer) {
    fv_observer_destroy(*observer);
}

fv_status fv_footage_observe(fv_footage *footage, const fv_observer_options *options,
                             fv_observation_handler handle, void *context, fv_error *err) {
    FV_SCOPED(destroy_observer) fv_observer *observer = NULL;
    FV_TRY(fv_observer_create(options, &observer, err));
    while (fv_footage_next(footage)) {
        fv_observation seen;
        FV_TRY(
            fv_footage_blame(footage, fv_observer_step(observer, footage->frame, &seen, err), err));
        FV_TRY(handle(context, footage, &seen, err));
    }
    return handle(context, footage, &(fv_observation){.shown = fv_observer_finish(observer)}, err);
}

fv_status fv_footage_finish(fv_footage *footage, fv_error *err) {
    fv_video_writer *writer = footage->writer;
    footage->writer = NULL;
    FV_TRY(fv_video_writer_close(writer, err));
    if (footage->damage == FV_OK) return FV_OK;
    return fv_fail(err, footage->damage, "%s", footage->cause.message);
}

void fv_footage_close(fv_footage *footage) {
    fv_video_writer_close(footage->writer, NULL);
    fv_video_close(footage->video);
}
