/* The farther two keyframes are apart through the graph, the less their relative pose is known.
 * Near ones are simply aligned. For far ones a window is searched, the best match must have no
 * rival, and a second opinion must agree: the particles', the graph's, or a later search's. */
#include "mapping/loops.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/correlate.h"

enum {
    HERE_KEYFRAMES = 6,
    THERE_KEYFRAMES = 10, /* on each side */
    YOUNGEST_LOOP = HERE_KEYFRAMES + THERE_KEYFRAMES,
    RIVALS = 4,
    CONFIRM_AFTER = 3, /* keyframes, so that the second search has seen something new */
    CONFIRM_WITHIN = 20,
    LONG_AGO = 1000,
    REST_FOR = 10, /* After a loop with long ago, more of them would add little. */
    FAMILIAR_FOR = 50,
};

#define LEAST_SEPARATION 6.0
#define NEAR_SEPARATION 20.0
#define WIDEST_VIEW_GAP 2.5
#define SAME_VIEW_GAP 0.5
#define LEAST_OVERLAP 0.5f
#define RIVAL_SHARE 0.88f
#define SAME_PLACE 0.3
#define SAME_HEADING 0.05

static double drift_metres(double separation) {
    return FV_MIN(0.3 + 0.04 * separation, 10);
}

static double drift_radians(double separation) {
    return FV_MIN(0.05 + 0.002 * separation, 0.6);
}

void fv_loops_free(fv_loops *loops) {
    fv_separations_free(&loops->separations);
    fv_free(loops->landmarks);
    fv_surfel_map_free(&loops->here);
    fv_surfel_map_free(&loops->there);
    *loops = (fv_loops){0};
}

/* The old keyframe whose view is most like the newest one's along `path`. With `allow_drift`, those
 * that may be nearer than they seem count as nearer. */
static bool choose_partner(const fv_loops *loops, const fv_trail *trail, const fv_pose2 *path,
                           bool allow_drift, size_t *partner) {
    size_t newest = trail->keyframe_count - 1;
    double least = WIDEST_VIEW_GAP;
    double farthest = 2 * (least + drift_metres(FV_FARTHEST_SEPARATION));
    for (size_t k = 0; k < loops->landmark_count; k++) {
        size_t i = loops->landmarks[k];
        if (!fv_pose2_may_be_within(path[i], path[newest], farthest)) continue;
        double separation = fv_separation_of(&loops->separations, i);
        double doubt = allow_drift ? drift_metres(separation) : 0;
        if (separation < LEAST_SEPARATION || i + YOUNGEST_LOOP >= newest ||
            fv_pose2_distance(path[i], path[newest]) / 2 - doubt > least)
            continue;
        double gap = fv_keyframe_view_gap(&trail->keyframes[i], path[i], &trail->keyframes[newest],
                                          path[newest]);
        if (gap - doubt >= least) continue;
        least = gap - doubt;
        *partner = i;
    }
    return least < WIDEST_VIEW_GAP;
}

static bool agree(fv_pose2 a, fv_pose2 b) {
    return fv_pose2_near(a, b, SAME_PLACE, SAME_HEADING);
}

static fv_alignment align_from(const fv_loops *loops, fv_pose2 start) {
    fv_belief prior = fv_belief_around(start, SAME_PLACE, 2 * SAME_HEADING);
    return fv_align(fv_surfel_map_target(&loops->there), &loops->here.cloud, &prior);
}

static fv_status search(const fv_loops *loops, fv_pose2 guess, double separation,
                        fv_alignment *best, bool *found, fv_error *err) {
    double reach = drift_metres(separation);
    fv_pose_window window = {guess, reach, reach, drift_radians(separation)};
    fv_pose2 starts[RIVALS];
    size_t count = RIVALS;
    FV_TRY(fv_correlate(&loops->there.cloud, &loops->here.cloud, window, starts, &count, err));
    fv_alignment matches[RIVALS];
    *best = (fv_alignment){0};
    for (size_t i = 0; i < count; i++) {
        matches[i] = align_from(loops, starts[i]);
        if (matches[i].overlap > best->overlap) *best = matches[i];
    }
    *found = fv_alignment_is_pinned(best) && best->overlap >= LEAST_OVERLAP;
    for (size_t i = 0; i < count; i++)
        if (!agree(matches[i].belief.pose, best->belief.pose) &&
            matches[i].overlap > RIVAL_SHARE * best->overlap)
            *found = false;
    return FV_OK;
}

/* Whether an earlier surprising match put the robot in the same place. If not, this one waits. */
static bool confirm(fv_loops *loops, const fv_pose2 *poses, const fv_edge *edge) {
    const fv_edge *earlier = &loops->unconfirmed;
    if (earlier->to > 0 && edge->to - earlier->to <= CONFIRM_WITHIN) {
        fv_pose2 then = fv_pose2_compose(poses[earlier->from], earlier->measured.pose);
        fv_pose2 now =
            fv_pose2_compose(then, fv_pose2_between(poses[earlier->to], poses[edge->to]));
        if (agree(now, fv_pose2_compose(poses[edge->from], edge->measured.pose)))
            return edge->to - earlier->to >= CONFIRM_AFTER;
    }
    loops->unconfirmed = *edge;
    return false;
}

