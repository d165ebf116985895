/* New or known, then learn or vote: paper A, II-D to II-F. */
#include "base/alloc.h"
#include "base/maths.h"
#include "memory/views.h"
#include "watch/light.h"

#include <fovea/watch.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define UNNAMED_PREFIX "object-"

enum { MAX_NUMBER_DIGITS = 9 };

struct fv_watcher {
    fv_memory *memory;
    fv_watcher_options options;
    fv_recognizer *recognizer; /* NULL while the memory is empty. */
    uint64_t digest;           /* Of the memory that it was made from. */
    int unnamed;
    long last_number;
};

fv_watcher_options fv_watcher_defaults(void) {
    return (fv_watcher_options){.recognition = fv_recognition_defaults(),
                                .learn = true,
                                .sure = 0.9f,
                                .most_views = 60,
                                .most_unnamed = 100};
}

/* 0 unless the name is one that Fovea gave. */
static long number_of(const char *name) {
    if (strncmp(name, UNNAMED_PREFIX, strlen(UNNAMED_PREFIX)) != 0) return 0;
    const char *digits = name + strlen(UNNAMED_PREFIX);
    size_t count = strspn(digits, "0123456789");
    return count <= MAX_NUMBER_DIGITS && !digits[count] ? strtol(digits, NULL, 10) : 0;
}

static fv_status read_catalogue(fv_watcher *watcher, fv_catalogue *catalogue, fv_error *err) {
    FV_TRY(fv_memory_begin_reading(watcher->memory, err));
    fv_status status = fv_memory_catalogue(watcher->memory, catalogue, err);
    fv_memory_end_reading(watcher->memory);
    FV_TRY(status);
    watcher->unnamed = 0;
    for (size_t i = 0; i < catalogue->object_count; i++) {
        long number = number_of(catalogue->names[i]);
        watcher->unnamed += number > 0;
        watcher->last_number = FV_MAX(watcher->last_number, number);
    }
    return FV_OK;
}

static void drop_recognizer(fv_watcher *watcher) {
    if (watcher->recognizer) fv_recognizer_destroy(watcher->recognizer);
    watcher->recognizer = NULL;
}

static fv_status catch_up(fv_watcher *watcher, fv_error *err) {
    FV_SCOPED(fv_catalogue_free) fv_catalogue catalogue = {0};
    FV_TRY(read_catalogue(watcher, &catalogue, err));
    if (watcher->recognizer && catalogue.digest == watcher->digest) return FV_OK;
    drop_recognizer(watcher);
    watcher->digest = catalogue.digest;
    if (catalogue.object_count == 0) return FV_OK;
    return fv_recognizer_create(watcher->memory, &watcher->options.recognition,
                                &watcher->recognizer, err);
}

fv_status fv_watcher_create(fv_memory *memory, const fv_watcher_options *options,
                            fv_watcher **watcher, fv_error *err) {
    *watcher = NULL;
    fv_watcher *made = fv_alloc(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    *made = (fv_watcher){.memory = memory, .options = *options};
    fv_status status = catch_up(made, err);
    if (status == FV_OK)
        *watcher = made;
    else
        fv_watcher_destroy(made);
    return status;
}

static fv_status learn_new(fv_watcher *watcher, const fv_lesson *lesson, fv_watch_event *event,
                           fv_error *err) {
    if (!watcher->options.learn || watcher->unnamed >= watcher->options.most_unnamed) {
        event->outcome = watcher->options.learn ? FV_WATCH_FULL : FV_WATCH_UNKNOWN;
        return FV_OK;
    }
    event->outcome = FV_WATCH_LEARNED;
    snprintf(event->object, sizeof event->object, UNNAMED_PREFIX "%ld", ++watcher->last_number);
    FV_TRY(fv_lesson_teach(lesson, watcher->memory, event->object, &event->views, err));
    event->added = event->views;
    return FV_OK;
}

/* The paper never adds to a known object. Doing so on a wrong match would make the next wrong
 * match likelier, so it takes a sure one. */
static fv_status improve_known(fv_watcher *watcher, fv_lesson *lesson, fv_watch_event *event,
                               fv_error *err) {
    const fv_watcher_options *options = &watcher->options;
    FV_TRY(fv_memory_count_views(watcher->memory, event->object, &event->views, err));
    if (!options->learn || options->recognition.method == FV_METHOD_PAPER ||
        event->score < options->sure || *event->rival || (int)event->views >= options->most_views)
        return FV_OK;
    size_t lacked, before = event->views;
    FV_TRY(fv_lesson_keep_new_views(lesson, watcher->recognizer, event->object, &lacked, err));
    if (lacked) FV_TRY(fv_lesson_teach(lesson, watcher->memory, event->object, &event->views, err));
    event->added = event->views > before ? event->views - before : 0;
    return FV_OK;
}

static void copy_name(char name[FV_NAME_MAX + 1], const char *from) {
    snprintf(name, FV_NAME_MAX + 1, "%s", from ? from : "");
}

static fv_status judge(fv_watcher *watcher, const fv_shown *shown, fv_lesson **lesson,
                       fv_watch_event *event, fv_error *err) {
    FV_TRY(catch_up(watcher, err));
    fv_answer answer;
    FV_TRY(fv_recognize_in_light(watcher->recognizer, &watcher->options.recognition, shown, lesson,
                                 &answer, err));
    copy_name(event->object, answer.object);
    copy_name(event->best, answer.best);
    copy_name(event->rival, answer.rival);
    event->score = answer.score;
    return answer.object ? improve_known(watcher, *lesson, event, err)
                         : learn_new(watcher, *lesson, event, err);
}

fv_status fv_watcher_decide(fv_watcher *watcher, const fv_shown *shown, fv_watch_event *event,
                            fv_error *err) {
    *event = (fv_watch_event){.outcome = FV_WATCH_RECOGNIZED};
    fv_lesson *lesson = NULL;
    fv_status status = judge(watcher, shown, &lesson, event, err);
    fv_lesson_destroy(lesson);
    return status;
}

void fv_watcher_destroy(fv_watcher *watcher) {
    if (watcher) drop_recognizer(watcher);
    fv_free(watcher);
}
