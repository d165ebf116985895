#include "pursuit/correlation.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "pursuit/looks.h"

enum {
    COASTING_FRAMES = 5, /* A doubt that lasts longer is a loss. */
    REVIEW_FRAMES = 4,   /* The lasting looks are consulted once in so many. */
    TILES_PER_SEARCH = 6,
    MIN_SIDE = 4,
};

static const float LEARNING_RATE = 0.025f;
static const float LASTING_RATE = 0.04f, HABIT_RATE = 0.03f;
/* Scores: to go on holding the object, to learn from it, to take it up again where it was lost,
 * and to take it up elsewhere, for which each cue must pass by itself too. */
static const float HOLD = 0.4f, LEARN = 0.5f, RESUME = 0.55f;
static const float JUMP = 0.65f, JUMP_EACH_CUE = 0.55f;
/* The lasting looks learn from this score on, and else leave for a place that leads by this much.
 */
static const float FAMILIAR = 0.6f, JUMP_LEAD = 0.2f;
/* Below this, the shape says nothing of size and angle. */
static const float SHAPE_IS_SEEN = 0.3f;
/* Size and angle change by about so many cells in a frame, and this share of that is believed. */
static const float POLAR_SPREAD = 3;
static const float POLAR_GAIN = 0.8f;
/* Past the frame's edge a patch holds only streaks, which must not be measured or learned. */
static const float MOSTLY_IN_VIEW = 0.65f;
static const float MOMENTUM = 0.7f, LARGEST_IN_FRAMES = 1.5f;

struct fv_correlation {
    fv_looks recent, lasting;
    fv_filter polar;
    fv_lookout lookout;
    fv_object_pose pose, familiar_pose;
    float speed_x, speed_y;
    unsigned frames, frames_in_doubt;
};

static fv_object_pose fit_size_and_angle(fv_correlation *tracker, fv_object_pose pose) {
    fv_lookout *lookout = &tracker->lookout;
    float prior[FV_GRID];
    for (int i = 0; i < FV_GRID; i++)
        prior[i] = expf(-fv_square(((float)i - FV_GRID / 2.0f) / POLAR_SPREAD) / 2);
    fv_sample_polar(&lookout->source, &lookout->layout, pose, &lookout->scratch.patch);
    fv_cell_map response;
    fv_filter_respond(&tracker->polar, &lookout->scratch, &response);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) response.at[y][x] *= prior[y] * prior[x];
    fv_peak peak = fv_find_peak(&response);
    return fv_shift_polar(pose, POLAR_GAIN * peak.x, POLAR_GAIN * peak.y);
}

static void learn_polar(fv_correlation *tracker, float rate) {
    fv_lookout *lookout = &tracker->lookout;
    fv_sample_polar(&lookout->source, &lookout->layout, tracker->pose, &lookout->scratch.patch);
    fv_filter_learn(&tracker->polar, &lookout->scratch, rate);
}

fv_status fv_correlation_create(const fv_image *frame, fv_box box, fv_correlation **tracker,
                                fv_error *err) {
    fv_correlation *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_lookout *lookout = &made->lookout;
    made->pose = (fv_object_pose){box.x + box.w / 2, box.y + box.h / 2, box.w, box.h, 0};
    made->familiar_pose = made->pose;
    fv_status status = fv_patch_source_make(frame, made->pose, &lookout->source, err);
    if (status != FV_OK) {
        fv_free(made);
        return status;
    }
    fv_patch_layout_init(&lookout->layout, box.w, box.h);
    fv_looks_init(&made->recent, lookout, made->pose);
    made->lasting = made->recent;
    fv_filter_init(&made->polar, (fv_box){0, 0, lookout->layout.polar_extent, FV_GRID}, true);
    learn_polar(made, 1);
    fv_patch_source_free(&lookout->source);
    *tracker = made;
    return FV_OK;
}

static fv_object_pose kept_in_frame(fv_object_pose pose, const fv_image *frame) {
    float longest = (float)FV_MAX(frame->width, frame->height) * LARGEST_IN_FRAMES;
    pose.x = FV_CLAMP(pose.x, 0, (float)frame->width);
    pose.y = FV_CLAMP(pose.y, 0, (float)frame->height);
    pose.width = FV_CLAMP(pose.width, MIN_SIDE, longest);
    pose.height = FV_CLAMP(pose.height, MIN_SIDE, longest);
    return pose;
}

static bool is_convincing(fv_glimpse seen) {
    return seen.score >= JUMP && fminf(seen.shape, seen.colour) >= JUMP_EACH_CUE;
}

