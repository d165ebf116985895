#include "mapping/walls.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "mapping/correlate.h"
#include "mapping/grid.h"

#define LONGEST_SIDE 1000.0
#define REACH 0.2f
/* Some maps have a rim of unknown cells between a wall and the free space before it. */
enum { RIM_CELLS = 2 };
/* Each sector of the heading has its own peaks, so that a symmetric room shows its rivals. */
enum { SECTORS = 6, PEAKS = FV_WALL_MATCHES / SECTORS };
#define GUESS_METRES 1.5
#define GUESS_RADIANS 0.7
#define START_METRES 0.4
#define START_RADIANS 0.1

static bool borders_free(const fv_grid *grid, fv_cell cell) {
    for (int y = cell.y - RIM_CELLS; y <= cell.y + RIM_CELLS; y++)
        for (int x = cell.x - RIM_CELLS; x <= cell.x + RIM_CELLS; x++)
            if (fv_grid_at(grid, (fv_cell){x, y}) == FV_FREE) return true;
    return false;
}

static fv_surfel surfel_of(const fv_grid *grid, fv_cell cell) {
    float side = (float)grid->resolution;
    return (fv_surfel){((float)cell.x + 0.5f) * side, ((float)cell.y + 0.5f) * side, .weight = 1};
}

fv_status fv_walls_create(const fv_grid *map, fv_walls *walls, fv_error *err) {
    *walls = (fv_walls){0};
    FV_TRY(fv_grid_check(map, err));
    if (FV_MAX(map->width, map->height) * map->resolution > LONGEST_SIDE)
        return fv_fail(err, FV_ERR_LIMIT,
                       "a map to localise in may be %g m a side; check its resolution",
                       LONGEST_SIDE);
    FV_TRY(fv_grid_crop(map, &walls->grid, err));
    map = &walls->grid;
    fv_cloud *outline = &walls->outline;
    for (fv_cell cell = {0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            if (fv_grid_at(map, cell) != FV_OCCUPIED || !borders_free(map, cell)) continue;
            if (!FV_RESERVE(outline->items, outline->capacity, outline->count + 1))
                return fv_out_of_memory(err);
            outline->items[outline->count++] = surfel_of(map, cell);
        }
    if (outline->count == 0)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the map has no obstacle beside free space to localise by; check its "
                       "thresholds");
    return FV_OK;
}

void fv_walls_free(fv_walls *walls) {
    fv_grid_free(&walls->grid);
    fv_cloud_free(&walls->outline);
}

static bool cell_of(const fv_grid *grid, float x, float y, fv_cell *cell) {
    float per_metre = (float)(1 / grid->resolution);
    x *= per_metre, y *= per_metre;
    if (!(x >= 0 && y >= 0 && x < (float)grid->width && y < (float)grid->height)) return false;
    *cell = (fv_cell){(int)x, (int)y};
    return true;
}

static bool is_wall(const fv_grid *grid, float x, float y, fv_cell *cell) {
    return cell_of(grid, x, y, cell) && fv_grid_at(grid, *cell) == FV_OCCUPIED;
}

/* Walks along the scan's own normal, for the nearest place where a wall begins. */
static bool find(const void *map, const fv_surfel *placed, fv_surfel *match) {
    const fv_grid *grid = map;
    float step = FV_MIN((float)grid->resolution, REACH) / 2;
    int steps = (int)(REACH / step), nearest = steps + 1;
    bool was_wall = true;
    for (int i = -steps; i < nearest; i++) {
        fv_cell cell;
        float depth = (float)i * step;
        bool wall =
            is_wall(grid, placed->x - depth * placed->nx, placed->y - depth * placed->ny, &cell);
        if (wall && !was_wall) {
            nearest = i < 0 ? -i : i;
            *match = surfel_of(grid, cell);
            match->nx = placed->nx;
            match->ny = placed->ny;
        }
        was_wall = wall;
    }
    return nearest <= steps;
}

fv_target fv_walls_target(const fv_walls *walls) {
    return (fv_target){&walls->grid, find};
}

fv_alignment fv_walls_align(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 start) {
    fv_belief prior = fv_belief_around(start, START_METRES, START_RADIANS);
    return fv_align(fv_walls_target(walls), cloud, &prior);
}

