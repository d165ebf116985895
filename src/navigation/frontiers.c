#include "navigation/frontiers.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/pose.h"

#include <stdlib.h>
#include <string.h>

static const double shortest = 0.3, stretch_reach = 1, lookout_reach = 0.8;
/* Along a wall, noise leaves cells that are neither free nor occupied. They hide nothing. */
static const double wall_fringe = 0.12;

void fv_frontiers_free(fv_frontiers *frontiers) {
    fv_free(frontiers->items);
    fv_free(frontiers->lookouts);
    *frontiers = (fv_frontiers){0};
}

double fv_free_area(const fv_grid *map) {
    size_t count = 0;
    for (size_t i = 0; i < fv_grid_area(map); i++)
        count += fv_grid_classify(map, map->cells[i]) == FV_FREE;
    return (double)count * map->resolution * map->resolution;
}

static bool is_frontier(const fv_planner *planner, fv_cell cell) {
    const fv_grid *map = &planner->map;
    if (fv_grid_at(map, cell) != FV_FREE) return false;
    double square = planner->squares[fv_grid_index(map, cell)] * map->resolution * map->resolution;
    return square > wall_fringe * wall_fringe &&
           (fv_grid_at(map, (fv_cell){cell.x - 1, cell.y}) == FV_UNKNOWN ||
            fv_grid_at(map, (fv_cell){cell.x + 1, cell.y}) == FV_UNKNOWN ||
            fv_grid_at(map, (fv_cell){cell.x, cell.y - 1}) == FV_UNKNOWN ||
            fv_grid_at(map, (fv_cell){cell.x, cell.y + 1}) == FV_UNKNOWN);
}

bool fv_frontier_remains(const fv_planner *planner, fv_point2 position) {
    const fv_grid *map = &planner->map;
    fv_cell middle = fv_grid_cell(map, position);
    int reach = (int)ceil(shortest / map->resolution), count = 0;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++)
            count += is_frontier(planner, (fv_cell){middle.x + x, middle.y + y});
    return count * map->resolution >= shortest / 2;
}

typedef struct {
    const fv_planner *planner;
    uint8_t *taken;
    fv_cell *cells; /* Of the stretch in hand. */
    size_t count;
} gathering;

static void gather_stretch(gathering *job, fv_cell seed, int reach) {
    const fv_grid *map = &job->planner->map;
    job->cells[0] = seed;
    job->count = 1;
    job->taken[fv_grid_index(map, seed)] = true;
    for (size_t i = 0; i < job->count; i++)
        for (int k = 0; k < 9; k++) {
            fv_cell next = {job->cells[i].x + k % 3 - 1, job->cells[i].y + k / 3 - 1};
            if (abs(next.x - seed.x) > reach || abs(next.y - seed.y) > reach ||
                !is_frontier(job->planner, next) || job->taken[fv_grid_index(map, next)])
                continue;
            job->taken[fv_grid_index(map, next)] = true;
            job->cells[job->count++] = next;
        }
}

/* The stretch's own cell that is nearest to its mean. */
static fv_cell middle_of(const gathering *job) {
    fv_point2 mean = {0};
    for (size_t i = 0; i < job->count; i++) {
        mean.x += job->cells[i].x / (double)job->count;
        mean.y += job->cells[i].y / (double)job->count;
    }
    fv_cell best = job->cells[0];
    for (size_t i = 1; i < job->count; i++)
        if (fv_point2_distance((fv_point2){job->cells[i].x, job->cells[i].y}, mean) <
            fv_point2_distance((fv_point2){best.x, best.y}, mean))
            best = job->cells[i];
    return best;
}

