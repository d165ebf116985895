#include "io/feed/camera.h"
#include "jobs/footage.h"
#include "jobs/job_memory.h"
#include "jobs/job_model.h"
#include "jobs/naming.h"
#include "jobs/reply.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

/* For how long the annotated video shows an answer. */
static const double CAPTION_SECONDS = 2;
static const float CAPTION_LINES = 18;

typedef struct {
    const fv_job *job;
    fv_settings settings;
    fv_memory *memory;
    fv_watcher *watcher;
    fv_naming naming;
    size_t showings;
    char caption[FV_NAME_MAX + 32];
    double time, caption_until;
    fv_dds_writer *events; /* Once a ROS 2 topic has given a frame. */
} vigil;

static void end_vigil(vigil *run) {
    fv_naming_free(&run->naming);
    fv_watcher_destroy(run->watcher);
    fv_memory_close(run->memory);
}

static const char *or_null(const char *name) {
    return *name ? name : NULL;
}

static const char *const EVENTS[] = {[FV_WATCH_RECOGNIZED] = "recognized",
                                     [FV_WATCH_LEARNED] = "learned",
                                     [FV_WATCH_UNKNOWN] = "unknown",
                                     [FV_WATCH_FULL] = "unknown"};

static void say(const fv_watch_event *event, fv_reply *reply) {
    if (event->outcome == FV_WATCH_LEARNED) {
        fv_reply_say(reply, "learned %s from %zu view%s", event->object, event->views,
                     fv_plural(event->views));
    } else if (event->outcome == FV_WATCH_RECOGNIZED) {
        fv_reply_say(reply, "recognized %s (%.2f)", event->object, event->score);
        if (*event->rival) fv_reply_say(reply, ", in a close call with %s", event->rival);
        if (event->added)
            fv_reply_say(reply, ", and added %zu view%s", event->added, fv_plural(event->added));
    } else {
        fv_reply_say(reply, "unknown");
        if (*event->best)
            fv_reply_say(reply, "; the nearest is %s (%.2f)", event->best, event->score);
    }
}

static fv_status advertise(vigil *run, const fv_video *video, fv_error *err) {
    enum { EVENTS_KEPT = 10 };
    const fv_ros_camera *camera = fv_video_ros_camera(video);
    if (run->events || !camera || !fv_video_is_live(video)) return FV_OK;
    char prefix[FV_DDS_NAME];
    fv_ros_camera_prefix(camera, prefix);
    return fv_dds_advertise_in(fv_feed_node(fv_ros_camera_feed(camera)), prefix, "events",
                               FV_MSG(string), FV_QOS_RELIABLE(EVENTS_KEPT), &run->events, err);
}

static fv_status publish(fv_dds_writer *events, const fv_reply *reply, fv_error *err) {
    char *line = fv_reply_line(reply);
    if (!line) return fv_out_of_memory(err);
    fv_status status = fv_dds_publish(events, &(fv_msg_string){line}, err);
    free(line);
    return status;
}

static fv_status report(const vigil *run, const fv_shown *shown, const fv_watch_event *event,
                        fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string(EVENTS[event->outcome]));
    fv_reply_set(&reply, "object", fv_json_text(or_null(event->object)));
    fv_reply_set(&reply, "frames",
                 json_pack("[II]", (json_int_t)shown->first_frame, (json_int_t)shown->last_frame));
    fv_reply_set(&reply, "best", fv_json_text(or_null(event->best)));
    fv_reply_set(&reply, "score", fv_json_score(event->score));
    if (*event->rival) fv_reply_set(&reply, "rival", fv_json_text(event->rival));
    fv_reply_set(&reply, "views", fv_json_count(event->views));
    fv_reply_set(&reply, "added", fv_json_count(event->added));
    fv_reply_set(&reply, "features", fv_json_features(run->settings.recognition.features));
    fv_reply_say(&reply, "frames %" PRId64 "-%" PRId64 ": ", shown->first_frame, shown->last_frame);
    say(event, &reply);
    if (run->events) FV_TRY(publish(run->events, &reply, err));
    return fv_reply_send(run->job, &reply, err);
}

