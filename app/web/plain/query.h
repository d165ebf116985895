/* A request's parameters, from its URL. */
#pragma once

#include <fovea/jobs.h>

enum { WEB_MAX_PARAMETERS = 300 };

/** The strings are borrowed. Start from all zeros. */
typedef struct {
    const char *keys[WEB_MAX_PARAMETERS], *values[WEB_MAX_PARAMETERS];
    size_t count;
} web_query;

/** Adds a decoded pair, whose key must be among the words of `allowed`. A key with no value has "".
 */
fv_status web_query_add(web_query *query, const char *allowed, const char *key, const char *value,
                        size_t value_size, fv_error *err);

/** Every value of `key`, kept in `values`. */
fv_strings web_query_all(const web_query *query, const char *key,
                         const char *values[WEB_MAX_PARAMETERS]);

/** The last value, or NULL. */
const char *web_query_text(const web_query *query, const char *key);

/* These fail with FV_ERR_ARGUMENT. */

fv_status web_query_required(const web_query *query, const char *key, const char **text,
                             fv_error *err);
/** "true", "1" or nothing; or "false", "0" or absent. */
fv_status web_query_flag(const web_query *query, const char *key, bool *flag, fv_error *err);
/** If it is absent, `number` stays as it is. */
fv_status web_query_number(const web_query *query, const char *key, double low, double high,
                           double *number, fv_error *err);
/** "box" as X,Y,W,H; all zeros if it is absent. */
fv_status web_query_box(const web_query *query, fv_box *box, fv_error *err);

/** The most numbers in one path. */
enum { WEB_MAX_IDS = 2 };

/** Whether `path` is `pattern`, in which each "{word}" stands for a whole number. */
bool web_path_matches(const char *pattern, const char *path, int64_t ids[WEB_MAX_IDS]);
