/* Where the robot can truly go, and how much of that a map shows. */
#include "robot/sim/scene.h"

#include "base/alloc.h"
#include "mapping/grid.h"

enum { REACHED = 0, BLOCKED = 100 };
static const fv_cell sides[] = {{1, 0}, {-1, 0}, {0, 1}, {0, -1}};

static fv_cell beside(fv_cell cell, fv_cell step) {
    return (fv_cell){cell.x + step.x, cell.y + step.y};
}

fv_status fv_scene_reachable(const fv_scene *scene, fv_point2 start, double resolution,
                             fv_grid *places, fv_error *err) {
    const fv_outline *outline = &scene->outline;
    double radius = scene->world->robot.radius;
    FV_SCOPED(fv_grid_free) fv_grid grid = {0};
    FV_TRY(fv_grid_create((int)((outline->high.x - outline->low.x) / resolution) + 1,
                          (int)((outline->high.y - outline->low.y) / resolution) + 1, resolution,
                          (fv_pose2){outline->low.x, outline->low.y, 0}, &grid, err));
    FV_OWNED fv_cell *queue = fv_alloc(fv_grid_area(&grid) + 1, sizeof *queue);
    if (!queue) return fv_out_of_memory(err);
    size_t count = 1;
    queue[0] = fv_grid_cell(&grid, start);
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < FV_COUNT(sides); k++) {
            fv_cell next = beside(queue[i], sides[k]);
            if (!fv_grid_contains(&grid, next)) continue;
            int8_t *cell = &grid.cells[fv_grid_index(&grid, next)];
            if (*cell != FV_CELL_UNKNOWN) continue;
            bool fits = fv_scene_room(scene, fv_grid_centre(&grid, next), radius) >= radius;
            *cell = fits ? REACHED : BLOCKED;
            if (fits) queue[count++] = next;
        }
    *places = grid;
    grid = (fv_grid){0};
    return FV_OK;
}

static bool is_on_border(const fv_grid *places, fv_cell cell) {
    for (size_t k = 0; k < FV_COUNT(sides); k++)
        if (fv_grid_at(places, beside(cell, sides[k])) != FV_FREE) return true;
    return false;
}

/* Frees each cell of `floor` that the disc covers from one of `places`. */
static void sweep(const fv_grid *places, double radius, fv_grid *floor) {
    double reach = radius / places->resolution;
    for (fv_cell cell = {0, 0}; cell.y < places->height; cell.y++)
        for (cell.x = 0; cell.x < places->width; cell.x++) {
            if (fv_grid_at(places, cell) != FV_FREE || !is_on_border(places, cell)) continue;
            for (int y = -(int)reach; y <= (int)reach; y++)
                for (int x = -(int)reach; x <= (int)reach; x++) {
                    fv_cell under = beside(cell, (fv_cell){x, y});
                    if (x * x + y * y <= reach * reach && fv_grid_contains(floor, under))
                        floor->cells[fv_grid_index(floor, under)] = REACHED;
                }
        }
}

static bool is_free_near(const fv_grid *map, fv_point2 point, double tolerance) {
    if (fv_grid_occupancy(map, point) == FV_FREE) return true;
    fv_cell middle = fv_grid_cell(map, point);
    int reach = (int)ceil(tolerance / map->resolution);
    for (int y = -reach; y <= reach; y++)
        for (int x = -reach; x <= reach; x++) {
            fv_cell cell = beside(middle, (fv_cell){x, y});
            if (fv_grid_at(map, cell) != FV_FREE) continue;
            fv_point2 centre = fv_grid_centre(map, cell);
            if (hypot(centre.x - point.x, centre.y - point.y) <= tolerance) return true;
        }
    return false;
}

fv_status fv_scene_mapped_share(const fv_scene *scene, const fv_grid *map, double tolerance,
                                double *share, fv_error *err) {
    const double resolution = 0.025;
    const fv_robot_plan *robot = &scene->world->robot;
    FV_TRY(fv_grid_check(map, err));
    if (!(tolerance >= 0 && tolerance <= 1))
        return fv_fail(err, FV_ERR_ARGUMENT, "the tolerance must be from 0 to 1 m");
    FV_SCOPED(fv_grid_free) fv_grid places = {0};
    FV_SCOPED(fv_grid_free) fv_grid floor = {0};
    FV_TRY(fv_scene_reachable(scene, (fv_point2){robot->start.x, robot->start.y}, resolution,
                              &places, err));
    FV_TRY(fv_grid_copy(&places, &floor, err));
    sweep(&places, robot->radius, &floor);
    size_t total = 0, mapped = 0;
    for (fv_cell cell = {0, 0}; cell.y < floor.height; cell.y++)
        for (cell.x = 0; cell.x < floor.width; cell.x++) {
            if (fv_grid_at(&floor, cell) != FV_FREE) continue;
            total++;
            mapped += is_free_near(map, fv_grid_centre(&floor, cell), tolerance);
        }
    *share = total ? (double)mapped / (double)total : 0;
    return FV_OK;
}