static fv_status decide(vigil *run, const fv_shown *shown, fv_error *err) {
    fv_watch_event event;
    fv_error cause;
    fv_status status = fv_watcher_decide(run->watcher, shown, &event, &cause);
    /* One showing that cannot be described is no reason to stop watching. */
    if (status == FV_ERR_ARGUMENT) {
        fv_job_message(run->job, FV_WARNING, "frames %" PRId64 "-%" PRId64 " are passed over: %s",
                       shown->first_frame, shown->last_frame, cause.message);
        return FV_OK;
    }
    if (status != FV_OK) return fv_fail(err, status, "%s", cause.message);
    run->showings++;
    snprintf(run->caption, sizeof run->caption, "%s %s", EVENTS[event.outcome], event.object);
    run->caption_until = run->time + CAPTION_SECONDS;
    FV_TRY(report(run, shown, &event, err));
    if (event.outcome == FV_WATCH_FULL)
        fv_job_message(run->job, FV_WARNING,
                       "this was not learned, as %d objects have no name yet; rename or forget "
                       "some, or raise --set unnamed",
                       run->settings.watcher.most_unnamed);
    return event.outcome == FV_WATCH_LEARNED ? fv_naming_add(&run->naming, event.object, err)
                                             : FV_OK;
}

static fv_status draw(const vigil *run, fv_footage *footage, fv_track track, fv_error *err) {
    const fv_image *picture = &footage->frame->picture;
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    if (track.held)
        fv_sketch_mark(&sketch, picture, track.box, fv_sketch_colour(0), false, "following");
    if (run->time < run->caption_until)
        fv_sketch_add(&sketch, (fv_shape){.kind = FV_SHAPE_LABEL,
                                          .box = {.h = (float)picture->height / CAPTION_LINES},
                                          .colour = fv_sketch_colour(1),
                                          .text = run->caption});
    return fv_footage_draw(footage, &sketch, err);
}

static fv_status handle(void *context, fv_footage *footage, const fv_observation *seen,
                        fv_error *err) {
    vigil *run = context;
    if (footage->frame) run->time = footage->frame->time;
    if (footage->frame) FV_TRY(advertise(run, footage->video, err));
    if (seen->shown) FV_TRY(decide(run, seen->shown, err));
    if (footage->frame && footage->writer) FV_TRY(draw(run, footage, seen->track, err));
    return fv_naming_collect(&run->naming, !footage->frame, err);
}

static fv_watcher_options watcher_options(const fv_settings *settings) {
    fv_watcher_options options = settings->watcher;
    options.recognition = settings->recognition;
    return options;
}

fv_status fv_job_watch_options(const fv_job *job, fv_observer_options *observer,
                               fv_watcher_options *watcher, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_use_model(job, &settings, err));
    *observer = settings.observer;
    *watcher = watcher_options(&settings);
    return FV_OK;
}

static fv_status watch(vigil *run, const fv_watch_request *request, fv_error *err) {
    FV_SCOPED(fv_footage_close) fv_footage footage = {0};
    FV_TRY(fv_footage_open(run->job, &run->settings, request->input, request->draw, &footage, err));
    FV_TRY(fv_job_open_memory(run->job, request->no_learn ? FV_MEMORY_EXISTING : FV_MEMORY_CREATE,
                              &run->memory, err));
    fv_watcher_options options = watcher_options(&run->settings);
    options.learn = !request->no_learn;
    FV_TRY(fv_watcher_create(run->memory, &options, &run->watcher, err));
    run->naming = (fv_naming){run->job, request->ask_name, run->memory, NULL};
    if (fv_video_is_live(footage.video))
        fv_job_message(run->job, FV_NOTE,
                       "watching %s: hold something up, turn it, and put it down", request->input);
    FV_TRY(fv_footage_observe(&footage, &run->settings.observer, handle, run, err));
    if (run->showings == 0)
        fv_job_message(run->job, FV_WARNING, "%s: " FV_NOTHING_SHOWN, request->input);
    return fv_footage_finish(&footage, err);
}

fv_status fv_job_watch(const fv_job *job, const fv_watch_request *request, fv_error *err) {
    FV_SCOPED(end_vigil) vigil run = {.job = job};
    FV_TRY(fv_job_settings(job, &run.settings, err));
    run.settings.purpose = "watch";
    FV_TRY(fv_job_use_model(job, &run.settings, err));
    fv_error cause;
    fv_status status = watch(&run, request, &cause);
    return status == FV_OK ? FV_OK : fv_job_fail_input(job, request->input, status, &cause, err);
}
