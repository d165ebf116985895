/* Views in and out of a memory file, with the caches that are made from them. A view's picture
 * and mask are the truth. A cache is any bytes under a `kind` and the `version` that made them. */
#pragma once

#include "base/alloc.h"

#include <fovea/memory.h>

#define FV_VIEW_MAX_SIDE 1024

/** A padded RGB crop, and the object's pixels in it. */
typedef struct {
    fv_image picture, mask;
} fv_view;

/** The same as it is stored: JPEG and PNG bytes. */
typedef struct {
    fv_bytes picture, mask;
} fv_stored_view;

fv_status fv_view_encode(const fv_view *view, fv_stored_view *stored, fv_error *err);
fv_status fv_view_decode(const fv_stored_view *stored, fv_view *view, fv_error *err);
void fv_view_free(fv_view *view);
void fv_stored_view_free(fv_stored_view *stored);
uint64_t fv_stored_view_digest(const fv_stored_view *stored);

typedef struct {
    const char *kind;
    int version;
} fv_cache_tag;

/** Adds all the views to `name`, making the object if need be, or changes nothing. A view whose
 *  bytes the object already has is skipped. `sources` is NULL, or has a digest of what each was cut
 *  from, and a view replaces one from the same source. `caches[v * tag_count + t]` is view v's
 *  cache for `tags[t]`; an empty one is not stored. `total` gets the object's number of views. */
fv_status fv_memory_add_views(fv_memory *memory, const char *name, const fv_stored_view *views,
                              const uint64_t *sources, size_t count, const fv_cache_tag *tags,
                              size_t tag_count, const fv_bytes *caches, size_t *total,
                              fv_error *err);

typedef struct {
    int64_t id;      /**< Never used again for another view. */
    size_t object;   /**< Index into the catalogue's names. */
    uint64_t digest; /**< Of the stored bytes. */
} fv_view_entry;

/** Names in byte order, and views by object and then digest: the same for any order of teaching. */
typedef struct {
    char **names;
    size_t object_count;
    fv_view_entry *views;
    size_t view_count;
    size_t *first_views; /**< Where each object's views start, and then `view_count`. */
    uint64_t digest;     /**< Of all names and views. */
} fv_catalogue;

/** A second handle on the same file, which may outlive the first. */
fv_status fv_memory_reopen(const fv_memory *memory, fv_memory **second, fv_error *err);

/** Between these two, reads see one state of the file, and nothing may be written. */
fv_status fv_memory_begin_reading(fv_memory *memory, fv_error *err);
void fv_memory_end_reading(fv_memory *memory);

fv_status fv_memory_catalogue(fv_memory *memory, fv_catalogue *catalogue, fv_error *err);
void fv_catalogue_free(fv_catalogue *catalogue);

/** Whether the file still has each of these views of an earlier catalogue, under any name or none.
 */
fv_status fv_memory_holds_views(fv_memory *memory, const fv_view_entry *views, size_t count,
                                bool *held, fv_error *err);

fv_status fv_memory_read_view(fv_memory *memory, int64_t id, fv_stored_view *stored, fv_error *err);

/** `bytes` is left empty if the cache is missing, damaged or of another version. */
fv_status fv_memory_read_view_cache(fv_memory *memory, int64_t id, fv_cache_tag tag,
                                    fv_bytes *bytes, fv_error *err);

/** The same for a cache of many views, which was kept with this `digest`. It outlasts every change
 *  but a purge, so its reader must check that it is up to date. */
fv_status fv_memory_read_shared_cache(fv_memory *memory, fv_cache_tag tag, uint64_t digest,
                                      fv_bytes *bytes, fv_error *err);

/* A cache is only a saving of time, so these do nothing if the file is read-only, busy or full,
 * or if a view has gone meanwhile. */
void fv_memory_keep_view_caches(fv_memory *memory, fv_cache_tag tag, const int64_t *ids,
                                const fv_bytes *caches, size_t count);
void fv_memory_keep_shared_cache(fv_memory *memory, fv_cache_tag tag, uint64_t digest,
                                 const fv_bytes *bytes);
