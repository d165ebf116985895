#include "search/coverage.h"

#include "base/alloc.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

enum { SIDES = 8, MOST_STEPS = 48 };

/* What a cell is. The first two end a line of sight. */
enum { UNKNOWN, WALL, BARRED, OPEN, BY_SOMETHING, UNDER_SOMETHING, GROUND_KINDS };

static const double CELL = 0.1, NEARBY = 6;
static const float USUAL_RANGE = 3;
static const int BESIDE = 3; /* Cells. */

/* The floor, table tops, and high shelves. Things are put on and against furniture far more often
 * than in the open. */
static const float LEVELS[FV_LEVEL_COUNT] = {0.05f, 0.9f, 1.4f};
static const float WEIGHTS[GROUND_KINDS][FV_LEVEL_COUNT] = {[OPEN] = {0.7f, 0.3f, 0},
                                                            [BY_SOMETHING] = {1.5f, 1.5f, 0.1f},
                                                            [UNDER_SOMETHING] = {0.5f, 3, 0.1f}};

/* The chance that one side's view misses a thing; and that at which a place is seen well enough. */
static const float NEAR_MISS = 0.25f, FAR_MISS = 0.5f, NEAR_SHARE = 0.67f, ENOUGH = 0.1f;

void fv_coverage_free(fv_coverage *coverage) {
    fv_free(coverage->shots);
    fv_free(coverage->cells);
}

static fv_patch_seen *cell_at(const fv_coverage *coverage, fv_point2 point) {
    double x = (point.x - coverage->origin.x) / CELL, y = (point.y - coverage->origin.y) / CELL;
    if (!(x >= 0 && y >= 0 && x < coverage->width && y < coverage->height)) return NULL;
    return &coverage->cells[(size_t)y * (size_t)coverage->width + (size_t)x];
}

/* From 0 to 1. */
static float how_well(const fv_coverage *coverage, unsigned far, unsigned near) {
    if (coverage->as_published || !far) return far != 0;
    float miss = 1;
    for (; far && miss > ENOUGH; far &= far - 1) miss *= near & far & -far ? NEAR_MISS : FAR_MISS;
    return FV_MIN((1 - miss) / (1 - ENOUGH), 1);
}

static float weight_of(const fv_coverage *coverage, int ground, int level) {
    if (coverage->as_published) return ground >= OPEN && level == 0;
    const fv_optics *optics = coverage->optics;
    float slope = atan2f(LEVELS[level] - optics->height, optics->range);
    bool within_reach = slope < optics->tilt_max + optics->half_height;
    return within_reach ? WEIGHTS[ground][level] : 0;
}

/* For each step along a ray, a bit for each level that is in the picture. */
typedef struct {
    int count, near_count;
    uint8_t levels[MOST_STEPS];
} profile;

static profile profile_at(const fv_coverage *coverage, float tilt) {
    const fv_optics *optics = coverage->optics;
    profile along = {.count = FV_MIN((int)(optics->range / CELL), MOST_STEPS)};
    along.near_count = (int)(NEAR_SHARE * (float)along.count);
    for (int step = 0; step < along.count; step++)
        for (int level = 0; level < FV_LEVEL_COUNT; level++) {
            float slope = atan2f(LEVELS[level] - optics->height, (float)((step + 1) * CELL));
            if (fabsf(slope - tilt) < optics->half_height)
                along.levels[step] |= (uint8_t)(1U << level);
        }
    return along;
}

/* The cells in sight along one of the marking rays. */
typedef struct {
    fv_patch_seen *cells[MOST_STEPS];
    int count;
    int clear; /* How many come before a table top, which may hide the floor. */
    uint8_t side;
} sight;

static void cast(const fv_coverage *coverage, fv_point2 from, int ray, int steps, sight *line) {
    const fv_point2 step = coverage->steps[ray];
    line->side = (uint8_t)(1U << (ray * SIDES / FV_MARKING_RAYS));
    line->clear = steps;
    for (line->count = 0; line->count < steps; line->count++) {
        from = (fv_point2){from.x + step.x, from.y + step.y};
        fv_patch_seen *cell = line->cells[line->count] = cell_at(coverage, from);
        if (!cell || cell->ground <= WALL) break;
        if (cell->ground == UNDER_SOMETHING) line->clear = FV_MIN(line->clear, line->count);
    }
}

