/* The module that links libcurl. */
#pragma once

#include "base/alloc.h"

typedef struct {
    const char *url;
    size_t size; /**< What the file should have. A longer one is FV_ERR_FORMAT. */
    void (*progress)(void *context, size_t done, size_t total); /**< May be NULL. */
    void *context;
} fv_download;

typedef struct {
    /** Follows redirects. FV_ERR_IO, with the bare cause as its message, if the transfer fails. */
    fv_status (*fetch)(const fv_download *download, fv_bytes *bytes, fv_error *err);
} fv_download_module;
