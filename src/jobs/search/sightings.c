#include "jobs/search/sightings.h"

#include "io/file.h"
#include "jobs/run_folder.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum { FORMAT = 1, MAX_BYTES = 16 << 20 };

/* In metres from the map's origin. It leaves room for UTM. */
static const double farthest = 1e8;

static bool unpack(json_t *sighting, fv_point3 *position, const char **date) {
    double x, y, z;
    *date = "";
    if (json_unpack(sighting, "{s[FFF!] s?s}", "position", &x, &y, &z, "seen", date) != 0 ||
        fabs(x) + fabs(y) + fabs(z) > farthest)
        return false;
    *position = (fv_point3){(float)x, (float)y, (float)z};
    return true;
}

static fv_status take(json_t *root, fv_sightings *sightings, fv_error *err) {
    json_t *by_name = json_object_get(root, "objects"), *sighting;
    if (json_integer_value(json_object_get(root, "format")) > FORMAT)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "a newer Fovea wrote it");
    if (!json_is_object(by_name))
        return fv_fail(err, FV_ERR_FORMAT, "expected {\"objects\": {NAME: {\"position\": ...}}}");
    const char *name, *date;
    json_object_foreach(by_name, name, sighting) {
        if (!unpack(sighting, &(fv_point3){0}, &date))
            return fv_fail(err, FV_ERR_FORMAT, "\"%s\" needs a \"position\" of [x, y, z] in metres",
                           name);
    }
    sightings->by_name = json_incref(by_name);
    return FV_OK;
}

fv_status fv_sightings_parse(const fv_bytes *text, fv_sightings *sightings, fv_error *err) {
    json_error_t cause;
    json_auto_t *root = json_loadb((const char *)text->data, text->size, 0, &cause);
    if (!root) return fv_fail(err, FV_ERR_FORMAT, "line %d: %s", cause.line, cause.text);
    return take(root, sightings, err);
}

fv_status fv_sightings_load(const char *map, fv_sightings *sightings, fv_error *err) {
    const char *name = fv_run_file_name(FV_RUN_SIGHTINGS), *map_name = fv_path_name(map);
    bool folder = fv_is_folder(map);
    if (!folder && strcmp(map_name, fv_run_file_name(FV_RUN_MAP)) != 0) return FV_OK;
    FV_OWNED char *path =
        folder ? fv_path_join(map, name) : fv_format("%.*s%s", (int)(map_name - map), map, name);
    if (!path) return fv_out_of_memory(err);
    if (access(path, F_OK) != 0) return FV_OK;
    FV_SCOPED(fv_bytes_free) fv_bytes text = {0};
    FV_TRY(fv_file_read(path, MAX_BYTES, &text, err));
    fv_error cause;
    fv_status status = fv_sightings_parse(&text, sightings, &cause);
    if (status == FV_OK) return FV_OK;
    return fv_fail(err, status, "%s: %s; mend it, or remove it to use the map alone", path,
                   cause.message);
}

bool fv_sightings_find(const fv_sightings *sightings, const char *name, fv_point3 *position,
                       const char **date) {
    const char *unwanted;
    json_t *sighting = json_object_get(sightings->by_name, name);
    return sighting && unpack(sighting, position, date ? date : &unwanted);
}

fv_status fv_sightings_note(fv_sightings *sightings, const char *name, fv_point3 position,
                            time_t when, fv_error *err) {
    char date[32];
    strftime(date, sizeof date, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&when, &(struct tm){0}));
    if (!sightings->by_name) sightings->by_name = json_object();
    json_t *sighting = json_pack("{so ss}", "position", fv_json_point3(position), "seen", date);
    if (json_object_set_new(sightings->by_name, name, sighting) != 0) return fv_out_of_memory(err);
    return FV_OK;
}

fv_status fv_sightings_save(const char *path, const fv_sightings *sightings, fv_error *err) {
    json_t *objects = sightings->by_name ? json_incref(sightings->by_name) : json_object();
    json_auto_t *root = json_pack("{si so}", "format", FORMAT, "objects", objects);
    return root ? fv_json_save(path, root, err) : fv_out_of_memory(err);
}

void fv_sightings_free(fv_sightings *sightings) {
    json_decref(sightings->by_name);
    *sightings = (fv_sightings){0};
}
