#include "mapping/track.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/correlate.h"
#include "mapping/scan.h"

enum {
    REBUILD_EVERY = 8, /* keyframes; in between, the recent surface only grows */
    SCANS_BEFORE_NEW_VIEW = 5,
    PROOF_OF_HIDDEN_REVERSING = 3,
};

#define KEYFRAME_DISTANCE 0.35
#define KEYFRAME_TURN 0.35
#define NEW_VIEW_OVERLAP 0.5f
/* A match with less than this share of the usual overlap may have fallen into the wrong place. */
#define DOUBTFUL_SHARE 0.75f
/* Odometry that moves this far between two scans was reset, or is garbage. */
#define LONGEST_STEP 10.0

static double length_of(fv_pose2 step) {
    return fv_pose2_distance((fv_pose2){0}, step);
}

/* The floors allow for odometry that was not read at quite the time of the scan. */
static fv_belief odometry_belief(fv_pose2 from, fv_pose2 step) {
    double distance = length_of(step), turn = fabs(step.yaw);
    return fv_belief_around(fv_pose2_compose(from, step), 0.02 + 0.15 * distance + 0.05 * turn,
                            0.03 + 0.1 * distance + 0.3 * turn);
}

static fv_alignment match_step(const fv_track *track, fv_pose2 step, bool reversed) {
    if (reversed) step = (fv_pose2){-step.x, -step.y, step.yaw};
    fv_belief prior = odometry_belief(track->pose, step);
    return fv_align(fv_surface_target(&track->recent), &track->cloud, &prior);
}

static bool is_doubtful(const fv_track *track, const fv_alignment *match) {
    return match->overlap < DOUBTFUL_SHARE * track->usual_overlap &&
           track->cloud.count >= FV_FEW_SURFELS;
}

/* For when wheels slip or the odometry stalls. */
static fv_status search_nearby(const fv_track *track, fv_pose2 step, fv_alignment *match,
                               fv_error *err) {
    const float clearly_better = 1.2f;
    double reach = FV_MIN(0.3 + 2 * length_of(step), 2);
    fv_pose_window window = {fv_pose2_compose(track->pose, step), reach, reach,
                             0.35 + fabs(step.yaw) / 2};
    fv_pose2 start;
    size_t found = 1;
    FV_TRY(fv_correlate(&track->recent.cloud, &track->cloud, window, &start, &found, err));
    if (found == 0) return FV_OK;
    fv_belief prior = fv_belief_around(start, reach, window.half_turn);
    fv_alignment other = fv_align(fv_surface_target(&track->recent), &track->cloud, &prior);
    if (other.pinned && other.overlap > clearly_better * match->overlap &&
        !is_doubtful(track, &other))
        *match = other;
    return FV_OK;
}

/* Some bases report reversing as forward motion. Once one is caught at it, every step is tried both
 * ways. Others are trusted, lest a walker in a bare corridor seem to turn the robot back. */
static bool hides_reversing(const fv_track *track) {
    return track->hidden_reversals >= PROOF_OF_HIDDEN_REVERSING;
}

static void note_direction(fv_track *track, fv_pose2 step, const fv_alignment *match) {
    const double clear_step = 0.015;
    const float clear_support = 0.15f * (float)track->cloud.count;
    if (step.x < clear_step) return;
    bool went_back = fv_pose2_between(track->pose, match->belief.pose).x < -step.x / 2;
    if (!hides_reversing(track)) {
        bool caught = went_back && match->pinned && match->forward_support > clear_support;
        track->hidden_reversals = caught ? track->hidden_reversals + 1 : 0;
    }
    track->reversing = went_back && hides_reversing(track);
}

static fv_status match_scan(fv_track *track, fv_pose2 step, fv_alignment *match, fv_error *err) {
    const float clearly_more = 1.1f, averaging = 0.2f;
    *match = match_step(track, step, track->reversing);
    if (step.x > 0 && (hides_reversing(track) || is_doubtful(track, match))) {
        fv_alignment other = match_step(track, step, !track->reversing);
        bool fits = hides_reversing(track) || !is_doubtful(track, &other);
        if (fits && other.forward_support > clearly_more * match->forward_support + 1)
            *match = other;
    }
    if (is_doubtful(track, match)) FV_TRY(search_nearby(track, step, match, err));
    note_direction(track, step, match);
    track->usual_overlap += averaging * (match->overlap - track->usual_overlap);
    return FV_OK;
}

fv_status fv_track_fuse(const fv_track *track, size_t first, size_t last, fv_pose2 frame,
                        fv_surface *surface, fv_error *err) {
    FV_TRY(fv_surface_reset(surface, last - first + 1, err));
    for (const fv_keyframe *at = track->keyframes + first; at <= track->keyframes + last; at++)
        FV_TRY(fv_surface_add(surface, &at->cloud, fv_pose2_between(frame, at->pose), err));
    return FV_OK;
}

/* What comes toward the robot stands where older scans saw through. What walks away is seen through
 * by newer ones. */
static void drop_moving(fv_track *track, size_t newest) {
    static const size_t ages[] = {1, 3};
    fv_keyframe *now = &track->keyframes[newest];
    for (size_t i = 0; i < FV_COUNT(ages) && ages[i] <= newest; i++) {
        fv_keyframe *then = now - ages[i];
        fv_cloud_drop_moving(&now->cloud, fv_keyframe_sweep(track, newest - ages[i]),
                             fv_pose2_between(then->pose, now->pose));
        fv_cloud_drop_moving(&then->cloud, fv_keyframe_sweep(track, newest),
                             fv_pose2_between(now->pose, then->pose));
    }
}

