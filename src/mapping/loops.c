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
};

#define LEAST_SEPARATION 6.0
#define NEAR_SEPARATION 20.0
#define WIDEST_VIEW_GAP 2.5
#define LEAST_OVERLAP 0.5f
#define RIVAL_SHARE 0.88f
#define SAME_PLACE 0.3
#define SAME_HEADING 0.05
/* A turn of one radian drifts about as much as this many metres. */
#define METRES_PER_RADIAN 1.0
/* The doubt that a closed loop leaves, in metres of travel. */
#define LOOP_LENGTH 1.0

static double drift_metres(double separation) {
    return FV_MIN(0.3 + 0.04 * separation, 10);
}

static double drift_radians(double separation) {
    return FV_MIN(0.05 + 0.002 * separation, 0.6);
}

void fv_loops_free(fv_loops *loops) {
    fv_free(loops->separation);
    fv_surfel_map_free(&loops->here);
    fv_surfel_map_free(&loops->there);
    *loops = (fv_loops){0};
}

static double edge_length(const fv_edge *edge) {
    const double loose = 1 / (SAME_PLACE * SAME_PLACE);
    const fv_matrix3 *known = &edge->measured.information;
    fv_pose2 step = edge->measured.pose;
    if (edge->to == edge->from + 1)
        return fv_pose2_distance((fv_pose2){0}, step) + METRES_PER_RADIAN * fabs(step.yaw);
    /* A match that can slide along a corridor leaves the doubt as it was. */
    double determinant = known->at[0][0] * known->at[1][1] - known->at[0][1] * known->at[1][0];
    return determinant > loose * (known->at[0][0] + known->at[1][1]) ? LOOP_LENGTH : INFINITY;
}

static bool relax(double *separation, const fv_edge *edge) {
    double length = edge_length(edge), *from = &separation[edge->from], *to = &separation[edge->to];
    double *farther = *from > *to ? from : to, through = FV_MIN(*from, *to) + length;
    const double negligible = 0.01;
    if (through + negligible >= *farther) return false;
    *farther = through;
    return true;
}

/* Bellman-Ford. Edges lie in the order of the path, so a few sweeps each way settle it. */
static void shorten_separations(double *separation, const fv_graph *graph) {
    for (bool changed = true; changed;) {
        changed = false;
        for (size_t i = graph->edge_count; i-- > 0;) changed |= relax(separation, &graph->edges[i]);
        for (size_t i = 0; i < graph->edge_count; i++)
            changed |= relax(separation, &graph->edges[i]);
    }
}

static fv_status extend_separations(fv_loops *loops, const fv_graph *graph, fv_error *err) {
    size_t newest = graph->pose_count - 1;
    if (!FV_RESERVE(loops->separation, loops->separation_capacity, newest + 1))
        return fv_out_of_memory(err);
    loops->separation[newest] = 0;
    if (newest == 0) return FV_OK;
    const fv_edge *step = &graph->edges[graph->edge_count - 1];
    bool started_over = step->from + 1 != newest;
    double farther = started_over ? INFINITY : edge_length(step);
    for (size_t i = 0; i < newest; i++) loops->separation[i] += farther;
    if (started_over) shorten_separations(loops->separation, graph);
    return FV_OK;
}

/* The old keyframe whose view is most like the newest one's along `path`. With `allow_drift`, those
 * that may be nearer than they seem count as nearer. */
static bool choose_partner(const fv_loops *loops, const fv_trail *trail, const fv_pose2 *path,
                           bool allow_drift, size_t *partner) {
    size_t newest = trail->keyframe_count - 1;
    double least = WIDEST_VIEW_GAP;
    for (size_t i = 0; i + YOUNGEST_LOOP < newest; i++) {
        double doubt = allow_drift ? drift_metres(loops->separation[i]) : 0;
        if (loops->separation[i] < LEAST_SEPARATION ||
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
    double separation = loops->separation[partner];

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

fv_status fv_loops_update(fv_loops *loops, const fv_trail *trail, const fv_pose2 *particle_path,
                          fv_graph *graph, fv_loop_result *result, fv_error *err) {
    *result = (fv_loop_result){0};
    FV_TRY(extend_separations(loops, graph, err));
    /* The particles and the graph take turns to propose, so that neither starves the other. */
    bool graphs_turn = trail->keyframe_count % 2 == 0;
    size_t partner = 0;
    if ((graphs_turn && !loops->searches) ||
        !choose_partner(loops, trail, graphs_turn ? graph->poses : particle_path, graphs_turn,
                        &partner))
        return FV_OK;
    FV_TRY(try_loop(loops, trail, particle_path, graph, partner, result, err));
    if (result->closed) shorten_separations(loops->separation, graph);
    return FV_OK;
}
