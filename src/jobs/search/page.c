/* report.html. page.css gives it its looks. */
#include "base/maths.h"
#include "base/number.h"
#include "jobs/search/events.h"
#include "jobs/search/map_svg.h"
#include "jobs/search/markup.h"
#include "jobs/search/outcome.h"
#include "jobs/search/photos.h"

#include <stdlib.h>

extern const char fv_page_style[];

enum { THINGS_LISTED = 40, ROSE_RADIUS = 15, DATE_LENGTH = 10 };

static const float faintest_likeness = 0.01f;

static void write_headline(const fv_search_view *view, FILE *out) {
    size_t found = fv_search_found_count(view), count = view->object_count;
    if (count == 0)
        fputs("Collected views", out);
    else
        fprintf(out, "Found %zu of %zu object%s", found, count, fv_plural(count));
}

static void write_head(const fv_search_view *view, FILE *out) {
    fputs("<!doctype html>\n<html lang='en'><head><meta charset='utf-8'>"
          "<meta name='viewport' content='width=device-width,initial-scale=1'>"
          "<meta http-equiv='Content-Security-Policy' "
          "content=\"default-src 'none'; img-src data:; style-src 'unsafe-inline'\"><title>",
          out);
    write_headline(view, out);
    fprintf(out, " · Fovea</title><style>%s</style></head><body>\n", fv_page_style);
}

static void write_summary(const fv_search_outcome *outcome, FILE *out) {
    const fv_search_view *view = &outcome->view;
    fprintf(out, "<header><div><p class='eyebrow'>Fovea search report%s</p><h1>",
            outcome->method == FV_METHOD_PAPER ? " · the published method" : "");
    write_headline(view, out);
    fprintf(out, "</h1><p class='note'>The search ended because %s.",
            fv_search_end_words(view->end));
    if (outcome->request->approach)
        fprintf(out, " The robot %s up to an object.",
                view->approached ? "drove" : "did not drive");
    if (outcome->request->return_home)
        fprintf(out, " The robot %s home.", view->home ? "came" : "did not come");
    fprintf(out,
            "</p></div><dl class='figures'><div><dt>robot time<dd>%s</div>"
            "<div><dt>driven<dd>%.0f m</div><div><dt>seen, of %.0f m²<dd>%.0f%%</div>"
            "<div><dt>close looks<dd>%zu</div><div><dt>collisions<dd>%zu</div></dl></header>\n",
            fv_clock_words(view->time).text, view->distance, view->area, 100 * view->covered,
            view->look_count, outcome->collisions);
    if (!outcome->failure) return;
    fputs("<p class='failure'>", out);
    fv_markup_text(out, outcome->failure);
    fputs("</p>\n", out);
}

static void write_position(fv_point3 at, FILE *out) {
    fprintf(out, "<span class='place'>%.2f, %.2f, %.2f</span>", at.x, at.y, at.z);
}

static fv_status write_photo(const fv_search_object *object, FILE *out, fv_error *err) {
    if (!object->photo.picture.pixels) {
        fputs("<div class='photo'><span>Nothing like it was seen</span></div>", out);
        return FV_OK;
    }
    FV_SCOPED(fv_bytes_free) fv_bytes jpeg = {0};
    FV_TRY(fv_object_thumbnail(object, &jpeg, err));
    fprintf(out, "<div class='photo'><img alt='%s ",
            object->found ? "The best photo of" : "An unverified guess at");
    fv_markup_text(out, object->name);
    fputs("' src='", out);
    fv_markup_jpeg(out, &jpeg);
    fprintf(out, "'>%s</div>", object->found ? "" : "<b>Unverified guess</b>");
    return FV_OK;
}

static void write_absence(const fv_search_outcome *outcome, const fv_search_object *object,
                          FILE *out) {
    fprintf(out, "<p><strong>Missing</strong> after %.0f%% of %.0f&nbsp;m² was seen.</p>",
            100 * outcome->view.covered, outcome->view.area);
    if (object->thing != FV_SEARCH_NONE) {
        fputs("<p class='note'>The best guess, at ", out);
        write_position(object->position, out);
        fprintf(out, ", scored %.2f and was not verified.</p>", object->score);
    }
    fv_point3 before;
    const char *when;
    if (!fv_sightings_find(outcome->sightings, object->name, &before, &when)) return;
    char date[DATE_LENGTH + 1];
    snprintf(date, sizeof date, "%s", when);
    fputs("<p class='note'>Last seen at ", out);
    write_position(before, out);
    fputs(*date ? " on " : "", out);
    fv_markup_text(out, date);
    fputs(".</p>", out);
}

static fv_status write_card(const fv_search_outcome *outcome, size_t index, FILE *out,
                            fv_error *err) {
    const fv_search_object *object = &outcome->view.objects[index];
    fprintf(out, "<li class='card%s'>", object->found ? "" : " missing");
    FV_TRY(write_photo(object, out, err));
    fprintf(out, "<div class='words'><h3><span class='badge'>%zu</span><bdi>", index + 1);
    fv_markup_text(out, object->name);
    fputs("</bdi></h3>", out);
    if (object->found) {
        fputs("<p>", out);
        write_position(object->position, out);
        fprintf(out, " m</p><p class='note'>Found at %s, score %.2f</p>",
                fv_clock_words(object->time).text, object->score);
    } else {
        write_absence(outcome, object, out);
    }
    fputs("</div></li>\n", out);
    return FV_OK;
}

