#include "jobs/job_gaze.h"

#include "io/file.h"
#include "jobs/job_memory.h"
#include "jobs/reply.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* FNV-1a. */
static uint32_t hash_of(const char *text) {
    uint32_t hash = 2166136261U;
    for (; *text; text++) hash = (hash ^ (uint8_t)*text) * 16777619U;
    return hash;
}

/* A robot is known by its kind and its file, however the path to that is spelled. */
fv_status fv_job_gaze_path(const char *address, char **path, fv_error *err) {
    int kind = (int)strcspn(address, ":");
    const char *file = address + kind + (address[kind] == ':');
    char resolved[PATH_MAX];
    if (realpath(file, resolved)) file = resolved;
    FV_OWNED char *name = fv_format("gaze/%.*s-%08" PRIx32 ".yaml", kind, address, hash_of(file));
    if (!name) return fv_out_of_memory(err);
    return fv_job_data_path(name, "name the calibration's file", path, err);
}

static fv_status load_for(const char *path, const fv_robot *robot, fv_gaze *gaze, fv_error *err) {
    fv_gaze loaded;
    FV_TRY(fv_gaze_load(path, &loaded, err));
    fv_error cause;
    fv_status status = fv_gaze_check(&loaded, robot, &cause);
    if (status == FV_ERR_ARGUMENT)
        return fv_fail(err, FV_ERR_FORMAT, "%s: %s; run `fovea calibrate` again", path,
                       cause.message);
    if (status != FV_OK) return fv_fail(err, status, "%s", cause.message);
    *gaze = loaded;
    return FV_OK;
}

fv_status fv_job_gaze(const fv_job *job, const char *address, const char *path,
                      const fv_robot *robot, fv_gaze *gaze, fv_error *err) {
    gaze->learned = false;
    if (path) return load_for(path, robot, gaze, err);
    FV_OWNED char *own = NULL;
    if (!address || !robot->body.has_head || fv_job_gaze_path(address, &own, NULL) != FV_OK ||
        access(own, F_OK) != 0)
        return FV_OK;
    fv_error cause;
    if (load_for(own, robot, gaze, &cause) == FV_OK)
        fv_job_message(job, FV_NOTE, "Using the head's calibration in %s", own);
    else
        fv_job_message(job, FV_WARNING, "going on without a calibration: %s", cause.message);
    return FV_OK;
}
