#include "jobs/drawings.h"

#include "base/maths.h"
#include "io/file.h"
#include "io/photo_format.h"

#include <stdio.h>
#include <sys/stat.h>

enum { MAX_STEM = 200, IDENTITY_SIZE = 48 };

/* The same for every path that leads to one file; false if there is no file. */
static bool identify(const char *path, char identity[IDENTITY_SIZE]) {
    struct stat info;
    if (stat(path, &info) != 0) return false;
    snprintf(identity, IDENTITY_SIZE, "%ju/%ju", (uintmax_t)info.st_dev, (uintmax_t)info.st_ino);
    return true;
}

static fv_status mark_taken(fv_drawings *drawings, const char *key, size_t number, fv_error *err) {
    if (json_object_set_new_nocheck(drawings->taken, key, json_integer((json_int_t)number)) == 0)
        return FV_OK;
    return fv_out_of_memory(err);
}

fv_status fv_drawings_open(const char *folder, const char *verb, fv_drawings *drawings,
                           fv_error *err) {
    FV_TRY(fv_make_folders(folder, err));
    *drawings = (fv_drawings){folder, verb, json_object()};
    return drawings->taken ? FV_OK : fv_out_of_memory(err);
}

static fv_status protect_file(fv_drawings *drawings, const char *path, fv_error *err) {
    char identity[IDENTITY_SIZE];
    return identify(path, identity) ? mark_taken(drawings, identity, 0, err) : FV_OK;
}

fv_status fv_drawings_protect(fv_drawings *drawings, const char *input, fv_error *err) {
    FV_SCOPED(fv_paths_free) fv_paths photos = {0};
    if (fv_folder_list(input, fv_is_folder_photo, &photos, NULL) != FV_OK)
        return protect_file(drawings, input, err);
    for (size_t i = 0; i < photos.count; i++) FV_TRY(protect_file(drawings, photos.items[i], err));
    return FV_OK;
}

static bool is_taken(const fv_drawings *drawings, const char *path) {
    char identity[IDENTITY_SIZE];
    return json_object_get(drawings->taken, path) ||
           (identify(path, identity) && json_object_get(drawings->taken, identity));
}

static char *numbered_path(const fv_drawings *drawings, const char *input, const char *ending,
                           size_t number) {
    const char *stem = fv_path_name(input);
    int length = FV_MIN(fv_path_stem_length(stem), MAX_STEM);
    FV_OWNED char *name =
        number > 1 ? fv_format("%.*s-%zu.%s.%s", length, stem, number, drawings->verb, ending)
                   : fv_format("%.*s.%s.%s", length, stem, drawings->verb, ending);
    return name ? fv_path_join(drawings->folder, name) : NULL;
}

fv_status fv_drawings_name(fv_drawings *drawings, const char *input, const char *ending,
                           char **path, fv_error *err) {
    /* The plain name remembers the last number that was given to its stem. */
    FV_OWNED char *plain = numbered_path(drawings, input, ending, 1);
    if (!plain) return fv_out_of_memory(err);
    size_t number = (size_t)json_integer_value(json_object_get(drawings->taken, plain));
    *path = NULL;
    do {
        fv_free(*path);
        *path = numbered_path(drawings, input, ending, ++number);
        if (!*path) return fv_out_of_memory(err);
    } while (is_taken(drawings, *path));
    FV_TRY(mark_taken(drawings, *path, 1, err));
    return mark_taken(drawings, plain, number, err);
}

void fv_drawings_close(fv_drawings *drawings) {
    json_decref(drawings->taken);
}