static fv_status try_loop(fv_loops *loops, const fv_trail *trail, const fv_pose2 *particle_path,
                          fv_graph *graph, size_t partner, fv_loop_result *result, fv_error *err) {
    size_t newest = trail->keyframe_count - 1;
    FV_TRY(fv_trail_fuse(trail, newest, HERE_KEYFRAMES - 1, 0, trail->keyframes[newest].pose,
                         &loops->here, err));
    FV_TRY(fv_trail_fuse(trail, partner, THERE_KEYFRAMES, THERE_KEYFRAMES,
                         trail->keyframes[partner].pose, &loops->there, err));
    fv_pose2 by_graph = fv_pose2_between(graph->poses[partner], graph->poses[newest]);
    fv_pose2 by_particles = fv_pose2_between(particle_path[partner], particle_path[newest]);
    double separation = fv_separation_of(&loops->separations, partner);

    fv_alignment match = {0};
    bool found = false;
    if (!loops->searches || separation < NEAR_SEPARATION) {
        fv_pose2 guess = loops->searches ? by_graph : by_particles;
        match = align_from(loops, guess);
        found = match.overlap >= LEAST_OVERLAP && agree(match.belief.pose, guess);
    }
    if (!found && loops->searches) FV_TRY(search(loops, by_graph, separation, &match, &found, err));
    if (!found) return FV_OK;

    result->surprised_graph = !agree(match.belief.pose, by_graph);
    result->surprised_particles = !agree(match.belief.pose, by_particles);
    fv_edge edge = {partner, newest, fv_alignment_constraint(&match), !result->surprised_graph};
    result->closed = !result->surprised_graph || !result->surprised_particles ||
                     confirm(loops, graph->poses, &edge);
    return result->closed ? fv_graph_add_edge(graph, edge, err) : FV_OK;
}

static fv_status propose(fv_loops *loops, const fv_trail *trail, const fv_pose2 *particle_path,
                         fv_graph *graph, fv_loop_result *result, fv_error *err) {
    /* The particles and the graph take turns to propose, so that neither starves the other. */
    bool graphs_turn = trail->keyframe_count % 2 == 0;
    if ((graphs_turn && !loops->searches) ||
        !choose_partner(loops, trail, graphs_turn ? graph->poses : particle_path, graphs_turn,
                        &result->partner))
        return FV_OK;
    return try_loop(loops, trail, particle_path, graph, result->partner, result, err);
}

static bool was_on_old_ground(const fv_loops *loops, size_t newest, size_t within) {
    return loops->on_old_ground > 0 && newest < loops->on_old_ground + within;
}

static bool is_repeat(const fv_loops *loops, const fv_trail *trail, const fv_pose2 *poses) {
    size_t newest = trail->keyframe_count - 1;
    if (!was_on_old_ground(loops, newest, FAMILIAR_FOR)) return false;
    for (size_t k = 0; k < loops->landmark_count; k++) {
        size_t i = loops->landmarks[k];
        if (i + LONG_AGO >= newest) break;
        if (fv_pose2_may_be_within(poses[i], poses[newest], 2 * SAME_VIEW_GAP) &&
            fv_keyframe_view_gap(&trail->keyframes[i], poses[i], &trail->keyframes[newest],
                                 poses[newest]) < SAME_VIEW_GAP)
            return true;
    }
    return false;
}

static const fv_edge *newest_edge(const fv_graph *graph) {
    return graph->edge_count ? &graph->edges[graph->edge_count - 1] : NULL;
}

fv_status fv_loops_update(fv_loops *loops, fv_trail *trail, const fv_pose2 *particle_path,
                          fv_graph *graph, fv_loop_result *result, fv_error *err) {
    size_t newest = trail->keyframe_count - 1;
    *result = (fv_loop_result){0};
    FV_TRY(fv_separations_extend(&loops->separations, newest_edge(graph), err));
    if (!was_on_old_ground(loops, newest, REST_FOR))
        FV_TRY(propose(loops, trail, particle_path, graph, result, err));
    if (result->closed && result->partner + LONG_AGO < newest) loops->on_old_ground = newest;
    bool repeat = trail->keyframes[newest].repeat = is_repeat(loops, trail, graph->poses);
    if (result->closed)
        FV_TRY(fv_separations_close(&loops->separations, newest_edge(graph),
                                    !repeat || result->surprised_graph, err));
    if (repeat) return FV_OK;
    if (!FV_RESERVE(loops->landmarks, loops->landmark_capacity, loops->landmark_count + 1))
        return fv_out_of_memory(err);
    loops->landmarks[loops->landmark_count++] = newest;
    return FV_OK;
}
