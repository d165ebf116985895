/* When a showing starts and ends. */
#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "pursuit/tracker.h"
#include "segment/segment.h"
#include "watch/following.h"

/* Seconds: without motion before another thing may take over, of motion that give a fair choice of
 * views, and the most that a gap between two frames counts for. */
static const double IDLE = 0.3, AMPLE = 4, LONGEST_STEP = 0.5;
/* What is this many times as large takes over at once: a trembling leaf must not hold attention. */
static const float FAR_LARGER = 4;
/* The likeness of colours from which a thing is the one that was lost. */
static const float SAME_AGAIN = 0.7f;

struct fv_observer {
    fv_observer_options options;
    fv_image size; /* Has no pixels. */
    double time;
    fv_senses senses;
    fv_following following;

    fv_album ended;
    fv_example views[FV_MAX_SHOWN_VIEWS];
    fv_box boxes[FV_MAX_SHOWN_VIEWS];
    fv_shown shown;
};

fv_observer_options fv_observer_defaults(void) {
    return (fv_observer_options){.attention_frames = 5, .views = 10, .patience = 2};
}

fv_status fv_observer_create(const fv_observer_options *options, fv_observer **observer,
                             fv_error *err) {
    *observer = NULL;
    if (options->attention_frames < 1 || options->attention_frames > FV_MAX_ATTENTION_FRAMES ||
        options->views < 1 || options->views > FV_MAX_SHOWN_VIEWS || !(options->patience > 0))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "attention takes 1 to %d frames, a showing 1 to %d views, and the patience "
                       "must be above 0",
                       FV_MAX_ATTENTION_FRAMES, FV_MAX_SHOWN_VIEWS);
    fv_observer *made = *observer = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    made->options = *options;
    made->senses.method = options->method;
    made->senses.in_place = options->in_place;
    made->senses.span = options->attention_frames;
    return FV_OK;
}

static void describe_showing(fv_observer *observer, const fv_following *following) {
    fv_album_choose(&observer->ended);
    for (size_t i = 0; i < observer->ended.count; i++) {
        const fv_album_view *view = &observer->ended.views[i];
        observer->views[i] = view->mask.pixels
                                 ? (fv_example){.picture = &view->picture, .mask = &view->mask}
                                 : (fv_example){.picture = &view->picture, .box = view->box};
        observer->boxes[i] = view->in_frame;
    }
    observer->shown =
        (fv_shown){observer->views,        observer->boxes,       observer->ended.count,
                   following->first_frame, following->last_frame, following->moving_seconds,
                   following->white};
}

const fv_shown *fv_observer_finish(fv_observer *observer) {
    fv_following *following = &observer->following;
    fv_album *album = following->tracker ? fv_following_album(following, &observer->senses) : NULL;
    if (album) {
        fv_album_free(&observer->ended);
        observer->ended = *album;
        *album = (fv_album){0};
        describe_showing(observer, following);
    }
    fv_following_free(following);
    return album ? &observer->shown : NULL;
}

static fv_status seat(fv_observer *observer, const fv_video_frame *frame, fv_box box,
                      fv_error *err) {
    fv_following *following = &observer->following;
    following->outlined.wanted = following->boxed.wanted = (size_t)observer->options.views;
    return fv_following_seat(following, &observer->senses, frame, box, err);
}

static bool may_turn_away(const fv_observer *observer) {
    const fv_following *following = &observer->following;
    if (!following->tracker) return true;
    if (following->pointed) return false;
    if (observer->senses.backdrop.camera_moves)
        return observer->time - following->last_seen > fmin(observer->options.patience, AMPLE) / 2;
    return observer->time - following->last_moved > IDLE ||
           (observer->options.method != FV_METHOD_PAPER && !following->filmed &&
            fv_box_area(observer->senses.stirring) > FAR_LARGER * fv_box_area(following->box));
}

/* What moves now is the same object again, if that was out of sight and had these colours. */
static fv_status turn_to_what_stirs(fv_observer *observer, const fv_video_frame *frame,
                                    fv_box followed, const fv_shown **shown, fv_error *err) {
    fv_following *following = &observer->following;
    fv_box chosen;
    FV_TRY(fv_senses_choose(&observer->senses, followed, &chosen, err));
    if (fv_box_area(chosen) == 0) return FV_OK;
    if (following->tracker &&
        (following->last_seen == observer->time ||
         fv_following_likeness(following, fv_senses_examine(&observer->senses, chosen).outline) <
             SAME_AGAIN))
        *shown = fv_observer_finish(observer);
    return seat(observer, frame, fv_box_between(chosen, observer->senses.recent, &frame->picture),
                err);
}

