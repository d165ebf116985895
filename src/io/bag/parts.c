#include "io/bag/parts.h"

#include "base/maths.h"
#include "io/bag/unpack.h"
#include "io/photo_format.h"
#include "io/yaml/yaml.h"

#include <string.h>
#include <unistd.h>

static const char METADATA[] = "metadata.yaml";

static bool starts_with(const char *path, const char *magic) {
    char start[16];
    return fv_file_peek(path, start, strlen(magic)) == strlen(magic) &&
           memcmp(start, magic, strlen(magic)) == 0;
}

const fv_storage *fv_storage_of(const char *path) {
    if (starts_with(path, fv_mcap_storage.magic)) return &fv_mcap_storage;
    return starts_with(path, fv_db3_storage.magic) ? &fv_db3_storage : NULL;
}

bool fv_part_is_packed(const char *path) {
    return starts_with(path, FV_ZSTD_MAGIC);
}

static bool is_named_as_part(const char *path) {
    static const char *const endings[] = {".db3", ".mcap", ".db3.zstd", ".mcap.zstd"};
    for (size_t i = 0; i < FV_COUNT(endings); i++)
        if (fv_path_ends_with(path, endings[i])) return !fv_is_folder(path);
    return false;
}

/* Playing a compressed bag leaves each part unpacked beside it, which must not be read too. */
static bool is_part(const char *path) {
    if (!is_named_as_part(path)) return false;
    FV_OWNED char *packed = fv_format("%s.zstd", path);
    return !packed || access(packed, F_OK) != 0;
}

static bool is_metadata(const char *path) {
    return strcmp(fv_path_name(path), METADATA) == 0;
}

bool fv_is_bag(const char *path) {
    if (fv_is_folder(path))
        return fv_folder_has(path, is_part) &&
               (fv_folder_has(path, is_metadata) || !fv_folder_has(path, fv_is_folder_photo));
    return fv_storage_of(path) || (fv_part_is_packed(path) && is_named_as_part(path));
}

bool fv_belongs_to_bag(const char *path) {
    if (!is_metadata(path)) return fv_is_bag(path);
    FV_OWNED char *folder = fv_format("%.*s.", (int)(fv_path_name(path) - path), path);
    return folder && fv_is_bag(folder);
}

/* A recorder that is killed writes no metadata.yaml, and people rename files, so it is only asked
 * whether something is lost. */
static fv_status find_missing(const char *folder, const fv_paths *parts, char **missing,
                              fv_error *err) {
    FV_OWNED char *path = fv_path_join(folder, METADATA);
    if (!path) return fv_out_of_memory(err);
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    size_t count;
    if (fv_yaml_open(path, &file, &root, NULL) != FV_OK) return FV_OK;
    fv_yaml_node list =
        fv_yaml_get(fv_yaml_get(root, "rosbag2_bagfile_information"), "relative_file_paths");
    if (fv_yaml_list(list, &count, NULL) != FV_OK || count <= parts->count) return FV_OK;
    for (size_t i = 0; i < count; i++) {
        const char *name;
        if (fv_yaml_text(fv_yaml_item(list, i), &name, NULL) != FV_OK) continue;
        name = fv_path_name(name);
        if (i < parts->count && strcmp(name, fv_path_name(parts->items[i])) == 0) continue;
        *missing = fv_duplicate_text(name);
        return *missing ? FV_OK : fv_out_of_memory(err);
    }
    return FV_OK;
}

fv_status fv_bag_parts(const char *path, fv_paths *parts, char **missing, fv_error *err) {
    *missing = NULL;
    if (fv_is_folder(path)) {
        FV_TRY(fv_folder_list(path, is_part, parts, err));
        if (parts->count == 0)
            return fv_fail(err, FV_ERR_NOT_FOUND,
                           "the folder holds no .db3 or .mcap file, so it is no ROS 2 bag");
        return find_missing(path, parts, missing, err);
    }
    parts->items = fv_alloc(1, sizeof *parts->items);
    if (!parts->items) return fv_out_of_memory(err);
    parts->items[parts->count++] = fv_duplicate_text(path);
    return parts->items[0] ? FV_OK : fv_out_of_memory(err);
}
