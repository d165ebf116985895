/* Reading YAML files, with messages that name the file and the line.
 *
 *     FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
 *     fv_yaml_node root;
 *     FV_TRY(fv_yaml_open(path, &file, &root, err));
 *     FV_TRY(fv_yaml_number(fv_yaml_get(root, "radius"), 0.05, 2, &radius, err));
 *     FV_TRY(fv_yaml_number(fv_yaml_optional(root, "speed"), 0, 5, &speed, err));
 *
 * Each reader fails with FV_ERR_FORMAT on a wrong or missing value, but leaves its output as it
 * was if an optional one is missing. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>

#define FV_YAML_MAX_BYTES (16 << 20)

typedef struct fv_yaml fv_yaml;

/** A value in a file, or the lack of one. It and its text live as long as the file is open. */
typedef struct {
    fv_yaml *file;
    int id; /**< 0 if it is missing. */
    const char *name;
    size_t line;
    bool optional;
} fv_yaml_node;

/** The top of the file must be a mapping, and no mapping may hold a key twice. */
fv_status fv_yaml_open(const char *path, fv_yaml **file, fv_yaml_node *root, fv_error *err);
/** The same for text in RAM, which messages call `name`. */
fv_status fv_yaml_open_text(const char *name, const char *text, fv_yaml **file, fv_yaml_node *root,
                            fv_error *err);
void fv_yaml_close(fv_yaml **file);

/** The value under `key`. It is missing if it is empty, or if `mapping` is no mapping. */
fv_yaml_node fv_yaml_get(fv_yaml_node mapping, const char *key);
fv_yaml_node fv_yaml_optional(fv_yaml_node mapping, const char *key);

static inline bool fv_yaml_exists(fv_yaml_node node) {
    return node.id != 0;
}

/** Requires a mapping with no keys but `keys`, which ends in NULL. This catches misspellings. */
fv_status fv_yaml_mapping(fv_yaml_node node, const char *const *keys, fv_error *err);

fv_status fv_yaml_list(fv_yaml_node node, size_t *count, fv_error *err);
/** `index` is below the count that fv_yaml_list gave. */
fv_yaml_node fv_yaml_item(fv_yaml_node list, size_t index);

fv_status fv_yaml_text(fv_yaml_node node, const char **text, fv_error *err);
/** A path, taken from the YAML file's folder unless it is absolute. Free it with fv_free. */
fv_status fv_yaml_path(fv_yaml_node node, char **path, fv_error *err);
/** true, yes, on or 1; false, no, off or 0. */
fv_status fv_yaml_flag(fv_yaml_node node, bool *flag, fv_error *err);
/** A number from `low` to `high`. */
fv_status fv_yaml_number(fv_yaml_node node, double low, double high, double *value, fv_error *err);
/** A list of exactly `count` such numbers. */
fv_status fv_yaml_numbers(fv_yaml_node node, size_t count, double low, double high, double *values,
                          fv_error *err);

/** As fv_fail with FV_ERR_FORMAT, with "file:line: " before the message. */
#define fv_yaml_fail(node, err, ...)                                                               \
    (fv_error_set((err), __VA_ARGS__), fv_yaml_blame((node), (err)), FV_ERR_FORMAT)
/** Puts "file:line: " before the message that `err` holds. */
void fv_yaml_blame(fv_yaml_node node, fv_error *err);

/** `text` as a YAML value that reads back unchanged, quoted only if it must be; or NULL if memory
 *  runs out. Free it with fv_free. */
char *fv_yaml_quote(const char *text);
