/* Many changes for one wait on the disk, which takes longer than making a small lesson. */
#pragma once

#include <fovea/memory.h>

/** Each change between these two is still made whole or not at all, but none is saved unless
 *  ending succeeds. The file is locked meanwhile. */
fv_status fv_memory_begin_batch(fv_memory *memory, fv_error *err);
fv_status fv_memory_end_batch(fv_memory *memory, fv_error *err);

/** Fails as a change would, and makes none: for long work whose result is to be stored. */
fv_status fv_memory_check_writable(fv_memory *memory, fv_error *err);

/** fv_memory_purge for each name up to one that fails, with one rewriting of the file for them all.
 *  `purged` counts those that are gone without trace. */
fv_status fv_memory_purge_all(fv_memory *memory, const char *const *names, size_t count,
                              size_t *purged, fv_error *err);
