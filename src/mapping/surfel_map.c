#include "mapping/surfel_map.h"

#include "base/alloc.h"
#include "base/maths.h"

#include <string.h>

enum { SMALL_SIDE = 128, LARGE_SIDE = 512, MANY_SCANS = 100 };

/* A bucket is twice the reach wide, so four of them hold all that is within reach of a point. */
#define REACH 0.2f
#define PER_BUCKET (0.5f / REACH)
/* The cosine of the widest angle between normals of the same surface. */
#define SAME_FACING 0.7f
#define MERGE_RADIUS 0.08f

fv_status fv_surfel_map_reset(fv_surfel_map *surface, size_t scans, fv_error *err) {
    unsigned side = scans < MANY_SCANS ? SMALL_SIDE : LARGE_SIDE;
    if (side != surface->side) {
        fv_surfel_map_free(surface);
        surface->buckets = fv_alloc(side * side, sizeof *surface->buckets);
        if (!surface->buckets) return fv_out_of_memory(err);
        surface->side = side;
    }
    memset(surface->buckets, 0, side * side * sizeof *surface->buckets);
    surface->cloud.count = 0;
    return FV_OK;
}

void fv_surfel_map_free(fv_surfel_map *surface) {
    fv_cloud_free(&surface->cloud);
    fv_free(surface->buckets);
    fv_free(surface->next);
    *surface = (fv_surfel_map){0};
}

static uint32_t *bucket_at(const fv_surfel_map *surface, long column, long row) {
    unsigned long mask = surface->side - 1;
    return &surface->buckets[((unsigned long)row & mask) * surface->side +
                             ((unsigned long)column & mask)];
}

/* The nearest surfel within `radius` that faces the same way, counting from 1; or 0. */
static inline uint32_t nearest(const fv_surfel_map *surface, const fv_surfel *to, float radius) {
    long left = lrintf((to->x - radius) * PER_BUCKET),
         right = lrintf((to->x + radius) * PER_BUCKET);
    long low = lrintf((to->y - radius) * PER_BUCKET), high = lrintf((to->y + radius) * PER_BUCKET);
    float least = radius * radius;
    uint32_t best = 0;
    for (long row = low; row <= high; row++)
        for (long column = left; column <= right; column++)
            for (uint32_t id = *bucket_at(surface, column, row); id; id = surface->next[id - 1]) {
                const fv_surfel *other = &surface->cloud.items[id - 1];
                float gap = fv_square(other->x - to->x) + fv_square(other->y - to->y);
                bool better =
                    (gap < least) & (other->nx * to->nx + other->ny * to->ny > SAME_FACING);
                least = better ? gap : least;
                best = better ? id : best;
            }
    return best;
}

static void merge(fv_surfel *into, fv_surfel other) {
    into->weight += other.weight;
    float share = other.weight / into->weight;
    into->x += share * (other.x - into->x);
    into->y += share * (other.y - into->y);
    float nx = into->nx + share * (other.nx - into->nx),
          ny = into->ny + share * (other.ny - into->ny);
    float scale = 1 / sqrtf(nx * nx + ny * ny);
    into->nx = nx * scale;
    into->ny = ny * scale;
}

fv_status fv_surfel_map_add(fv_surfel_map *surface, const fv_cloud *cloud, fv_pose2 pose,
                            fv_error *err) {
    fv_cloud *fused = &surface->cloud;
    if (!FV_RESERVE(fused->items, fused->capacity, fused->count + cloud->count) ||
        !FV_RESERVE(surface->next, surface->next_capacity, fused->count + cloud->count))
        return fv_out_of_memory(err);
    fv_rigid at = fv_rigid_of(pose);
    for (size_t i = 0; i < cloud->count; i++) {
        fv_surfel placed = fv_rigid_place(at, cloud->items[i]);
        uint32_t same = nearest(surface, &placed, MERGE_RADIUS);
        if (same) {
            merge(&fused->items[same - 1], placed);
            continue;
        }
        uint32_t *bucket =
            bucket_at(surface, lrintf(placed.x * PER_BUCKET), lrintf(placed.y * PER_BUCKET));
        surface->next[fused->count] = *bucket;
        fused->items[fused->count++] = placed;
        *bucket = (uint32_t)fused->count;
    }
    return FV_OK;
}

static bool find(const void *map, const fv_surfel *placed, fv_surfel *match) {
    const fv_surfel_map *surface = map;
    /* Most points lie on the map, and a small circle mostly lies in one bucket. */
    uint32_t id = nearest(surface, placed, MERGE_RADIUS);
    if (!id) id = nearest(surface, placed, REACH);
    if (id) *match = surface->cloud.items[id - 1];
    return id != 0;
}

fv_target fv_surfel_map_target(const fv_surfel_map *surface) {
    return (fv_target){surface, find};
}
