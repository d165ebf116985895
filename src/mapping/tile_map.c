#include "mapping/tile_map.h"

#include "base/alloc.h"
#include "mapping/cell_walk.h"

#include <stdatomic.h>
#include <string.h>

enum { TILE_BITS = 4, SIDE = 1 << TILE_BITS, SPARE_TILES = 4, MOST_TILES = 1 << 22 };
/* Log-odds, in steps of one passing beam. */
enum { HIT_GAIN = 6, MOST_ODDS = 60, LEAST_ODDS = -12 };
enum { PLACE_STEPS = 256, MOST_AVERAGED = 32 };

#define CELL 0.125
/* Beams stop clearing this many cells early, so that they do not wear away walls that they graze.
 */
#define SPARED_CELLS 2.0
#define LONGEST_CLEARING (8 / CELL)

typedef struct {
    int8_t odds;
    uint8_t hits;
    uint8_t x, y; /* the mean of the hits, across the cell */
} cell;

struct fv_tile {
    cell cells[SIDE * SIDE];
    atomic_int users;
};

static void release(fv_tile *tile) {
    if (tile && atomic_fetch_sub(&tile->users, 1) == 1) fv_free(tile);
}

fv_status fv_tile_map_share(const fv_tile_map *map, fv_tile_map *copy, fv_error *err) {
    fv_tile **tiles = fv_duplicate(map->tiles, fv_extent_area(map->extent), sizeof(fv_tile *));
    if (!tiles) return fv_out_of_memory(err);
    for (size_t i = 0; i < fv_extent_area(map->extent); i++)
        if (tiles[i]) atomic_fetch_add(&tiles[i]->users, 1);
    *copy = *map;
    copy->tiles = tiles;
    return FV_OK;
}

void fv_tile_map_free(fv_tile_map *map) {
    for (size_t i = 0; i < fv_extent_area(map->extent); i++) release(map->tiles[i]);
    fv_free(map->tiles);
    *map = (fv_tile_map){0};
}

/* Makes the map reach at least `radius` around a pose. */
static fv_status cover(fv_tile_map *map, fv_pose2 pose, double radius, fv_error *err) {
    const double side = SIDE * CELL;
    fv_point2 low = {(pose.x - radius) / side, (pose.y - radius) / side};
    fv_point2 high = {(pose.x + radius) / side, (pose.y + radius) / side};
    fv_extent grown = fv_extent_cover(map->extent, low, high, SPARE_TILES);
    if (!fv_extent_has_grown(map->extent, grown)) return FV_OK;
    if (fv_extent_area(grown) > MOST_TILES)
        return fv_fail(err, FV_ERR_LIMIT,
                       "the path spans over 4 km square, which is past the limit; map it in parts");
    fv_tile **tiles = fv_extent_regrow(map->tiles, map->extent, grown, sizeof(fv_tile *));
    if (!tiles) return fv_out_of_memory(err);
    fv_free(map->tiles);
    *map = (fv_tile_map){tiles, grown};
    return FV_OK;
}

/* In cells from the map's corner. */
static fv_point2 locate(const fv_tile_map *map, double x, double y) {
    return (fv_point2){x / CELL - map->extent.left * SIDE, y / CELL - map->extent.bottom * SIDE};
}

static fv_tile **slot_of(const fv_tile_map *map, fv_cell at) {
    return &map->tiles[(at.y >> TILE_BITS) * map->extent.width + (at.x >> TILE_BITS)];
}

static cell *cell_in(fv_tile *tile, fv_cell at) {
    return &tile->cells[(at.y & (SIDE - 1)) * SIDE + (at.x & (SIDE - 1))];
}

/* The cell in a tile that is this map's alone; NULL if memory runs out. */
static inline cell *own_cell(fv_tile_map *map, fv_cell at) {
    fv_tile **slot = slot_of(map, at);
    if (*slot && atomic_load(&(*slot)->users) == 1) return cell_in(*slot, at);
    fv_tile *own = *slot ? fv_alloc(1, sizeof *own) : fv_alloc_zero(1, sizeof *own);
    if (!own) return NULL;
    if (*slot) memcpy(own->cells, (*slot)->cells, sizeof own->cells);
    atomic_init(&own->users, 1);
    release(*slot);
    *slot = own;
    return cell_in(own, at);
}