typedef struct {
    const fv_walls *walls;
    const fv_cloud *cloud;
    fv_pose_window window;
    fv_alignment found[SECTORS][PEAKS];
    size_t counts[SECTORS];
} searching;

static fv_status search_sector(void *context, size_t sector, fv_error *err) {
    searching *job = context;
    fv_pose_window window = job->window;
    window.centre.yaw += 2 * window.half_turn * (double)sector;
    fv_pose2 starts[PEAKS];
    size_t *count = &job->counts[sector];
    *count = PEAKS;
    FV_TRY(fv_correlate(&job->walls->outline, job->cloud, window, starts, count, err));
    for (size_t i = 0; i < *count; i++)
        job->found[sector][i] = fv_walls_align(job->walls, job->cloud, starts[i]);
    return FV_OK;
}

fv_status fv_walls_search(const fv_walls *walls, const fv_cloud *cloud, const fv_pose2 *guess,
                          fv_alignment matches[FV_WALL_MATCHES], size_t *count, fv_error *err) {
    const fv_grid *grid = &walls->grid;
    double x = grid->width * grid->resolution / 2, y = grid->height * grid->resolution / 2;
    searching job = {.walls = walls, .cloud = cloud, .window = {{x, y, 0}, x, y, M_PI / SECTORS}};
    if (guess) job.window = (fv_pose_window){*guess, GUESS_METRES, GUESS_METRES, GUESS_RADIANS};
    *count = 0;
    FV_TRY(fv_parallel_try(guess ? 1 : SECTORS, search_sector, &job, err));
    for (size_t sector = 0; sector < SECTORS; sector++)
        for (size_t i = 0; i < job.counts[sector]; i++) matches[(*count)++] = job.found[sector][i];
    return FV_OK;
}

static bool is_hidden(const fv_grid *grid, fv_rigid from, fv_surfel to) {
    float dx = to.x - from.x, dy = to.y - from.y, length = sqrtf(dx * dx + dy * dy);
    /* A beam that grazes its wall is close to it for a long way. */
    float facing = fabsf(dx * to.nx + dy * to.ny) / length;
    float clear = length - REACH / FV_MAX(facing, 0.1f), step = (float)grid->resolution;
    fv_cell cell;
    for (int i = 0; (float)i * step < clear; i++) {
        float share = (float)i * step / length;
        if (is_wall(grid, from.x + share * dx, from.y + share * dy, &cell)) return true;
    }
    return false;
}

float fv_walls_hidden_share(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 pose) {
    fv_rigid at = fv_rigid_of(pose);
    size_t hidden = 0;
    for (size_t i = 0; i < cloud->count; i++)
        hidden += is_hidden(&walls->grid, at, fv_rigid_place(at, cloud->items[i]));
    return (float)hidden / (float)FV_MAX(cloud->count, 1);
}

void fv_walls_vote(const fv_walls *walls, const fv_cloud *cloud, fv_pose2 pose,
                   fv_wall_votes *votes) {
    const size_t most_asked = 120;
    const fv_grid *grid = &walls->grid;
    const float on_wall = 0.08f + (float)grid->resolution / 2;
    fv_rigid at = fv_rigid_of(pose);
    size_t stride = fv_divide_up(cloud->count, most_asked);
    float weight = (float)stride;
    for (size_t i = 0; i < cloud->count; i += stride) {
        fv_surfel placed = fv_rigid_place(at, cloud->items[i]), match = {0};
        bool hidden = is_hidden(grid, at, placed);
        bool matched =
            find(grid, &placed, &match) &&
            fabsf((match.x - placed.x) * placed.nx + (match.y - placed.y) * placed.ny) < on_wall;
        fv_cell cell;
        bool mapped =
            cell_of(grid, placed.x, placed.y, &cell) && fv_grid_at(grid, cell) != FV_UNKNOWN;
        votes->all += weight;
        if (matched) votes->on_walls += weight;
        if (hidden) votes->hidden += weight;
        if (!matched && !hidden) *(mapped ? &votes->in_the_open : &votes->unmapped) += weight;
    }
}

float fv_wall_votes_fit(fv_wall_votes votes) {
    const float hidden_penalty = 0.7f, excused = 0.7f;
    float counted = votes.all - excused * votes.unmapped;
    return counted > 0 ? (votes.on_walls - hidden_penalty * votes.hidden) / counted : 0;
}
