#include "mapping/count_grid.h"

#include "base/alloc.h"
#include "mapping/cell_walk.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

/* A beam with no return counts a quarter of one that ended somewhere, and is not enough alone. */
enum { BEAM = 4, EMPTY_BEAM = 1, LEAST_FOR_FREE = 2, HINTED_FREE = 40 };
enum { SAVED_HITS = 3 * BEAM, SAVED_PASSES = BEAM };

/* A cell that stops more than this share of the beams is an obstacle. Thin legs stop few. */
#define OBSTACLE_SHARE 0.22f
/* Beams stop clearing this early, so that their noise does not wear walls away. */
#define SPARED_METRES 0.05
#define SPARE_BORDER_METRES 1.0

void fv_count_grid_clear(fv_count_grid *map) {
    fv_free(map->counts);
    fv_grid_free(&map->grid);
    *map = (fv_count_grid){.resolution = map->resolution};
}

fv_status fv_count_grid_grow(fv_count_grid *map, fv_extent grown, fv_error *err) {
    double resolution = map->resolution;
    if (!fv_extent_has_grown(map->extent, grown)) return FV_OK;
    FV_TRY(fv_grid_check_size(grown.width, grown.height, err));

    fv_grid_free(&map->grid);
    fv_pose2 origin = fv_pose2_compose(
        map->frame, (fv_pose2){grown.left * resolution, grown.bottom * resolution, 0});
    FV_TRY(fv_grid_create(grown.width, grown.height, resolution, origin, &map->grid, err));
    fv_counts *counts = fv_extent_regrow(map->counts, map->extent, grown, sizeof *counts);
    if (!counts) return fv_out_of_memory(err);
    fv_free(map->counts);
    map->counts = counts;
    map->extent = map->changed = grown;
    return FV_OK;
}

/* The cells of `saved` that a cell of a lattice with the same corner overlaps, along one axis. */
static void overlapped(int cell, double scale, int limit, int *first, int *end) {
    const double sliver = 0.01;
    *first = FV_MIN((int)((cell + sliver) * scale), limit - 1);
    *end = FV_MIN((int)((cell + 1 - sliver) * scale) + 1, limit);
}

static fv_counts saved_counts(const fv_grid *saved, fv_cell cell, double scale) {
    fv_cell low, end;
    overlapped(cell.x, scale, saved->width, &low.x, &end.x);
    overlapped(cell.y, scale, saved->height, &low.y, &end.y);
    fv_counts counts = {0};
    for (fv_cell at = low; at.y < end.y; at.y++)
        for (at.x = low.x; at.x < end.x; at.x++) {
            fv_occupancy kind = fv_grid_at(saved, at);
            if (kind == FV_OCCUPIED) return (fv_counts){.hits = SAVED_HITS};
            if (kind == FV_FREE) counts.passes = SAVED_PASSES;
        }
    return counts;
}

fv_status fv_count_grid_start_from(fv_count_grid *map, const fv_grid *saved, double resolution,
                                   fv_error *err) {
    const double finest = 0.49, coarsest = 1.01, sliver = 0.01;
    bool suits =
        saved->resolution >= finest * resolution && saved->resolution <= coarsest * resolution;
    fv_count_grid_clear(map);
    map->resolution = suits ? saved->resolution : resolution;
    map->frame = saved->origin;
    double scale = map->resolution / saved->resolution;
    fv_extent extent = {
        .width = (int)FV_CLAMP(ceil(saved->width / scale - sliver), 1, FV_MAX_CELLS + 1),
        .height = (int)FV_CLAMP(ceil(saved->height / scale - sliver), 1, FV_MAX_CELLS + 1)};
    FV_TRY(
        fv_grid_create(extent.width, extent.height, map->resolution, map->frame, &map->grid, err));
    map->counts = fv_alloc(fv_extent_area(extent), sizeof *map->counts);
    if (!map->counts) return fv_out_of_memory(err);
    map->extent = map->changed = extent;
    for (fv_cell cell = {0}; cell.y < extent.height; cell.y++)
        for (cell.x = 0; cell.x < extent.width; cell.x++)
            map->counts[fv_grid_index(&map->grid, cell)] = saved_counts(saved, cell, scale);
    return FV_OK;
}

static float reach_of(const fv_sweep *sweep, size_t beam) {
    return isinf(sweep->ranges[beam]) ? sweep->clear_if_none : sweep->ranges[beam];
}

/* Where a sweep lies, in cells from the origin of the map frame. */
typedef struct {
    fv_point2 laser, low, high;
    double yaw;
} footprint;

