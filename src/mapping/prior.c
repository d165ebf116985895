#include "mapping/prior.h"

#include "base/error.h"
#include "base/maths.h"

enum {
    JUDGED_KEYFRAMES = 24, /* spread over the whole path */
    RECENT_KEYFRAMES = 6,
    KEYFRAMES_TO_DRIFT = 8,
    SEARCH_EVERY = 3, /* misfits */
};

/* Fits, as fv_wall_votes_fit gives them. */
#define GOOD_FIT 0.55f
#define SURE_FIT 0.85f
#define POOR_FIT 0.4f
#define CLEAR_LEAD 0.2f
#define FAIR_LEAD 0.08f
#define SLIGHT_LEAD 0.04f
/* A fit that is not sure must hold for views that are this far apart. */
#define PROVING_DISTANCE 3.0
/* Surfels on a wall, in all: about a metre and a half of it. */
#define LEAST_SUPPORT 30.0f

#define MOST_DOUBT 15.0f
#define DOUBT_ALLAYED 0.3f

#define SAME_PLACE 0.4
#define SAME_HEADING 0.1
/* A saved map has errors of its own, so a pin holds less firmly than a step of the path. */
#define PIN_SHARE 0.1
#define PIN_SLACK_METRES 0.04
#define PIN_SLACK_RADIANS 0.015

fv_status fv_prior_create(const fv_grid *map, const fv_pose2 *start, fv_prior *prior,
                          fv_error *err) {
    if (start && !fv_pose2_is_finite(*start))
        return fv_fail(err, FV_ERR_ARGUMENT, "the start pose must be finite");
    FV_TRY(fv_walls_create(map, &prior->walls, err));
    prior->has_start = start != NULL;
    if (start) prior->start = fv_pose2_between(prior->walls.grid.origin, *start);
    return FV_OK;
}

void fv_prior_free(fv_prior *prior) {
    fv_walls_free(&prior->walls);
    fv_surfel_map_free(&prior->recent);
}

/* The keyframes that places in the map are judged by. */
typedef struct {
    const fv_prior *prior;
    const fv_graph *graph;
    size_t count, keyframes[JUDGED_KEYFRAMES];
    const fv_cloud *clouds[JUDGED_KEYFRAMES];
    fv_cloud spares[JUDGED_KEYFRAMES];
} evidence;

static void evidence_free(evidence *seen) {
    for (size_t i = 0; i < JUDGED_KEYFRAMES; i++) fv_cloud_free(&seen->spares[i]);
}

/* An even choice of the `latest` keyframes. */
static fv_status gather(const fv_trail *trail, size_t latest, evidence *seen, fv_error *err) {
    size_t stride = fv_divide_up(latest, JUDGED_KEYFRAMES);
    for (size_t back = 0; back < latest; back += stride) {
        size_t i = seen->count++;
        seen->keyframes[i] = seen->graph->pose_count - 1 - back;
        FV_TRY(
            fv_keyframe_cloud(trail, seen->keyframes[i], &seen->spares[i], &seen->clouds[i], err));
    }
    return FV_OK;
}

typedef struct {
    fv_pose2 pose; /* of the newest keyframe, in the grid's own frame */
    float fit;
} placing;

static fv_pose2 newest_pose(const fv_graph *graph) {
    return graph->poses[graph->pose_count - 1];
}

static fv_alignment align_keyframe(const fv_prior *prior, const fv_cloud *cloud, fv_pose2 pose) {
    fv_belief guess = fv_belief_around(pose, SAME_PLACE / 4, SAME_HEADING / 2);
    return fv_align(fv_walls_target(&prior->walls), cloud, &guess);
}

static placing judge(const evidence *seen, fv_pose2 pose) {
    const fv_graph *graph = seen->graph;
    fv_pose2 frame = fv_pose2_compose(pose, fv_pose2_inverse(newest_pose(graph)));
    fv_wall_votes votes = {0};
    for (size_t i = 0; i < seen->count; i++)
        fv_walls_vote(&seen->prior->walls, seen->clouds[i],
                      fv_pose2_compose(frame, graph->poses[seen->keyframes[i]]), &votes);
    return (placing){pose, votes.on_walls < LEAST_SUPPORT ? 0 : fv_wall_votes_fit(votes)};
}

static placing try_pose(const evidence *seen, fv_pose2 pose) {
    const fv_prior *prior = seen->prior;
    return judge(seen, fv_walls_align(&prior->walls, &prior->recent.cloud, pose).belief.pose);
}

/* The best place near `guess`, or anywhere with NULL; and the fit of the next best. `best` comes in
 * as a place to beat. */
