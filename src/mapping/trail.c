#include "mapping/trail.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/correlate.h"
#include "mapping/moving.h"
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
#define DOUBTFUL_SHARE 0.8f
/* Odometry that moves or turns this much may have been reset; there the scan decides. */
#define SUDDEN_STEP 0.5
#define FARTHEST_ODOMETRY 2e7
/* A step that differs this much from the last may be a glitch. */
#define ABRUPT_CHANGE 0.08
/* A shorter step is lost in the noise of matching. */
#define CLEAR_STEP 0.015
/* The error of one step of good odometry: this many metres, plus a share of the step. */
#define LEAST_SLIP 0.001
#define SLIP_SHARE 0.03

static double length_of(fv_pose2 step) {
    return fv_pose2_distance((fv_pose2){0}, step);
}

static double jump_size(fv_pose2 step) {
    return length_of(step) + fabs(step.yaw);
}

/* The floors allow for odometry that was not read at quite the time of the scan. */
static fv_belief odometry_belief(fv_pose2 from, fv_pose2 step) {
    double distance = length_of(step), turn = fabs(step.yaw);
    return fv_belief_around(fv_pose2_compose(from, step), 0.02 + 0.15 * distance + 0.05 * turn,
                            0.03 + 0.1 * distance + 0.3 * turn);
}

static fv_alignment match_step(const fv_trail *trail, fv_pose2 step, bool reversed) {
    if (reversed) step = (fv_pose2){-step.x, -step.y, step.yaw};
    fv_belief prior = odometry_belief(trail->pose, step);
    fv_target recent = fv_surfel_map_target(&trail->recent);
    fv_alignment match = fv_align(recent, &trail->cloud, &prior);
    if (fv_alignment_is_firm(&match) || !fv_alignment_is_pinned(&match)) return match;
    /* What little marks the place along a corridor may be a walker, who would drag the robot along.
     * So there odometry is trusted as far as it has proved good. */
    double sigma = LEAST_SLIP + trail->usual_slip + SLIP_SHARE * length_of(step);
    fv_matrix3_add_along(&prior.information, match.weakest, 1 / (sigma * sigma));
    return fv_align(recent, &trail->cloud, &prior);
}

static bool is_doubtful(const fv_trail *trail, const fv_alignment *match) {
    return match->overlap < DOUBTFUL_SHARE * trail->usual_overlap &&
           trail->cloud.count >= FV_FEW_SURFELS;
}

/* For when wheels slip or the odometry stalls. */
static fv_status search_nearby(const fv_trail *trail, fv_pose2 step, fv_alignment *match,
                               fv_error *err) {
    const float clearly_better = 1.2f, far_better = 2, least_overlap = 0.25f;
    double reach = FV_MIN(0.3 + 2 * length_of(step), 2);
    fv_pose_window window = {fv_pose2_compose(trail->pose, step), reach, reach,
                             0.5 + fabs(step.yaw) / 2};
    fv_pose2 start;
    size_t found = 1;
    FV_TRY(fv_correlate(&trail->recent.cloud, &trail->cloud, window, &start, &found, err));
    if (found == 0) return FV_OK;
    fv_belief prior = fv_belief_around(start, reach, window.half_turn);
    fv_alignment other = fv_align(fv_surfel_map_target(&trail->recent), &trail->cloud, &prior);
    /* Through a door, even the right pose overlaps little. */
    float margin = is_doubtful(trail, &other) ? far_better : clearly_better;
    if (fv_alignment_is_pinned(&other) &&
        other.overlap > FV_MAX(margin * match->overlap, least_overlap))
        *match = other;
    return FV_OK;
}

/* Some bases report reversing as forward motion. Once one is caught at it, every step is tried both
 * ways. Others are trusted, lest a walker in a bare corridor seem to turn the robot back. */
static bool hides_reversing(const fv_trail *trail) {
    return trail->hidden_reversals >= PROOF_OF_HIDDEN_REVERSING;
}

static void note_direction(fv_trail *trail, fv_pose2 step, const fv_alignment *match) {
    const float clear_support = 0.15f * (float)trail->cloud.count;
    if (step.x < CLEAR_STEP) return;
    bool went_back = fv_pose2_between(trail->pose, match->belief.pose).x < -step.x / 2;
    if (!hides_reversing(trail)) {
        bool caught =
            went_back && fv_alignment_is_firm(match) && match->forward_support > clear_support;
        trail->hidden_reversals = caught ? trail->hidden_reversals + 1 : 0;
    }
    trail->reversing = went_back && hides_reversing(trail);
}

