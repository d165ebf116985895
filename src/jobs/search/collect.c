/* A wrong view under a taught name makes the next wrong one likelier. So each view must be
 * recognised on its own, and surely; the search's word for the thing is not enough, since a chair
 * may have stood in the way. Views far from any taught one are reached in rounds: what one round
 * adds vouches for its neighbours in the next. */
#include "jobs/search/collect.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "image/mask.h"
#include "jobs/job_recognizer.h"
#include "jobs/reply.h"
#include "search/wholeness.h"
#include "segment/segment.h"

#include <stdio.h>
#include <string.h>

enum { ROUNDS = 4 };

/* A thing that scores this share of the naming threshold may be a taught object from a new side.
 * As a provisional object it would take that object's place, so it does not become one. */
static const float resemblance = 0.5f;

typedef struct {
    fv_memory *memory;
    fv_watcher_options options;
    fv_watcher *watcher;
} collector;

/* One thing's views. */
typedef struct {
    const fv_recognition_options *options;
    fv_example examples[FV_MAX_SHOWN_VIEWS];
    fv_box boxes[FV_MAX_SHOWN_VIEWS];
    fv_lesson *lessons[FV_MAX_SHOWN_VIEWS]; /* Each view alone; NULL once it is settled. */
    size_t count;
} candidates;

static void candidates_free(candidates *views) {
    for (size_t i = 0; i < views->count; i++) fv_lesson_destroy(views->lessons[i]);
}

static fv_status is_boxed_whole(const fv_search_photo *photo, bool *whole, fv_error *err) {
    fv_subject subject = {&photo->picture, .box = fv_room_to_run_on(photo->box, &photo->picture)};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_TRY(fv_segment(&subject, 1, &mask, err));
    *whole = !fv_has_run_on(photo->box, fv_mask_box(&mask));
    return FV_OK;
}

static fv_status take_whole_views(const fv_search_collection *collection, candidates *views,
                                  fv_error *err) {
    for (size_t i = 0; i < collection->photo_count && views->count < FV_MAX_SHOWN_VIEWS; i++) {
        const fv_search_photo *photo = &collection->photos[i];
        bool whole;
        FV_TRY(is_boxed_whole(photo, &whole, err));
        if (!whole) continue;
        views->boxes[views->count] = photo->box;
        views->examples[views->count++] = (fv_example){&photo->picture, .box = photo->box};
    }
    return FV_OK;
}

static fv_status prepare_view(void *context, size_t index, fv_error *err) {
    candidates *views = context;
    fv_status status =
        fv_lesson_create(&views->examples[index], 1, views->options, &views->lessons[index], err);
    return status == FV_ERR_ARGUMENT ? FV_OK : status; /* Blank, or too small to learn. */
}

static fv_status offer_view(const collector *work, const fv_recognizer *recognizer,
                            fv_lesson **lesson, fv_gain *gain, fv_error *err) {
    fv_answer answer;
    FV_TRY(fv_recognize_lesson(recognizer, *lesson, &answer, err));
    if (!answer.object || strcmp(answer.object, gain->object) != 0 || answer.rival ||
        answer.score < work->options.sure)
        return FV_OK;
    size_t lacked, before = gain->views;
    FV_TRY(fv_lesson_keep_new_views(*lesson, recognizer, gain->object, &lacked, err));
    if (lacked) FV_TRY(fv_lesson_teach(*lesson, work->memory, gain->object, &gain->views, err));
    gain->added += gain->views > before;
    fv_lesson_destroy(*lesson);
    *lesson = NULL;
    return FV_OK;
}

static fv_status add_sure_views(const collector *work, candidates *views, fv_gain *gain,
                                fv_error *err) {
    FV_TRY(fv_memory_count_views(work->memory, gain->object, &gain->views, err));
    FV_TRY(fv_parallel_try(views->count, prepare_view, views, err));
    for (int round = 0; round < ROUNDS; round++) {
        FV_SCOPED(fv_recognizer_destroy_at) fv_recognizer *recognizer = NULL;
        FV_TRY(fv_recognizer_create(work->memory, views->options, &recognizer, err));
        size_t before = gain->added;
        for (size_t i = 0; i < views->count && (int)gain->views < work->options.most_views; i++)
            if (views->lessons[i])
                FV_TRY(offer_view(work, recognizer, &views->lessons[i], gain, err));
        if (gain->added == before) break;
    }
    return FV_OK;
}

