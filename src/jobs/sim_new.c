#include "jobs/reply.h"
#include "jobs/robot_link.h"

#include <string.h>

#ifdef FV_HAVE_SIMULATOR
typedef struct {
    const fv_job *job;
    fv_status status;
    fv_error *err;
} listener;

static void tell_placed(void *context, const char *name, fv_point3 centre, bool sought) {
    listener *to = context;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "object", fv_json_text(name));
    fv_reply_set(&reply, "position", fv_json_point3(centre));
    fv_reply_set(&reply, "sought", json_boolean(sought));
    fv_reply_say(&reply, "%s at %.2f,%.2f,%.2f%s", name, centre.x, centre.y, centre.z,
                 sought ? " (sought)" : "");
    if (to->status == FV_OK) to->status = fv_reply_send(to->job, &reply, to->err);
}

static char *quoted_for_shell(const char *text) {
    char *quoted = fv_alloc(2 * strlen(text) + 1, 1), *end = quoted;
    if (!quoted) return NULL;
    for (; *text; *end++ = *text++)
        if (strchr(" \t!\"#$&'()*;<>?[\\`{|~", *text)) *end++ = '\\';
    *end = '\0';
    return quoted;
}

fv_status fv_job_sim_new(const fv_job *job, const fv_sim_new_request *request, fv_error *err) {
    FV_TRY(fv_job_check(job, err));
    if (!request->output) return fv_fail(err, FV_ERR_ARGUMENT, "a world needs a folder to go in");
    listener to = {job, FV_OK, err};
    fv_error warning;
    fv_world_options options = {.seed = job->seed,
                                .plan = request->plan,
                                .meshes = request->meshes,
                                .sought = request->sought,
                                .walkers = request->walkers,
                                .rig = request->rig,
                                .placed = tell_placed,
                                .context = &to,
                                .warning = &warning};
    FV_TRY(fv_world_create(request->output, &options, err));
    FV_TRY(to.status);
    if (*warning.message) fv_job_message(job, FV_WARNING, "%s", warning.message);
    FV_OWNED char *folder = quoted_for_shell(request->output);
    if (!folder) return fv_out_of_memory(err);
    if (request->sought > 0)
        fv_job_message(job, FV_NOTE,
                       "next: fovea learn --tree %s/teach\n"
                       "then: fovea search --list %s/sought.txt --robot sim:%s/world.yaml",
                       folder, folder, folder);
    else
        fv_job_message(job, FV_NOTE,
                       "next: fovea explore --robot sim:%s/world.yaml --output %s/run", folder,
                       folder);
    return FV_OK;
}
#else
fv_status fv_job_sim_new(const fv_job *job, const fv_sim_new_request *request, fv_error *err) {
    (void)job, (void)request;
    return fv_fail(err, FV_ERR_UNSUPPORTED, FV_NO_SIMULATOR);
}
#endif