/* Wheels are never quite their stated size. What firm matches show of that helps in corridors. */
static double odometry_scale(const fv_trail *trail) {
    const double assumed_metres = 1, most_error = 0.2;
    double scale =
        (assumed_metres + trail->matched_metres) / (assumed_metres + trail->odometry_metres);
    return FV_CLAMP(scale, 1 - most_error, 1 + most_error);
}

static void note_quality(fv_trail *trail, fv_pose2 step, const fv_alignment *match) {
    const float overlap_averaging = 0.2f;
    const double slip_averaging = 0.02;
    trail->usual_overlap += overlap_averaging * (match->overlap - trail->usual_overlap);
    if (!fv_alignment_is_firm(match)) return;
    double slip = fabs(fv_pose2_distance(trail->pose, match->belief.pose) - length_of(step));
    trail->usual_slip += slip_averaging * (slip - trail->usual_slip);
    if (slip > ABRUPT_CHANGE || length_of(step) < CLEAR_STEP) return;
    trail->odometry_metres += fabs(step.x) / odometry_scale(trail);
    trail->matched_metres += fabs(fv_pose2_between(trail->pose, match->belief.pose).x);
}

static void try_other_direction(const fv_trail *trail, fv_pose2 step, fv_alignment *match) {
    const float clearly_more = 1.1f;
    fv_alignment other = match_step(trail, step, !trail->reversing);
    bool fits =
        hides_reversing(trail) || (fv_alignment_is_firm(&other) && !is_doubtful(trail, &other));
    if (fits && other.forward_support > clearly_more * match->forward_support + 1) *match = other;
}

/* Where odometry changes abruptly, the robot may just have gone on as before. */
static void try_same_motion(const fv_trail *trail, bool stalled, fv_alignment *match) {
    const float clearly_better = 1.05f;
    fv_alignment other = match_step(trail, trail->motion, false);
    bool better =
        stalled ? fv_alignment_is_pinned(&other) && other.overlap > match->overlap
                : fv_alignment_is_firm(&other) && other.overlap > clearly_better * match->overlap;
    if (better) *match = other;
}

static fv_status match_scan(fv_trail *trail, fv_pose2 step, fv_alignment *match, fv_error *err) {
    *match = match_step(trail, step, trail->reversing);
    if (step.x > 0 && (hides_reversing(trail) || is_doubtful(trail, match)))
        try_other_direction(trail, step, match);
    if (jump_size(fv_pose2_between(trail->motion, step)) > ABRUPT_CHANGE)
        try_same_motion(trail, jump_size(step) == 0, match);
    if (is_doubtful(trail, match)) FV_TRY(search_nearby(trail, step, match, err));
    if (is_doubtful(trail, match) && jump_size(step) > SUDDEN_STEP)
        FV_TRY(search_nearby(trail, (fv_pose2){0}, match, err));
    note_direction(trail, step, match);
    note_quality(trail, step, match);
    return FV_OK;
}

fv_status fv_keyframe_cloud(const fv_trail *trail, size_t keyframe, fv_cloud *spare,
                            const fv_cloud **cloud, fv_error *err) {
    const fv_cloud *own = &trail->keyframes[keyframe].cloud;
    *cloud = own->items ? own : spare;
    return own->items ? FV_OK : fv_cloud_from_sweep(fv_keyframe_sweep(trail, keyframe), spare, err);
}

fv_status fv_trail_fuse(const fv_trail *trail, size_t keyframe, size_t before, size_t after,
                        fv_pose2 frame, fv_surfel_map *surface, fv_error *err) {
    size_t end = FV_MIN(keyframe + after + 1, trail->keyframe_count);
    FV_SCOPED(fv_cloud_free) fv_cloud spare = {0};
    FV_TRY(fv_surfel_map_reset(surface, before + 1 + after, err));
    for (size_t i = keyframe - FV_MIN(keyframe, before); i < end; i++) {
        const fv_keyframe *at = &trail->keyframes[i];
        if (at->run_start != trail->keyframes[keyframe].run_start) continue;
        const fv_cloud *cloud;
        FV_TRY(fv_keyframe_cloud(trail, i, &spare, &cloud, err));
        FV_TRY(fv_surfel_map_add(surface, cloud, fv_pose2_between(frame, at->pose), err));
    }
    return FV_OK;
}

