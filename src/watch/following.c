#include "watch/following.h"

#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"

enum {
    /* For so many frames the outline may differ from the tracker's box before it wins. One that
     * has shrunk must wait longer, since the object may be half hidden. */
    FRAMES_AT_ODDS = 4,
    FRAMES_SHRUNK = 20,
    FRAMES_UNLIKE = 4,
    LEAST_OUTLINES = 8,
    /* Views with only a box are used if they are this many times as many as those with a mask. */
    BOXED_MAJORITY = 4,
    TURNED_VIEWS = 3,
};

/* The overlap at which the outline's box and the tracker's agree. */
static const float AGREEING = 0.65f;
static const float SHRUNK_SHARE = 0.6f, SAME_COLOURS = 0.5f, HABIT_RATE = 0.1f;
static const float SURE_TRACK = 0.6f, CERTAIN_TRACK = 0.75f;
/* An outline that fills its box worse than those just before it has a bite or a bulge. */
static const float RAGGED_SHARE = 0.97f, FILL_RATE = 0.25f;
/* Seconds: between the points of a course, with the scene empty, and the least motion. */
static const double COURSE_STEP = 0.2, GONE = 0.15, LEAST_MOVED = 0.5, LEAST_FILMED = 1;
/* In units of its size, how far a thing must travel, unless it is turned. */
static const float LEAST_TRAVEL = 0.5f;
/* A course is straight if its ends are this share of its length apart. Over these shares of the
 * picture it then passes by: before a still camera, or as the camera sweeps over it. */
static const float STRAIGHT = 0.85f, CROSSING = 0.6f, SWEPT = 0.25f;

static float distance(fv_box a, fv_box b) {
    return hypotf(a.x - b.x + (a.w - b.w) / 2, a.y - b.y + (a.h - b.h) / 2);
}

static fv_status restart_tracker(fv_following *following, const fv_senses *senses,
                                 const fv_image *frame, fv_box box, fv_error *err) {
    fv_tracker *tracker;
    FV_TRY(fv_tracker_create(frame, box, senses->method, &tracker, err));
    fv_tracker_destroy(following->tracker);
    following->tracker = tracker;
    following->track = (fv_track){true, box, 1};
    following->box = fv_box_between(box, frame, senses->recent);
    following->frames_at_odds = following->frames_unlike = 0;
    return FV_OK;
}

fv_status fv_following_seat(fv_following *following, fv_senses *senses, const fv_video_frame *frame,
                            fv_box box, fv_error *err) {
    bool is_new = !following->tracker;
    FV_TRY(restart_tracker(following, senses, &frame->picture, box, err));
    following->last_seen = following->last_moved = frame->time;
    if (!is_new) return FV_OK;
    fv_sensed sensed = fv_senses_examine(senses, following->box);
    following->filmed = fv_senses_lack_backdrop(senses);
    following->colours = fv_signature_of(sensed.outline);
    fv_backdrop_white(&senses->backdrop, following->white.rgb);
    following->usual_area = sensed.area;
    following->course = (fv_course){following->box, following->box, 0, frame->time};
    following->first_frame = following->last_frame = frame->index;
    if (!following->pointed) return FV_OK;
    return fv_album_offer(&following->boxed, &frame->picture, frame->index, sensed.outline, err);
}

static float fill_of(fv_sensed sensed) {
    return sensed.outlined ? fv_mask_share(sensed.outline.mask, sensed.outline.box, UINT8_MAX) : 0;
}

float fv_following_likeness(const fv_following *following, fv_outline outline) {
    fv_signature colours = fv_signature_of(outline);
    return fv_signature_likeness(&following->colours, &colours);
}

static void get_used_to(fv_following *following, fv_sensed sensed) {
    fv_signature colours = fv_signature_of(sensed.outline);
    fv_signature_mix(&following->colours, &colours, HABIT_RATE);
    following->usual_area += (sensed.area - following->usual_area) * HABIT_RATE;
    if (following->usual_fill == 0) following->usual_fill = fill_of(sensed);
    following->usual_fill += (fill_of(sensed) - following->usual_fill) * FILL_RATE;
}

