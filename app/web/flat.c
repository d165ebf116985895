#include "flat.h"

#include "plain/failure.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { SOUGHT = 4 };

struct web_flat {
    pthread_mutex_t lock;
    atomic_bool furnished;
    char folder[PATH_MAX], tree[PATH_MAX], memory[PATH_MAX], robot[PATH_MAX];
};

fv_status web_flat_create(const char *folder, web_flat **flat, fv_error *err) {
    web_flat *made = *flat = calloc(1, sizeof *made);
    if (!made) return web_out_of_memory(err);
    pthread_mutex_init(&made->lock, NULL);
    snprintf(made->folder, PATH_MAX, "%s/flat", folder);
    snprintf(made->tree, PATH_MAX, "%s/flat/teach", folder);
    snprintf(made->memory, PATH_MAX, "%s/flat/memory.fovea", folder);
    snprintf(made->robot, PATH_MAX, "sim:%s/flat/world.yaml", folder);
    return FV_OK;
}

void web_flat_destroy(web_flat *flat) {
    free(flat);
}

static fv_status furnish(web_flat *flat, fv_job job, fv_error *err) {
    job.memory = flat->memory;
    job.session = NULL;
    job.on_result = NULL;
    if (access(flat->tree, F_OK) != 0)
        WEB_TRY(fv_job_sim_new(&job, &(fv_sim_new_request){flat->folder, .sought = SOUGHT}, err));
    WEB_TRY(fv_job_learn_tree(&job, flat->tree, err));
    flat->furnished = true;
    return FV_OK;
}

fv_status web_flat_furnish(web_flat *flat, const fv_job *job, fv_error *err) {
    pthread_mutex_lock(&flat->lock);
    fv_status status = flat->furnished ? FV_OK : furnish(flat, *job, err);
    pthread_mutex_unlock(&flat->lock);
    return status;
}

bool web_flat_is_furnished(const web_flat *flat) {
    return flat->furnished;
}

fv_status web_flat_enter(const web_flat *flat, fv_job *job, fv_error *err) {
    if (!flat->furnished)
        return web_fail(err, FV_ERR_NOT_FOUND, "there is no flat yet; POST /api/flat makes it");
    job->memory = flat->memory;
    job->session = NULL;
    return FV_OK;
}

const char *web_flat_robot(const web_flat *flat) {
    return flat->robot;
}
