/* The default model: the user's own folder, else the cached copy, else a download. */
#include "base/module.h"
#include "io/file.h"
#include "jobs/model/download/download.h"
#include "jobs/model/release.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

static const char *setting(const char *name, const char *otherwise) {
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}

/* The spellings that Hugging Face's own client takes. */
static bool told_to_stay_offline(void) {
    const char *value = setting("HF_HUB_OFFLINE", "0");
    return !strcmp(value, "1") || !strcasecmp(value, "on") || !strcasecmp(value, "yes") ||
           !strcasecmp(value, "true");
}

static fv_status fetch(const fv_release *release, const fv_model_options *options, fv_bytes *file,
                       fv_error *err) {
    if (told_to_stay_offline()) return fv_fail(err, FV_ERR_IO, "HF_HUB_OFFLINE is set");
    const char *hub = setting("HF_ENDPOINT", "https://huggingface.co");
    FV_OWNED char *within =
        fv_format("%s/resolve/%s/" FV_WEIGHTS_FILE, release->repository, release->revision);
    FV_OWNED char *url = within ? fv_path_join(hub, within) : NULL;
    if (!url) return fv_out_of_memory(err);
    const void *table;
    FV_TRY(fv_module_load("download", "fv_download_functions", &table, err));
    const fv_download_module *module = table;
    FV_TRY(module->fetch(&(fv_download){url, release->size, options->progress, options->context},
                         file, err));
    fv_status status = fv_release_check(release, file, err);
    if (status != FV_OK) fv_error_prefix(err, "the server sent the wrong file");
    return status;
}

static fv_status download(const fv_release *release, const fv_model_options *options,
                          const char *folder, fv_error *err) {
    if (access(folder, W_OK) != 0) return fv_file_failure(folder, "write in the folder", err);
    FV_SCOPED(fv_bytes_free) fv_bytes file = {0};
    FV_TRY(fetch(release, options, &file, err));
    FV_OWNED char *path = fv_path_join(folder, FV_WEIGHTS_FILE);
    return path ? fv_file_write(path, &file, err) : fv_out_of_memory(err);
}

static fv_status explain_failed_download(const fv_release *release, fv_status status,
                                         const fv_error *cause, fv_error *err) {
    return fv_fail(err, status,
                   "cannot download DINOv2 (%s); try again online, or set FOVEA_MODEL to a folder "
                   "with the %s of %s",
                   cause->message, FV_WEIGHTS_FILE, release->repository);
}

static bool download_would_help(fv_status status) {
    return status == FV_ERR_NOT_FOUND || status == FV_ERR_FORMAT;
}

static void unlock(const int *folder) {
    if (*folder >= 0) close(*folder);
}

/* Of several processes, one downloads and the rest wait for it. Where folders cannot be locked
 * each downloads, which is slower but as safe. */
static fv_status download_and_open(const fv_release *release, const fv_model_options *options,
                                   const char *folder, fv_model **model, fv_error *err) {
    fv_error cause;
    if (fv_make_folders(folder, &cause) != FV_OK)
        return explain_failed_download(release, FV_ERR_IO, &cause, err);
    FV_SCOPED(unlock) int lock = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (lock >= 0) flock(lock, LOCK_EX);
    fv_status status = fv_release_open(release, folder, options->precision, model, err);
    if (!download_would_help(status)) return status;
    status = download(release, options, folder, &cause);
    if (status != FV_OK) return explain_failed_download(release, status, &cause, err);
    return fv_release_open(release, folder, options->precision, model, err);
}

fv_status fv_release_open_default(const fv_release *release, const fv_model_options *options,
                                  fv_model **model, fv_error *err) {
    *model = NULL;
    const char *own = setting("FOVEA_MODEL", NULL);
    if (own) {
        fv_status status = fv_release_open(release, own, options->precision, model, err);
        if (status != FV_OK) fv_error_prefix(err, "FOVEA_MODEL");
        return status;
    }
    FV_OWNED char *folder = NULL;
    FV_TRY(fv_release_cache(release, &folder, err));
    fv_status status = fv_release_open(release, folder, options->precision, model, err);
    return download_would_help(status) ? download_and_open(release, options, folder, model, err)
                                       : status;
}

fv_status fv_model_open_default(const fv_model_options *options, fv_model **model, fv_error *err) {
    return fv_release_open_default(&fv_dinov2_small, options ? options : &(fv_model_options){0},
                                   model, err);
}