static uint8_t near_side(const sight *line, const profile *along, int step, int level) {
    return step < along->near_count && (level > 0 || step <= line->clear) ? line->side : 0;
}

static void mark(fv_coverage *coverage, const fv_pilot *pilot, fv_sweep_shot *shot) {
    const double per_radian = FV_MARKING_RAYS / (2 * M_PI), half = coverage->optics->half_width;
    fv_pose2 pose = fv_pilot_anchor_pose(pilot, shot->anchor);
    shot->drawn_at = fv_pose2_position(pose);
    profile along = profile_at(coverage, shot->tilt);
    double middle = fv_wrap_yaw(pose.yaw) + 2 * M_PI;
    for (int ray = (int)ceil((middle - half) * per_radian); ray <= (middle + half) * per_radian;
         ray++) {
        sight line;
        cast(coverage, fv_pose2_position(pose), ray % FV_MARKING_RAYS, along.count, &line);
        for (int step = 0; step < line.count; step++)
            for (int level = 0; level < FV_LEVEL_COUNT; level++) {
                if (!(along.levels[step] >> level & 1)) continue;
                line.cells[step]->far[level] |= line.side;
                line.cells[step]->near[level] |= near_side(&line, &along, step, level);
            }
    }
}

fv_status fv_coverage_add(fv_coverage *coverage, const fv_pilot *pilot, fv_sweep_shot shot,
                          fv_error *err) {
    if (!FV_RESERVE(coverage->shots, coverage->shot_capacity, coverage->shot_count + 1))
        return fv_out_of_memory(err);
    coverage->shots[coverage->shot_count] = shot;
    mark(coverage, pilot, &coverage->shots[coverage->shot_count++]);
    return FV_OK;
}

/* Round the map, on a lattice that stays put as the map grows. */
static fv_status lay_out(fv_coverage *coverage, const fv_grid *map, bool *changed, fv_error *err) {
    fv_point2 low = {INFINITY, INFINITY}, high = {-INFINITY, -INFINITY};
    for (int corner = 0; corner < 4; corner++) {
        fv_point2 point = fv_grid_centre(
            map, (fv_cell){corner & 1 ? map->width : -1, corner & 2 ? map->height : -1});
        low = (fv_point2){fmin(low.x, point.x), fmin(low.y, point.y)};
        high = (fv_point2){fmax(high.x, point.x), fmax(high.y, point.y)};
    }
    fv_point2 origin = {CELL * floor(low.x / CELL), CELL * floor(low.y / CELL)};
    double width = ceil((high.x - origin.x) / CELL), height = ceil((high.y - origin.y) / CELL);
    *changed = width != coverage->width || height != coverage->height ||
               fv_point2_distance(origin, coverage->origin) > 0;
    if (!*changed) return FV_OK;
    coverage->origin = origin;
    coverage->width = coverage->height = 0;
    if (width * height > FV_MAX_CELLS)
        return fv_fail(err, FV_ERR_LIMIT, "the map is %.0f by %.0f m, too large to search",
                       width * CELL, height * CELL);
    if (!FV_RESERVE(coverage->cells, coverage->capacity, (size_t)(width * height)))
        return fv_out_of_memory(err);
    coverage->width = (int)width;
    coverage->height = (int)height;
    for (int ray = 0; ray < FV_MARKING_RAYS; ray++) {
        double angle = 2 * M_PI * ray / FV_MARKING_RAYS;
        coverage->steps[ray] = (fv_point2){CELL * cos(angle), CELL * sin(angle)};
    }
    return FV_OK;
}

/* `axis` is the direction of the map's rows. */
static uint8_t read_ground(const fv_grid *map, fv_point2 axis, const fv_pilot *pilot,
                           fv_point2 centre) {
    bool any_free = false;
    for (int corner = 0; corner < 4; corner++) {
        double x = centre.x + (corner & 1 ? CELL : -CELL) / 4 - map->origin.x;
        double y = centre.y + (corner & 2 ? CELL : -CELL) / 4 - map->origin.y;
        fv_point2 local = {axis.x * x + axis.y * y, axis.x * y - axis.y * x};
        fv_occupancy occupancy = fv_grid_at(map, fv_grid_local_cell(map, local));
        if (occupancy == FV_OCCUPIED) return WALL;
        any_free = any_free || occupancy == FV_FREE;
    }
    return !any_free ? UNKNOWN : fv_pilot_allows(pilot, centre) ? OPEN : BARRED;
}