static void jump(fv_correlation *tracker, fv_glimpse to, fv_glimpse *seen) {
    *seen = to;
    tracker->pose = to.pose;
    tracker->frames_in_doubt = 0;
}

/* Asks the lasting looks about `seen`. They learn from it, or else look for something better. */
static void review(fv_correlation *tracker, fv_glimpse *seen) {
    fv_glimpse here = fv_look_near(&tracker->lasting, &tracker->lookout, seen->pose);
    float apart = hypotf(here.pose.x - seen->pose.x, here.pose.y - seen->pose.y);
    bool same_place = apart < fv_object_size(seen->pose) / 2;
    if (same_place && here.score >= FAMILIAR) {
        if (seen->score < LEARN) return;
        tracker->familiar_pose = seen->pose;
        fv_looks_learn(&tracker->lasting, &tracker->lookout, seen->pose, LASTING_RATE);
        fv_looks_get_used(&tracker->lasting, here, HABIT_RATE);
        return;
    }
    fv_glimpse other = fv_look_around(&tracker->lasting, &tracker->lookout, tracker->familiar_pose,
                                      TILES_PER_SEARCH);
    if (!same_place && here.score > other.score) other = here;
    if (!is_convincing(other) || (same_place && other.score < here.score + JUMP_LEAD)) return;
    tracker->recent = tracker->lasting;
    jump(tracker, other, seen);
}

static bool is_lost(const fv_correlation *tracker) {
    return tracker->frames_in_doubt > COASTING_FRAMES;
}

static fv_glimpse locate(fv_correlation *tracker) {
    fv_object_pose expected = tracker->pose;
    expected.x += tracker->speed_x;
    expected.y += tracker->speed_y;
    fv_glimpse seen = fv_look_near(&tracker->recent, &tracker->lookout, expected);
    if (++tracker->frames % REVIEW_FRAMES == 0) review(tracker, &seen);
    if (seen.score < (is_lost(tracker) ? RESUME : HOLD)) {
        fv_glimpse other =
            fv_look_around(&tracker->recent, &tracker->lookout, tracker->pose, TILES_PER_SEARCH);
        if (is_convincing(other)) jump(tracker, other, &seen);
    }
    return seen;
}

static float share_in_frame(fv_object_pose pose, const fv_image *frame) {
    fv_box box = fv_object_box(pose);
    fv_box inside = fv_box_clip(box, frame->width, frame->height);
    /* What is larger than the frame is in view if it fills it. */
    return fv_box_area(inside) /
           (fminf(box.w, (float)frame->width) * fminf(box.h, (float)frame->height));
}

static void hold(fv_correlation *tracker, fv_glimpse seen, const fv_image *frame) {
    fv_object_pose before = tracker->pose;
    fv_object_pose pose = seen.pose;
    bool in_view = share_in_frame(pose, frame) >= MOSTLY_IN_VIEW;
    if (in_view && seen.shape > SHAPE_IS_SEEN) pose = fit_size_and_angle(tracker, pose);
    if (in_view) pose = fv_looks_fit_outline(&tracker->recent, &tracker->lookout, pose);
    tracker->pose = kept_in_frame(pose, frame);
    if (in_view && seen.score >= LEARN) {
        learn_polar(tracker, LEARNING_RATE);
        fv_looks_learn(&tracker->recent, &tracker->lookout, tracker->pose, LEARNING_RATE);
    }
    fv_looks_get_used(&tracker->recent, seen, HABIT_RATE);
    float momentum = is_lost(tracker) ? 0 : MOMENTUM;
    tracker->speed_x = momentum * (tracker->pose.x - before.x);
    tracker->speed_y = momentum * (tracker->pose.y - before.y);
    tracker->frames_in_doubt = 0;
}

static void doubt(fv_correlation *tracker, fv_glimpse seen, const fv_image *frame) {
    if (!is_lost(tracker)) {
        tracker->pose = kept_in_frame(seen.pose, frame);
        tracker->frames_in_doubt++;
    }
    tracker->speed_x = tracker->speed_y = 0;
}

fv_status fv_correlation_update(fv_correlation *tracker, const fv_image *frame, fv_track *track,
                                fv_error *err) {
    FV_TRY(fv_patch_source_make(frame, tracker->pose, &tracker->lookout.source, err));
    fv_glimpse seen = locate(tracker);
    if (seen.score >= (is_lost(tracker) ? RESUME : HOLD))
        hold(tracker, seen, frame);
    else
        doubt(tracker, seen, frame);
    fv_patch_source_free(&tracker->lookout.source);
    *track =
        (fv_track){!is_lost(tracker), fv_object_box(tracker->pose), FV_CLAMP(seen.score, 0, 1)};
    return FV_OK;
}
