#include "jobs/each_frame.h"
#include "jobs/job_recognizer.h"

#include <fovea/memory.h>

#include <inttypes.h>
#include <stdio.h>

typedef struct {
    const fv_recognizer *recognizer;
    fv_find_options options;
    unsigned features;
    int interval;
    fv_spotter *spotter; /* Of one video. */
} search;

/* `id` is 0 unless the object is followed through a video. */
static void report(const fv_detection *found, int64_t id, fv_box box, fv_reply *reply) {
    json_t *json =
        json_pack("{so so so sb}", "object", fv_json_text(found->object), "box", fv_json_box(box),
                  "score", fv_json_score(found->score), "trusted", found->trusted);
    if (id) json_object_set_new(json, "id", json_integer(id));
    if (found->rival) json_object_set_new(json, "rival", fv_json_text(found->rival));
    fv_reply_append(reply, "detections", json);
    fv_reply_say(reply, "\n  %s", found->object);
    if (id) fv_reply_say(reply, " #%" PRId64, id);
    fv_reply_say(reply, " (%.2f%s)", found->score, found->trusted ? "" : ", untrusted");
    fv_reply_say_box(reply, box);
    if (found->rival) fv_reply_say(reply, ", in a close call with %s", found->rival);
}

/* An object keeps its colour from one picture to the next. */
static void draw(const fv_detection *found, int64_t id, const fv_image *picture,
                 fv_sketch *sketch) {
    size_t hue = 0;
    for (const char *at = found->object; *at; at++) hue = hue * 31 + (uint8_t)*at;
    char number[24] = "", label[FV_NAME_MAX + 40];
    if (id) snprintf(number, sizeof number, " #%" PRId64, id);
    snprintf(label, sizeof label, "%s%s %.2f", found->object, number, found->score);
    fv_sketch_mark(sketch, picture, found->box, fv_sketch_colour(hue), !found->trusted, label);
}

static void begin_reply(const search *sought, size_t count, fv_reply *reply) {
    fv_reply_set(reply, "detections", json_array());
    fv_reply_set(reply, "features", fv_json_features(sought->features));
    if (count)
        fv_reply_say(reply, "%zu found", count);
    else
        fv_reply_say(reply, "nothing found");
}

static fv_status answer(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    const search *sought = context;
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    FV_TRY(fv_find(sought->recognizer, &photo->picture, &sought->options, &found, err));
    begin_reply(sought, found.count, reply);
    for (size_t i = 0; i < found.count; i++) {
        report(&found.items[i], 0, fv_photo_box_to_full(photo, found.items[i].box), reply);
        /* The best is drawn last, on top. */
        if (drawing) draw(&found.items[found.count - 1 - i], 0, &photo->picture, &drawing->sketch);
    }
    return FV_OK;
}

static fv_status begin_video(const void *context, void **state, fv_error *err) {
    search *video = *state = fv_duplicate(context, 1, sizeof *video);
    if (!video) return fv_out_of_memory(err);
    return fv_spotter_create(video->recognizer, &video->options, video->interval, &video->spotter,
                             err);
}

static fv_status answer_video(void *state, const fv_photo *frame, fv_reply *reply,
                              fv_drawing *drawing, fv_error *err) {
    const search *video = state;
    fv_instances found;
    FV_TRY(fv_spotter_step(video->spotter, &frame->picture, &found, err));
    begin_reply(video, found.count, reply);
    fv_reply_set(reply, "searched", json_boolean(found.searched));
    for (size_t i = 0; i < found.count; i++) {
        const fv_instance *next = &found.items[i], *under = &found.items[found.count - 1 - i];
        report(&next->detection, next->id, next->detection.box, reply);
        if (drawing) draw(&under->detection, under->id, &frame->picture, &drawing->sketch);
    }
    return FV_OK;
}

static void end_video(void *state) {
    fv_spotter_destroy(((search *)state)->spotter);
    fv_free(state);
}

fv_status fv_job_find(const fv_job *job, const fv_find_request *request, fv_error *err) {
    fv_settings settings;
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_open_recognizer(job, &settings, request->only, &recognizer, err));
    search sought = {
        recognizer,
        {.only = request->only.items, .only_count = request->only.count, .untrusted = request->all},
        settings.recognition.features,
        settings.find_interval,
        NULL};
    fv_frame_question question = {"find",
                                  request->inputs,
                                  .max_side = FV_RECOGNITION_MAX_SIDE,
                                  .draw = request->draw,
                                  .answer = answer,
                                  .context = &sought,
                                  .video = {begin_video, answer_video, end_video}};
    return fv_answer_each_frame(job, &question, err);
}
