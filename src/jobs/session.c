#include "jobs/session.h"

#include "recognition/recognizer.h"

#include <pthread.h>
#include <string.h>
#include <xxhash.h>

struct fv_session {
    pthread_mutex_t lock;
    fv_recognizer *recognizer;
    uint64_t key; /* Of all that it was made from. */
};

fv_status fv_session_create(fv_session **session, fv_error *err) {
    *session = fv_duplicate(&(fv_session){.lock = PTHREAD_MUTEX_INITIALIZER}, 1, sizeof **session);
    return *session ? FV_OK : fv_out_of_memory(err);
}

void fv_session_destroy(fv_session *session) {
    if (session) fv_recognizer_destroy(session->recognizer);
    fv_free(session);
}

static uint64_t with_text(uint64_t key, const char *text) {
    return text ? XXH3_64bits_withSeed(text, strlen(text) + 1, key) : key;
}

/* The ids count too, since the recogniser of a big memory reads views by them later. */
static uint64_t key_of(const fv_job *job, const fv_recognition_options *options,
                       const fv_catalogue *catalogue) {
    const unsigned choices[] = {options->method, options->features};
    uint64_t key = XXH3_64bits_withSeed(choices, sizeof choices, catalogue->digest);
    for (size_t v = 0; v < catalogue->view_count; v++)
        key = XXH3_64bits_withSeed(&catalogue->views[v].id, sizeof(int64_t), key);
    for (size_t i = 0; i < job->settings.count; i++) key = with_text(key, job->settings.items[i]);
    return with_text(with_text(key, job->memory), job->features);
}

static fv_status renew(const fv_job *job, fv_memory *memory, fv_recognition_options options,
                       fv_error *err) {
    fv_session *session = job->session;
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    FV_TRY(fv_memory_catalogue(memory, &catalogue, err));
    if (session->recognizer && session->key == key_of(job, &options, &catalogue)) return FV_OK;
    fv_recognizer_destroy(session->recognizer);
    options.naming_only = false;
    options.on_progress = NULL;
    FV_TRY(fv_recognizer_create(memory, &options, &session->recognizer, err));
    session->key = key_of(job, &options, &session->recognizer->gallery.catalogue);
    return FV_OK;
}

fv_status fv_session_recognizer(const fv_job *job, fv_memory *memory,
                                const fv_recognition_options *options, fv_recognizer **recognizer,
                                fv_error *err) {
    fv_session *session = job->session;
    if (!session) return fv_recognizer_create(memory, options, recognizer, err);
    pthread_mutex_lock(&session->lock);
    fv_status status = renew(job, memory, *options, err);
    *recognizer = status == FV_OK ? fv_recognizer_share(session->recognizer) : NULL;
    pthread_mutex_unlock(&session->lock);
    return status;
}
