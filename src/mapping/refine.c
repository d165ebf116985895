#include "mapping/refine.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"

enum { ROUNDS = 2, REVISITS = 4, SAME_VISIT = 8, KEYFRAMES_PER_TASK = 32, MOMENTS_PER_TASK = 128 };

static const size_t NEXT_STEPS[] = {1, 2, 4};
#define PARTNERS (FV_COUNT(NEXT_STEPS) + REVISITS)

#define WIDEST_VIEW_GAP 2.0
#define LEAST_OVERLAP 0.25f
/* How far the path may still be off, at a keyframe and at the scans between two. */
#define KEYFRAME_METRES 0.1
#define KEYFRAME_RADIANS 0.05
#define MOMENT_METRES 0.03
#define MOMENT_RADIANS 0.02

/* So many landmarks in a row are ruled out together, by how far they reach from their first. */
enum { STRETCH = 64 };

typedef struct {
    fv_trail *trail;
    const fv_graph *graph;
    const fv_loops *loops;
    const double *reaches; /* one for each stretch */
    fv_edge *edges;        /* PARTNERS for each keyframe; `to` is 0 in those not used */
    fv_surfel_map whole;
} refining;

/* The likest later views, at most one from each visit; for a repeat, the earlier ones. None of them
 * is a repeat. Returns how many. */
static size_t choose_revisits(const refining *job, size_t from, size_t *chosen) {
    const fv_keyframe *keyframes = job->trail->keyframes;
    const fv_pose2 *poses = job->graph->poses;
    double gaps[REVISITS];
    size_t count = 0;
    for (size_t k = 0; k < job->loops->landmark_count; k++) {
        size_t to = job->loops->landmarks[k];
        if (k % STRETCH == 0 &&
            !fv_pose2_may_be_within(poses[from], poses[to],
                                    job->reaches[k / STRETCH] + 2 * WIDEST_VIEW_GAP)) {
            k += STRETCH - 1;
            continue;
        }
        if (!fv_pose2_may_be_within(poses[from], poses[to], 2 * WIDEST_VIEW_GAP) ||
            (keyframes[from].repeat ? to + SAME_VISIT > from : to < from + SAME_VISIT))
            continue;
        double gap = fv_keyframe_view_gap(&keyframes[from], poses[from], &keyframes[to], poses[to]);
        if (gap > WIDEST_VIEW_GAP) continue;
        size_t slot = 0;
        while (slot < count && to - chosen[slot] >= SAME_VISIT) slot++;
        if (slot == REVISITS) {
            slot = 0;
            for (size_t i = 1; i < REVISITS; i++) slot = gaps[i] > gaps[slot] ? i : slot;
        }
        if (slot < count && gap >= gaps[slot]) continue;
        count += slot == count;
        gaps[slot] = gap;
        chosen[slot] = to;
    }
    return count;
}

static fv_status match_partners(const refining *job, size_t from, const fv_surfel_map *surface,
                                fv_error *err) {
    FV_SCOPED(fv_cloud_free) fv_cloud spare = {0};
    const fv_pose2 *poses = job->graph->poses;
    size_t partners[PARTNERS], count = choose_revisits(job, from, partners);
    size_t steps = job->trail->keyframes[from].repeat ? 1 : FV_COUNT(NEXT_STEPS);
    for (size_t i = 0; i < steps; i++)
        if (from + NEXT_STEPS[i] < job->graph->pose_count) partners[count++] = from + NEXT_STEPS[i];
    for (size_t i = 0; i < count; i++) {
        size_t to = partners[i];
        fv_belief prior = fv_belief_around(fv_pose2_between(poses[from], poses[to]),
                                           KEYFRAME_METRES, KEYFRAME_RADIANS);
        const fv_cloud *cloud;
        FV_TRY(fv_keyframe_cloud(job->trail, to, &spare, &cloud, err));
        fv_alignment match = fv_align(fv_surfel_map_target(surface), cloud, &prior);
        if (match.overlap >= LEAST_OVERLAP)
            job->edges[from * PARTNERS + i] =
                (fv_edge){from, to, fv_alignment_constraint(&match), true};
    }
    return FV_OK;
}

static fv_status match_keyframes(void *context, size_t task, fv_error *err) {
    const refining *job = context;
    FV_SCOPED(fv_surfel_map_free) fv_surfel_map surface = {0};
    size_t end = FV_MIN((task + 1) * KEYFRAMES_PER_TASK, job->graph->pose_count);
    for (size_t i = task * KEYFRAMES_PER_TASK; i < end; i++) {
        FV_TRY(fv_trail_fuse(job->trail, i, 0, 0, job->trail->keyframes[i].pose, &surface, err));
        FV_TRY(match_partners(job, i, &surface, err));
    }
    return FV_OK;
}

