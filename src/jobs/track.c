#include "base/box.h"
#include "jobs/footage.h"
#include "jobs/reply.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static fv_status report(fv_footage *footage, fv_track track, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    const fv_video_frame *frame = footage->frame;
    fv_reply_set(&reply, "frame", json_integer(frame->index));
    fv_reply_set(&reply, "box", track.held ? fv_json_box(track.box) : json_null());
    fv_reply_set(&reply, "confidence", fv_json_score(track.confidence));
    fv_reply_say(&reply, "frame %" PRId64 ": %s", frame->index, track.held ? "held" : "not held");
    if (track.held) fv_reply_say_box(&reply, track.box);
    FV_TRY(fv_reply_send(footage->job, &reply, err));
    if (!footage->writer) return FV_OK;
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    char label[16];
    snprintf(label, sizeof label, "%.2f", track.confidence);
    if (track.held)
        fv_sketch_mark(&sketch, &frame->picture, track.box, fv_sketch_colour(0), false, label);
    return fv_footage_draw(footage, &sketch, err);
}

static void destroy_tracker(fv_tracker **tracker) {
    fv_tracker_destroy(*tracker);
}

static fv_status follow_box(fv_footage *footage, fv_box box, fv_error *err) {
    FV_SCOPED(destroy_tracker) fv_tracker *tracker = NULL;
    while (fv_footage_next(footage)) {
        const fv_image *picture = &footage->frame->picture;
        fv_track track = {true, box, 1};
        fv_status status =
            tracker ? fv_tracker_update(tracker, picture, &track, err)
                    : fv_tracker_create(picture, box, footage->job->method, &tracker, err);
        FV_TRY(fv_footage_blame(footage, status, err));
        FV_TRY(report(footage, track, err));
    }
    return FV_OK;
}

static fv_status report_observation(void *any_held, fv_footage *footage, const fv_observation *seen,
                                    fv_error *err) {
    *(bool *)any_held |= seen->track.held;
    if (footage->frame) return report(footage, seen->track, err);
    if (!*(bool *)any_held)
        fv_job_message(footage->job, FV_WARNING, "%s: " FV_NOTHING_SHOWN ", or give --box",
                       footage->input);
    return FV_OK;
}

static fv_status track(const fv_job *job, fv_settings *settings, const fv_track_request *request,
                       fv_error *err) {
    FV_SCOPED(fv_footage_close) fv_footage footage = {0};
    FV_TRY(fv_footage_open(job, settings, request->input, request->draw, &footage, err));
    settings->observer.patience = INFINITY;
    bool any_held = false;
    FV_TRY(fv_box_area(request->box) != 0 ? follow_box(&footage, request->box, err)
                                          : fv_footage_observe(&footage, &settings->observer,
                                                               report_observation, &any_held, err));
    return fv_footage_finish(&footage, err);
}

fv_status fv_job_track(const fv_job *job, const fv_track_request *request, fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    fv_error cause;
    fv_status status = track(job, &settings, request, &cause);
    return status == FV_OK ? FV_OK : fv_job_fail_input(job, request->input, status, &cause, err);
}