/* It is shown to a watcher, as if by hand. */
static fv_status show_unknown(const collector *work, const candidates *views, fv_watch_event *event,
                              fv_error *err) {
    fv_shown shown = {.views = views->examples, .boxes = views->boxes, .count = views->count};
    fv_status status = fv_watcher_decide(work->watcher, &shown, event, err);
    if (status == FV_ERR_ARGUMENT) *event = (fv_watch_event){.outcome = FV_WATCH_UNKNOWN};
    return status == FV_ERR_ARGUMENT ? FV_OK : status;
}

/* `gain->object` stays empty if nothing came of it. */
static fv_status keep(const collector *work, const fv_search_collection *collection, fv_gain *gain,
                      size_t *turned_away, fv_error *err) {
    FV_SCOPED(candidates_free) candidates views = {.options = &work->options.recognition};
    FV_TRY(take_whole_views(collection, &views, err));
    if (views.count == 0 && !collection->name) return FV_OK;
    fv_watch_event event = {.outcome = FV_WATCH_RECOGNIZED};
    if (!collection->name) FV_TRY(show_unknown(work, &views, &event, err));
    *turned_away += event.outcome == FV_WATCH_FULL;
    if (!collection->name && event.outcome != FV_WATCH_LEARNED && event.score < work->options.sure)
        return FV_OK;
    snprintf(gain->object, sizeof gain->object, "%s",
             collection->name ? collection->name : event.object);
    if (event.outcome == FV_WATCH_RECOGNIZED) return add_sure_views(work, &views, gain, err);
    gain->provisional = true;
    gain->added = gain->views = event.views;
    return FV_OK;
}

/* Named things go first, so that the rest are compared with all that is known of those. */
static fv_status keep_all(const fv_job *job, const collector *work, const fv_search_view *view,
                          fv_gains *gains, fv_error *err) {
    size_t turned_away = 0;
    if (!FV_RESERVE(gains->items, gains->capacity, view->collection_count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < 2 * view->collection_count; i++) {
        const fv_search_collection *collection = &view->collections[i % view->collection_count];
        bool first_pass = i < view->collection_count;
        if (first_pass != (collection->name != NULL)) continue;
        fv_gain gain = {.thing = collection->thing};
        fv_status status = keep(work, collection, &gain, &turned_away, err);
        if (*gain.object && (status == FV_OK || gain.added)) gains->items[gains->count++] = gain;
        FV_TRY(status);
    }
    if (turned_away)
        fv_job_message(job, FV_WARNING,
                       "%zu new thing%s went unlearned, as the memory may hold only %d called "
                       "object-N; rename or forget some, or raise --set unnamed",
                       turned_away, fv_plural(turned_away), work->options.most_unnamed);
    return FV_OK;
}

fv_status fv_collect(const fv_job *job, const fv_settings *settings, fv_memory *memory,
                     const fv_search_view *view, fv_gains *gains, fv_error *err) {
    if (view->collection_count == 0) return FV_OK;
    collector work = {.memory = memory, .options = settings->watcher};
    work.options.recognition = settings->recognition;
    /* The published methods cannot say how sure they are of one view. */
    work.options.recognition.method = FV_METHOD_DEFAULT;
    work.options.recognition.naming_only = true;

    fv_watcher_options sorting = work.options;
    sorting.recognition.threshold *= resemblance;
    sorting.most_views = 0;
    FV_TRY(fv_watcher_create(memory, &sorting, &work.watcher, err));
    fv_memory_begin_group(memory, "search --collect");
    fv_status status = keep_all(job, &work, view, gains, err);
    fv_memory_end_group(memory);
    fv_watcher_destroy(work.watcher);
    return status;
}

void fv_gains_free(fv_gains *gains) {
    fv_free(gains->items);
    *gains = (fv_gains){0};
}
