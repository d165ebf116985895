#include "base/clock.h"
#include "io/file.h"
#include "io/photo_format.h"
#include "jobs/job_memory.h"
#include "jobs/job_model.h"
#include "jobs/job_recognizer.h"
#include "jobs/pipeline.h"
#include "jobs/reply.h"
#include "jobs/session.h"
#include "jobs/teaching.h"
#include "memory/batch.h"
#include "memory/name.h"
#include "recognition/twins.h"

#include <stdio.h>
#include <string.h>

/* A tree's lessons are saved together: so many, or those of so long a time. */
enum { MAX_UNSAVED = 32 };
static const double seconds_between_saves = 0.3;

/* One subfolder of a tree. */
typedef struct {
    const char *folder;
    fv_file_name name;
    fv_teaching teaching;
    fv_reply reply;
    fv_status status;
    fv_error err;
} task;

typedef struct {
    const fv_job *job;
    fv_settings settings;
    fv_memory *memory; /* NULL while there is no file: a failed lesson must not leave one. */
    fv_change group;   /* Set for a tree. */
    json_t *taught;    /* By name: null, or the twin that has been warned of. */
    fv_paths folders;
    size_t next;
    task unsaved[MAX_UNSAVED];
    size_t unsaved_count;
    double saved_at;
    fv_tally tally;
} course;

static void end_course(course *run) {
    fv_memory_close(run->memory);
    json_decref(run->taught);
    fv_paths_free(&run->folders);
}

static fv_status open_memory(course *run, fv_memory_mode mode, fv_error *err) {
    FV_TRY(fv_job_open_memory_to_change(run->job, mode, &run->memory, err));
    if (*run->group.summary) fv_memory_begin_group(run->memory, run->group.summary);
    return FV_OK;
}

/* A file that is no memory is refused before the slow work. */
static fv_status begin_course(course *run, fv_error *err) {
    FV_TRY(fv_job_settings(run->job, &run->settings, err));
    run->settings.purpose = "learn";
    run->taught = json_object();
    if (!run->taught) return fv_out_of_memory(err);
    fv_status status = open_memory(run, FV_MEMORY_EXISTING, err);
    if (status != FV_OK && status != FV_ERR_NOT_FOUND) return status;
    return fv_job_use_model(run->job, &run->settings, err);
}

static fv_status store(course *run, const char *name, const fv_teaching *teaching, fv_reply *reply,
                       fv_error *err) {
    size_t views;
    FV_TRY(fv_teaching_store(teaching, run->memory, name, &views, err));
    fv_reply_say(reply, "learned ");
    fv_reply_object(reply, name, views);
    fv_reply_set(reply, "boxes", json_array());
    for (size_t i = 0; i < teaching->box_count; i++)
        fv_reply_append(reply, "boxes", fv_json_box(teaching->boxes[i]));
    for (size_t i = 0; i < json_array_size(teaching->set_aside); i++) {
        const json_t *item = json_array_get(teaching->set_aside, i);
        fv_job_message(run->job, FV_WARNING,
                       "%s: set aside, since %s; if it is \"%s\" after all, teach it on its own",
                       json_string_value(json_object_get(item, "file")),
                       json_string_value(json_object_get(item, "reason")), name);
    }
    if (json_array_size(teaching->set_aside))
        fv_reply_set(reply, "set_aside", json_incref(teaching->set_aside));
    fv_reply_set(reply, "features", fv_json_features(run->settings.recognition.features));
    return FV_OK;
}

/* Making a recognizer also fills the memory's caches, so that the first question is quick. */
static fv_status warn_of_twins(const course *run, fv_error *err) {
    size_t count = 0;
    FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
    FV_OWNED const char **names = fv_alloc(json_object_size(run->taught), 2 * sizeof *names);
    if (!names) return fv_out_of_memory(err);
    FV_TRY(
        fv_session_recognizer(run->job, run->memory, &run->settings.recognition, &recognizer, err));
    /* Another program may have renamed or forgotten one meanwhile. */
    for (void *at = json_object_iter(run->taught); at;
         at = json_object_iter_next(run->taught, at)) {
        names[count] = json_object_iter_key(at);
        count += fv_gallery_find(&recognizer->gallery, names[count], &(size_t){0}, NULL) == FV_OK;
    }
    const char **twins = names + count;
    FV_TRY(fv_find_twins(recognizer, names, count, twins, err));
    for (size_t i = 0; i < count; i++) {
        const char *name = names[i], *twin = twins[i];
        if (!twin) continue;
        const char *told = json_string_value(json_object_get(run->taught, twin));
        if (told && strcmp(told, name) == 0) continue;
        json_object_set_new(run->taught, name, json_string(twin));
        fv_job_message(run->job, FV_WARNING,
                       "\"%s\" cannot be told apart from \"%s\"; teach views that show how they "
                       "differ, or join them with `fovea merge`",
                       name, twin);
    }
    return FV_OK;
}

static void check_lessons(const course *run) {
    fv_error cause;
    if (json_object_size(run->taught) && warn_of_twins(run, &cause) != FV_OK)
        fv_job_message(run->job, FV_WARNING, "the lesson is saved, but could not be checked: %s",
                       cause.message);
}

