/* Gauss-Newton on the sparse normal equations (Grisetti et al., "A Tutorial on Graph-Based SLAM",
 * 2010), with each pose moved in its own frame. */
#include "mapping/graph.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <cs.h>

enum { MOST_STEPS = 10, MINIMUM_DEGREE_ORDER = 1 };

/* Holds the first pose in place, and keeps rounding from making the system indefinite. */
#define FIXED_INFORMATION 1e10
#define DAMPING 1e-6
/* Pins along a bare corridor leave the path free to slide. */
#define LOOSE_INFORMATION 10.0
/* The squared Mahalanobis error at which a doubted edge has half of its weight. */
#define HALF_WEIGHT_SURPRISE 9.0
/* After a step smaller than this, the next would be lost in the noise. */
#define SETTLED 0.01

fv_status fv_graph_add_pose(fv_graph *graph, fv_pose2 pose, fv_error *err) {
    if (!FV_RESERVE(graph->poses, graph->pose_capacity, graph->pose_count + 1))
        return fv_out_of_memory(err);
    graph->poses[graph->pose_count++] = pose;
    return FV_OK;
}

fv_status fv_graph_add_edge(fv_graph *graph, fv_edge edge, fv_error *err) {
    if (!FV_RESERVE(graph->edges, graph->edge_capacity, graph->edge_count + 1))
        return fv_out_of_memory(err);
    graph->edges[graph->edge_count++] = edge;
    return FV_OK;
}

fv_status fv_graph_add_pin(fv_graph *graph, fv_edge pin, fv_error *err) {
    if (!FV_RESERVE(graph->pins, graph->pin_capacity, graph->pin_count + 1))
        return fv_out_of_memory(err);
    graph->pins[graph->pin_count++] = pin;
    return FV_OK;
}

void fv_graph_free(fv_graph *graph) {
    fv_free(graph->pins);
    fv_free(graph->poses);
    fv_free(graph->edges);
    *graph = (fv_graph){0};
}

typedef struct {
    fv_graph_part part; /* The unknowns count from its first pose. */
    size_t first_edge;
    cs_di *entries, *matrix;
    cs_dis *pattern; /* the same at every step */
    cs_din *factor;
    double *gradient, *solution;
    fv_matrix3 *diagonal;
} equations;

static void equations_free(equations *system) {
    cs_di_spfree(system->entries);
    cs_di_spfree(system->matrix);
    cs_di_sfree(system->pattern);
    cs_di_nfree(system->factor);
    fv_free(system->gradient);
    fv_free(system->solution);
    fv_free(system->diagonal);
}

/* Only the upper triangle is stored. Room for every entry was made at the start. */
static void put_block(cs_di *entries, size_t row_pose, size_t column_pose,
                      const fv_matrix3 *block) {
    for (int i = 0; i < 3; i++)
        for (int j = row_pose == column_pose ? i : 0; j < 3; j++) {
            int row = 3 * (int)row_pose + i, column = 3 * (int)column_pose + j;
            cs_di_entry(entries, FV_MIN(row, column), FV_MAX(row, column), block->at[i][j]);
        }
}

static bool moves(const equations *system, size_t pose) {
    return pose >= system->part.first && !(system->part.held && system->part.held[pose]);
}

static void add_end(equations *system, size_t pose, const fv_matrix3 *jacobian,
                    const fv_matrix3 *information, const double pull[3]) {
    if (!moves(system, pose)) return;
    pose -= system->part.first;
    fv_matrix3 block = fv_matrix3_sandwich(jacobian, information, jacobian);
    fv_matrix3_add(&system->diagonal[pose], &block, 1);
    for (size_t i = 0; i < 3; i++)
        for (size_t k = 0; k < 3; k++)
            system->gradient[3 * pose + i] += jacobian->at[k][i] * pull[k];
}

/* What an edge asks of its `to` end, which is now `seen` from the other. */
typedef struct {
    fv_matrix3 information, by_to;
    double pull[3];
} tension;

static tension add_far_end(equations *system, const fv_edge *edge, fv_pose2 seen) {
    fv_pose2 error = fv_pose2_between(edge->measured.pose, seen);
    double surprise = edge->doubted ? fv_belief_surprise(&edge->measured, seen) : 0;
    double c = cos(error.yaw), s = sin(error.yaw);
    tension end = {.by_to = {{{c, -s, 0}, {s, c, 0}, {0, 0, 1}}}};
    fv_matrix3_add(&end.information, &edge->measured.information,
                   1 / (1 + surprise / HALF_WEIGHT_SURPRISE));
    fv_matrix3_apply(&end.information, (double[]){error.x, error.y, error.yaw}, end.pull);
    add_end(system, edge->to, &end.by_to, &end.information, end.pull);
    return end;
}

