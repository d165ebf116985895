#include "jobs/job_model.h"

#include "base/error.h"
#include "jobs/reply.h"

#include <pthread.h>
#include <stdlib.h>

/* It is mapped read-only, so keeping it for the life of the process costs nothing. */
static struct {
    pthread_mutex_t lock;
    fv_model *model;
    fv_status status;
    fv_error cause;
} shared = {.lock = PTHREAD_MUTEX_INITIALIZER};

typedef struct {
    const fv_job *job;
    bool announced;
} download;

static void show_download(void *context, size_t done, size_t total) {
    const size_t megabyte = 1000000;
    download *state = context;
    if (!state->announced)
        fv_job_message(state->job, FV_NOTE, "downloading DINOv2-small (88 MB); this happens once");
    state->announced = true;
    if (state->job->on_progress)
        state->job->on_progress(state->job->user, done / megabyte, total / megabyte);
}

static bool is_named_by_user(void) {
    const char *folder = getenv("FOVEA_MODEL");
    return folder && *folder;
}

static void open_once(const fv_job *job, bool only_feature) {
    if (shared.model || shared.status != FV_OK) return;
    fv_model_options options = {.progress = show_download, .context = &(download){job, false}};
    shared.status = fv_model_open_default(&options, &shared.model, &shared.cause);
    if (shared.status != FV_OK && !only_feature && !is_named_by_user())
        fv_job_message(job, FV_WARNING,
                       "going on without DINOv2, which makes answers less sure: %s",
                       shared.cause.message);
}

fv_status fv_job_use_model(const fv_job *job, fv_settings *settings, fv_error *err) {
    fv_recognition_options *options = &settings->recognition;
    if (options->features & FV_FEATURE_DINOV2 && options->method != FV_METHOD_PAPER) {
        bool only_feature = options->features == FV_FEATURE_DINOV2;
        pthread_mutex_lock(&shared.lock);
        open_once(job, only_feature);
        pthread_mutex_unlock(&shared.lock);
        if (!shared.model && (only_feature || is_named_by_user()))
            return fv_fail(err, shared.status, "%s", shared.cause.message);
        options->model = shared.model;
    }
    if (fv_recognition_features(options)) options->features = fv_recognition_features(options);
    return FV_OK;
}
