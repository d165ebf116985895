#include "mapping/separations.h"

#include "base/alloc.h"

/* A turn of one radian drifts about as much as this many metres. */
#define METRES_PER_RADIAN 1.0
/* The doubt that a closed loop leaves, in metres of travel. */
#define LOOP_LENGTH 1.0
/* A match that is less sure than this along some direction can slide. */
#define LOOSE_METRES 0.3

void fv_separations_free(fv_separations *separations) {
    fv_free(separations->items);
    fv_free(separations->links);
    *separations = (fv_separations){0};
}

static double edge_length(const fv_edge *edge) {
    const double loose = 1 / (LOOSE_METRES * LOOSE_METRES);
    const fv_matrix3 *known = &edge->measured.information;
    fv_pose2 step = edge->measured.pose;
    if (edge->to == edge->from + 1)
        return fv_pose2_distance((fv_pose2){0}, step) + METRES_PER_RADIAN * fabs(step.yaw);
    /* A match that can slide along a corridor leaves the doubt as it was. */
    double determinant = known->at[0][0] * known->at[1][1] - known->at[0][1] * known->at[1][0];
    return determinant > loose * (known->at[0][0] + known->at[1][1]) ? LOOP_LENGTH : INFINITY;
}

static void add_link(fv_separations *all, size_t from, size_t to, double length) {
    all->links[all->link_count++] = (fv_link){to, all->items[from].links, length};
    all->items[from].links = all->link_count;
}

static fv_status join(fv_separations *all, const fv_edge *edge, bool both_ways, fv_error *err) {
    if (!FV_RESERVE(all->links, all->link_capacity, all->link_count + 2))
        return fv_out_of_memory(err);
    add_link(all, edge->to, edge->from, edge_length(edge));
    if (both_ways) add_link(all, edge->from, edge->to, edge_length(edge));
    return FV_OK;
}

/* Bellman-Ford from the newest, with a queue, so only the keyframes that come nearer are visited.
 */
static void shorten(fv_separations *all) {
    const double negligible_metres = 0.01, negligible_share = 0.02;
    for (size_t at = all->count - 1, last = at;; at = all->items[at].next_in_queue) {
        double here = fv_separation_of(all, at);
        for (size_t id = all->items[at].links; id; id = all->links[id - 1].next) {
            const fv_link *link = &all->links[id - 1];
            double gain = fv_separation_of(all, link->to) - here - link->length;
            if (gain <= negligible_metres + negligible_share * here) continue;
            fv_separation *other = &all->items[link->to];
            other->behind = here + link->length - all->travelled;
            if (!other->queued) last = all->items[last].next_in_queue = link->to;
            other->queued = true;
        }
        all->items[at].queued = false;
        if (at == last) return;
    }
}

fv_status fv_separations_extend(fv_separations *all, const fv_edge *step, fv_error *err) {
    if (!FV_RESERVE(all->items, all->capacity, all->count + 1)) return fv_out_of_memory(err);
    bool started_over = step && step->from + 1 != step->to;
    if (step) all->travelled += started_over ? FV_FARTHEST_SEPARATION : edge_length(step);
    all->items[all->count++] = (fv_separation){.behind = -all->travelled};
    if (step) FV_TRY(join(all, step, true, err));
    if (started_over) shorten(all);
    return FV_OK;
}

fv_status fv_separations_close(fv_separations *all, const fv_edge *loop, bool lasting,
                               fv_error *err) {
    FV_TRY(join(all, loop, lasting, err));
    shorten(all);
    return FV_OK;
}
