#include "glance.h"

#include "json.h"

#include <fovea/search_job.h>

#include <stdio.h>
#include <stdlib.h>

enum { JPEG_QUALITY = 80 };

static void draw_map(web_glance *glance, const fv_search_view *view) {
    char *svg;
    size_t size;
    FILE *out = open_memstream(&svg, &size);
    if (!out) return;
    bool drawn = fv_search_draw(view, out, NULL) == FV_OK;
    drawn &= fclose(out) == 0;
    free(drawn ? glance->map : svg);
    if (!drawn) return;
    glance->map = svg;
    glance->map_size = size;
}

static json_t *keep_photo(web_glance *glance, size_t place, const fv_search_photo *photo) {
    web_photo *kept = &glance->photos[place];
    if (!photo->picture.pixels) return json_null();
    if (!kept->jpeg.data || kept->time != photo->time || kept->box.x != photo->box.x ||
        kept->box.y != photo->box.y) {
        fv_jpeg_free(&kept->jpeg);
        *kept = (web_photo){.time = photo->time, .box = photo->box, .version = glance->version};
        if (fv_photo_encode(&photo->picture, JPEG_QUALITY, &kept->jpeg, NULL) != FV_OK)
            return json_null();
    }
    return json_pack("{sI sI si si so}", "photo", (json_int_t)place, "version", kept->version,
                     "width", photo->picture.width, "height", photo->picture.height, "box",
                     photo->box.w > 0 ? web_json_box(photo->box) : json_null());
}

static json_t *describe_guess(web_glance *glance, size_t index, const fv_search_object *object) {
    fv_point3 at = object->position;
    json_t *position = object->thing == FV_SEARCH_NONE
                           ? json_null()
                           : json_pack("[ooo]", web_json_number(at.x), web_json_number(at.y),
                                       web_json_number(at.z));
    return json_pack("{so sb so so so}", "object", web_json_text(object->name), "found",
                     object->found, "score", web_json_number(object->score), "position", position,
                     "picture", keep_photo(glance, WEB_FIRST_GUESS + index, &object->photo));
}

void web_glance_update(web_glance *glance, const fv_search_view *view) {
    glance->version++;
    draw_map(glance, view);
    json_t *guesses = json_array();
    for (size_t i = 0; i < view->object_count; i++)
        json_array_append_new(guesses, describe_guess(glance, i, &view->objects[i]));
    json_decref(glance->summary);
    glance->summary = json_pack(
        "{sI ss so so so so so so so}", "version", glance->version, "phase",
        fv_search_phase_name(view->phase), "time", web_json_number(view->time), "distance",
        web_json_number(view->distance), "area", web_json_number(view->area), "covered",
        web_json_number(view->covered), "wide", keep_photo(glance, WEB_WIDE_PHOTO, &view->wide),
        "close", keep_photo(glance, WEB_CLOSE_PHOTO, &view->close), "guesses", guesses);
}

void web_glance_free(web_glance *glance) {
    json_decref(glance->summary);
    free(glance->map);
    for (size_t i = 0; i < sizeof glance->photos / sizeof *glance->photos; i++)
        fv_jpeg_free(&glance->photos[i].jpeg);
    *glance = (web_glance){0};
}
