/* The triangles of walls, floor and ceiling. */
#include "robot/sim/solid.h"

#include "mapping/grid.h"
#include "mapping/pose.h"

#include <stdlib.h>

static const fv_point3 white = {1, 1, 1};

/* Which side of the line before `line` is free: -1, 1, or 0 if both or neither are. */
static int open_side(const fv_grid *plan, bool upright, int line, int along) {
    fv_cell before = upright ? (fv_cell){line - 1, along} : (fv_cell){along, line - 1};
    fv_cell after = upright ? (fv_cell){line, along} : (fv_cell){along, line};
    return (fv_grid_at(plan, after) == FV_FREE) - (fv_grid_at(plan, before) == FV_FREE);
}

static void add_wall(fv_solid *solid, const fv_world *world, bool upright, int line, int from,
                     int to) {
    float cell = (float)world->plan.resolution, height = (float)world->wall_height;
    const float overlap = 2e-4f; /* Else rounding lets a ray slip through a corner now and then. */
    float level = (float)line * cell, start = (float)from * cell - overlap;
    float length = (float)(to - from) * cell + 2 * overlap;
    size_t first = solid->triangle_count;
    fv_solid_rectangle(solid, upright ? (fv_point3){level, start, 0} : (fv_point3){start, level, 0},
                       upright ? (fv_point3){0, length, 0} : (fv_point3){length, 0, 0},
                       (fv_point3){0, 0, height},
                       (fv_window){(start + level) / height, 0.002f, length / height, 0.996f});
    fv_solid_piece(solid, first);
}

/* One rectangle for each straight run of the border of the free cells. */
static void add_walls(fv_solid *solid, const fv_world *world, bool upright) {
    const fv_grid *plan = &world->plan;
    int lines = upright ? plan->width : plan->height, length = upright ? plan->height : plan->width;
    for (int line = 0; line <= lines; line++)
        for (int along = 0, start = 0, side = 0; along <= length; along++) {
            int next = open_side(plan, upright, line, along);
            if (next == side) continue;
            if (side) add_wall(solid, world, upright, line, start, along);
            start = along;
            side = next;
        }
}

static int by_value(const void *a, const void *b) {
    return FV_ORDER(*(const float *)a, *(const float *)b);
}

static void add_level(fv_solid *solid, float left, float right, float near, float far, float z) {
    const float repeat = 2;
    if (right <= left || far <= near) return;
    fv_solid_rectangle(
        solid, (fv_point3){left, near, z}, (fv_point3){right - left, 0, 0},
        (fv_point3){0, far - near, 0},
        (fv_window){left / repeat, near / repeat, (right - left) / repeat, (far - near) / repeat});
}

/* The floor is cut along every edge of every drop, and the parts over a drop are left out. */
static void add_floor(fv_solid *solid, const fv_world *world, fv_point3 low, fv_point3 high) {
    float xs[2 * FV_MAX_DROPS + 2] = {low.x, high.x}, ys[2 * FV_MAX_DROPS + 2] = {low.y, high.y};
    size_t count = 2;
    for (size_t i = 0; i < world->drop_count; i++) {
        const fv_thing *drop = &world->things[world->drops[i]];
        for (int sign = -1; sign <= 1; sign += 2, count++) {
            fv_point2 local = {0.5 * sign * drop->size.x, 0.5 * sign * drop->size.y};
            fv_point2 corner = fv_pose2_to_world(drop->pose, local);
            xs[count] = (float)corner.x;
            ys[count] = (float)corner.y;
        }
    }
    qsort(xs, count, sizeof *xs, by_value);
    qsort(ys, count, sizeof *ys, by_value);
    for (size_t y = 1; y < count; y++)
        for (size_t x = 1; x < count; x++) {
            fv_point2 middle = {(xs[x - 1] + xs[x]) / 2, (ys[y - 1] + ys[y]) / 2};
            if (fv_world_drop_distance(world, middle) > 0)
                add_level(solid, xs[x - 1], xs[x], ys[y - 1], ys[y], 0);
        }
}

void fv_solid_building(fv_solid *solid, const fv_world *world) {
    size_t first = solid->point_count;
    solid->frame = fv_pose3_lifted(world->plan.origin, 0);
    fv_solid_cover(solid, (fv_surface){fv_solid_paint(solid, FV_PAINT_WALL, 0, white), white, 0});
    add_walls(solid, world, true);
    add_walls(solid, world, false);

    const fv_point3 overlap = {0.1f, 0.1f, 0};
    fv_point3 low, high;
    fv_solid_bounds(solid, first, &low, &high);
    low = fv_subtract3(low, overlap);
    high = fv_add3(high, overlap);
    solid->frame = FV_POSE3_IDENTITY;
    fv_solid_cover(solid, (fv_surface){fv_solid_paint(solid, FV_PAINT_FLOOR, 0, white), white, 0});
    add_floor(solid, world, low, high);
    fv_solid_cover(solid, (fv_surface){fv_solid_paint(solid, FV_PAINT_GRAIN, 0, white), white, 0});
    add_level(solid, low.x, high.x, low.y, high.y, (float)world->wall_height);
}
