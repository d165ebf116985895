#include "jobs/each_frame.h"
#include "jobs/job_recognizer.h"

#include <fovea/memory.h>

#include <stdio.h>

typedef struct {
    const fv_recognizer *recognizer;
    fv_find_options options;
    unsigned features;
} search;

static void report(const fv_detection *found, fv_box box, fv_reply *reply) {
    json_t *json =
        json_pack("{so so so sb}", "object", fv_json_text(found->object), "box", fv_json_box(box),
                  "score", fv_json_score(found->score), "trusted", found->trusted);
    if (found->rival) json_object_set_new(json, "rival", fv_json_text(found->rival));
    fv_reply_append(reply, "detections", json);
    fv_reply_say(reply, "\n  %s (%.2f%s)", found->object, found->score,
                 found->trusted ? "" : ", untrusted");
    fv_reply_say_box(reply, box);
    if (found->rival) fv_reply_say(reply, ", in a close call with %s", found->rival);
}

/* An object keeps its colour from one picture to the next. */
static void draw(const fv_detection *found, const fv_image *picture, fv_sketch *sketch) {
    size_t hue = 0;
    for (const char *at = found->object; *at; at++) hue = hue * 31 + (uint8_t)*at;
    char label[FV_NAME_MAX + 16];
    snprintf(label, sizeof label, "%s %.2f", found->object, found->score);
    fv_sketch_mark(sketch, picture, found->box, fv_sketch_colour(hue), !found->trusted, label);
}

static fv_status answer(const void *context, const fv_photo *photo, fv_reply *reply,
                        fv_drawing *drawing, fv_error *err) {
    const search *sought = context;
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    FV_TRY(fv_find(sought->recognizer, &photo->picture, &sought->options, &found, err));
    fv_reply_set(reply, "detections", json_array());
    fv_reply_set(reply, "features", fv_json_features(sought->features));
    if (found.count)
        fv_reply_say(reply, "%zu found", found.count);
    else
        fv_reply_say(reply, "nothing found");
    for (size_t i = 0; i < found.count; i++) {
        report(&found.items[i], fv_photo_box_to_full(photo, found.items[i].box), reply);
        /* The best is drawn last, on top. */
        if (drawing) draw(&found.items[found.count - 1 - i], &photo->picture, &drawing->sketch);
    }
    return FV_OK;
}

fv_status fv_job_find(const fv_job *job, const fv_find_request *request, fv_error *err) {
    fv_settings settings;
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_open_recognizer(job, &settings, request->only, &recognizer, err));
    search sought = {
        recognizer,
        {.only = request->only.items, .only_count = request->only.count, .untrusted = request->all},
        settings.recognition.features};
    fv_frame_question question = {"find",
                                  request->inputs,
                                  .max_side = FV_RECOGNITION_MAX_SIDE,
                                  .draw = request->draw,
                                  .answer = answer,
                                  .context = &sought};
    return fv_answer_each_frame(job, &question, err);
}
