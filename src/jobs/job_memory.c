#include "jobs/job_memory.h"

#include "io/file.h"
#include "memory/database.h"

#include <stdlib.h>

fv_status fv_job_data_path(const char *name, const char *advice, char **path, fv_error *err) {
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    if (data && *data == '/') /* The XDG specification says to ignore a relative one. */
        *path = fv_format("%s/fovea/%s", data, name);
    else if (home && *home)
        *path = fv_format("%s/.local/share/fovea/%s", home, name);
    else
        return fv_fail(err, FV_ERR_NOT_FOUND, "$HOME is not set; %s", advice);
    return *path ? FV_OK : fv_out_of_memory(err);
}

static fv_status memory_path(const fv_job *job, char **path, fv_error *err) {
    const char *named = getenv("FOVEA_MEMORY");
    if (!job->memory && !(named && *named))
        return fv_job_data_path("memory.fovea", "name the memory with -m FILE", path, err);
    *path = fv_duplicate_text(job->memory ? job->memory : named);
    return *path ? FV_OK : fv_out_of_memory(err);
}

fv_status fv_job_open_memory(const fv_job *job, fv_memory_mode mode, fv_memory **memory,
                             fv_error *err) {
    FV_OWNED char *path = NULL;
    FV_TRY(memory_path(job, &path, err));
    if (mode == FV_MEMORY_CREATE) FV_TRY(fv_make_parent_folders(path, err));
    return fv_memory_open(path, mode, memory, err);
}

fv_status fv_job_open_memory_to_change(const fv_job *job, fv_memory_mode mode, fv_memory **memory,
                                       fv_error *err) {
    FV_TRY(fv_job_open_memory(job, mode, memory, err));
    if (job->discard_if_stopped) (*memory)->is_called_off = job->should_stop;
    (*memory)->caller = job->user;
    return FV_OK;
}

fv_status fv_job_spare_memory(const fv_job *job, const char *output, fv_error *err) {
    FV_OWNED char *path = NULL;
    fv_status status = memory_path(job, &path, NULL);
    if (status == FV_ERR_MEMORY) return fv_out_of_memory(err);
    if (status != FV_OK || !fv_are_one_file(path, output)) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT, "%s: this would replace the memory; name another file",
                   output);
}

void fv_memory_close_at(fv_memory **memory) {
    fv_memory_close(*memory);
    *memory = NULL;
}