/* A reached cell with a view of the target: close to it, but not squeezed against anything. */
static bool find_lookout(const fv_planner *planner, fv_cell target, fv_lookout *lookout) {
    const double squeeze = 0.25; /* The metres that it is worth to have room. */
    const fv_grid *map = &planner->map;
    int reach = (int)ceil((planner->radius + lookout_reach) / map->resolution);
    double least = INFINITY;
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            fv_cell cell = {target.x + x, target.y + y};
            if (!fv_grid_contains(map, cell)) continue;
            size_t index = fv_grid_index(map, cell);
            if (planner->costs[index] == FV_UNREACHED) continue;
            double score = sqrt(x * x + y * y) * map->resolution +
                           squeeze * planner->weights[index] / FV_HEAVIEST;
            if (score >= least || !fv_is_in_view(map, cell, target)) continue;
            least = score;
            *lookout = (fv_lookout){fv_grid_centre(map, cell),
                                    fv_planner_metres(planner, planner->costs[index])};
        }
    return isfinite(least);
}

static bool add_stretch(const gathering *job, fv_frontiers *frontiers) {
    const fv_grid *map = &job->planner->map;
    size_t count = frontiers->count;
    double length = (double)job->count * map->resolution;
    if (length < shortest) return true;
    if (!FV_RESERVE(frontiers->items, frontiers->capacity, count + 1) ||
        !FV_RESERVE(frontiers->lookouts, frontiers->lookout_capacity, count + 1))
        return false;
    fv_cell middle = middle_of(job);
    bool reachable = find_lookout(job->planner, middle, &frontiers->lookouts[count]);
    frontiers->items[frontiers->count++] =
        (fv_frontier){fv_grid_centre(map, middle), length, reachable};
    return true;
}

fv_status fv_frontiers_find(fv_planner *planner, fv_point2 from, fv_frontiers *frontiers,
                            fv_error *err) {
    const fv_grid *map = &planner->map;
    FV_TRY(fv_planner_spread(planner, from, err));
    int reach = (int)ceil(stretch_reach / map->resolution);
    size_t side = 2 * (size_t)reach + 1;
    FV_OWNED uint8_t *taken = fv_alloc_zero(fv_grid_area(map), 1);
    FV_OWNED fv_cell *cells = fv_alloc(side * side, sizeof *cells);
    if (!taken || !cells) return fv_out_of_memory(err);
    gathering job = {planner, taken, cells, 0};
    frontiers->count = 0;
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            size_t index = fv_grid_index(map, cell);
            if (map->cells[index] < 0 || taken[index] || !is_frontier(planner, cell)) continue;
            gather_stretch(&job, cell, reach);
            if (!add_stretch(&job, frontiers)) return fv_out_of_memory(err);
        }
    return FV_OK;
}

static int attempts_at(fv_point2 position, const fv_attempt *attempts, size_t count) {
    int total = 0;
    for (size_t i = 0; i < count; i++)
        if (fv_point2_distance(attempts[i].position, position) < FV_SAME_FRONTIER)
            total += attempts[i].count;
    return total;
}

/* The nearest comes first, which finishes one room before the next. */
size_t fv_frontiers_choose(const fv_frontiers *frontiers, fv_pose2 pose, const fv_point2 *current,
                           const fv_attempt *attempts, size_t attempt_count) {
    const double metres_per_radian = 0.4, retry_delay = 8, loyalty = 0.5, loyalty_metres = 1.5;
    size_t best = SIZE_MAX;
    double least = INFINITY;
    for (size_t i = 0; i < frontiers->count; i++) {
        const fv_frontier *frontier = &frontiers->items[i];
        if (!frontier->reachable) continue;
        int tried = attempts_at(frontier->position, attempts, attempt_count);
        if (tried >= FV_MAX_ATTEMPTS) continue;
        fv_point2 seen = fv_pose2_to_local(pose, frontier->position);
        double cost = frontiers->lookouts[i].cost +
                      metres_per_radian * fabs(atan2(seen.y, seen.x)) + retry_delay * tried;
        if (current && fv_point2_distance(*current, frontier->position) < stretch_reach)
            cost = loyalty * cost - loyalty_metres;
        if (cost >= least) continue;
        least = cost;
        best = i;
    }
    return best;
}