static void drop_moving(fv_trail *trail, size_t newest) {
    static const size_t ages[] = {1, 3};
    fv_keyframe *now = &trail->keyframes[newest];
    const fv_sweep *sweep = fv_keyframe_sweep(trail, newest);
    for (size_t i = 0; i < FV_COUNT(ages) && ages[i] <= newest - now->run_start; i++) {
        fv_keyframe *then = now - ages[i];
        const fv_sweep *older = fv_keyframe_sweep(trail, newest - ages[i]);
        fv_drop_moving(&now->cloud, sweep, older, fv_pose2_between(then->pose, now->pose));
        fv_drop_moving(&then->cloud, older, sweep, fv_pose2_between(now->pose, then->pose));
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

static fv_status add_keyframe(fv_trail *trail, const fv_alignment *match, bool starts_run,
                              fv_error *err) {
    if (!FV_RESERVE(trail->keyframes, trail->keyframe_capacity, trail->keyframe_count + 1))
        return fv_out_of_memory(err);
    size_t count = trail->cloud.count, newest = trail->keyframe_count;
    fv_cloud copy = {fv_duplicate(trail->cloud.items, count, sizeof *copy.items), count, count};
    if (!copy.items) return fv_out_of_memory(err);
    fv_moment *moment = &trail->moments[trail->moment_count - 1];
    fv_keyframe *added = &trail->keyframes[trail->keyframe_count++];
    *added = (fv_keyframe){.moment = trail->moment_count - 1,
                           .pose = trail->pose,
                           .step = odometry_belief((fv_pose2){0}, moment->offset),
                           .previous = moment->keyframe,
                           .run_start = starts_run ? newest : added[-1].run_start,
                           .cloud = copy,
                           .centre = centre_of(&copy)};
    fv_belief matched = fv_alignment_constraint(match);
    fv_matrix3_add(&added->step.information, &matched.information, 1);
    moment->keyframe = newest;
    moment->offset = (fv_pose2){0};

    drop_moving(trail, newest);
    if (!starts_run && newest % REBUILD_EVERY != 0)
        return fv_surfel_map_add(&trail->recent, &added->cloud, added->pose, err);
    return fv_trail_fuse(trail, newest, FV_RECENT_KEYFRAMES, 0, (fv_pose2){0}, &trail->recent, err);
}

static bool needs_keyframe(const fv_trail *trail, const fv_alignment *match) {
    const fv_moment *now = &trail->moments[trail->moment_count - 1];
    size_t scans_since = trail->moment_count - 1 - trail->keyframes[now->keyframe].moment;
    bool new_view = match->overlap < NEW_VIEW_OVERLAP && trail->cloud.count >= FV_FEW_SURFELS &&
                    scans_since >= SCANS_BEFORE_NEW_VIEW;
    return new_view || length_of(now->offset) > KEYFRAME_DISTANCE ||
           fabs(now->offset.yaw) > KEYFRAME_TURN;
}

/* A cloud is several times the size of its sweep, and a repeat's is seldom needed again. */
static void forget(fv_trail *trail) {
    if (!fv_trail_at_keyframe(trail)) {
        if (trail->forgetful) fv_sweep_free(&trail->moments[trail->moment_count - 1].sweep);
    } else if (trail->keyframe_count > FV_RECENT_KEYFRAMES + 1) {
        fv_keyframe *old = &trail->keyframes[trail->keyframe_count - FV_RECENT_KEYFRAMES - 2];
        if (trail->forgetful || old->repeat) fv_cloud_free(&old->cloud);
        if (trail->forgetful) fv_sweep_free(&trail->moments[old->moment].sweep);
    }
}

/* A looped recording jumps back in time and place, to a scan that was seen before. Returns the
 * nearest such scan; or NULL if only the clock, or only the odometry, has jumped. */
static const fv_moment *find_replayed(const fv_trail *trail, const fv_moment *now) {
    const fv_moment *last = now - 1, *nearest = trail->moments;
    if (now->time > last->time - FV_CLOCK_JUMP) return NULL;
    for (const fv_moment *at = trail->moments; at < last; at++)
        if (fabs(at->time - now->time) < fabs(nearest->time - now->time)) nearest = at;
    double gap = jump_size(fv_pose2_between(nearest->odometry, now->odometry));
    return gap < SUDDEN_STEP && gap < jump_size(fv_pose2_between(last->odometry, now->odometry))
               ? nearest
               : NULL;
}

static fv_status start_over(fv_trail *trail, fv_moment *now, const fv_moment *replayed,
                            fv_error *err) {
    now->keyframe = replayed->keyframe;
    now->offset =
        fv_pose2_compose(replayed->offset, fv_pose2_between(replayed->odometry, now->odometry));
    trail->pose = fv_trail_pose(trail, trail->moment_count - 1);
    trail->reversing = false;
    return add_keyframe(trail, &(fv_alignment){0}, true, err);
}

/* Odometry may stall for some scans and then catch up, with a step that the laser has by then
 * followed in part. */
static fv_pose2 odometry_step(fv_trail *trail, const fv_moment *now) {
    fv_pose2 step = fv_pose2_between(now[-1].odometry, now->odometry);
    if (jump_size(step) == 0) return step;
    step.x *= odometry_scale(trail);
    step.y *= odometry_scale(trail);
    fv_pose2 rest = fv_pose2_between(trail->unreported, step);
    trail->unreported = (fv_pose2){0};
    if (length_of(step) > FV_LONGEST_STEP) return (fv_pose2){0};
    return jump_size(rest) < jump_size(step) ? rest : step;
}

/* By odometry, in radians a second; 0 where the stamps or the odometry cannot be believed. */
static double turn_rate(const fv_trail *trail, const fv_moment *now) {
    const double shortest_interval = 0.01, fastest = 4;
    if (trail->moment_count == 0 || now->time - now[-1].time < shortest_interval) return 0;
    double rate =
        fv_wrap_yaw(now->odometry.yaw - now[-1].odometry.yaw) / (now->time - now[-1].time);
    return fabs(rate) < fastest ? rate : 0;
}

static fv_status follow(fv_trail *trail, fv_moment *now, fv_error *err) {
    if (trail->keyframe_count == 0) return add_keyframe(trail, &(fv_alignment){0}, true, err);
    const fv_moment *replayed = find_replayed(trail, now);
    if (replayed) return start_over(trail, now, replayed, err);

    fv_pose2 step = odometry_step(trail, now);
    fv_alignment match;
    FV_TRY(match_scan(trail, step, &match, err));
    trail->motion = fv_pose2_between(trail->pose, match.belief.pose);
    if (jump_size(step) == 0)
        trail->unreported = fv_pose2_compose(trail->unreported, trail->motion);
    trail->pose = match.belief.pose;
    now->keyframe = trail->keyframe_count - 1;
    now->offset = fv_pose2_between(trail->keyframes[now->keyframe].pose, trail->pose);
    return needs_keyframe(trail, &match) ? add_keyframe(trail, &match, false, err) : FV_OK;
}

fv_status fv_trail_add(fv_trail *trail, const fv_scan *scan, fv_pose2 odometry, fv_error *err) {
    FV_TRY(fv_scan_check(scan, err));
    if (!fv_pose2_is_finite(odometry) || length_of(odometry) > FARTHEST_ODOMETRY)
        return fv_fail(err, FV_ERR_ARGUMENT, "the odometry pose must be finite, and within %.0f km",
                       FARTHEST_ODOMETRY / 1000);
    if (!FV_RESERVE(trail->moments, trail->moment_capacity, trail->moment_count + 1))
        return fv_out_of_memory(err);
    fv_moment *now = &trail->moments[trail->moment_count];
    *now = (fv_moment){.time = scan->time, .odometry = odometry};
    FV_TRY(fv_sweep_create(scan, trail->max_range, turn_rate(trail, now), &now->sweep, err));
    trail->moment_count++;
    FV_TRY(fv_cloud_from_sweep(&now->sweep, &trail->cloud, err));
    FV_TRY(follow(trail, now, err));
    forget(trail);
    return FV_OK;
}

void fv_trail_free(fv_trail *trail) {
    for (size_t i = 0; i < trail->moment_count; i++) fv_sweep_free(&trail->moments[i].sweep);
    for (size_t i = 0; i < trail->keyframe_count; i++) fv_cloud_free(&trail->keyframes[i].cloud);
    fv_free(trail->moments);
    fv_free(trail->keyframes);
    fv_cloud_free(&trail->cloud);
    fv_surfel_map_free(&trail->recent);
    *trail = (fv_trail){0};
}
