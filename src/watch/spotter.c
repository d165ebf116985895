/* Full searches now and then, a tracker for each object in between, and ids that last. */
#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "pursuit/tracker.h"

#include <fovea/watch.h>

#include <stdlib.h>
#include <string.h>

enum {
    MAX_TARGETS = 64,
    /* An object is followed through so many searches that miss it: blur and turning hide it from
     * recognition long before they shake off a tracker. */
    MOST_MISSES = 3,
    /* For so many frames an object that is out of sight gets its id back. */
    REMEMBERED_FRAMES = 300,
    HURRY = 3, /* Searches come this many times as often just after a loss. */
};

/* Overlaps with a followed box: from which a detection is of the same thing, and from which it is
 * no reason to start the tracker afresh. */
static const float SAME_THING = 0.3f, SAME_BOX = 0.7f;
static const float LEAST_CONFIDENCE = 0.4f;

typedef struct {
    fv_instance instance;
    fv_tracker *tracker; /* NULL once it is out of sight. */
    bool visible, found;
    int misses, frames_unseen;
    fv_box last_box;
} target;

struct fv_spotter {
    const fv_recognizer *recognizer;
    fv_find_options options;
    int interval, frames_since_search;
    fv_image size; /* Has no pixels. */
    const fv_image *frame;
    int64_t last_id;
    target targets[MAX_TARGETS];
    size_t target_count;
    fv_instance *answers;
    size_t answer_count, answer_capacity;
};

fv_status fv_spotter_create(const fv_recognizer *recognizer, const fv_find_options *options,
                            int interval, fv_spotter **spotter, fv_error *err) {
    *spotter = NULL;
    if (interval < 1) return fv_fail(err, FV_ERR_ARGUMENT, "the interval must be 1 frame or more");
    fv_spotter *made = *spotter = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->recognizer = recognizer;
    if (options) made->options = *options;
    made->interval = made->frames_since_search = interval;
    return FV_OK;
}

static void let_go(target *followed) {
    fv_tracker_destroy(followed->tracker);
    followed->tracker = NULL;
    followed->visible = false;
}

static fv_status follow(void *context, size_t index, fv_error *err) {
    fv_spotter *spotter = context;
    target *followed = &spotter->targets[index];
    followed->visible = followed->found = false;
    if (!followed->tracker) return FV_OK;
    fv_track track;
    FV_TRY(fv_tracker_update(followed->tracker, spotter->frame, &track, err));
    fv_box box = fv_box_clip(track.box, spotter->size.width, spotter->size.height);
    followed->visible = track.held && track.confidence >= LEAST_CONFIDENCE && fv_box_area(box) > 0;
    followed->last_box = followed->instance.detection.box;
    if (followed->visible) followed->instance.detection.box = box;
    return FV_OK;
}

static float steadiness(const target *followed) {
    return fv_box_overlap(followed->last_box, followed->instance.detection.box);
}

/* A tracker that has lost its object may leap to a twin, which has a tracker already. */
static void part_doubles(fv_spotter *spotter) {
    target *end = spotter->targets + spotter->target_count;
    for (target *a = spotter->targets; a < end; a++)
        for (target *b = a + 1; b < end && a->visible; b++) {
            if (!b->visible ||
                fv_box_overlap(a->instance.detection.box, b->instance.detection.box) < SAME_BOX)
                continue;
            target *stray = steadiness(a) < steadiness(b) ? a : b;
            stray->instance.detection.box = stray->last_box;
            let_go(stray);
        }
}

static bool is_due(const fv_spotter *spotter) {
    int wait = spotter->interval;
    for (size_t i = 0; i < spotter->target_count; i++)
        if (!spotter->targets[i].visible && spotter->targets[i].frames_unseen < spotter->interval)
            wait = spotter->interval / HURRY;
    return spotter->frames_since_search >= wait;
}

static float overlap_with(const target *followed, const fv_detection *found) {
    return fv_box_overlap(followed->instance.detection.box, found->box);
}

/* Higher is likelier, and 0 is out of the question. Without `anywhere`, it must be at the place. */
static float fit_of(const target *followed, const fv_detection *found, bool anywhere) {
    if (followed->found || strcmp(followed->instance.detection.object, found->object) != 0)
        return 0;
    float overlap = overlap_with(followed, found);
    if (!anywhere) return followed->frames_unseen == 0 && overlap >= SAME_THING ? overlap : 0;
    /* One that is followed elsewhere, and was found there last time, is another of the kind. */
    if (followed->visible && followed->misses == 0 && followed->tracker) return 0;
    fv_box last = followed->instance.detection.box;
    return 1 / (1 + hypotf(last.x - found->box.x, last.y - found->box.y));
}

static target *best_fit(fv_spotter *spotter, const fv_detection *found, bool anywhere) {
    target *best = NULL;
    float most = 0;
    for (size_t i = 0; i < spotter->target_count; i++) {
        float fit = fit_of(&spotter->targets[i], found, anywhere);
        if (fit <= most) continue;
        most = fit;
        best = &spotter->targets[i];
    }
    return best;
}

