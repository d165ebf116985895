#include "searcher.h"

#include "json.h"
#include "plain/failure.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>

struct web_searcher {
    const char *folder;
    pthread_mutex_t lock;
    web_search search;
    atomic_bool stop, closed;
    bool has_thread;
    pthread_t thread;
    fv_job job;
    fv_search_request request;
    const char *names[FV_SEARCH_MAX_NAMES];
};

fv_status web_searcher_create(const char *folder, web_searcher **searcher, fv_error *err) {
    if (mkdir(folder, ACCESSPERMS) != 0 && errno != EEXIST)
        return web_fail(err, FV_ERR_IO, "%s: cannot make the folder: %s", folder, strerror(errno));
    *searcher = calloc(1, sizeof **searcher);
    if (!*searcher) return web_out_of_memory(err);
    (*searcher)->folder = folder;
    pthread_mutex_init(&(*searcher)->lock, NULL);
    return FV_OK;
}

const web_search *web_searcher_borrow(web_searcher *searcher) {
    pthread_mutex_lock(&searcher->lock);
    searcher->search.stopping = searcher->search.running && searcher->stop;
    return &searcher->search;
}

void web_searcher_give_back(web_searcher *searcher) {
    pthread_mutex_unlock(&searcher->lock);
}

static void keep_event(void *searcher, const char *json, const char *text) {
    (void)text;
    json_array_append_new(web_searcher_borrow(searcher)->events, json_loads(json, 0, NULL));
    web_searcher_give_back(searcher);
}

static void keep_warning(void *searcher, fv_severity severity, const char *text) {
    if (severity != FV_WARNING) return;
    json_array_append_new(web_searcher_borrow(searcher)->warnings, web_json_text(text));
    web_searcher_give_back(searcher);
}

static void keep_view(void *context, const fv_search_view *view) {
    web_searcher *searcher = context;
    pthread_mutex_lock(&searcher->lock);
    web_glance_update(&searcher->search.glance, view);
    pthread_mutex_unlock(&searcher->lock);
}

static bool should_stop(void *context) {
    const web_searcher *searcher = context;
    return searcher->stop || searcher->closed;
}

static void *run(void *context) {
    web_searcher *searcher = context;
    fv_error cause;
    fv_status status = fv_job_search(&searcher->job, &searcher->request, &cause);
    pthread_mutex_lock(&searcher->lock);
    if (status != FV_OK) searcher->search.failure = cause;
    searcher->search.running = false;
    pthread_mutex_unlock(&searcher->lock);
    return NULL;
}

static void forget_search(web_searcher *searcher) {
    web_search *search = &searcher->search;
    if (searcher->has_thread) pthread_join(searcher->thread, NULL);
    searcher->has_thread = false;
    json_decref(search->names);
    json_decref(search->events);
    json_decref(search->warnings);
    web_glance_free(&search->glance);
    *search = (web_search){.number = search->number};
}

static fv_status make_folder(const char *parent, char folder[PATH_MAX], fv_error *err) {
    char date[32];
    struct tm now;
    strftime(date, sizeof date, "%Y%m%d-%H%M%S", localtime_r(&(time_t){time(NULL)}, &now));
    snprintf(folder, PATH_MAX, "%s/search-%s-XXXXXX", parent, date);
    if (mkdtemp(folder)) return FV_OK;
    return web_fail(err, FV_ERR_IO, "%s: cannot make a folder in it: %s", parent, strerror(errno));
}

static fv_status prepare(web_searcher *searcher, const fv_job *job,
                         const fv_search_request *request, fv_error *err) {
    web_search *search = &searcher->search;
    search->names = json_array();
    search->events = json_array();
    search->warnings = json_array();
    for (size_t i = 0; i < request->names.count; i++) {
        json_t *name = json_string(request->names.items[i]);
        if (json_array_append_new(search->names, name) != 0) return web_out_of_memory(err);
        searcher->names[i] = json_string_value(name);
    }
    searcher->job = *job;
    searcher->job.on_result = keep_event;
    searcher->job.on_message = keep_warning;
    searcher->job.should_stop = should_stop;
    searcher->job.user = searcher;
    searcher->request = *request;
    searcher->request.names.items = searcher->names;
    searcher->request.output = search->folder;
    searcher->request.on_view = keep_view;
    searcher->stop = false;
    return make_folder(searcher->folder, search->folder, err);
}

static fv_status start(web_searcher *searcher, const fv_job *job, const fv_search_request *request,
                       fv_error *err) {
    web_search *search = &searcher->search;
    if (search->running || searcher->closed)
        return web_fail(err, FV_ERR_EXISTS, "a search is under way; stop it first");
    if (request->names.count > FV_SEARCH_MAX_NAMES)
        return web_fail(err, FV_ERR_ARGUMENT, "a search takes at most %d names",
                        FV_SEARCH_MAX_NAMES);
    forget_search(searcher);
    WEB_TRY(prepare(searcher, job, request, err));
    if (pthread_create(&searcher->thread, NULL, run, searcher) != 0) return web_out_of_memory(err);
    searcher->has_thread = search->running = true;
    search->robot = request->robot;
    search->number++;
    return FV_OK;
}

fv_status web_searcher_start(web_searcher *searcher, const fv_job *job,
                             const fv_search_request *request, fv_error *err) {
    pthread_mutex_lock(&searcher->lock);
    fv_status status = start(searcher, job, request, err);
    pthread_mutex_unlock(&searcher->lock);
    return status;
}

void web_searcher_stop(web_searcher *searcher) {
    searcher->stop = true;
}

void web_searcher_close(web_searcher *searcher) {
    searcher->closed = true;
}

void web_searcher_destroy(web_searcher *searcher) {
    if (!searcher) return;
    web_searcher_close(searcher);
    forget_search(searcher);
    free(searcher);
}
