/* Changes that can be undone. An object is just the views that bear its name, so every change is
 * a set of moves: each records the name that one view had before, or NULL if it had none. */
#pragma once

#include "memory/database.h"

/** Starts a transaction. On success, fv_change_finish must follow. */
fv_status fv_change_begin(fv_memory *memory, fv_error *err);

/** Gives `memory->change` a row for moves to refer to. Call it once something will change. */
fv_status fv_change_record(fv_memory *memory, fv_error *err, const char *summary_format, ...)
    __attribute__((format(printf, 3, 4)));

/** If `status` is FV_OK, drops what can no longer be undone and commits; else rolls back. */
fv_status fv_change_finish(fv_memory *memory, fv_status status, fv_error *err);

#define FV_PURGE_SUMMARY "purge"
