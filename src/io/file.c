#include "io/file.h"

#include "base/maths.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PIPE_STEP = 1 << 16, MOST_PIPED = 100 << 20 };

char *fv_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = fv_alloc(size, 1);
    if (!text) return NULL;
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

char *fv_path_join(const char *folder, const char *name) {
    return fv_format("%s%s%s", folder, fv_path_ends_with(folder, "/") ? "" : "/", name);
}

const char *fv_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

int fv_path_stem_length(const char *path) {
    const char *name = fv_path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? (int)(dot - path) : (int)strlen(path);
}

bool fv_path_ends_with(const char *path, const char *ending) {
    size_t length = strlen(path), tail = strlen(ending);
    return length >= tail && strcasecmp(path + length - tail, ending) == 0;
}

bool fv_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool fv_path_exists(const char *path) {
    struct stat info;
    return lstat(path, &info) == 0;
}

bool fv_are_one_file(const char *first, const char *second) {
    struct stat a, b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

fv_status fv_file_failure(const char *path, const char *action, fv_error *err) {
    int cause = errno;
    const char *advice = strcmp(path, "-") == 0 ? "; standard input is /dev/stdin" : "";
    return fv_fail(err, cause == ENOENT ? FV_ERR_NOT_FOUND : FV_ERR_IO, "%s: cannot %s: %s%s",
                   *path ? path : "\"\"", action, strerror(cause), advice);
}

size_t fv_file_peek(const char *path, void *start, size_t size) {
    struct stat info;
    FILE *file = stat(path, &info) == 0 && S_ISREG(info.st_mode) ? fopen(path, "rbe") : NULL;
    if (!file) return 0;
    size = fread(start, 1, size, file);
    fclose(file);
    return size;
}

bool fv_file_has_content(const char *path) {
    char first;
    return fv_file_peek(path, &first, 1) > 0;
}

fv_status fv_file_check_size(const char *path, size_t size, size_t limit, fv_error *err) {
    if (size <= limit) return FV_OK;
    return fv_fail(err, FV_ERR_LIMIT,
                   "%s: the file has %zu bytes; the limit is %zu, so check that it is the right "
                   "file, or make it smaller",
                   path, size, limit);
}

static void close_stream(FILE **file) {
    if (*file) fclose(*file);
}

static fv_status read_regular(const char *path, size_t size, fv_bytes *bytes, fv_error *err) {
    FV_SCOPED(close_stream) FILE *file = fopen(path, "rbe");
    if (!file) return fv_file_failure(path, "read it", err);
    bytes->data = fv_alloc(size, 1);
    if (!bytes->data)
        return fv_fail(err, FV_ERR_MEMORY, "%s: out of memory for its %zu bytes", path, size);
    bytes->size = fread(bytes->data, 1, size, file);
    return ferror(file) ? fv_file_failure(path, "read it", err) : FV_OK;
}

/* It does not wait for a writer to come, so a stray pipe in a folder cannot hang a job. */
static fv_status read_pipe(const char *path, size_t limit, fv_bytes *bytes, fv_error *err) {
    int descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (descriptor < 0) return fv_file_failure(path, "read it", err);
    fcntl(descriptor, F_SETFL, 0);
    FV_SCOPED(close_stream) FILE *file = fdopen(descriptor, "rb");
    if (!file) {
        close(descriptor);
        return fv_out_of_memory(err);
    }
    for (size_t capacity = 0; !feof(file);) {
        if (!FV_RESERVE(bytes->data, capacity, bytes->size + PIPE_STEP))
            return fv_out_of_memory(err);
        bytes->size += fread(bytes->data + bytes->size, 1, PIPE_STEP, file);
        if (ferror(file)) return fv_file_failure(path, "read it", err);
        if (bytes->size > limit)
            return fv_fail(err, FV_ERR_LIMIT, "%s: a pipe may bring %zu bytes here; give a file",
                           path, limit);
    }
    if (bytes->size) return FV_OK;
    return fv_fail(err, FV_ERR_FORMAT, "%s: nothing came through this pipe; start its writer first",
                   path);
}

fv_status fv_file_read(const char *path, size_t limit, fv_bytes *bytes, fv_error *err) {
    *bytes = (fv_bytes){0};
    struct stat info;
    if (stat(path, &info) != 0) return fv_file_failure(path, "read it", err);
    bool is_pipe = S_ISFIFO(info.st_mode);
    if (!is_pipe && !S_ISREG(info.st_mode))
        return fv_fail(err, FV_ERR_FORMAT, "%s: this is a %s, not a file", path,
                       S_ISDIR(info.st_mode) ? "folder" : "device");
    FV_TRY(fv_file_check_size(path, (size_t)info.st_size, limit, err));
    fv_status status = is_pipe ? read_pipe(path, FV_MIN(limit, MOST_PIPED), bytes, err)
                               : read_regular(path, (size_t)info.st_size, bytes, err);
    if (status != FV_OK) fv_bytes_free(bytes);
    return status;
}

/* `earlier` is NULL if there is no such file yet. Messages call it `path`. */
static fv_status replace(const char *path, const char *target, const struct stat *earlier,
                         const fv_bytes *bytes, fv_error *err) {
    FV_OWNED char *draft =
        fv_format("%.*s.fovea-%d.part", (int)(fv_path_name(target) - target), target, gettid());
    if (!draft) return fv_out_of_memory(err);
    unlink(draft);
    FILE *file = fopen(draft, "wbxe");
    if (!file) return fv_file_failure(path, "write it", err);
    if (earlier) fchmod(fileno(file), earlier->st_mode & ACCESSPERMS);
    bool written = bytes->size == 0 || fwrite(bytes->data, bytes->size, 1, file) == 1;
    if (fclose(file) == 0 && written && rename(draft, target) == 0) return FV_OK;
    fv_status status = fv_file_failure(path, "write it", err);
    unlink(draft);
    return status;
}

fv_status fv_file_write(const char *path, const fv_bytes *bytes, fv_error *err) {
    struct stat info;
    char target[PATH_MAX];
    if (stat(path, &info) != 0) return replace(path, path, NULL, bytes, err);
    if (!S_ISREG(info.st_mode))
        return fv_fail(err, FV_ERR_IO, "%s: cannot write it: something that is not a file is there",
                       path);
    if (access(path, W_OK) != 0 || !realpath(path, target))
        return fv_file_failure(path, "write it", err);
    return replace(path, target, &info, bytes, err);
}

fv_status fv_make_parent_folders(const char *path, fv_error *err) {
    FV_OWNED char *partial = fv_duplicate_text(path);
    if (!partial) return fv_out_of_memory(err);
    for (char *slash = strchr(partial, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (*partial && !fv_is_folder(partial) && mkdir(partial, ACCESSPERMS) != 0 &&
            !(errno == EEXIST && fv_is_folder(partial)))
            return fv_file_failure(partial, "make the folder", err);
        *slash = '/';
    }
    return FV_OK;
}

fv_status fv_make_folders(const char *path, fv_error *err) {
    if (!*path) return fv_fail(err, FV_ERR_ARGUMENT, "the folder's name is empty");
    FV_OWNED char *inside = fv_path_join(path, "");
    return inside ? fv_make_parent_folders(inside, err) : fv_out_of_memory(err);
}

static bool any_entry(const char *path) {
    return path != NULL;
}

fv_status fv_make_empty_folder(const char *path, fv_error *err) {
    FV_SCOPED(fv_paths_free) fv_paths entries = {0};
    FV_TRY(fv_make_folders(path, err));
    FV_TRY(fv_folder_list(path, any_entry, &entries, err));
    if (entries.count == 0) return FV_OK;
    return fv_fail(err, FV_ERR_EXISTS, "%s: the folder has files in it; name a new or empty one",
                   path);
}

static int natural_order(const void *first, const void *second) {
    return strverscmp(*(char *const *)first, *(char *const *)second);
}

static fv_status collect(DIR *entries, const char *folder, bool (*wanted)(const char *path),
                         fv_paths *paths, fv_error *err) {
    size_t capacity = 0;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (entry->d_name[0] == '.') continue;
        if (!FV_RESERVE(paths->items, capacity, paths->count + 1)) return fv_out_of_memory(err);
        char *path = fv_path_join(folder, entry->d_name);
        if (!path) return fv_out_of_memory(err);
        if (wanted(path))
            paths->items[paths->count++] = path;
        else
            fv_free(path);
    }
    if (paths->count) qsort(paths->items, paths->count, sizeof *paths->items, natural_order);
    return FV_OK;
}

fv_status fv_folder_list(const char *folder, bool (*wanted)(const char *path), fv_paths *paths,
                         fv_error *err) {
    *paths = (fv_paths){0};
    DIR *entries = opendir(folder);
    if (!entries) return fv_file_failure(folder, "read the folder", err);
    fv_status status = collect(entries, folder, wanted, paths, err);
    closedir(entries);
    if (status != FV_OK) fv_paths_free(paths);
    return status;
}

bool fv_folder_has(const char *folder, bool (*wanted)(const char *path)) {
    FV_SCOPED(fv_paths_free) fv_paths found = {0};
    return fv_folder_list(folder, wanted, &found, NULL) == FV_OK && found.count > 0;
}

void fv_paths_free(fv_paths *paths) {
    for (size_t i = 0; i < paths->count; i++) fv_free(paths->items[i]);
    fv_free(paths->items);
    *paths = (fv_paths){0};
}