static void add_edge(equations *system, const fv_pose2 *poses, const fv_edge *edge) {
    fv_pose2 seen = fv_pose2_between(poses[edge->from], poses[edge->to]);
    tension end = add_far_end(system, edge, seen);
    double c = cos(edge->measured.pose.yaw), s = sin(edge->measured.pose.yaw);
    fv_matrix3 by_from = {
        {{-c, -s, c * seen.y - s * seen.x}, {s, -c, -s * seen.y - c * seen.x}, {0, 0, -1}}};
    add_end(system, edge->from, &by_from, &end.information, end.pull);
    if (!moves(system, edge->from) || !moves(system, edge->to)) return;
    fv_matrix3 between = fv_matrix3_sandwich(&by_from, &end.information, &end.by_to);
    put_block(system->entries, edge->from - system->part.first, edge->to - system->part.first,
              &between);
}

static void linearise(const fv_graph *graph, equations *system) {
    size_t first = system->part.first, count = graph->pose_count - first;
    system->entries->nz = 0;
    for (size_t i = 0; i < count; i++) {
        double hold = first + i > 0      ? DAMPING
                      : graph->pin_count ? LOOSE_INFORMATION
                                         : FIXED_INFORMATION;
        system->diagonal[i] = (fv_matrix3){{{hold, 0, 0}, {0, hold, 0}, {0, 0, hold}}};
        for (size_t k = 0; k < 3; k++) system->gradient[3 * i + k] = 0;
    }
    for (size_t i = system->first_edge; i < graph->edge_count; i++)
        add_edge(system, graph->poses, &graph->edges[i]);
    for (size_t i = 0; i < graph->pin_count; i++)
        if (graph->pins[i].to >= first)
            add_far_end(system, &graph->pins[i], graph->poses[graph->pins[i].to]);
    for (size_t i = 0; i < count; i++) put_block(system->entries, i, i, &system->diagonal[i]);
}

/* Replaces the gradient by the Hessian's inverse times it. */
static bool solve(equations *system) {
    cs_di_spfree(system->matrix);
    system->factor = cs_di_nfree(system->factor);
    system->matrix = cs_di_compress(system->entries);
    if (!cs_di_dupl(system->matrix)) return false;
    if (!system->pattern) system->pattern = cs_di_schol(MINIMUM_DEGREE_ORDER, system->matrix);
    system->factor = cs_di_chol(system->matrix, system->pattern);
    if (!system->factor) return false;
    int size = system->matrix->n;
    cs_di_ipvec(system->pattern->pinv, system->gradient, system->solution, size);
    cs_di_lsolve(system->factor->L, system->solution);
    cs_di_ltsolve(system->factor->L, system->solution);
    return cs_di_pvec(system->pattern->pinv, system->solution, system->gradient, size);
}

fv_status fv_graph_optimise(fv_graph *graph, fv_error *err) {
    return fv_graph_optimise_part(graph, (fv_graph_part){0}, err);
}

fv_status fv_graph_optimise_part(fv_graph *graph, fv_graph_part part, fv_error *err) {
    if (graph->pose_count < 2) return FV_OK;
    size_t first = part.first, count = graph->pose_count - first, first_edge = graph->edge_count;
    while (first_edge > 0 && graph->edges[first_edge - 1].to >= first) first_edge--;
    size_t size = 3 * count, entries = 9 * (count + graph->edge_count - first_edge);
    FV_SCOPED(equations_free)
    equations system = {.part = part,
                        .first_edge = first_edge,
                        .entries = cs_di_spalloc((int)size, (int)size, (int)entries, true, true),
                        .gradient = fv_alloc(size, sizeof(double)),
                        .solution = fv_alloc(size, sizeof(double)),
                        .diagonal = fv_alloc(count, sizeof(fv_matrix3))};
    if (!system.entries || !system.gradient || !system.solution || !system.diagonal)
        return fv_out_of_memory(err);

    double largest = INFINITY;
    for (int step = 0; step < MOST_STEPS && largest > SETTLED; step++) {
        linearise(graph, &system);
        if (!solve(&system))
            return fv_fail(err, FV_ERR_MEMORY, "cannot smooth a path of %zu poses",
                           graph->pose_count);
        largest = 0;
        for (size_t i = first == 0 && !graph->pin_count ? 1 : first; i < graph->pose_count; i++) {
            const double *ascent = &system.gradient[3 * (i - first)];
            graph->poses[i] =
                fv_pose2_compose(graph->poses[i], (fv_pose2){-ascent[0], -ascent[1], -ascent[2]});
            largest = FV_MAX(largest, fabs(ascent[0]) + fabs(ascent[1]) + fabs(ascent[2]));
        }
    }
    return FV_OK;
}