static void mark_beside(fv_coverage *coverage, int x, int y) {
    for (int v = FV_MAX(y - BESIDE, 0); v <= FV_MIN(y + BESIDE, coverage->height - 1); v++)
        for (int u = FV_MAX(x - BESIDE, 0); u <= FV_MIN(x + BESIDE, coverage->width - 1); u++) {
            fv_patch_seen *cell = &coverage->cells[v * coverage->width + u];
            if (cell->ground == OPEN) cell->ground = BY_SOMETHING;
        }
}

/* The cells from `low` up to `end`. */
typedef struct {
    fv_cell low, end;
} window;

static window window_about(const fv_coverage *coverage, fv_point2 centre, double reach) {
    double x = (centre.x - coverage->origin.x) / CELL, y = (centre.y - coverage->origin.y) / CELL;
    double cells = reach / CELL, width = coverage->width, height = coverage->height;
    return (window){{(int)FV_CLAMP(x - cells, 0, width), (int)FV_CLAMP(y - cells, 0, height)},
                    {(int)FV_CLAMP(x + cells, 0, width), (int)FV_CLAMP(y + cells, 0, height)}};
}

/* Draws the square that reaches so far from the robot; the reach may be infinite. */
static fv_status draw(fv_coverage *coverage, fv_pilot *pilot, const fv_grid *map, double reach,
                      fv_error *err) {
    const fv_pose2 robot = fv_pilot_pose(pilot);
    const fv_point2 axis = {cos(map->origin.yaw), sin(map->origin.yaw)};
    window part = window_about(coverage, fv_pose2_position(robot), reach);
    for (int y = part.low.y; y < part.end.y; y++)
        for (int x = part.low.x; x < part.end.x; x++) {
            fv_point2 centre = {coverage->origin.x + (x + 0.5) * CELL,
                                coverage->origin.y + (y + 0.5) * CELL};
            coverage->cells[y * coverage->width + x] =
                (fv_patch_seen){.ground = read_ground(map, axis, pilot, centre)};
        }
    const fv_point2 *hazards;
    size_t count;
    FV_TRY(fv_pilot_hazards(pilot, &hazards, &count, err));
    for (size_t i = 0; i < count; i++) {
        fv_patch_seen *cell = cell_at(coverage, hazards[i]);
        if (cell && cell->ground == OPEN) cell->ground = UNDER_SOMETHING;
    }
    part = window_about(coverage, fv_pose2_position(robot), reach + (BESIDE + 1) * CELL);
    for (int y = part.low.y; y < part.end.y; y++)
        for (int x = part.low.x; x < part.end.x; x++)
            if (coverage->cells[y * coverage->width + x].ground == WALL)
                mark_beside(coverage, x, y);
    double in_sight = reach + coverage->optics->range + 2 * CELL;
    for (size_t i = 0; i < coverage->shot_count; i++) {
        fv_point2 place = coverage->shots[i].drawn_at;
        if (fv_pose2_may_be_within((fv_pose2){place.x, place.y, 0}, robot, in_sight))
            mark(coverage, pilot, &coverage->shots[i]);
    }
    return FV_OK;
}

typedef struct {
    float weights[GROUND_KINDS][FV_LEVEL_COUNT];
} weighting;

static weighting weighting_of(const fv_coverage *coverage) {
    weighting table;
    for (int ground = 0; ground < GROUND_KINDS; ground++)
        for (int level = 0; level < FV_LEVEL_COUNT; level++)
            table.weights[ground][level] = weight_of(coverage, ground, level);
    return table;
}

static void add_up(fv_coverage *coverage) {
    weighting table = weighting_of(coverage);
    double total = 1e-9, seen = 0, unseen = 0, floor_cells = 0;
    const fv_patch_seen *end = coverage->cells + (size_t)coverage->width * (size_t)coverage->height;
    for (const fv_patch_seen *cell = coverage->cells; cell < end; cell++) {
        if (cell->ground < OPEN) continue;
        floor_cells++;
        for (int level = 0; level < FV_LEVEL_COUNT; level++) {
            float weight = table.weights[cell->ground][level];
            total += weight;
            seen += weight * how_well(coverage, cell->far[level], cell->near[level]);
            unseen += cell->far[level] ? 0 : weight;
        }
    }
    coverage->area = floor_cells * CELL * CELL;
    coverage->covered = seen / total;
    coverage->unseen = unseen / total;
}