static footprint footprint_of(const fv_count_grid *map, const fv_sweep *sweep, fv_pose2 pose) {
    /* On a fine binary lattice, the same cells are met again after the grid's corner has moved. */
    const double lattice = 1024;
    double per_metre = 1 / map->resolution;
    pose = fv_pose2_between(map->frame, pose);
    fv_point2 laser = fv_pose2_to_world(pose, (fv_point2){sweep->x, sweep->y});
    laser = (fv_point2){rint(laser.x * per_metre * lattice) / lattice,
                        rint(laser.y * per_metre * lattice) / lattice};
    fv_point2 low = laser, high = laser;
    fv_bearing bearing = fv_sweep_first_bearing(sweep, pose.yaw);
    for (size_t i = 0; i < sweep->count; i++, fv_bearing_advance(&bearing)) {
        double length = reach_of(sweep, i) / map->resolution;
        fv_point2 end = {laser.x + length * bearing.x, laser.y + length * bearing.y};
        low = (fv_point2){FV_MIN(low.x, end.x), FV_MIN(low.y, end.y)};
        high = (fv_point2){FV_MAX(high.x, end.x), FV_MAX(high.y, end.y)};
    }
    return (footprint){laser, {low.x - 1, low.y - 1}, {high.x + 1, high.y + 1}, pose.yaw};
}

static fv_status widen(const fv_count_grid *map, footprint place, fv_extent *extent,
                       fv_error *err) {
    fv_point2 low = place.low, high = place.high;
    if (FV_MAX(FV_MAX(-low.x, -low.y), FV_MAX(high.x, high.y)) >= FV_FARTHEST_CELL)
        return fv_fail(err, FV_ERR_LIMIT,
                       "the path lies over %.0f km from the origin; use a coarser resolution",
                       FV_FARTHEST_CELL * map->resolution / 1000);
    *extent = fv_extent_cover(*extent, low, high, (int)ceil(SPARE_BORDER_METRES / map->resolution));
    return FV_OK;
}

fv_status fv_count_grid_plan(const fv_count_grid *map, const fv_sweep *sweep, fv_pose2 pose,
                             fv_extent *extent, fv_error *err) {
    return widen(map, footprint_of(map, sweep, pose), extent, err);
}

fv_status fv_count_grid_draw(fv_count_grid *map, const fv_sweep *sweep, fv_pose2 pose, int sign,
                             fv_error *err) {
    const footprint place = footprint_of(map, sweep, pose);
    fv_extent needed = map->extent;
    FV_TRY(widen(map, place, &needed, err));
    FV_TRY(fv_count_grid_grow(map, needed, err));
    map->changed = fv_extent_cover(map->changed, place.low, place.high, 0);

    const double per_metre = 1 / map->resolution;
    const fv_point2 laser = place.laser;
    const fv_extent extent = map->extent;
    fv_counts *counts = map->counts;
    fv_point2 from = {laser.x - extent.left, laser.y - extent.bottom};
    fv_bearing bearing = fv_sweep_first_bearing(sweep, place.yaw);
    for (size_t i = 0; i < sweep->count; i++, fv_bearing_advance(&bearing)) {
        if (sweep->ranges[i] == 0) continue;
        bool returned = isfinite(sweep->ranges[i]);
        double length = reach_of(sweep, i) * per_metre;
        int weight = sign * (returned ? BEAM : EMPTY_BEAM);
        fv_cell_walk walk =
            fv_cell_walk_start(from, bearing.x, bearing.y, length - SPARED_METRES * per_metre);
        for (fv_cell at; fv_cell_walk_next(&walk, &at);)
            counts[at.y * extent.width + at.x].passes += weight;
        int x = (int)floor(laser.x + length * bearing.x) - extent.left;
        int y = (int)floor(laser.y + length * bearing.y) - extent.bottom;
        if (returned) counts[y * extent.width + x].hits += weight;
    }
    return FV_OK;
}

/* Shares are stretched so that the grid's thresholds meet: no seen cell reads as unknown. */
static int8_t grade(fv_counts counts, const fv_grid *grid) {
    if (counts.hits == 0 && counts.passes < LEAST_FOR_FREE)
        return counts.passes > 0 ? HINTED_FREE : FV_CELL_UNKNOWN;
    if (counts.hits == 0) return 0;
    float share = (float)counts.hits / ((float)counts.hits + (float)counts.passes);
    if (share <= OBSTACLE_SHARE)
        return (int8_t)(share / OBSTACLE_SHARE * (float)(grid->free_below - 1));
    float lowest = (float)grid->occupied_above + 1;
    return (int8_t)rintf(lowest + (share - OBSTACLE_SHARE) / (1 - OBSTACLE_SHARE) * (100 - lowest));
}

fv_status fv_count_grid_grade(fv_count_grid *map, fv_error *err) {
    if (!map->counts) {
        const int side = 4;
        fv_grid_free(&map->grid);
        return fv_grid_create(side, side, map->resolution, (fv_pose2){0}, &map->grid, err);
    }
    fv_extent part = map->changed, whole = map->extent;
    fv_grid *grid = &map->grid;
    for (int y = 0; y < part.height; y++) {
        size_t at =
            fv_grid_index(grid, (fv_cell){part.left - whole.left, part.bottom - whole.bottom + y});
        for (size_t end = at + (size_t)part.width; at < end; at++)
            grid->cells[at] = grade(map->counts[at], grid);
    }
    map->changed = (fv_extent){0};
    return FV_OK;
}