fv_status fv_job_learn(const fv_job *job, const char *name, fv_strings inputs, fv_box box,
                       fv_error *err) {
    FV_SCOPED(end_course) course run = {.job = job};
    FV_SCOPED(fv_teaching_free) fv_teaching teaching = {0};
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    FV_TRY(fv_name_check_new(name, err));
    FV_TRY(begin_course(&run, err));
    run.settings.recognition.on_progress = job->on_progress;
    run.settings.recognition.user = job->user;
    fv_error cause;
    fv_status status = fv_teaching_prepare(job, &run.settings, inputs, box, &teaching, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, teaching.failed_input, status, &cause, err);
    if (job->discard_if_stopped && fv_job_should_stop(job)) return FV_OK;
    if (!run.memory) FV_TRY(open_memory(&run, FV_MEMORY_CREATE, err));
    FV_TRY(store(&run, name, &teaching, &reply, err));
    json_object_set_new(run.taught, name, json_null());
    FV_TRY(fv_reply_send(job, &reply, err));
    if (!job->held.count && fv_is_photo_file(name))
        fv_job_message(job, FV_WARNING,
                       "the photo %s was taken as the object's name; if you left the name out, "
                       "run `fovea undo`, and then `fovea learn NAME PHOTO...`",
                       name);
    check_lessons(&run);
    if (!teaching.cut_video) return FV_OK;
    return fv_job_fail_input(job, teaching.cut_video, teaching.damage, &teaching.cause, err);
}

static bool take(void *context, void *slot) {
    course *run = context;
    if (run->next == run->folders.count) return false;
    ((task *)slot)->folder = run->folders.items[run->next++];
    return true;
}

static void work(void *context, void *slot) {
    const course *run = context;
    task *item = slot;
    item->name = fv_name_from_file(fv_path_name(item->folder));
    item->status = fv_name_check(item->name.text, &item->err);
    if (item->status != FV_OK)
        fv_error_prefix(&item->err, "%s", item->folder);
    else
        item->status = fv_teaching_prepare(run->job, &run->settings, (fv_strings){&item->folder, 1},
                                           (fv_box){0}, &item->teaching, &item->err);
}

static fv_status store_together(course *run, fv_error *err) {
    task *end = run->unsaved + run->unsaved_count, *item = run->unsaved;
    while (item < end && item->status != FV_OK) item++;
    if (item == end) return FV_OK;
    if (!run->memory) FV_TRY(open_memory(run, FV_MEMORY_CREATE, err));
    FV_TRY(fv_memory_begin_batch(run->memory, err));
    for (; item < end; item++)
        if (item->status == FV_OK)
            item->status = store(run, item->name.text, &item->teaching, &item->reply, &item->err);
    return fv_memory_end_batch(run->memory, err);
}

static void save_and_report(course *run) {
    fv_error cause;
    fv_status saved = store_together(run, &cause);
    for (task *item = run->unsaved; item < run->unsaved + run->unsaved_count; item++) {
        if (item->status == FV_OK && saved != FV_OK) {
            item->status = saved;
            item->err = cause;
        }
        if (item->status == FV_OK) json_object_set_new(run->taught, item->name.text, json_null());
        fv_reply_set(&item->reply, "input", fv_json_text(item->folder));
        fv_tally_send(run->job, &run->tally, &item->reply, item->status, &item->err,
                      run->folders.count);
        fv_reply_free(&item->reply);
        fv_teaching_free(&item->teaching);
    }
    run->unsaved_count = 0;
    run->saved_at = fv_steady_time();
}

static void deliver(void *context, void *slot) {
    course *run = context;
    run->unsaved[run->unsaved_count++] = *(task *)slot;
    if (run->unsaved_count == MAX_UNSAVED ||
        fv_steady_time() - run->saved_at > seconds_between_saves)
        save_and_report(run);
}

/* Archives from macOS and Synology drives leave folders of their own. */
static bool is_object_folder(const char *path) {
    const char *name = fv_path_name(path);
    return strcmp(name, "__MACOSX") != 0 && strcmp(name, "@eaDir") != 0 && fv_is_folder(path);
}

static fv_status list_objects(course *run, const char *tree, fv_error *err) {
    FV_SCOPED(fv_paths_free) fv_paths loose = {0};
    FV_TRY(fv_folder_list(tree, is_object_folder, &run->folders, err));
    if (run->folders.count == 0)
        return fv_fail(
            err, FV_ERR_NOT_FOUND,
            "%s: there are no subfolders; give each object one, or teach a single object "
            "with `fovea learn NAME FOLDER`",
            tree);
    FV_TRY(fv_folder_list(tree, fv_is_folder_photo, &loose, err));
    if (loose.count)
        fv_job_message(run->job, FV_WARNING,
                       "%s: skipped %zu photo%s outside the objects' subfolders", tree, loose.count,
                       fv_plural(loose.count));
    return FV_OK;
}

fv_status fv_job_learn_tree(const fv_job *job, const char *folder, fv_error *err) {
    FV_SCOPED(end_course) course run = {.job = job, .saved_at = fv_steady_time()};
    snprintf(run.group.summary, sizeof run.group.summary, "learn --tree %s", folder);
    FV_TRY(begin_course(&run, err));
    fv_error cause;
    fv_status status = list_objects(&run, folder, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, folder, status, &cause, err);
    FV_TRY(fv_pipeline_run(job, &(fv_pipeline){sizeof(task), take, work, deliver}, &run, err));
    save_and_report(&run);
    check_lessons(&run);
    return fv_tally_status(&run.tally, err);
}
