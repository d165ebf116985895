/* The server from start to end. */
#include "clock.h"
#include "door.h"
#include "http.h"
#include "plain/failure.h"

#include <fovea/session.h>

#include <errno.h>
#include <ftw.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { OPEN_FOLDERS = 8, IDS_A_SECOND = 1000000 };

static const double SECONDS_BETWEEN_CHECKS = 0.02;

static fv_status check(const web_options *options, fv_error *err) {
    WEB_TRY(web_door_check(options, err));
    const char *robot = options->search.robot;
    return robot ? fv_robot_address_check(robot, err) : FV_OK;
}

/* The model is fetched and the memory read now, where the terminal can tell of it. */
static fv_status warm_up(const fv_job *job, web_server *server, fv_error *err) {
    fv_memory *memory;
    WEB_TRY(fv_job_open_memory(job, FV_MEMORY_CREATE, &memory, err));
    server->job = (fv_job){.memory = strdup(fv_memory_path(memory)),
                           .features = job->features,
                           .method = job->method,
                           .seed = job->seed,
                           .settings = job->settings,
                           .discard_if_stopped = true};
    fv_memory_close(memory);
    if (!server->job.memory) return web_out_of_memory(err);
    fv_recognition_options options;
    WEB_TRY(fv_job_recognition_options(job, &options, err));
    server->features = options.features;
    WEB_TRY(fv_session_create(&server->job.session, err));
    fv_recognizer *recognizer;
    fv_status status = fv_job_recognizer(&server->job, &recognizer, err);
    fv_recognizer_destroy(recognizer);
    return status == FV_ERR_NOT_FOUND ? FV_OK : status;
}

static fv_status make_scratch(web_server *server, fv_error *err) {
    const char *parent = getenv("TMPDIR");
    char *folder;
    if (asprintf(&folder, "%s/fovea-XXXXXX", parent && *parent ? parent : P_tmpdir) < 0)
        return web_out_of_memory(err);
    server->scratch = mkdtemp(folder);
    if (server->scratch) return FV_OK;
    fv_status status = web_fail(err, FV_ERR_IO, "%s: cannot make it: %s; set $TMPDIR to a folder",
                                folder, strerror(errno));
    free(folder);
    return status;
}

static fv_status open_server(const fv_job *job, web_server *server, fv_error *err) {
    const web_options *options = server->options;
    WEB_TRY(warm_up(job, server, err));
    WEB_TRY(make_scratch(server, err));
    /* A page that outlives a server must not find its id in use by the next. */
    WEB_TRY(web_handles_create((int64_t)time(NULL) * IDS_A_SECOND, &server->handles, err));
    if (options->camera) WEB_TRY(web_camera_create(job, options->camera, &server->camera, err));
    WEB_TRY(web_flat_create(server->scratch, &server->flat, err));
    return web_searcher_create(options->output ? options->output : server->scratch,
                               &server->searcher, err);
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void close_server(web_server *server) {
    web_searcher_destroy(server->searcher);
    web_flat_destroy(server->flat);
    web_camera_destroy(server->camera);
    web_handles_destroy(server->handles);
    if (server->scratch) nftw(server->scratch, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(server->scratch);
    fv_session_destroy(server->job.session);
    free((char *)server->job.memory);
}

static fv_status run(const fv_job *job, web_server *server, const web_door *door, int listener,
                     fv_error *err) {
    /* A peer that hangs up is no reason to end. */
    signal(SIGPIPE, SIG_IGN);
    struct MHD_Daemon *daemon;
    WEB_TRY(web_http_start(server, listener, &door->identity, &daemon, err));
    fv_status status = web_door_announce(door, job, server->options, err);
    while (status == FV_OK && !job->should_stop(job->user)) {
        web_sleep(SECONDS_BETWEEN_CHECKS);
        web_handles_expire(server->handles);
    }
    /* The robot stops first: a request may take long to finish. */
    web_searcher_close(server->searcher);
    server->stopping = true;
    web_camera_close(server->camera);
    web_http_stop(daemon);
    return status;
}

static fv_status serve(const fv_job *job, const web_options *options, fv_error *err) {
    WEB_SCOPED(web_door_close) web_door door = {0};
    int listener;
    WEB_TRY(check(options, err));
    WEB_TRY(web_door_open(options, &door, &listener, err));
    web_server server = {.options = options, .policy = door.policy};
    fv_status status = open_server(job, &server, err);
    if (status == FV_OK)
        status = run(job, &server, &door, listener, err);
    else
        close(listener);
    close_server(&server);
    return status;
}

FV_API const web_module fv_web_table = {check, serve};