static void write_main_map(const fv_search_view *view, FILE *out) {
    fputs("<figure class='panel'>", out);
    fv_search_map_svg(view, FV_LAYER_PATH | FV_LAYER_THINGS | FV_LAYER_OBJECTS,
                      "The map, the path and the objects", out);
    fputs("<figcaption><ul class='legend'><li><i class='dot right'></i>found"
          "<li><i class='dot doubt'></i>unverified guess<li><i class='line'></i>path"
          "<li><i class='dot promising'></i>promising"
          "<li><i class='dot other'></i>other potential objects, with a ray for each view"
          "</ul></figcaption></figure>\n",
          out);
}

static void write_shaded_maps(const fv_search_view *view, FILE *out) {
    fputs("<div class='pair'><section><h2>Camera coverage</h2><figure class='panel'>", out);
    fv_search_map_svg(view, FV_LAYER_COVERAGE | FV_LAYER_PATH, "Camera coverage", out);
    fprintf(out,
            "<figcaption>The stronger the colour, the better the camera saw that floor: %.0f%% "
            "of it in all.</figcaption></figure></section>\n"
            "<section><h2>Viewpoint scores</h2><figure class='panel'>",
            100 * view->covered);
    fv_search_map_svg(view, FV_LAYER_VIEWPOINTS | FV_LAYER_THINGS, "Viewpoint scores", out);
    fputs("<figcaption>The stronger the colour, the more that place would show of promising "
          "things from new sides, at one moment of the "
          "search.</figcaption></figure></section></div>\n",
          out);
}

static void write_gains(const fv_search_outcome *outcome, FILE *out) {
    fputs("<section><h2>Added to the memory</h2><div class='panel scroll'><table><tr><th>Object"
          "<th>New views<th>In all<th>Position",
          out);
    for (size_t i = 0; i < outcome->gains->count; i++) {
        const fv_gain *gain = &outcome->gains->items[i];
        fputs("<tr><td><bdi>", out);
        fv_markup_text(out, gain->object);
        fprintf(out, "</bdi>%s<td>%zu<td>%zu<td>", gain->provisional ? " (provisional)" : "",
                gain->added, gain->views);
        write_position(outcome->view.things[gain->thing].position, out);
    }
    fputs("</table></div></section>\n", out);
}

static void write_thing(const fv_search_view *view, const fv_search_thing *thing, FILE *out) {
    unsigned looks = 0;
    for (int bin = 0; bin < FV_SEARCH_BINS; bin++) looks += thing->views[bin];
    fputs("<tr><td><bdi>", out);
    bool alike = thing->object != FV_SEARCH_NONE && thing->score >= faintest_likeness;
    fv_markup_text(out, alike ? view->objects[thing->object].name : "–");
    fprintf(out, "</bdi><td>%.2f<td>%s<td>", thing->score,
            thing->verified    ? "verified"
            : thing->promising ? "promising"
                               : "");
    write_position(thing->position, out);
    fprintf(out,
            "<td>%.0f cm<td><svg class='rose' viewBox='-16 -16 32 32' aria-hidden='true'>"
            "<circle r='%d'/><path d='",
            100 * thing->size, ROSE_RADIUS);
    fv_bearing_rays_svg(thing, view->map->origin.yaw, ROSE_RADIUS, out);
    fprintf(out, "'/></svg>%u", looks);
}

static int best_first(const void *first, const void *second) {
    const fv_search_thing *a = *(const fv_search_thing *const *)first,
                          *b = *(const fv_search_thing *const *)second;
    if (a->verified != b->verified) return b->verified - a->verified;
    return a->score != b->score ? FV_ORDER(b->score, a->score) : FV_ORDER(a, b);
}

static fv_status write_things(const fv_search_view *view, FILE *out, fv_error *err) {
    size_t count = view->thing_count, listed = FV_MIN(count, THINGS_LISTED);
    FV_OWNED const fv_search_thing **order = fv_alloc(count, sizeof(const fv_search_thing *));
    if (!order) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) order[i] = &view->things[i];
    qsort(order, count, sizeof(const fv_search_thing *), best_first);
    fprintf(out,
            "<section><h2>Potential objects</h2><details class='panel'><summary>%zu thing%s stood "
            "out",
            count, fv_plural(count));
    if (listed < count) fprintf(out, "; these %zu scored highest", listed);
    fputs("</summary><div class='scroll'><table><tr><th>Most like<th>Score<th>State<th>Position"
          "<th>Size<th>Close looks",
          out);
    for (size_t i = 0; i < listed; i++) write_thing(view, order[i], out);
    fputs("</table></div></details></section>\n", out);
    return FV_OK;
}

fv_status fv_outcome_page(const fv_search_outcome *outcome, FILE *out, fv_error *err) {
    FV_USE_DECIMAL_POINT;
    const fv_search_view *view = &outcome->view;
    write_head(view, out);
    write_summary(outcome, out);
    fputs("<main><div class='lead'><ol class='cards'>", out);
    for (size_t i = 0; i < view->object_count; i++) FV_TRY(write_card(outcome, i, out, err));
    fputs("</ol>", out);
    write_main_map(view, out);
    fputs("</div><section><h2>What it believed, picture by picture</h2><div class='panel padded'>",
          out);
    fv_outcome_timeline(view, out);
    fputs("</div></section>\n", out);
    write_shaded_maps(view, out);
    if (outcome->gains->count) write_gains(outcome, out);
    FV_TRY(write_things(view, out, err));
    fputs(
        "</main><footer>Positions are x, y and z of an object's centre, in metres in the frame of "
        "map.yaml. Fovea " FV_VERSION ".</footer></body></html>\n",
        out);
    return ferror(out) ? fv_fail(err, FV_ERR_IO, "cannot write the page") : FV_OK;
}
