#include "io/file.h"
#include "jobs/robot_link.h"
#include "jobs/run_folder.h"

#include <fovea/search_job.h>

#ifdef FV_HAVE_SIMULATOR
static const double time_limit = 900;

static fv_status furnish(const fv_job *job, const char *flat, fv_error *err) {
    fv_world_options options = fv_world_defaults();
    options.seed = job->seed;
    fv_job_message(job, FV_NOTE, "$ fovea sim new --output %s --seed %ju", flat,
                   (uintmax_t)job->seed);
    return fv_world_create(flat, &options, err);
}

static fv_status teach(const fv_job *job, const char *flat, fv_error *err) {
    FV_OWNED char *tree = fv_path_join(flat, "teach");
    if (!tree) return fv_out_of_memory(err);
    fv_job_message(job, FV_NOTE, "\n$ fovea learn --tree %s -m %s", tree, job->memory);
    return fv_job_learn_tree(job, tree, err);
}

static fv_status search(const fv_job *job, const char *flat, const char *output, fv_error *err) {
    FV_OWNED char *list = fv_path_join(flat, "sought.txt");
    FV_OWNED char *robot = fv_format("sim:%s/world.yaml", flat);
    if (!list || !robot) return fv_out_of_memory(err);
    fv_job_message(job, FV_NOTE,
                   "\n$ fovea search --list %s --robot %s --output %s --time-limit %g -m %s", list,
                   robot, output, time_limit, job->memory);
    fv_search_request request = {
        .list = list, .robot = robot, .output = output, .time_limit = time_limit};
    return fv_job_search(job, &request, err);
}

/* Each run gets a flat and a memory of its own, so nothing in the folder is ever replaced. */
fv_status fv_job_demo(const fv_job *job, const char *folder, fv_error *err) {
    FV_SCOPED(fv_run_folder_free) fv_run_folder run = {0};
    FV_TRY(fv_job_check(job, err));
    FV_TRY(fv_run_folder_claim(folder, true, &run, err));
    FV_OWNED char *flat = fv_unused_path(folder, "flat-");
    FV_OWNED char *memory = flat ? fv_path_join(flat, "memory.fovea") : NULL;
    if (!memory) return fv_out_of_memory(err);
    fv_job own = *job;
    own.memory = memory;

    FV_TRY(furnish(&own, flat, err));
    if (!fv_job_should_stop(job)) FV_TRY(teach(&own, flat, err));
    if (fv_job_should_stop(job)) return FV_OK;
    FV_TRY(search(&own, flat, folder, err));
    fv_job_message(job, FV_NOTE, "\nOpen %s in a browser.", run.paths[FV_RUN_PAGE]);
    return FV_OK;
}
#else
fv_status fv_job_demo(const fv_job *job, const char *folder, fv_error *err) {
    (void)job, (void)folder;
    return fv_fail(err, FV_ERR_UNSUPPORTED,
                   "the demo drives a simulated robot, but " FV_NO_SIMULATOR);
}
#endif
