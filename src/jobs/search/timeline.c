/* Paper B's Fig. 9: for each object, whether the thing that ranked first was the right one, picture
 * by picture. The paper judged that by eye. Here the right thing is the one that was verified. */
#include "base/maths.h"
#include "jobs/search/events.h"
#include "jobs/search/markup.h"
#include "jobs/search/outcome.h"

#include <fovea/search_job.h>

enum { TICKS = 4 };

/* The style of one look's slice in a row, or NULL to leave it empty. */
typedef const char *(*slice_style)(const fv_search_view *view, const fv_search_look *look,
                                   size_t object);

static const char *behaviour_style(const fv_search_view *view, const fv_search_look *look,
                                   size_t object) {
    (void)view, (void)object;
    return fv_search_phase_name(look->phase);
}

static const char *subject_style(const fv_search_view *view, const fv_search_look *look,
                                 size_t object) {
    (void)object;
    return look->thing != FV_SEARCH_NONE && view->things[look->thing].verified ? "right" : NULL;
}

static const char *guess_style(const fv_search_view *view, const fv_search_look *look,
                               size_t object) {
    const fv_search_object *sought = &view->objects[object];
    if (look->guesses[object] == FV_SEARCH_NONE) return NULL;
    if (look->guesses[object] != sought->thing) return "other";
    return sought->found ? "right" : "doubt";
}

static void open_row(const fv_search_view *view, const char *label, FILE *out) {
    fputs("<div class='label'>", out);
    fv_markup_text(out, label);
    fprintf(out, "</div><svg viewBox='0 0 %zu 1' preserveAspectRatio='none' aria-hidden='true'>",
            view->look_count);
}

static void draw_slices(const fv_search_view *view, slice_style style_of, size_t object,
                        FILE *out) {
    for (size_t first = 0, end; first < view->look_count; first = end) {
        const char *style = style_of(view, &view->looks[first], object);
        for (end = first + 1; end < view->look_count; end++)
            if (style_of(view, &view->looks[end], object) != style) break;
        if (style)
            fprintf(out, "<rect class='%s' x='%zu' width='%zu' height='1'/>", style, first,
                    end - first);
    }
}

static void mark_find(const fv_search_view *view, const fv_search_object *object, FILE *out) {
    size_t look = view->look_count - 1;
    while (look > 0 &&
           (view->looks[look].time > object->time || view->looks[look].thing != object->thing))
        look--;
    fprintf(out, "<path class='verified' d='M%zu.5 0v1'/>", look);
}

static void draw_axis(const fv_search_view *view, FILE *out) {
    size_t ticks = FV_MIN(TICKS, view->look_count - 1);
    fputs("<div class='label axis'>picture · time</div><div class='axis ticks'>", out);
    for (size_t tick = 0; tick <= ticks; tick++) {
        size_t look = ticks ? tick * (view->look_count - 1) / ticks : 0;
        fprintf(out, "<span>%zu<br>%s</span>", look + 1,
                fv_clock_words(view->looks[look].time).text);
    }
    fputs("</div>", out);
}

static void draw_legend(const fv_search_view *view, FILE *out) {
    bool used[FV_SEARCH_OVER + 1] = {0};
    for (size_t i = 0; i < view->look_count; i++) used[view->looks[i].phase] = true;
    fputs("<ul class='legend'><li><i class='right'></i>the verified thing ranks first"
          "<li><i class='doubt'></i>the unverified guess does"
          "<li><i class='other'></i>something else does"
          "<li><i class='verified'></i>verified here</ul><ul class='legend'>",
          out);
    for (fv_search_phase phase = 0; phase < FV_SEARCH_OVER; phase++)
        if (used[phase])
            fprintf(out, "<li><i class='%s'></i>%s", fv_search_phase_name(phase),
                    fv_search_phase_words(phase));
    fputs("</ul>", out);
}

void fv_outcome_timeline(const fv_search_view *view, FILE *out) {
    if (view->look_count == 0) {
        fputs("<p class='note'>The robot took no close picture.</p>", out);
        return;
    }
    fputs("<div class='timeline'>", out);
    open_row(view, "Behaviour", out);
    draw_slices(view, behaviour_style, 0, out);
    fputs("</svg>", out);
    open_row(view, "A find in view", out);
    draw_slices(view, subject_style, 0, out);
    fputs("</svg><hr>", out);
    for (size_t i = 0; i < view->object_count; i++) {
        open_row(view, view->objects[i].name, out);
        draw_slices(view, guess_style, i, out);
        if (view->objects[i].found) mark_find(view, &view->objects[i], out);
        fputs("</svg>", out);
    }
    draw_axis(view, out);
    fputs("</div>", out);
    draw_legend(view, out);
}
