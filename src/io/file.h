/* Whole files, paths and folders. Every message names the path. */
#pragma once

#include "base/alloc.h"

/** Text made as by printf, or NULL if memory runs out. Free it with fv_free. */
char *fv_format(const char *format, ...) __attribute__((format(printf, 1, 2)));

/** "folder/name", or NULL if memory runs out. */
char *fv_path_join(const char *folder, const char *name);

/** The part after the last '/'. */
const char *fv_path_name(const char *path);

/** The length of the path without its name's extension. */
int fv_path_stem_length(const char *path);

/** Ignores the case of ASCII letters. */
bool fv_path_ends_with(const char *path, const char *ending);

/** Follows symlinks. */
bool fv_is_folder(const char *path);

/** A symlink that leads nowhere exists too. */
bool fv_path_exists(const char *path);

/** Whether both paths lead to one file that exists. */
bool fv_are_one_file(const char *first, const char *second);

/** Explains the failure in errno: "path: cannot `action`: cause". */
fv_status fv_file_failure(const char *path, const char *action, fv_error *err);

/** FV_ERR_LIMIT if `size` is over `limit`. */
fv_status fv_file_check_size(const char *path, size_t size, size_t limit, fv_error *err);

/** Reads a regular file, or a pipe. FV_ERR_LIMIT, at once, if it has more than `limit` bytes. */
fv_status fv_file_read(const char *path, size_t limit, fv_bytes *bytes, fv_error *err);

/** Reads the start of a regular file, and says how much there was. Anything else has none. */
size_t fv_file_peek(const char *path, void *start, size_t size);

/** Whether `fv_file_peek` finds a first byte there. */
bool fv_file_has_content(const char *path);

/** Writes beside `path` and then renames, so that nobody sees half a file. One that is there
 *  keeps its permissions and its symlinks, and is refused if it is write-protected. */
fv_status fv_file_write(const char *path, const fv_bytes *bytes, fv_error *err);

/** Makes a folder and those above it, where they are missing. */
fv_status fv_make_folders(const char *path, fv_error *err);
/** The same for the folder that is to hold the file `path`. */
fv_status fv_make_parent_folders(const char *path, fv_error *err);
/** As fv_make_folders, but FV_ERR_EXISTS if the folder has anything visible in it. */
fv_status fv_make_empty_folder(const char *path, fv_error *err);

typedef struct {
    char **items;
    size_t count;
} fv_paths;

/** The paths of the entries that `wanted` accepts, in natural order (2 before 10). Hidden entries
 *  are left out, and subfolders are not entered. */
fv_status fv_folder_list(const char *folder, bool (*wanted)(const char *path), fv_paths *paths,
                         fv_error *err);
void fv_paths_free(fv_paths *paths);

/** Whether that list would have an entry. */
bool fv_folder_has(const char *folder, bool (*wanted)(const char *path));
