/* A* on whole-number costs, which lets a ring of buckets serve as the queue (Dial, 1969). */
#include "navigation/planner.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"

#include <stdlib.h>
#include <string.h>

/* The ring spans more than any two queued priorities can differ by. */
enum { BUCKETS = 8192, MAX_START_CELLS = 40, NEIGHBOURS = 8, END = 0 };
static const double start_reach = 0.4;

/* Crossing blocked cells at the start must cost more than any way round them. */
enum { START_WEIGHT = FV_HEAVIEST + 1 };
_Static_assert(MAX_START_CELLS *FV_DIAGONAL *(START_WEIGHT + 2 * FV_OPEN_WEIGHT) <= BUCKETS,
               "the starts must fit in the ring");

static const fv_cell steps[NEIGHBOURS] = {{1, 0}, {-1, 0}, {0, 1},  {0, -1},
                                          {1, 1}, {-1, 1}, {1, -1}, {-1, -1}};

typedef struct {
    fv_planner *planner;
    const fv_cell *goal; /* NULL floods the whole map. */
    uint32_t heads[BUCKETS];
    uint32_t used, waiting, lowest;
} search;

static uint32_t octile(fv_cell a, fv_cell b) {
    int across = abs(a.x - b.x), along = abs(a.y - b.y);
    return (uint32_t)(FV_STRAIGHT * FV_MAX(across, along) +
                      (FV_DIAGONAL - FV_STRAIGHT) * FV_MIN(across, along));
}

static uint32_t step_length(int direction) {
    return direction < 4 ? FV_STRAIGHT : FV_DIAGONAL;
}

static fv_cell cell_at(const fv_grid *map, uint32_t index) {
    return (fv_cell){(int)(index % (uint32_t)map->width), (int)(index / (uint32_t)map->width)};
}

static inline void push(search *state, fv_cell cell, uint32_t index, uint32_t cost) {
    uint32_t priority = cost + (state->goal ? FV_OPEN_WEIGHT * octile(cell, *state->goal) : 0);
    uint32_t *head = &state->heads[priority % BUCKETS];
    state->planner->costs[index] = cost;
    state->planner->queue[++state->used] = (fv_queued){index, cost, *head};
    *head = state->used;
    state->waiting++;
    state->lowest = FV_MIN(state->lowest, priority);
}

static bool make_room(search *state, size_t more) {
    fv_planner *planner = state->planner;
    size_t needed = state->used + more + 1;
    return needed <= planner->queue_capacity ||
           FV_RESERVE(planner->queue, planner->queue_capacity, needed);
}

bool fv_is_in_view(const fv_grid *map, fv_cell from, fv_cell to) {
    int count = 2 * FV_MAX(abs(to.x - from.x), abs(to.y - from.y));
    for (int i = 2; i < count; i++) {
        float share = (float)i / (float)count;
        fv_cell cell = {from.x + fv_round(share * (float)(to.x - from.x)),
                        from.y + fv_round(share * (float)(to.y - from.y))};
        if (fv_grid_at(map, cell) == FV_OCCUPIED) return false;
    }
    return true;
}

/* The robot may stand a little too near to something, so every open cell about it is a start. */
static bool push_starts(search *state, fv_point2 from) {
    const fv_grid *map = &state->planner->map;
    fv_cell start = fv_grid_cell(map, from);
    int reach = FV_CLAMP((int)(start_reach / map->resolution), 1, MAX_START_CELLS);
    if (!fv_grid_contains(map, start)) return true;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            fv_cell cell = {start.x + x, start.y + y};
            if (x * x + y * y > reach * reach || !fv_grid_contains(map, cell)) continue;
            uint32_t index = (uint32_t)fv_grid_index(map, cell);
            if (state->planner->weights[index] == FV_BLOCKED || !fv_is_in_view(map, start, cell))
                continue;
            if (!make_room(state, 1)) return false;
            push(state, cell, index, START_WEIGHT * octile(start, cell));
        }
    return true;
}

static fv_status run(fv_planner *planner, fv_point2 from, const fv_cell *goal, fv_error *err) {
    const fv_grid *map = &planner->map;
    search state = {.planner = planner, .goal = goal, .lowest = UINT32_MAX};
    memset(planner->costs, 0xff, fv_grid_area(map) * sizeof *planner->costs);
    if (!push_starts(&state, from)) return fv_out_of_memory(err);
    while (state.waiting) {
        while (state.heads[state.lowest % BUCKETS] == END) state.lowest++;
        fv_queued entry = planner->queue[state.heads[state.lowest % BUCKETS]];
        state.heads[state.lowest % BUCKETS] = entry.next;
        state.waiting--;
        if (entry.cost != planner->costs[entry.cell]) continue;
        fv_cell cell = cell_at(map, entry.cell);
        if (goal && cell.x == goal->x && cell.y == goal->y) break;
        if (!make_room(&state, NEIGHBOURS)) return fv_out_of_memory(err);
        for (int k = 0; k < NEIGHBOURS; k++) {
            uint32_t next = entry.cell + (uint32_t)(steps[k].y * map->width + steps[k].x);
            uint32_t weight = planner->weights[next], cost = entry.cost + weight * step_length(k);
            if (weight != FV_BLOCKED && cost < planner->costs[next])
                push(&state, (fv_cell){cell.x + steps[k].x, cell.y + steps[k].y}, next, cost);
        }
    }
    return FV_OK;
}