static fv_point2 centre_of(const fv_cloud *cloud) {
    const float near = 5; /* a few far points should not decide it */
    fv_point2 centre = {0};
    for (const fv_surfel *at = cloud->items; at < cloud->items + cloud->count; at++) {
        float range = sqrtf(at->x * at->x + at->y * at->y);
        double share = (range > near ? near / range : 1) / (double)cloud->count;
        centre = (fv_point2){centre.x + share * at->x, centre.y + share * at->y};
    }
    return centre;
}

double fv_keyframe_view_gap(const fv_keyframe *a, fv_pose2 a_pose, const fv_keyframe *b,
                            fv_pose2 b_pose) {
    double centres = fv_point2_distance(fv_pose2_to_world(a_pose, a->centre),
                                        fv_pose2_to_world(b_pose, b->centre));
    return (fv_pose2_distance(a_pose, b_pose) + centres) / 2;
}

static fv_status add_keyframe(fv_track *track, const fv_alignment *match, fv_error *err) {
    if (!FV_RESERVE(track->keyframes, track->keyframe_capacity, track->keyframe_count + 1))
        return fv_out_of_memory(err);
    size_t count = track->cloud.count, newest = track->keyframe_count;
    fv_cloud copy = {fv_duplicate(track->cloud.items, count, sizeof *copy.items), count, count};
    if (!copy.items) return fv_out_of_memory(err);
    fv_moment *moment = &track->moments[track->moment_count - 1];
    fv_keyframe *added = &track->keyframes[track->keyframe_count++];
    *added = (fv_keyframe){.moment = track->moment_count - 1,
                           .pose = track->pose,
                           .step = odometry_belief((fv_pose2){0}, moment->offset),
                           .cloud = copy,
                           .centre = centre_of(&copy)};
    fv_belief matched = fv_alignment_constraint(match);
    fv_matrix3_add(&added->step.information, &matched.information, 1);
    moment->keyframe = newest;
    moment->offset = (fv_pose2){0};

    drop_moving(track, newest);
    if (newest % REBUILD_EVERY != 0)
        return fv_surface_add(&track->recent, &added->cloud, added->pose, err);
    return fv_track_fuse(track, newest - FV_MIN(newest, FV_RECENT_KEYFRAMES), newest, (fv_pose2){0},
                         &track->recent, err);
}

static bool needs_keyframe(const fv_track *track, const fv_alignment *match) {
    if (track->keyframe_count == 0) return true;
    const fv_moment *now = &track->moments[track->moment_count - 1];
    size_t scans_since = track->moment_count - 1 - track->keyframes[now->keyframe].moment;
    bool new_view = match->overlap < NEW_VIEW_OVERLAP && track->cloud.count >= FV_FEW_SURFELS &&
                    scans_since >= SCANS_BEFORE_NEW_VIEW;
    return new_view || length_of(now->offset) > KEYFRAME_DISTANCE ||
           fabs(now->offset.yaw) > KEYFRAME_TURN;
}

static void forget(fv_track *track) {
    if (!fv_track_at_keyframe(track)) {
        fv_sweep_free(&track->moments[track->moment_count - 1].sweep);
    } else if (track->keyframe_count > FV_RECENT_KEYFRAMES + 1) {
        fv_keyframe *old = &track->keyframes[track->keyframe_count - FV_RECENT_KEYFRAMES - 2];
        fv_cloud_free(&old->cloud);
        fv_sweep_free(&track->moments[old->moment].sweep);
    }
}

fv_status fv_track_add(fv_track *track, const fv_scan *scan, fv_pose2 odometry, fv_error *err) {
    FV_TRY(fv_scan_check(scan, err));
    if (!fv_pose2_is_finite(odometry))
        return fv_fail(err, FV_ERR_ARGUMENT, "the odometry pose must be finite");
    if (!FV_RESERVE(track->moments, track->moment_capacity, track->moment_count + 1))
        return fv_out_of_memory(err);
    fv_moment *now = &track->moments[track->moment_count];
    *now = (fv_moment){.time = scan->time};
    FV_TRY(fv_sweep_create(scan, track->max_range, &now->sweep, err));
    track->moment_count++;
    FV_TRY(fv_cloud_from_sweep(&now->sweep, &track->cloud, err));

    fv_alignment match = {0};
    if (track->keyframe_count > 0) {
        fv_pose2 step = fv_pose2_between(track->odometry, odometry);
        FV_TRY(
            match_scan(track, length_of(step) < LONGEST_STEP ? step : (fv_pose2){0}, &match, err));
        track->pose = match.belief.pose;
        now->keyframe = track->keyframe_count - 1;
        now->offset = fv_pose2_between(track->keyframes[now->keyframe].pose, track->pose);
    }
    track->odometry = odometry;
    if (needs_keyframe(track, &match)) FV_TRY(add_keyframe(track, &match, err));
    if (track->forgetful) forget(track);
    return FV_OK;
}

void fv_track_free(fv_track *track) {
    for (size_t i = 0; i < track->moment_count; i++) fv_sweep_free(&track->moments[i].sweep);
    for (size_t i = 0; i < track->keyframe_count; i++) fv_cloud_free(&track->keyframes[i].cloud);
    fv_free(track->moments);
    fv_free(track->keyframes);
    fv_cloud_free(&track->cloud);
    fv_surface_free(&track->recent);
    *track = (fv_track){0};
}