static fv_status add_edges(const fv_trail *trail, const fv_edge *edges, bool of_repeats,
                           fv_graph *graph, fv_error *err) {
    for (size_t i = 0; i < graph->pose_count * PARTNERS; i++)
        if (edges[i].to > 0 && trail->keyframes[edges[i].from].repeat == of_repeats)
            FV_TRY(fv_graph_add_edge(graph, edges[i], err));
    return FV_OK;
}

/* Solved together, many visits to a place would make the equations dense. So the repeats come
 * second, and are fitted to the rest. */
static fv_status solve(const fv_trail *trail, const fv_edge *edges, fv_graph *graph,
                       fv_error *err) {
    FV_TRY(add_edges(trail, edges, false, graph, err));
    FV_TRY(fv_graph_optimise(graph, err));
    size_t before = graph->edge_count;
    FV_TRY(add_edges(trail, edges, true, graph, err));
    if (graph->edge_count == before) return FV_OK;
    FV_OWNED bool *held = fv_alloc(graph->pose_count, sizeof *held);
    if (!held) return fv_out_of_memory(err);
    for (size_t i = 0; i < graph->pose_count; i++) held[i] = !trail->keyframes[i].repeat;
    return fv_graph_optimise_part(graph, (fv_graph_part){.held = held}, err);
}

/* The new edges serve this solution alone: they would slow down every later smoothing. */
static fv_status refine_keyframes(fv_trail *trail, const fv_loops *loops, fv_graph *graph,
                                  fv_error *err) {
    size_t slots = graph->pose_count * PARTNERS, lasting_edges = graph->edge_count;
    FV_OWNED fv_edge *edges = fv_alloc_zero(slots, sizeof *edges);
    FV_OWNED double *reaches =
        fv_alloc_zero(fv_divide_up(loops->landmark_count, STRETCH), sizeof *reaches);
    if (!edges || !reaches) return fv_out_of_memory(err);
    for (size_t k = 0; k < loops->landmark_count; k++) {
        fv_pose2 first = graph->poses[loops->landmarks[k - k % STRETCH]];
        reaches[k / STRETCH] =
            fmax(reaches[k / STRETCH], fv_pose2_distance(first, graph->poses[loops->landmarks[k]]));
    }
    FV_TRY(fv_parallel_try(
        fv_divide_up(graph->pose_count, KEYFRAMES_PER_TASK), match_keyframes,
        &(refining){
            .trail = trail, .graph = graph, .loops = loops, .reaches = reaches, .edges = edges},
        err));
    fv_status status = solve(trail, edges, graph, err);
    graph->edge_count = lasting_edges;
    return status;
}

static fv_status fit_moments(void *context, size_t task, fv_error *err) {
    const refining *job = context;
    FV_SCOPED(fv_cloud_free) fv_cloud cloud = {0};
    size_t end = FV_MIN((task + 1) * MOMENTS_PER_TASK, job->trail->moment_count);
    for (size_t i = task * MOMENTS_PER_TASK; i < end; i++) {
        fv_moment *moment = &job->trail->moments[i];
        fv_pose2 keyframe = job->graph->poses[moment->keyframe];
        FV_TRY(fv_cloud_from_sweep(&moment->sweep, &cloud, err));
        fv_belief prior = fv_belief_around(fv_pose2_compose(keyframe, moment->offset),
                                           MOMENT_METRES, MOMENT_RADIANS);
        fv_alignment match = fv_align(fv_surfel_map_target(&job->whole), &cloud, &prior);
        if (match.overlap >= LEAST_OVERLAP)
            moment->offset = fv_pose2_between(keyframe, match.belief.pose);
    }
    return FV_OK;
}

fv_status fv_refine_path(fv_trail *trail, const fv_loops *loops, fv_graph *graph, fv_error *err) {
    for (int round = 0; round < ROUNDS; round++) FV_TRY(refine_keyframes(trail, loops, graph, err));
    FV_SCOPED(fv_surfel_map_free) fv_surfel_map whole = {0};
    FV_TRY(fv_surfel_map_reset(&whole, graph->pose_count, err));
    /* Old repeats have no cloud, and would add nothing to the earlier visits'. */
    for (size_t i = 0; i < graph->pose_count; i++)
        FV_TRY(fv_surfel_map_add(&whole, &trail->keyframes[i].cloud, graph->poses[i], err));
    return fv_parallel_try(fv_divide_up(trail->moment_count, MOMENTS_PER_TASK), fit_moments,
                           &(refining){.trail = trail, .graph = graph, .whole = whole}, err);
}