static fv_status take_up(fv_spotter *spotter, target *followed, const fv_detection *found,
                         fv_error *err) {
    bool keeps_tracker = followed->visible && overlap_with(followed, found) >= SAME_BOX;
    if (!keeps_tracker) let_go(followed);
    *followed =
        (target){{*found, followed->instance.id}, followed->tracker, true, true, 0, 0, found->box};
    if (keeps_tracker || spotter->interval == 1) return FV_OK;
    /* A box that is too small to follow is searched for again. */
    fv_status status =
        fv_tracker_create(spotter->frame, found->box, FV_METHOD_DEFAULT, &followed->tracker, err);
    return status == FV_ERR_ARGUMENT ? FV_OK : status;
}

static fv_status answer_with(fv_spotter *spotter, fv_instance instance, fv_error *err) {
    if (!FV_RESERVE(spotter->answers, spotter->answer_capacity, spotter->answer_count + 1))
        return fv_out_of_memory(err);
    spotter->answers[spotter->answer_count++] = instance;
    return FV_OK;
}

static target *new_target(fv_spotter *spotter) {
    if (spotter->target_count == MAX_TARGETS) return NULL;
    target *added = &spotter->targets[spotter->target_count++];
    *added = (target){.instance.id = ++spotter->last_id};
    return added;
}

static fv_status place_newcomer(fv_spotter *spotter, const fv_detection *found, fv_error *err) {
    /* What was followed here under another name has been shown to be this. */
    for (size_t i = 0; i < spotter->target_count; i++)
        if (!spotter->targets[i].found && overlap_with(&spotter->targets[i], found) >= SAME_BOX)
            let_go(&spotter->targets[i]);
    target *followed = best_fit(spotter, found, true);
    if (!followed) followed = new_target(spotter);
    if (followed) return take_up(spotter, followed, found, err);
    return answer_with(spotter, (fv_instance){*found, ++spotter->last_id}, err);
}

/* A candidate that is too weak to start on is enough to go on with. */
static fv_status place_candidate(fv_spotter *spotter, const fv_detection *found, fv_error *err) {
    target *followed = best_fit(spotter, found, false);
    if (followed && followed->visible) {
        followed->found = true;
        followed->misses = 0;
        return FV_OK;
    }
    return spotter->options.untrusted ? answer_with(spotter, (fv_instance){*found, 0}, err) : FV_OK;
}

static fv_status search(fv_spotter *spotter, fv_error *err) {
    fv_find_options options = spotter->options;
    options.untrusted = true;
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    FV_TRY(fv_find(spotter->recognizer, spotter->frame, &options, &found, err));
    FV_OWNED bool *placed = fv_alloc_zero(found.count, sizeof *placed);
    if (!placed) return fv_out_of_memory(err);
    /* Those that are where they were followed go first, so that twins do not swap. */
    for (size_t i = 0; i < found.count; i++) {
        target *followed =
            found.items[i].trusted ? best_fit(spotter, &found.items[i], false) : NULL;
        placed[i] = followed != NULL;
        if (followed) FV_TRY(take_up(spotter, followed, &found.items[i], err));
    }
    for (size_t i = 0; i < found.count; i++)
        if (!placed[i])
            FV_TRY((found.items[i].trusted ? place_newcomer
                                           : place_candidate)(spotter, &found.items[i], err));
    for (target *at = spotter->targets; at < spotter->targets + spotter->target_count; at++)
        if (!at->found && ++at->misses > MOST_MISSES) let_go(at);
    return FV_OK;
}

static int best_first(const void *a, const void *b) {
    const fv_instance *first = a, *second = b;
    int order = FV_ORDER(second->detection.score, first->detection.score);
    return order ? order : FV_ORDER(first->id, second->id);
}

static fv_status report_and_forget(fv_spotter *spotter, fv_error *err) {
    for (size_t i = spotter->target_count; i-- > 0;) {
        target *followed = &spotter->targets[i];
        followed->frames_unseen = followed->visible ? 0 : followed->frames_unseen + 1;
        if (followed->visible) FV_TRY(answer_with(spotter, followed->instance, err));
        if (followed->frames_unseen <= REMEMBERED_FRAMES) continue;
        let_go(followed);
        *followed = spotter->targets[--spotter->target_count];
    }
    if (spotter->answer_count)
        qsort(spotter->answers, spotter->answer_count, sizeof *spotter->answers, best_first);
    return FV_OK;
}

fv_status fv_spotter_step(fv_spotter *spotter, const fv_image *frame, fv_instances *instances,
                          fv_error *err) {
    FV_TRY(fv_check_next_frame(frame, &spotter->size, err));
    spotter->frame = frame;
    spotter->answer_count = 0;
    FV_TRY(fv_parallel_try(spotter->target_count, follow, spotter, err));
    part_doubles(spotter);
    bool searched = is_due(spotter);
    if (searched) FV_TRY(search(spotter, err));
    spotter->frames_since_search = searched ? 1 : spotter->frames_since_search + 1;
    FV_TRY(report_and_forget(spotter, err));
    *instances = (fv_instances){spotter->answers, spotter->answer_count, searched};
    return FV_OK;
}

void fv_spotter_destroy(fv_spotter *spotter) {
    if (!spotter) return;
    for (size_t i = 0; i < spotter->target_count; i++) let_go(&spotter->targets[i]);
    fv_free(spotter->answers);
    fv_free(spotter);
}