static fv_status refresh(fv_coverage *coverage, fv_pilot *pilot, bool whole, fv_error *err) {
    const fv_grid *map;
    bool grown;
    FV_TRY(fv_pilot_map(pilot, &map, err));
    FV_TRY(lay_out(coverage, map, &grown, err));
    FV_TRY(draw(coverage, pilot, map, whole || grown ? INFINITY : NEARBY, err));
    if (whole || grown) add_up(coverage);
    return FV_OK;
}

fv_status fv_coverage_refresh(fv_coverage *coverage, fv_pilot *pilot, fv_error *err) {
    return refresh(coverage, pilot, true, err);
}

fv_status fv_coverage_refresh_nearby(fv_coverage *coverage, fv_pilot *pilot, fv_error *err) {
    return refresh(coverage, pilot, false, err);
}

double fv_coverage_load(const fv_coverage *coverage) {
    const double usual_cells = 50000, usual_shots = 3000;
    double cells = (double)coverage->width * coverage->height;
    return fmax(fmax(cells / usual_cells, (double)coverage->shot_count / usual_shots), 1);
}

float fv_coverage_at(const fv_coverage *coverage, fv_point2 point) {
    const fv_patch_seen *cell = cell_at(coverage, point);
    if (!cell || cell->ground <= WALL) return 0;
    float floor = how_well(coverage, cell->far[0], cell->near[0]);
    return coverage->as_published ? floor
                                  : (floor + how_well(coverage, cell->far[1], cell->near[1])) / 2;
}

void fv_coverage_prospect(const fv_coverage *coverage, fv_point2 place, fv_prospect *prospect) {
    const fv_optics *optics = coverage->optics;
    const float sector =
        fv_square((float)CELL * USUAL_RANGE / optics->range) * 2 * FV_PI / FV_PROSPECT_RAYS;
    weighting table = weighting_of(coverage);
    profile along[FV_MOST_TILTS] = {0};
    for (size_t t = 0; t < optics->tilt_count; t++)
        along[t] = profile_at(coverage, optics->tilts[t]);
    *prospect = (fv_prospect){0};
    for (int ray = 0; ray < FV_PROSPECT_RAYS; ray++) {
        sight line;
        cast(coverage, place, ray * (FV_MARKING_RAYS / FV_PROSPECT_RAYS), along->count, &line);
        for (int step = 0; step < line.count; step++)
            for (int level = 0; level < FV_LEVEL_COUNT; level++) {
                const fv_patch_seen *cell = line.cells[step];
                float weight = table.weights[cell->ground][level];
                unsigned far = cell->far[level], near = cell->near[level];
                float before = weight > 0 ? how_well(coverage, far, near) : 1;
                if (before == 1) continue;
                float after = how_well(coverage, far | line.side,
                                       near | near_side(&line, along, step, level));
                float gain = weight * (after - before) * sector * (float)(step + 1);
                for (size_t t = 0; t < optics->tilt_count; t++)
                    if (along[t].levels[step] >> level & 1) prospect->gains[t][ray] += gain;
            }
    }
}

float fv_prospect_gain(const fv_prospect *prospect, const fv_optics *optics, size_t tilt,
                       float bearing) {
    const float per_radian = FV_PROSPECT_RAYS / (2 * FV_PI);
    float middle = fv_wrap_angle(bearing) + 2 * FV_PI, total = 0;
    int last = (int)((middle + optics->half_width) * per_radian);
    for (int ray = (int)ceilf((middle - optics->half_width) * per_radian); ray <= last; ray++)
        total += prospect->gains[tilt][ray % FV_PROSPECT_RAYS];
    return total;
}

float fv_prospect_total(const fv_prospect *prospect, const fv_optics *optics, float least) {
    enum { STRIDE = 2 };
    const float width = 2 * optics->half_width, step = 2 * FV_PI * STRIDE / FV_PROSPECT_RAYS;
    float total = 0;
    for (int ray = 0; ray < FV_PROSPECT_RAYS / STRIDE; ray++) {
        float best = 0;
        for (size_t t = 0; t < optics->tilt_count; t++)
            best = fmaxf(best, fv_prospect_gain(prospect, optics, t, (float)ray * step));
        if (best >= least) total += best * step / width;
    }
    return total;
}