static fv_status use_outline(fv_following *following, const fv_senses *senses,
                             const fv_video_frame *frame, fv_sensed sensed, fv_error *err) {
    bool trusts_tracker = following->pointed || following->filmed;
    if (!trusts_tracker && fv_following_likeness(following, sensed.outline) < SAME_COLOURS) {
        bool is_sure = following->track.held && following->track.confidence >= CERTAIN_TRACK;
        following->frames_unlike = is_sure ? 0 : following->frames_unlike + 1;
        return FV_OK;
    }
    following->frames_unlike = 0;
    float overlap = following->track.held ? fv_box_overlap(sensed.outline.box, following->box) : 0;
    bool shrunk = sensed.area < SHRUNK_SHARE * following->usual_area;
    following->frames_at_odds = overlap < AGREEING ? following->frames_at_odds + 1 : 0;
    if (!trusts_tracker && following->frames_at_odds >= (shrunk ? FRAMES_SHRUNK : FRAMES_AT_ODDS)) {
        fv_box box = fv_box_between(sensed.outline.box, senses->recent, &frame->picture);
        return restart_tracker(following, senses, &frame->picture, box, err);
    }
    if (overlap < FV_USABLE_OVERLAP) return FV_OK;
    get_used_to(following, sensed);
    if (shrunk || fill_of(sensed) < RAGGED_SHARE * following->usual_fill) return FV_OK;
    return fv_album_offer(&following->outlined, &frame->picture, frame->index, sensed.outline, err);
}

static void note_sighting(fv_following *following, const fv_video_frame *frame, bool moving,
                          float seconds) {
    fv_course *course = &following->course;
    following->last_seen = frame->time;
    if (!moving) return;
    following->last_moved = frame->time;
    following->last_frame = frame->index;
    following->moving_seconds += seconds;
    if (frame->time - course->time < COURSE_STEP) return;
    course->length += distance(course->last, following->box);
    course->last = following->box;
    course->time = frame->time;
}

fv_status fv_following_step(fv_following *following, fv_senses *senses, const fv_video_frame *frame,
                            float seconds, fv_error *err) {
    following->box = fv_box_between(following->track.box, &frame->picture, senses->recent);
    fv_sensed sensed = fv_senses_examine(senses, following->box);
    if (sensed.outlined) FV_TRY(use_outline(following, senses, frame, sensed, err));
    bool trusts_tracker = following->pointed || following->filmed;
    if (following->track.held && following->frames_unlike == 0 &&
        (sensed.present || trusts_tracker))
        note_sighting(following, frame,
                      following->filmed ? fv_senses_lack_backdrop(senses) : sensed.moving, seconds);

    if (!(trusts_tracker || senses->backdrop.camera_moves) || !following->track.held ||
        following->track.confidence < SURE_TRACK ||
        (!following->pointed && fv_box_touches_edge(following->box, senses->recent)))
        return FV_OK;
    fv_outline boxed = {senses->recent, NULL, following->box};
    return fv_album_offer(&following->boxed, &frame->picture, frame->index, boxed, err);
}

bool fv_following_is_over(const fv_following *following, const fv_senses *senses, double time,
                          float patience) {
    if (following->frames_unlike >= FRAMES_UNLIKE) return true;
    if (isinf(patience)) return false;
    return time - following->last_moved > patience ||
           (senses->things.deserted && time - following->last_seen > GONE);
}

static bool passes_by(const fv_following *following, const fv_image *picture) {
    const fv_course *course = &following->course;
    fv_box first = course->first, last = course->last;
    float across = fabsf(last.x - first.x + (last.w - first.w) / 2) / (float)picture->width;
    float down = fabsf(last.y - first.y + (last.h - first.h) / 2) / (float)picture->height;
    /* The thing was first outlined only once it was wholly inside. */
    float own_width = first.w / (float)picture->width;
    return distance(first, last) >= STRAIGHT * course->length &&
           (following->filmed ? fmaxf(across, down) >= SWEPT : across + own_width / 2 >= CROSSING);
}

fv_album *fv_following_album(fv_following *following, const fv_senses *senses) {
    bool boxed = following->outlined.offered < LEAST_OUTLINES ||
                 following->boxed.offered > BOXED_MAJORITY * following->outlined.offered;
    if (senses->in_place && following->filmed) boxed = true;
    fv_album *album = boxed ? &following->boxed : &following->outlined;
    if (following->pointed) return album->count ? album : NULL;
    bool travelled = following->course.length >= LEAST_TRAVEL * sqrtf(following->usual_area);
    if (album->offered < LEAST_OUTLINES ||
        following->moving_seconds < (boxed ? LEAST_FILMED : LEAST_MOVED) ||
        !(travelled || album->count >= TURNED_VIEWS) || passes_by(following, senses->recent))
        return NULL;
    return album;
}

void fv_following_free(fv_following *following) {
    fv_tracker_destroy(following->tracker);
    fv_album_free(&following->outlined);
    fv_album_free(&following->boxed);
    *following = (fv_following){0};
}