typedef struct {
    fv_observer *observer;
    const fv_image *picture;
    float seconds;
    fv_box followed;
} looking;

static fv_status sense_or_track(void *context, size_t index, fv_error *err) {
    const looking *work = context;
    fv_following *following = &work->observer->following;
    if (index == 1)
        return fv_tracker_update(following->tracker, work->picture, &following->track, err);
    return fv_senses_add(&work->observer->senses, work->picture, work->seconds, work->followed,
                         err);
}

static fv_status follow(fv_observer *observer, const fv_video_frame *frame, float seconds,
                        const fv_shown **shown, fv_error *err) {
    fv_following *following = &observer->following;
    fv_senses *senses = &observer->senses;
    bool was_seen = following->tracker && observer->time - following->last_seen <= IDLE;
    fv_box followed = was_seen ? following->box : (fv_box){0};
    bool is_first = !senses->recent->pixels;
    looking work = {observer, &frame->picture, seconds, followed};
    FV_TRY(fv_parallel_try(following->tracker ? 2 : 1, sense_or_track, &work, err));
    if (is_first && fv_box_area(observer->options.box) != 0) {
        following->pointed = true;
        return seat(observer, frame, observer->options.box, err);
    }
    if (following->tracker) {
        FV_TRY(fv_following_step(following, senses, frame, seconds, err));
        if (fv_following_is_over(following, senses, frame->time, observer->options.patience)) {
            *shown = fv_observer_finish(observer);
            return FV_OK;
        }
    }
    if (!fv_senses_stirred(senses) || !may_turn_away(observer)) return FV_OK;
    return turn_to_what_stirs(observer, frame, followed, shown, err);
}

fv_status fv_observer_step(fv_observer *observer, const fv_video_frame *frame,
                           fv_observation *observation, fv_error *err) {
    *observation = (fv_observation){0};
    bool is_first = observer->size.width == 0;
    FV_TRY(fv_check_next_frame(&frame->picture, &observer->size, err));
    if (!isfinite(frame->time) || (!is_first && frame->time < observer->time))
        return fv_fail(err, FV_ERR_ARGUMENT, "a frame's time must be a number, and never go back");
    float seconds = is_first ? 0 : (float)fmin(frame->time - observer->time, LONGEST_STEP);
    observer->time = frame->time;
    FV_TRY(follow(observer, frame, seconds, &observation->shown, err));

    fv_following *following = &observer->following;
    if (!following->tracker) return FV_OK;
    observation->track = following->track;
    observation->track.held &= frame->time - following->last_seen <= IDLE;
    const fv_album *album = fv_following_album(following, &observer->senses);
    observation->enough =
        album && album->count > album->wanted && following->moving_seconds >= AMPLE;
    return FV_OK;
}

fv_status fv_observer_preview(fv_observer *observer, fv_preview *preview, fv_error *err) {
    *preview = (fv_preview){0};
    fv_following *following = &observer->following;
    if (!following->tracker) return FV_OK;
    const fv_album *album = fv_following_album(following, &observer->senses);
    if (album) {
        preview->views = FV_MIN(album->count, album->wanted);
        preview->progress = (float)fmin(following->moving_seconds / AMPLE, 1);
    }
    const fv_image *small = observer->senses.recent;
    fv_box box = fv_box_clip(following->box, small->width, small->height);
    if (!following->track.held || observer->time - following->last_seen > IDLE ||
        fminf(box.w, box.h) < 2)
        return FV_OK;
    fv_sensed sensed = fv_senses_examine(&observer->senses, following->box);
    if (sensed.outlined && fv_box_overlap(sensed.outline.box, box) >= FV_USABLE_OVERLAP)
        return fv_image_copy(sensed.outline.mask, &preview->mask, err);
    return fv_segment(&(fv_subject){.picture = small, .box = box}, 1, &preview->mask, err);
}

void fv_observer_destroy(fv_observer *observer) {
    if (!observer) return;
    fv_following_free(&observer->following);
    fv_senses_free(&observer->senses);
    fv_album_free(&observer->ended);
    fv_free(observer);
}