static fv_status search(const evidence *seen, const fv_pose2 *guess, placing *best, float *rival,
                        fv_error *err) {
    const float clearly_better = 0.02f;
    fv_alignment matches[FV_WALL_MATCHES];
    placing places[FV_WALL_MATCHES + 1] = {*best};
    size_t count;
    FV_TRY(fv_walls_search(&seen->prior->walls, &seen->prior->recent.cloud, guess, matches, &count,
                           err));
    for (size_t i = 1; i <= count; i++) {
        places[i] = judge(seen, matches[i - 1].belief.pose);
        if (places[i].fit > FV_MAX(best->fit, places[0].fit + clearly_better)) *best = places[i];
    }
    *rival = 0;
    for (size_t i = 0; i <= count; i++)
        if (!fv_pose2_near(places[i].pose, best->pose, SAME_PLACE, SAME_HEADING))
            *rival = FV_MAX(*rival, places[i].fit);
    return FV_OK;
}

static fv_status fuse_recent(fv_prior *prior, const fv_trail *trail, size_t count, fv_error *err) {
    size_t newest = trail->keyframe_count - 1;
    return fv_trail_fuse(trail, newest, count - 1, 0, trail->keyframes[newest].pose, &prior->recent,
                         err);
}

static fv_status pin(const fv_prior *prior, fv_graph *graph, size_t keyframe,
                     const fv_alignment *match, bool doubted, fv_error *err) {
    fv_belief constraint = fv_alignment_constraint(match);
    fv_edge edge = {.to = keyframe,
                    .measured.pose = fv_pose2_between(prior->frame, constraint.pose),
                    .doubted = doubted};
    fv_matrix3_add(&edge.measured.information, &constraint.information, PIN_SHARE);
    return fv_graph_add_pin(graph, edge, err);
}

typedef enum { FITS, FITS_IN_PART, UNMAPPED, AT_ODDS } verdict;

static fv_status pin_if_it_fits(fv_prior *prior, const fv_trail *trail, fv_graph *graph,
                                size_t keyframe, verdict *result, fv_error *err) {
    FV_SCOPED(fv_cloud_free) fv_cloud spare = {0};
    const fv_cloud *cloud;
    FV_TRY(fv_keyframe_cloud(trail, keyframe, &spare, &cloud, err));
    fv_alignment match =
        align_keyframe(prior, cloud, fv_pose2_compose(prior->frame, graph->poses[keyframe]));
    fv_wall_votes votes = {0};
    fv_walls_vote(&prior->walls, cloud, match.belief.pose, &votes);
    bool fits = fv_wall_votes_fit(votes) >= POOR_FIT;
    if (fits && votes.on_walls >= LEAST_SUPPORT) {
        *result = fv_wall_votes_fit(votes) > 1 - FAIR_LEAD ? FITS : FITS_IN_PART;
        if (fv_alignment_is_firm(&match)) prior->fixed_at = keyframe;
        return pin(prior, graph, keyframe, &match, true, err);
    }
    *result = !fits && votes.hidden + votes.in_the_open > votes.unmapped ? AT_ODDS : UNMAPPED;
    return FV_OK;
}

static double farthest_view(const fv_graph *graph) {
    double farthest = 0;
    for (size_t i = 0; i < graph->pose_count; i++)
        farthest = fmax(farthest, fv_pose2_distance(graph->poses[i], newest_pose(graph)));
    return farthest;
}

static bool is_proved(const evidence *seen, placing place, bool last) {
    return last || place.fit >= SURE_FIT || farthest_view(seen->graph) >= PROVING_DISTANCE;
}

static fv_status search_everywhere(const evidence *seen, bool last, placing *best, fv_fit *fit,
                                   fv_error *err) {
    float rival;
    *best = try_pose(seen, fv_pose2_compose(seen->prior->frame, newest_pose(seen->graph)));
    FV_TRY(search(seen, NULL, best, &rival, err));
    bool proved = is_proved(seen, *best, last);
    bool leads = best->fit - rival >= (last ? SLIGHT_LEAD : CLEAR_LEAD);
    /* Once it has been found, a changed wing of the building does not undo that. */
    if (best->fit < (seen->prior->found ? POOR_FIT : GOOD_FIT))
        *fit = FV_FIT_NOWHERE;
    else
        *fit = best->fit >= GOOD_FIT && proved && leads ? FV_FIT_FOUND : FV_FIT_AMBIGUOUS;
    return FV_OK;
}

/* A robot that starts where its map was begun has odometry in the map's frame. To fit just there
 * is no coincidence, and settles a building that looks the same from two sides. */
