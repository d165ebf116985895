#include "jobs/search/outcome.h"

#include "base/box.h"
#include "io/file.h"
#include "jobs/map_picture.h"
#include "jobs/search/events.h"
#include "jobs/search/photos.h"
#include "memory/name.h"

#include <fovea/photo.h>

#include <stdlib.h>

static bool has_guess(const fv_search_object *object) {
    return !object->found && object->thing != FV_SEARCH_NONE;
}

/* A guess goes in a folder of its own, so that nobody takes it for a find. */
static char *photo_path(const fv_run_folder *folder, const fv_search_object *object) {
    return fv_format("%s/%s%s.jpg", folder->paths[FV_RUN_PHOTOS],
                     object->found ? "" : "unverified/", fv_name_to_file(object->name).text);
}

static void describe_object(const fv_search_object *object, const fv_run_folder *folder,
                            fv_reply *reply) {
    FV_SCOPED(fv_reply_free) fv_reply entry = {0};
    fv_reply_set(&entry, "object", fv_json_text(object->name));
    fv_reply_set(&entry, "position", fv_json_point3(object->position));
    fv_reply_set(&entry, "score", fv_json_score(object->score));
    fv_reply_set(&entry, "verified", json_boolean(object->found));
    if (object->found) fv_reply_set(&entry, "time", fv_json_number(object->time, 1));
    if (folder && object->photo.picture.pixels) {
        FV_OWNED char *path = photo_path(folder, object);
        fv_reply_set(&entry, "photo", path ? fv_json_text(path) : NULL);
        fv_reply_set(&entry, "box", fv_json_box(object->photo.box));
    }
    reply->incomplete |= entry.incomplete;
    fv_reply_append(reply, object->found ? "found" : "guesses", json_incref(entry.json));
}

static void describe_objects(const fv_search_view *view, const fv_run_folder *folder,
                             fv_reply *reply) {
    fv_reply_set(reply, "found", json_array());
    fv_reply_set(reply, "missing", json_array());
    fv_reply_set(reply, "guesses", json_array());
    for (size_t i = 0; i < view->object_count; i++) {
        const fv_search_object *object = &view->objects[i];
        fv_point3 at = object->position;
        fv_reply_say(reply, "\n  %-10s %s", object->found ? "found" : "missing", object->name);
        if (!object->found) fv_reply_append(reply, "missing", fv_json_text(object->name));
        if (has_guess(object)) fv_reply_say(reply, "; the best guess, unverified, is");
        if (!object->found && !has_guess(object)) continue;
        fv_reply_say(reply, " at %.2f,%.2f,%.2f (score %.2f)", at.x, at.y, at.z, object->score);
        describe_object(object, folder, reply);
    }
}

static void describe_errand(fv_reply *reply, const char *key, bool done) {
    fv_reply_set(reply, key, json_boolean(done));
    fv_reply_say(reply, "\n  %-10s %s", key, done ? "yes" : "no");
}

void fv_outcome_describe(const fv_search_outcome *outcome, const fv_run_folder *folder,
                         fv_reply *reply) {
    const fv_search_view *view = &outcome->view;
    fv_reply_set(reply, "event", json_string("done"));
    fv_reply_set(reply, "reason", json_string(fv_search_end_name(view->end)));
    fv_reply_set(reply, "time", fv_json_number(view->time, 1));
    fv_reply_set(reply, "distance", fv_json_number(view->distance, 2));
    fv_reply_set(reply, "collisions", fv_json_count(outcome->collisions));
    fv_reply_set(reply, "area", fv_json_number(view->area, 1));
    fv_reply_set(reply, "covered", fv_json_number(view->covered, 3));
    fv_reply_set(reply, "looks", fv_json_count(view->look_count));
    if (outcome->failure) fv_reply_set(reply, "error", fv_json_text(outcome->failure));
    if (view->object_count)
        fv_reply_say(reply, "\nFound %zu of %zu", fv_search_found_count(view), view->object_count);
    else
        fv_reply_say(reply, "\nCollected views");
    fv_reply_say(reply, " in %.0f s and %.0f m of driving; %s.", view->time, view->distance,
                 fv_search_end_words(view->end));
    describe_objects(view, folder, reply);
    fv_reply_say(reply,
                 "\n  searched   %.0f%% of %.0f m², with %zu close look%s and %zu collision%s",
                 100 * view->covered, view->area, view->look_count, fv_plural(view->look_count),
                 outcome->collisions, fv_plural(outcome->collisions));
    if (outcome->request->approach) describe_errand(reply, "approached", view->approached);
    if (outcome->request->return_home) describe_errand(reply, "home", view->home);
    if (outcome->request->collect) fv_reply_set(reply, "collected", json_array());
    for (size_t i = 0; i < outcome->gains->count; i++)
        fv_reply_append(reply, "collected", fv_json_gain(view, &outcome->gains->items[i]));
    if (!folder) return;
    fv_reply_set(reply, "sightings", fv_json_text(folder->paths[FV_RUN_SIGHTINGS]));
    fv_reply_set(reply, "page", fv_json_text(folder->paths[FV_RUN_PAGE]));
}

static fv_status save_photo(const fv_search_object *object, const fv_run_folder *folder,
                            fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_OWNED char *path = photo_path(folder, object);
    if (!path) return fv_out_of_memory(err);
    FV_TRY(fv_object_photo(object, &picture, err));
    FV_TRY(fv_make_parent_folders(path, err));
    return fv_photo_write(path, &picture, err);
}

static fv_status save_drawing(const fv_search_view *view, const char *path, fv_error *err) {
    const float radius = 7;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    FV_TRY(fv_map_picture(view->map, view->path, view->path_count, &picture, err));
    for (size_t i = 0; i < view->object_count; i++) {
        const fv_search_object *object = &view->objects[i];
        if (!object->found) continue;
        fv_point2 at = {object->position.x, object->position.y};
        fv_box box = fv_box_pad(fv_map_pixel(view->map, &picture, at), radius);
        fv_sketch_mark(&sketch, &picture, box, FV_FOUND_COLOUR, false, object->name);
    }
    FV_TRY(fv_sketch_paint(&sketch, NULL, &picture, err));
    return fv_photo_write(path, &picture, err);
}

static fv_status save_page(const fv_search_outcome *outcome, const char *path, fv_error *err) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return fv_out_of_memory(err);
    fv_status status = fv_outcome_page(outcome, out, err);
    if (fclose(out) != 0 && status == FV_OK) status = fv_out_of_memory(err);
    if (status == FV_OK) status = fv_file_write(path, &(fv_bytes){(uint8_t *)text, size}, err);
    free(text);
    return status;
}

fv_status fv_outcome_save_pictures(const fv_search_outcome *outcome, const fv_run_folder *folder,
                                   fv_error *err) {
    const fv_search_view *view = &outcome->view;
    FV_TRY(save_page(outcome, folder->paths[FV_RUN_PAGE], err));
    for (size_t i = 0; i < view->object_count; i++)
        if (view->objects[i].photo.picture.pixels)
            FV_TRY(save_photo(&view->objects[i], folder, err));
    return save_drawing(view, folder->paths[FV_RUN_DRAWING], err);
}
