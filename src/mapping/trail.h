/* Odometry corrected by the laser: each scan is matched against the last few metres of scans.
 * The result drifts slowly, and never jumps. Its frame is the robot's at the first scan. */
#pragma once

#include "mapping/surfel_map.h"

enum {
    FV_RECENT_KEYFRAMES = 16, /**< How far back tracking looks. */
    FV_FEW_SURFELS = 10,      /**< A cloud with fewer says nothing of where it is. */
};

/** One scan. */
typedef struct {
    double time;
    fv_pose2 odometry;
    fv_sweep sweep;
    size_t keyframe; /**< The latest at that time. */
    fv_pose2 offset; /**< The robot, from that keyframe. */
} fv_moment;

/** A scan from a new enough place. Maps for matching are made of these alone. */
typedef struct {
    size_t moment;
    fv_pose2 pose;
    size_t previous;  /**< The keyframe before; or an older one, where a recording starts over. */
    fv_belief step;   /**< From that one. */
    size_t run_start; /**< The first keyframe since the recording last started over. */
    fv_cloud cloud;   /**< Without what was seen to move. An old repeat has none. */
    fv_point2 centre; /**< Of what it sees, in its own frame. */
    /** It shows a place that was mapped long before. Later keyframes are not matched with it, so
     * the work on a place does not grow with the visits to it. */
    bool repeat;
} fv_keyframe;

/** Start from {.max_range = ...}. */
typedef struct {
    double max_range;
    bool forgetful; /**< Frees each sweep and cloud once tracking has no more use for it. */

    fv_moment *moments;
    fv_keyframe *keyframes;
    size_t moment_count, moment_capacity, keyframe_count, keyframe_capacity;
    fv_cloud cloud; /**< Of the latest scan. */
    fv_pose2 pose;  /**< At the latest scan. */

    fv_surfel_map recent;
    fv_pose2 motion;                        /**< Between the last two scans. */
    fv_pose2 unreported;                    /**< The motion since odometry last changed. */
    double odometry_metres, matched_metres; /**< The same steps, by each of the two. */
    float usual_overlap;
    double usual_slip;    /**< How far a step of odometry tends to be off, in metres. */
    int hidden_reversals; /**< Scans in a row that moved back while odometry said forward. */
    bool reversing;
} fv_trail;

/** FV_ERR_ARGUMENT, with nothing changed, if the scan or the odometry makes no sense. */
fv_status fv_trail_add(fv_trail *trail, const fv_scan *scan, fv_pose2 odometry, fv_error *err);
void fv_trail_free(fv_trail *trail);

static inline bool fv_trail_at_keyframe(const fv_trail *trail) {
    return trail->keyframes[trail->keyframe_count - 1].moment + 1 == trail->moment_count;
}

static inline const fv_sweep *fv_keyframe_sweep(const fv_trail *trail, size_t keyframe) {
    return &trail->moments[trail->keyframes[keyframe].moment].sweep;
}

/** The tracked pose at any scan. */
static inline fv_pose2 fv_trail_pose(const fv_trail *trail, size_t moment) {
    const fv_moment *at = &trail->moments[moment];
    return fv_pose2_compose(trail->keyframes[at->keyframe].pose, at->offset);
}

/** A keyframe's own cloud, or else one that is made again in `spare`, with what moved. */
fv_status fv_keyframe_cloud(const fv_trail *trail, size_t keyframe, fv_cloud *spare,
                            const fv_cloud **cloud, fv_error *err);

/** Fuses a keyframe with up to so many `before` and `after` it, as seen from the pose `frame`. */
fv_status fv_trail_fuse(const fv_trail *trail, size_t keyframe, size_t before, size_t after,
                        fv_pose2 frame, fv_surfel_map *surface, fv_error *err);

/** How unlike the views of two keyframes are at these poses, in metres. */
double fv_keyframe_view_gap(const fv_keyframe *a, fv_pose2 a_pose, const fv_keyframe *b,
                            fv_pose2 b_pose);