static bool clear_way(fv_tile_map *map, fv_point2 from, fv_point2 to) {
    double length = fv_point2_distance(from, to);
    if (length <= SPARED_CELLS) return true;
    fv_cell_walk walk = fv_cell_walk_start(from, (to.x - from.x) / length, (to.y - from.y) / length,
                                           FV_MIN(length - SPARED_CELLS, LONGEST_CLEARING));
    for (fv_cell at; fv_cell_walk_next(&walk, &at);) {
        /* Space that is already surely free is not written, so its tile stays shared. */
        fv_tile *tile = *slot_of(map, at);
        if (tile && cell_in(tile, at)->odds == LEAST_ODDS) continue;
        cell *passed = own_cell(map, at);
        if (!passed) return false;
        passed->odds--;
    }
    return true;
}

static uint8_t averaged(uint8_t mean, double position, int count) {
    int place = (int)((position - (int)position) * PLACE_STEPS);
    return (uint8_t)((mean * (count - 1) + place + count / 2) / count);
}

static bool mark_hit(fv_tile_map *map, fv_point2 at) {
    cell *hit = own_cell(map, (fv_cell){(int)at.x, (int)at.y});
    if (!hit) return false;
    hit->odds = (int8_t)FV_MIN(hit->odds + HIT_GAIN, MOST_ODDS);
    hit->hits = (uint8_t)FV_MIN(hit->hits + 1, MOST_AVERAGED);
    hit->x = averaged(hit->x, at.x, hit->hits);
    hit->y = averaged(hit->y, at.y, hit->hits);
    return true;
}

fv_status fv_tile_map_add(fv_tile_map *map, const fv_cloud *cloud, fv_point2 laser, fv_pose2 pose,
                          fv_error *err) {
    double farthest = laser.x * laser.x + laser.y * laser.y;
    for (size_t i = 0; i < cloud->count; i++)
        farthest = FV_MAX(farthest, fv_square(cloud->items[i].x) + fv_square(cloud->items[i].y));
    FV_TRY(cover(map, pose, sqrt(farthest) + CELL, err));

    laser = fv_pose2_to_world(pose, laser);
    fv_point2 from = locate(map, laser.x, laser.y);
    fv_rigid rigid = fv_rigid_of(pose);
    for (size_t i = 0; i < cloud->count; i++) {
        fv_surfel placed = fv_rigid_place(rigid, cloud->items[i]);
        fv_point2 to = locate(map, placed.x, placed.y);
        if (!clear_way(map, from, to) || !mark_hit(map, to)) return fv_out_of_memory(err);
    }
    return FV_OK;
}

/* The nearest mean of hits in the nine cells around. Cells keep no normal, so it takes the scan's.
 */
static bool find(const void *target, const fv_surfel *placed, fv_surfel *match) {
    const fv_tile_map *map = target;
    fv_point2 at = locate(map, placed->x, placed->y);
    if (!(at.x >= 1 && at.y >= 1 && at.x < map->extent.width * SIDE - 1 &&
          at.y < map->extent.height * SIDE - 1))
        return false;
    float least = INFINITY;
    *match = *placed;
    match->weight = 1;
    for (int y = (int)at.y - 1; y <= (int)at.y + 1; y++)
        for (int x = (int)at.x - 1; x <= (int)at.x + 1; x++) {
            fv_tile *tile = *slot_of(map, (fv_cell){x, y});
            const cell *near = tile ? cell_in(tile, (fv_cell){x, y}) : NULL;
            if (!near || near->odds <= 0) continue;
            float dx = (float)(x - at.x) + (float)near->x / PLACE_STEPS;
            float dy = (float)(y - at.y) + (float)near->y / PLACE_STEPS;
            if (dx * dx + dy * dy >= least) continue;
            least = dx * dx + dy * dy;
            match->x = placed->x + dx * (float)CELL;
            match->y = placed->y + dy * (float)CELL;
        }
    return isfinite(least);
}

fv_target fv_tile_map_target(const fv_tile_map *map) {
    return (fv_target){map, find};
}
