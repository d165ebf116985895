/* What the web module offers the command. docs/web.md describes the server. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/search_job.h>

typedef struct {
    const char *listen;            /* ADDRESS:PORT, or either alone. NULL: loopback. */
    fv_strings hosts;              /* Further names by which it is reached. */
    const char *token;             /* NULL: one is made if it is needed. */
    bool tls;                      /* With no certificate, it signs its own. */
    const char *certificate, *key; /* PEM files. */
    size_t upload_limit;           /* Bytes in one request. */
    const char *camera;            /* As for fv_video_open, or NULL. */
    fv_search_request search;      /* What every search shares. Its `robot` may be NULL. */
    const char *output;            /* A folder that keeps each search's files, or NULL. */
    bool show_code;                /* Draw the URL as a QR code, if other machines can use it. */
} web_options;

typedef struct {
    /** FV_ERR_ARGUMENT if the options make no sense. */
    fv_status (*check)(const web_options *options, fv_error *err);
    /** Serves until the job is told to stop. Its one result is {"event": "listening", "url"}. */
    fv_status (*serve)(const fv_job *job, const web_options *options, fv_error *err);
} web_module;
