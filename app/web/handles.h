/* What clients keep on the server from one request to the next: drafts and finders. */
#pragma once

#include <fovea/status.h>

#include <stdint.h>

typedef struct web_handles web_handles;
typedef struct web_handle web_handle;

/** It also tells one kind of thing from another. */
typedef void (*web_destructor)(void *thing);

/** Ids count up from `last_id`. */
fv_status web_handles_create(int64_t last_id, web_handles **handles, fv_error *err);
/** Accepts NULL. No handle may be in use. */
void web_handles_destroy(web_handles *handles);

/** Takes over `thing`, even if it fails. When all places are taken, it gets that of the one that
 *  has been idle longest, unless all were used in the last minute. */
fv_status web_handles_add(web_handles *handles, void *thing, web_destructor destroy, int64_t *id,
                          fv_error *err);

/** Drops those that have long been idle. */
void web_handles_expire(web_handles *handles);

/** Waits until no other request uses it. NULL if there is no such thing. */
web_handle *web_handle_take(web_handles *handles, int64_t id, web_destructor kind);

void *web_handle_thing(const web_handle *handle);

/** It will be destroyed once it is released. */
void web_handle_drop(web_handle *handle);

/** Accepts a pointer to NULL. */
void web_handle_release(web_handle **handle);
