#include "jobs/job_recognizer.h"

#include "base/error.h"
#include "jobs/job_memory.h"
#include "jobs/job_model.h"

fv_status fv_job_open_recognizer(const fv_job *job, fv_settings *settings, fv_strings names,
                                 fv_recognizer **recognizer, fv_error *err) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_TRY(fv_job_open_memory(job, FV_MEMORY_EXISTING, &memory, err));
    for (size_t i = 0, views; i < names.count; i++)
        FV_TRY(fv_memory_count_views(memory, names.items[i], &views, err));
    FV_TRY(fv_job_use_model(job, settings, err));
    return fv_recognizer_create(memory, &settings->recognition, recognizer, err);
}

void fv_recognizer_destroy_at(fv_recognizer **recognizer) {
    if (*recognizer) fv_recognizer_destroy(*recognizer);
}
