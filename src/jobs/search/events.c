#include "jobs/search/events.h"

#include "jobs/reply.h"
#include "mapping/pose.h"

#include <fovea/search_job.h>

typedef struct {
    const char *name, *words;
} wording;

static const wording phases[] = {
    [FV_SEARCH_EXPLORING] = {"exploring", "exploring"},
    [FV_SEARCH_COVERING] = {"covering", "looking where the camera has not been"},
    [FV_SEARCH_LOOKING_BACK] = {"looking_back", "looking back at promising things"},
    [FV_SEARCH_RECALLING] = {"recalling", "looking where the objects last were"},
    [FV_SEARCH_COLLECTING] = {"collecting", "collecting views"},
    [FV_SEARCH_APPROACHING] = {"approaching", "driving up to the object"},
    [FV_SEARCH_RETURNING] = {"returning", "driving home"},
    [FV_SEARCH_OVER] = {"over", "over"}};

static const wording endings[] = {
    [FV_SEARCH_UNFINISHED] = {"unfinished", "it is still looking"},
    [FV_SEARCH_ALL_FOUND] = {"all_found", "everything was found"},
    [FV_SEARCH_EXHAUSTED] = {"exhausted", "nothing was left to try"},
    [FV_SEARCH_TIME_LIMIT] = {"time_limit", "the time limit was reached"},
    [FV_SEARCH_STOPPED] = {"stopped", "it was told to stop"},
    [FV_SEARCH_FAILED] = {"failed", "it failed"}};

const char *fv_search_phase_name(fv_search_phase phase) {
    return phases[phase].name;
}

const char *fv_search_phase_words(fv_search_phase phase) {
    return phases[phase].words;
}

const char *fv_search_end_name(fv_search_end end) {
    return endings[end].name;
}

const char *fv_search_end_words(fv_search_end end) {
    return endings[end].words;
}

fv_clock_text fv_clock_words(double seconds) {
    const long minute = 60, hour = 3600, whole = lround(seconds);
    fv_clock_text clock;
    if (whole < hour)
        snprintf(clock.text, sizeof clock.text, "%ld:%02ld", whole / minute, whole % minute);
    else
        snprintf(clock.text, sizeof clock.text, "%ld:%02ld:%02ld", whole / hour,
                 whole % hour / minute, whole % minute);
    return clock;
}

size_t fv_search_found_count(const fv_search_view *view) {
    size_t found = 0;
    for (size_t i = 0; i < view->object_count; i++) found += view->objects[i].found;
    return found;
}

static void begin_event(fv_reply *reply, const char *kind, double time, fv_search_phase phase) {
    fv_reply_set(reply, "event", json_string(kind));
    fv_reply_set(reply, "time", fv_json_number(time, 1));
    fv_reply_set(reply, "phase", json_string(phases[phase].name));
}

void fv_tell_search_event(const fv_job *job, char *const *names, const fv_search_event *event) {
    static const char *const kinds[] = {[FV_SEARCH_EVENT_PHASE] = "phase",
                                        [FV_SEARCH_EVENT_FOUND] = "found",
                                        [FV_SEARCH_EVENT_LOOK] = "look"};
    if (event->kind == FV_SEARCH_EVENT_PHASE && event->phase == FV_SEARCH_OVER) return;
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_clock_text clock = fv_clock_words(event->time);
    begin_event(&reply, kinds[event->kind], event->time, event->phase);
    if (event->kind == FV_SEARCH_EVENT_PHASE) {
        fv_reply_say(&reply, "%6s  %s", clock.text, phases[event->phase].words);
    } else {
        const char *name = event->object == FV_SEARCH_NONE ? NULL : names[event->object];
        fv_point3 at = event->position;
        fv_reply_set(&reply, "object", fv_json_text(name));
        fv_reply_set(&reply, "position", fv_json_point3(at));
        fv_reply_set(&reply, "score", fv_json_score(event->score));
        if (event->kind == FV_SEARCH_EVENT_FOUND)
            fv_reply_say(&reply, "%6s  found %s at %.2f,%.2f,%.2f", clock.text, name, at.x, at.y,
                         at.z);
    }
    fv_reply_send(job, &reply, NULL);
}

void fv_tell_search_progress(const fv_job *job, const fv_search_view *view) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    size_t found = fv_search_found_count(view);
    begin_event(&reply, "progress", view->time, view->phase);
    fv_reply_set(&reply, "position", fv_json_point2(fv_pose2_position(view->pose)));
    fv_reply_set(&reply, "area", fv_json_number(view->area, 1));
    fv_reply_set(&reply, "covered", fv_json_number(view->covered, 3));
    fv_reply_set(&reply, "found", fv_json_count(found));
    fv_reply_say(&reply, "%6s  at %.1f,%.1f; seen %.0f%% of %.0f m²",
                 fv_clock_words(view->time).text, view->pose.x, view->pose.y, 100 * view->covered,
                 view->area);
    if (view->object_count) fv_reply_say(&reply, ", found %zu of %zu", found, view->object_count);
    fv_reply_send(job, &reply, NULL);
}

json_t *fv_json_gain(const fv_search_view *view, const fv_gain *gain) {
    return json_pack("{ss so so sb so}", "object", gain->object, "added",
                     fv_json_count(gain->added), "views", fv_json_count(gain->views), "provisional",
                     gain->provisional, "position",
                     fv_json_point3(view->things[gain->thing].position));
}

void fv_tell_gain(const fv_job *job, const fv_search_view *view, const fv_gain *gain) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string("collected"));
    reply.incomplete |= json_object_update_new(reply.json, fv_json_gain(view, gain)) != 0;
    fv_reply_say(&reply, "%6s  ", fv_clock_words(view->time).text);
    if (gain->provisional)
        fv_reply_say(&reply, "learned %s, a provisional object, from %zu view%s", gain->object,
                     gain->added, fv_plural(gain->added));
    else
        fv_reply_say(&reply, "%s gained %zu view%s, and has %zu", gain->object, gain->added,
                     fv_plural(gain->added), gain->views);
    fv_reply_send(job, &reply, NULL);
}
