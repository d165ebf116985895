/* All that the requests share. */
#pragma once

#include "camera.h"
#include "flat.h"
#include "handles.h"
#include "plain/guard.h"
#include "searcher.h"
#include "serve.h"

#include <stdatomic.h>

typedef struct {
    const web_options *options;
    web_policy policy;
    fv_job job;        /* The pattern for every request's: it has a session, and no callbacks. */
    unsigned features; /* Those that are really in use. */
    char *scratch;     /* A folder that is removed at the end. */
    web_handles *handles;
    web_camera *camera; /* NULL if there is none. */
    web_flat *flat;
    web_searcher *searcher;
    atomic_size_t uploading; /* Bytes of bodies in RAM. */
    atomic_bool stopping;
} web_server;
