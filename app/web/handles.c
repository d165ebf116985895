#include "handles.h"

#include "clock.h"
#include "plain/failure.h"

#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

enum { PLACES = 64 };

static const double SECONDS_TO_EXPIRE = 1800, SECONDS_TO_YIELD = 60;

struct web_handle {
    web_handles *table;
    void *thing; /* NULL if the place is free. */
    web_destructor destroy;
    int64_t id;
    bool in_use, dropped;
    double last_used;
};

struct web_handles {
    pthread_mutex_t lock;
    pthread_cond_t released;
    int64_t last_id;
    web_handle places[PLACES];
};

fv_status web_handles_create(int64_t last_id, web_handles **handles, fv_error *err) {
    *handles = malloc(sizeof **handles);
    if (!*handles) return web_out_of_memory(err);
    **handles =
        (web_handles){PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER, .last_id = last_id};
    return FV_OK;
}

static void vacate(web_handle *place) {
    if (place->thing) place->destroy(place->thing);
    *place = (web_handle){0};
}

void web_handles_destroy(web_handles *handles) {
    for (size_t i = 0; handles && i < PLACES; i++) vacate(&handles->places[i]);
    free(handles);
}

static bool is_idle(const web_handle *place, double seconds) {
    return !place->thing || (!place->in_use && web_now() - place->last_used > seconds);
}

fv_status web_handles_add(web_handles *handles, void *thing, web_destructor destroy, int64_t *id,
                          fv_error *err) {
    pthread_mutex_lock(&handles->lock);
    web_handle *best = NULL;
    for (web_handle *place = handles->places; place < handles->places + PLACES; place++)
        if (is_idle(place, SECONDS_TO_YIELD) && (!best || place->last_used < best->last_used))
            best = place;
    if (best) {
        vacate(best);
        *id = ++handles->last_id;
        *best = (web_handle){handles, thing, destroy, *id, .last_used = web_now()};
    }
    pthread_mutex_unlock(&handles->lock);
    if (best) return FV_OK;
    destroy(thing);
    return web_fail(err, FV_ERR_MEMORY, "%d drafts and finders are in use; try again in a minute",
                    PLACES);
}

void web_handles_expire(web_handles *handles) {
    pthread_mutex_lock(&handles->lock);
    for (web_handle *place = handles->places; place < handles->places + PLACES; place++)
        if (is_idle(place, SECONDS_TO_EXPIRE)) vacate(place);
    pthread_mutex_unlock(&handles->lock);
}

static web_handle *look_up(web_handles *handles, int64_t id, web_destructor kind) {
    for (web_handle *place = handles->places; place < handles->places + PLACES; place++)
        if (place->id == id && place->destroy == kind) return place;
    return NULL;
}

web_handle *web_handle_take(web_handles *handles, int64_t id, web_destructor kind) {
    pthread_mutex_lock(&handles->lock);
    web_handle *handle;
    while ((handle = look_up(handles, id, kind)) && handle->in_use)
        pthread_cond_wait(&handles->released, &handles->lock);
    if (handle) handle->in_use = true;
    pthread_mutex_unlock(&handles->lock);
    return handle;
}

void *web_handle_thing(const web_handle *handle) {
    return handle->thing;
}

void web_handle_drop(web_handle *handle) {
    handle->dropped = true;
}

void web_handle_release(web_handle **handle) {
    web_handle *place = *handle;
    if (!place) return;
    web_handles *handles = place->table;
    pthread_mutex_lock(&handles->lock);
    place->in_use = false;
    place->last_used = web_now();
    if (place->dropped) vacate(place);
    pthread_cond_broadcast(&handles->released);
    pthread_mutex_unlock(&handles->lock);
}
