/* The memory: one file that holds the views of every taught object.
 *
 *     fv_memory *memory;
 *     fv_memory_open("kitchen.fovea", FV_MEMORY_EXISTING, &memory, &err);
 *     fv_memory_rename(memory, "cup", "mug", &err);
 *     fv_memory_close(memory);
 *
 * Every change is made whole or not at all. Any number of handles and processes may use one file;
 * a handle belongs to one thread at a time. A name that is not taught is FV_ERR_NOT_FOUND, and the
 * message suggests the nearest. fovea/recognition.h adds objects. */
#pragma once

#include <fovea/image.h>

/** The longest name, in bytes of UTF-8. A '/' counts as three, as it does in a file's name. */
#define FV_NAME_MAX 200

/** How many of the latest changes can be undone. */
#define FV_UNDO_LEVELS 20

typedef struct fv_memory fv_memory;

typedef enum {
    FV_MEMORY_EXISTING, /**< FV_ERR_NOT_FOUND if there is no file, or it is empty. */
    FV_MEMORY_CREATE,   /**< Makes the file if need be. Its folder must exist. */
} fv_memory_mode;

/** A read-only file opens, and refuses changes with FV_ERR_IO. A damaged or foreign file is
 *  FV_ERR_FORMAT, one from a newer Fovea is FV_ERR_UNSUPPORTED, and neither is touched. */
FV_API fv_status fv_memory_open(const char *path, fv_memory_mode mode, fv_memory **memory,
                                fv_error *err);

/** Accepts NULL. */
FV_API void fv_memory_close(fv_memory *memory);

/** The path that it was opened by. */
FV_API const char *fv_memory_path(const fv_memory *memory);

/** FV_ERR_ARGUMENT unless `name` is UTF-8, not empty, no longer than FV_NAME_MAX, and has no
 *  control character and no space at either end. */
FV_API fv_status fv_name_check(const char *name, fv_error *err);

typedef struct {
    char *name;
    size_t views;
} fv_object;

typedef struct {
    fv_object *items; /**< In the byte order of their names. */
    size_t count;
} fv_objects;

/** Free the list with fv_objects_free. */
FV_API fv_status fv_memory_list(fv_memory *memory, fv_objects *objects, fv_error *err);
FV_API void fv_objects_free(fv_objects *objects);

/** How many views `name` has. */
FV_API fv_status fv_memory_count_views(fv_memory *memory, const char *name, size_t *views,
                                       fv_error *err);

/** View `index` of `name`, from 0 in the order of teaching: a colour picture, and the object's
 *  pixels in it. Free both with fv_image_free. */
FV_API fv_status fv_memory_view(fv_memory *memory, const char *name, size_t index,
                                fv_image *picture, fv_image *mask, fv_error *err);

/** FV_ERR_EXISTS if `new_name` is taken. */
FV_API fv_status fv_memory_rename(fv_memory *memory, const char *name, const char *new_name,
                                  fv_error *err);

/** Gives the views of `name` to the object `into`; `name` is then gone. */
FV_API fv_status fv_memory_merge(fv_memory *memory, const char *name, const char *into,
                                 fv_error *err);

/** The pictures stay in the file for as long as this can be undone. */
FV_API fv_status fv_memory_forget(fv_memory *memory, const char *name, fv_error *err);

/** Erases from the file the pictures of `name`, taught or forgotten, and all that was made from
 *  them. It cannot be undone. */
FV_API fv_status fv_memory_purge(fv_memory *memory, const char *name, fv_error *err);

typedef struct {
    char summary[512]; /**< Such as "rename cup to mug". */
    int64_t id;        /**< Above 0, and never that of another change to this memory. */
} fv_change;

/** Takes back the last change, and describes it in `undone`. FV_ERR_NOT_FOUND if there is none.
 *  If it was a purge, the call is FV_ERR_UNSUPPORTED, and the next reaches the change before. */
FV_API fv_status fv_memory_undo(fv_memory *memory, fv_change *undone, fv_error *err);

/** What this handle changes between these two calls is undone as one, under `summary`. Each step
 *  is still saved as soon as it is made. */
FV_API void fv_memory_begin_group(fv_memory *memory, const char *summary);
FV_API void fv_memory_end_group(fv_memory *memory);