/* The open cell nearest to `to` within `slack`; with `reached`, only among those with a cost. */
static bool find_end(const fv_planner *planner, fv_point2 to, double slack, bool reached,
                     fv_cell *end) {
    const fv_grid *map = &planner->map;
    fv_cell middle = fv_grid_cell(map, to);
    double reach = fmin(slack / map->resolution, map->width + map->height), least = INFINITY;
    int left = (int)fmax(middle.x - floor(reach), 0), near = (int)fmax(middle.y - floor(reach), 0);
    for (fv_cell cell = {0, near}; cell.y < map->height && cell.y <= middle.y + reach; cell.y++)
        for (cell.x = left; cell.x < map->width && cell.x <= middle.x + reach; cell.x++) {
            size_t index = fv_grid_index(map, cell);
            double distance = hypot((double)cell.x - middle.x, (double)cell.y - middle.y);
            if (distance > reach || distance >= least || planner->weights[index] == FV_BLOCKED ||
                (reached && planner->costs[index] == FV_UNREACHED))
                continue;
            least = distance;
            *end = cell;
        }
    return isfinite(least);
}

static bool step_back(const fv_planner *planner, fv_cell *cell) {
    size_t index = fv_grid_index(&planner->map, *cell);
    for (int k = 0; k < NEIGHBOURS; k++) {
        fv_cell before = {cell->x + steps[k].x, cell->y + steps[k].y};
        uint64_t cost = planner->costs[fv_grid_index(&planner->map, before)];
        if (cost + planner->weights[index] * step_length(k) > planner->costs[index]) continue;
        *cell = before;
        return true;
    }
    return false;
}

static fv_status trace_back(fv_planner *planner, fv_cell cell, fv_route *route, fv_error *err) {
    size_t count = 0;
    do {
        if (!FV_RESERVE(planner->route, planner->route_capacity, count + 1))
            return fv_out_of_memory(err);
        planner->route[count++] = fv_grid_centre(&planner->map, cell);
    } while (step_back(planner, &cell));
    *route = (fv_route){.points = planner->route, .count = count};
    for (size_t i = 0; i < count / 2; i++) {
        fv_point2 swapped = planner->route[i];
        planner->route[i] = planner->route[count - 1 - i];
        planner->route[count - 1 - i] = swapped;
    }
    for (size_t i = 1; i < count; i++)
        route->length += fv_point2_distance(planner->route[i - 1], planner->route[i]);
    return FV_OK;
}

fv_status fv_planner_route(fv_planner *planner, fv_point2 from, fv_point2 to, double slack,
                           fv_route *route, fv_error *err) {
    if (fv_grid_area(&planner->map) == 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "the planner has no map yet");
    if (!isfinite(from.x + from.y + to.x + to.y) || !(slack >= 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "a route needs finite ends, and a slack from 0");
    fv_cell end = {0};
    if (!find_end(planner, to, slack, false, &end))
        return fv_fail(err, FV_ERR_NOT_FOUND, "the robot does not fit at [%.2f, %.2f]", to.x, to.y);
    FV_TRY(run(planner, from, &end, err));
    if (!find_end(planner, to, slack, true, &end))
        return fv_fail(err, FV_ERR_NOT_FOUND, "no route leads from [%.2f, %.2f] to [%.2f, %.2f]",
                       from.x, from.y, to.x, to.y);
    return trace_back(planner, end, route, err);
}

fv_status fv_planner_spread(fv_planner *planner, fv_point2 from, fv_error *err) {
    if (fv_grid_area(&planner->map) == 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "the planner has no map yet");
    return run(planner, from, NULL, err);
}

double fv_planner_cost(const fv_planner *planner, fv_point2 point) {
    if (fv_grid_area(&planner->map) == 0) return INFINITY;
    fv_cell cell = fv_grid_cell(&planner->map, point);
    if (!fv_grid_contains(&planner->map, cell)) return INFINITY;
    uint32_t cost = planner->costs[fv_grid_index(&planner->map, cell)];
    return cost == FV_UNREACHED ? INFINITY : fv_planner_metres(planner, cost);
}
