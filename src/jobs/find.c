#include "jobs/each_frame.h"
#include "jobs/find_ros.h"
#include "jobs/job_recognizer.h"

#include <fovea/session.h>

#include <inttypes.h>

typedef struct {
    const fv_recognizer *recognizer;
    fv_find_options options;
    unsigned features;
    int interval;
    fv_spotter *spotter; /* Of one video. */
    fv_ros_finder *ros;  /* If that is a bag or a topic. */
} search;

/* `id` is 0 unless the object is followed through a video. It returns the reply's new item. */
static json_t *report(const fv_detection *found, int64_t id, fv_box box, fv_reply *reply) {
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
    return reply->incomplete ? NULL : json;
}

static void draw(const fv_detection *found, int64_t id, const fv_image *picture,
                 fv_sketch *sketch) {
    fv_sketch_object(sketch, picture, found->box, found->object, id, found->score, !found->trusted);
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

static fv_status join_video(void *state, fv_ros_camera *camera, fv_error *err) {
    return fv_ros_finder_create(camera, &((search *)state)->ros, err);
}

static fv_status answer_video(void *state, const fv_photo *frame, fv_reply *reply,
                              fv_drawing *drawing, fv_error *err) {
    const search *video = state;
    fv_instances found;
    FV_TRY(fv_spotter_step(video->spotter, &frame->picture, &found, err));
    begin_reply(video, found.count, reply);
    fv_reply_set(reply, "searched", json_boolean(found.searched));
    if (video->ros) FV_TRY(fv_ros_finder_step(video->ros, &frame->picture, &found, reply, err));
    for (size_t i = 0; i < found.count; i++) {
        const fv_instance *next = &found.items[i], *under = &found.items[found.count - 1 - i];
        json_t *item = report(&next->detection, next->id, next->detection.box, reply);
        if (video->ros) fv_ros_finder_report(video->ros, i, item, reply);
        if (drawing) draw(&under->detection, under->id, &frame->picture, &drawing->sketch);
    }
    return FV_OK;
}

static void end_video(void *state) {
    fv_ros_finder_destroy(((search *)state)->ros);
    fv_spotter_destroy(((search *)state)->spotter);
    fv_free(state);
}

static search search_for(const fv_find_request *request, const fv_recognizer *recognizer,
                         const fv_settings *settings) {
    return (search){
        recognizer,
        {.only = request->only.items, .only_count = request->only.count, .untrusted = request->all},
        settings->recognition.features,
        .interval = settings->find_interval};
}

fv_status fv_job_find(const fv_job *job, const fv_find_request *request, fv_error *err) {
    fv_settings settings;
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_open_recognizer(job, &settings, request->only, &recognizer, err));
    search sought = search_for(request, recognizer, &settings);
    fv_frame_question question = {
        "find",
        request->inputs,
        .max_side = FV_RECOGNITION_MAX_SIDE,
        .draw = request->draw,
        .answer = answer,
        .context = &sought,
        .video = {begin_video, answer_video, end_video, .join = join_video}};
    return fv_answer_each_frame(job, &question, err);
}

struct fv_finder {
    const fv_find_request *request;
    fv_recognizer *recognizer;
    void *video; /* From begin_video. */
    int width, height;
    size_t frames;
};

fv_status fv_finder_create(const fv_find_request *request, fv_finder **finder, fv_error *err) {
    *finder = fv_duplicate(&(fv_finder){.request = request}, 1, sizeof **finder);
    return *finder ? FV_OK : fv_out_of_memory(err);
}

static void let_go(fv_finder *finder) {
    if (finder->video) end_video(finder->video);
    fv_recognizer_destroy(finder->recognizer);
    *finder = (fv_finder){.request = finder->request, .frames = finder->frames};
}

static fv_status catch_up(fv_finder *finder, const fv_job *job, const fv_image *frame,
                          fv_error *err) {
    bool same_size = frame->width == finder->width && frame->height == finder->height;
    if (finder->video && same_size && !job->session) return FV_OK;
    fv_settings settings;
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *current = NULL;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_open_recognizer(job, &settings, finder->request->only, &current, err));
    if (current == finder->recognizer && same_size) return FV_OK;
    let_go(finder);
    search sought = search_for(finder->request, current, &settings);
    finder->recognizer = current;
    current = NULL;
    finder->width = frame->width;
    finder->height = frame->height;
    fv_status status = begin_video(&sought, &finder->video, err);
    if (status != FV_OK) let_go(finder);
    return status;
}

fv_status fv_finder_step(fv_finder *finder, const fv_job *job, const char *input,
                         const fv_image *frame, fv_error *err) {
    FV_TRY(catch_up(finder, job, frame, err));
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "input", fv_json_text(input));
    fv_reply_set(&reply, "frame", fv_json_count(finder->frames++));
    FV_TRY(answer_video(finder->video, &(fv_photo){.picture = *frame}, &reply, NULL, err));
    return fv_reply_send(job, &reply, err);
}

void fv_finder_destroy(fv_finder *finder) {
    if (finder) let_go(finder);
    fv_free(finder);
}
