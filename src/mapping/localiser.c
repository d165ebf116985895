/* The tracker keeps the last few metres of scans as one cloud. While the robot is lost, that cloud
 * is searched for in the whole map, and it grows more telling as the robot moves. Once it is found,
 * each scan is aligned with the map, and a window is searched whenever the fit is poor. */
#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/trail.h"
#include "mapping/walls.h"

enum {
    SEARCH_EVERY = 3, /* keyframes */
    MISSES_UNTIL_LOST = 3,
};

#define STEP_METRES 0.03
#define STEP_RADIANS 0.02
#define SAME_PLACE 0.4
#define SAME_HEADING 0.1

/* Fits: the share of the surfels that lie on walls, less a penalty for those behind walls. */
#define GOOD_FIT 0.6f
#define POOR_FIT 0.3f
#define RIVAL_SHARE 0.8f
#define HIDDEN_PENALTY 0.5f

typedef enum { LOST, GUESSED, SURE } certainty;

struct fv_localiser {
    fv_walls walls;
    fv_trail trail;
    fv_surfel_map recent;
    fv_pose2 pose;   /* in the grid's own frame, as are all here */
    fv_pose2 *poses; /* at each scan */
    size_t pose_capacity;
    certainty state;
    size_t unsure_since; /* a scan */
    size_t next_search;  /* a count of keyframes */
    int misses;
};

typedef struct {
    fv_pose2 pose;
    float fit;
} candidate;

fv_status fv_localiser_create(const fv_grid *map, const fv_pose2 *start, fv_localiser **localiser,
                              fv_error *err) {
    *localiser = NULL;
    if (start && !fv_pose2_is_finite(*start))
        return fv_fail(err, FV_ERR_ARGUMENT, "the first pose must be finite");
    fv_localiser *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = fv_walls_create(map, &made->walls, err);
    if (status != FV_OK) {
        fv_localiser_destroy(made);
        return status;
    }
    made->trail = (fv_trail){.max_range = fv_slam_defaults().max_range, .forgetful = true};
    made->state = start ? GUESSED : LOST;
    if (start) made->pose = fv_pose2_between(made->walls.grid.origin, *start);
    *localiser = made;
    return FV_OK;
}

void fv_localiser_destroy(fv_localiser *localiser) {
    if (!localiser) return;
    fv_walls_free(&localiser->walls);
    fv_trail_free(&localiser->trail);
    fv_surfel_map_free(&localiser->recent);
    fv_free(localiser->poses);
    fv_free(localiser);
}

static candidate judge(const fv_localiser *localiser, fv_alignment match) {
    float hidden =
        fv_walls_hidden_share(&localiser->walls, &localiser->trail.cloud, match.belief.pose);
    return (candidate){match.belief.pose, match.overlap - HIDDEN_PENALTY * hidden};
}

static fv_status search(const fv_localiser *localiser, candidate *best, bool *alone,
                        fv_error *err) {
    const fv_walls *walls = &localiser->walls;
    const fv_cloud *recent = &localiser->recent.cloud;
    fv_alignment matches[FV_WALL_MATCHES];
    candidate found[FV_WALL_MATCHES];
    size_t count;
    FV_TRY(fv_walls_search(walls, recent, localiser->state == LOST ? NULL : &localiser->pose,
                           matches, &count, err));
    /* Among equals, as along a corridor, the present pose stays. */
    const float stickiness = 1.05f;
    candidate present = judge(localiser, fv_walls_align(walls, recent, localiser->pose));
    *best = present;
    for (size_t i = 0; i < count; i++) {
        found[i] = judge(localiser, matches[i]);
        if (found[i].fit > FV_MAX(FV_MAX(best->fit, stickiness * present.fit), 0)) *best = found[i];
    }
    *alone = true;
    for (size_t i = 0; i < count; i++)
        if (!fv_pose2_near(found[i].pose, best->pose, SAME_PLACE, SAME_HEADING) &&
            found[i].fit > RIVAL_SHARE * best->fit)
            *alone = false;
    return FV_OK;
}

static void become_sure(fv_localiser *localiser) {
    const fv_trail *trail = &localiser->trail;
    fv_pose2 trail_frame = fv_pose2_compose(localiser->pose, fv_pose2_inverse(trail->pose));
    for (size_t i = localiser->unsure_since; i < trail->moment_count; i++)
        localiser->poses[i] = fv_pose2_compose(trail_frame, fv_trail_pose(trail, i));
    localiser->state = SURE;
}

static fv_status relocate(fv_localiser *localiser, fv_error *err) {
    const fv_trail *trail = &localiser->trail;
    size_t newest = trail->keyframe_count - 1;
    localiser->next_search = trail->keyframe_count + SEARCH_EVERY;
    FV_TRY(
        fv_trail_fuse(trail, newest, FV_RECENT_KEYFRAMES, 0, trail->pose, &localiser->recent, err));
    candidate best;
    bool alone;
    FV_TRY(search(localiser, &best, &alone, err));
    if (best.fit >= POOR_FIT) {
        localiser->pose = best.pose;
        localiser->misses = 0;
    } else if (++localiser->misses >= MISSES_UNTIL_LOST) {
        localiser->state = LOST;
    }
    if (localiser->state != SURE && best.fit >= GOOD_FIT && alone) become_sure(localiser);
    return FV_OK;
}

fv_status fv_localiser_add_scan(fv_localiser *localiser, const fv_scan *scan, fv_pose2 odometry,
                                fv_error *err) {
    fv_trail *trail = &localiser->trail;
    fv_pose2 before = trail->pose;
    if (!FV_RESERVE(localiser->poses, localiser->pose_capacity, trail->moment_count + 1))
        return fv_out_of_memory(err);
    FV_TRY(fv_trail_add(trail, scan, odometry, err));
    localiser->pose = fv_pose2_compose(localiser->pose, fv_pose2_between(before, trail->pose));

    fv_belief prior = fv_belief_around(localiser->pose, STEP_METRES, STEP_RADIANS);
    fv_alignment match = fv_align(fv_walls_target(&localiser->walls), &trail->cloud, &prior);
    if (match.overlap >= POOR_FIT) localiser->pose = match.belief.pose;
    if (localiser->state == SURE && match.overlap >= GOOD_FIT) {
        localiser->misses = 0;
        localiser->unsure_since = trail->moment_count;
    } else if (fv_trail_at_keyframe(trail) && trail->keyframe_count >= localiser->next_search &&
               trail->cloud.count >= FV_FEW_SURFELS) {
        FV_TRY(relocate(localiser, err));
    }
    localiser->poses[trail->moment_count - 1] = localiser->pose;
    return FV_OK;
}

fv_pose2 fv_localiser_pose(const fv_localiser *localiser) {
    return fv_pose2_compose(localiser->walls.grid.origin, localiser->pose);
}

bool fv_localiser_is_sure(const fv_localiser *localiser) {
    return localiser->state == SURE;
}

fv_timed_pose fv_localiser_scan_pose(const fv_localiser *localiser, size_t scan) {
    if (scan >= localiser->trail.moment_count) return (fv_timed_pose){0};
    return (fv_timed_pose){localiser->trail.moments[scan].time,
                           fv_pose2_compose(localiser->walls.grid.origin, localiser->poses[scan])};
}
