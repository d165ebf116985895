#include "jobs/job_recognizer.h"

#include "base/error.h"
#include "jobs/job_memory.h"
#include "jobs/job_model.h"
#include "jobs/session.h"

fv_status fv_job_open_recognizer(const fv_job *job, fv_settings *settings, fv_strings names,
                                 fv_recognizer **recognizer, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_TRY(fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err));
    for (size_t i = 0, views; i < names.count; i++)
        FV_TRY(fv_memory_count_views(memory, names.items[i], &views, err));
    FV_TRY(fv_job_use_model(job, settings, err));
    return fv_session_recognizer(job, memory, &settings->recognition, recognizer, err);
}

fv_status fv_job_recognizer(const fv_job *job, fv_recognizer **recognizer, fv_error *err) {
    *recognizer = NULL;
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    return fv_job_open_recognizer(job, &settings, (fv_strings){0}, recognizer, err);
}

fv_status fv_job_recognition_options(const fv_job *job, fv_recognition_options *options,
                                     fv_error *err) {
    fv_settings settings;
    FV_TRY(fv_job_settings(job, &settings, err));
    FV_TRY(fv_job_use_model(job, &settings, err));
    *options = settings.recognition;
    return FV_OK;
}

void fv_recognizer_destroy_at(fv_recognizer **recognizer) {
    if (*recognizer) fv_recognizer_destroy(*recognizer);
}