static fv_status search_guesses(const evidence *seen, fv_pose2 origin, bool last, placing *best,
                                fv_fit *fit, fv_error *err) {
    const fv_prior *prior = seen->prior;
    fv_pose2 start =
        prior->has_start ? prior->start : fv_pose2_between(prior->walls.grid.origin, origin);
    fv_pose2 guess = fv_pose2_compose(start, newest_pose(seen->graph));
    float rival;
    *best = try_pose(seen, guess);
    FV_TRY(search(seen, &guess, best, &rival, err));
    bool meant = prior->has_start || (fv_pose2_near(best->pose, guess, SAME_PLACE, SAME_HEADING) &&
                                      is_proved(seen, *best, last));
    *fit = meant && best->fit >= GOOD_FIT ? FV_FIT_FOUND : FV_FIT_NOWHERE;
    return FV_OK;
}

fv_status fv_prior_seek(fv_prior *prior, const fv_trail *trail, fv_graph *graph, fv_pose2 origin,
                        fv_seek effort, fv_fit *fit, fv_error *err) {
    FV_SCOPED(evidence_free) evidence seen = {.prior = prior, .graph = graph};
    FV_TRY(gather(trail, graph->pose_count, &seen, err));
    placing best = {0};
    *fit = FV_FIT_NOWHERE;
    prior->doubt = 0;
    FV_TRY(fuse_recent(prior, trail, FV_RECENT_KEYFRAMES, err));
    if (!prior->found)
        FV_TRY(search_guesses(&seen, origin, effort == FV_SEEK_LAST, &best, fit, err));
    if (*fit != FV_FIT_FOUND && effort != FV_SEEK_NEAR)
        FV_TRY(search_everywhere(&seen, effort == FV_SEEK_LAST, &best, fit, err));
    if (*fit == FV_FIT_FOUND || !prior->found)
        prior->frame = fv_pose2_compose(best.pose, fv_pose2_inverse(newest_pose(graph)));
    if (*fit != FV_FIT_FOUND) return FV_OK;
    prior->found = true;
    graph->pin_count = 0;
    verdict result;
    for (size_t i = 0; i < graph->pose_count; i++)
        FV_TRY(pin_if_it_fits(prior, trail, graph, i, &result, err));
    return FV_OK;
}

/* The path may have drifted while the map had nothing to hold it by, as in a bare corridor. */
static fv_status regain(fv_prior *prior, const fv_trail *trail, fv_graph *graph, float lead,
                        bool *moved, fv_error *err) {
    size_t count = graph->pose_count;
    FV_SCOPED(evidence_free) evidence seen = {.prior = prior, .graph = graph};
    FV_TRY(gather(trail, FV_MIN(count, RECENT_KEYFRAMES), &seen, err));
    fv_pose2 guess = fv_pose2_compose(prior->frame, newest_pose(graph));
    FV_TRY(fuse_recent(prior, trail, RECENT_KEYFRAMES, err));
    placing present = judge(&seen, guess), best = present;
    float rival;
    FV_TRY(search(&seen, &guess, &best, &rival, err));
    *moved = best.fit >= GOOD_FIT && best.fit - FV_MAX(rival, present.fit) >= lead;
    if (!*moved) return FV_OK;
    fv_alignment match = align_keyframe(prior, &prior->recent.cloud, best.pose);
    return pin(prior, graph, count - 1, &match, false, err);
}

fv_status fv_prior_follow(fv_prior *prior, const fv_trail *trail, fv_graph *graph, bool *moved,
                          fv_error *err) {
    verdict result;
    *moved = false;
    size_t newest = graph->pose_count - 1;
    FV_TRY(pin_if_it_fits(prior, trail, graph, newest, &result, err));
    if (result == UNMAPPED) return FV_OK;
    prior->misfits = result == AT_ODDS ? prior->misfits + 1 : 0;
    prior->doubt = FV_MAX(prior->doubt + (result == AT_ODDS ? 1 : -DOUBT_ALLAYED), 0);
    bool adrift = result != FITS && newest > prior->fixed_at + KEYFRAMES_TO_DRIFT;
    if (adrift || prior->misfits % SEARCH_EVERY == SEARCH_EVERY - 1)
        FV_TRY(regain(prior, trail, graph, adrift ? FAIR_LEAD : CLEAR_LEAD, moved, err));
    if (result != AT_ODDS && !*moved)
        *moved = !fv_pose2_near(graph->pins[graph->pin_count - 1].measured.pose, newest_pose(graph),
                                PIN_SLACK_METRES, PIN_SLACK_RADIANS);
    return FV_OK;
}

bool fv_prior_is_doubted(const fv_prior *prior) {
    return prior->doubt >= MOST_DOUBT;
}
