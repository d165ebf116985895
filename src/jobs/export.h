/* An exported view's file name carries its digest, so that learning the tree can tell that nobody
 * has edited it, and store the very same bytes. */
#pragma once

#include "jobs/showing.h"
#include "memory/views.h"

typedef struct {
    fv_stored_view *items;
    size_t count;
} fv_stored_views;

/** Reads the showing's files if all of them are untouched exports; else `views` is left empty. */
fv_status fv_read_exported_views(const fv_showing *showing, fv_stored_views *views, fv_error *err);
void fv_stored_views_free(fv_stored_views *views);
