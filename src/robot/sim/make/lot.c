#include "robot/sim/make/lot.h"

#include "base/alloc.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "robot/sim/scene.h"

enum { START_TRIES = 2000, PLACE_TRIES = 120, TAKEN = 100 };

static const double way_round = 0.7, way_in_front = 0.95, start_room = 0.8;
static const double probe = 0.04;

fv_status fv_free_places(const fv_grid *grid, fv_point2 **places, size_t *count, fv_error *err) {
    size_t capacity = 0;
    *count = 0;
    for (fv_cell cell = {0, 0}; cell.y < grid->height; cell.y++)
        for (cell.x = 0; cell.x < grid->width; cell.x++) {
            if (fv_grid_at(grid, cell) != FV_FREE) continue;
            if (!FV_RESERVE(*places, capacity, *count + 1)) return fv_out_of_memory(err);
            (*places)[(*count)++] = fv_grid_centre(grid, cell);
        }
    return FV_OK;
}

fv_point2 fv_lot_any_place(const fv_lot *lot) {
    return lot->places[fv_random_below(lot->random, lot->place_count)];
}

/* Keeps what can be reached from `from`, in `best` and in the lot, if that is more than before. */
static fv_status try_region(const fv_scene *scene, fv_point2 from, fv_grid *best, fv_lot *lot,
                            fv_error *err) {
    FV_SCOPED(fv_grid_free) fv_grid region = {0};
    FV_TRY(fv_scene_reachable(scene, from, FV_SURVEY_RESOLUTION, &region, err));
    size_t count = 0;
    for (size_t i = 0; i < fv_grid_area(&region); i++)
        count += fv_grid_classify(&region, region.cells[i]) == FV_FREE;
    if (count <= lot->place_count) return FV_OK;
    fv_grid_free(best);
    *best = region;
    region = (fv_grid){0};
    return fv_free_places(best, &lot->places, &lot->place_count, err);
}

static fv_status find_largest_region(const fv_scene *scene, fv_lot *lot, fv_error *err) {
    enum { MAX_REGIONS = 24 };
    FV_SCOPED(fv_grid_free) fv_grid best = {0};
    FV_OWNED fv_point2 *free_cells = NULL;
    size_t count;
    FV_TRY(fv_free_places(lot->plan, &free_cells, &count, err));
    for (int i = 0, regions = 0; count && i < START_TRIES && regions < MAX_REGIONS; i++) {
        fv_point2 place = free_cells[fv_random_below(lot->random, count)];
        if ((best.cells && fv_grid_occupancy(&best, place) == FV_FREE) ||
            !fv_scene_has_room(scene, place, scene->world->robot.radius + FV_SURVEY_RESOLUTION))
            continue;
        FV_TRY(try_region(scene, place, &best, lot, err));
        regions++;
    }
    if (lot->place_count == 0)
        return fv_fail(err, FV_ERR_LIMIT,
                       "the plan has no free floor that is wide enough for the robot; check its "
                       "resolution and thresholds");
    return FV_OK;
}

fv_status fv_lot_survey(const fv_world *world, fv_random *random, fv_lot *lot, fv_error *err) {
    *lot = (fv_lot){.plan = &world->plan, .random = random};
    FV_SCOPED(fv_scene_free) fv_scene scene = {0};
    FV_TRY(fv_scene_create(world, true, &scene, err));
    FV_TRY(find_largest_region(&scene, lot, err));
    lot->area = (double)lot->place_count * FV_SURVEY_RESOLUTION * FV_SURVEY_RESOLUTION;
    double most_room = 0;
    for (int i = 0; i < START_TRIES && most_room < start_room; i++) {
        fv_point2 place = fv_lot_any_place(lot);
        double room = fv_scene_room(&scene, place, start_room);
        if (room <= most_room) continue;
        most_room = room;
        lot->start = place;
    }
    return fv_grid_copy(&world->plan, &lot->floor, err);
}

void fv_lot_free(fv_lot *lot) {
    fv_grid_free(&lot->floor);
    fv_free(lot->places);
}

static bool is_free(const fv_grid *grid, fv_pose2 frame, double x, double y) {
    return fv_grid_occupancy(grid, fv_pose2_to_world(frame, (fv_point2){x, y})) == FV_FREE;
}

/* A rectangle in a thing's own frame, as a lattice of points that misses no cell. */
typedef struct {
    fv_pose2 frame;
    fv_point2 low, high;
    int columns, count;
} lattice;

static lattice lattice_round(const fv_thing *thing, const fv_grid *grid, double side, double front,
                             double back) {
    lattice points = {.frame = thing->pose,
                      .low = {-thing->size.x / 2 - side, -thing->size.y / 2 - front},
                      .high = {thing->size.x / 2 + side, thing->size.y / 2 + back}};
    double step = 0.7 * grid->resolution;
    points.columns = (int)((points.high.x - points.low.x) / step) + 2;
    points.count = points.columns * ((int)((points.high.y - points.low.y) / step) + 2);
    return points;
}

static fv_point2 lattice_point(const lattice *points, int index) {
    int row = index / points->columns, rows = points->count / points->columns;
    double across = (index % points->columns) / (points->columns - 1.0), along = row / (rows - 1.0);
    return fv_pose2_to_world(points->frame,
                             (fv_point2){points->low.x + across * (points->high.x - points->low.x),
                                         points->low.y + along * (points->high.y - points->low.y)});
}

static bool is_clear(const fv_grid *floor, lattice points) {
    for (int i = 0; i < points.count; i++)
        if (fv_grid_occupancy(floor, lattice_point(&points, i)) != FV_FREE) return false;
    return true;
}

static bool take(fv_lot *lot, const fv_thing *thing, double front, double back) {
    fv_grid *floor = &lot->floor;
    if (fv_thing_distance(thing, lot->start) < start_room ||
        !is_clear(floor, lattice_round(thing, floor, way_round, front, back)))
        return false;
    lattice under = lattice_round(thing, floor, 0, 0, 0);
    for (int i = 0; i < under.count; i++) {
        fv_cell cell = fv_grid_cell(floor, lattice_point(&under, i));
        if (fv_grid_contains(floor, cell)) floor->cells[fv_grid_index(floor, cell)] = TAKEN;
    }
    return true;
}

/* From (x, 0) along a frame's y axis to the first wall; `reach` or more if there is none. */
static double way_to_wall(const fv_grid *plan, fv_pose2 frame, double x, double reach) {
    const double fine = 0.005;
    double way = 0;
    while (way < reach && is_free(plan, frame, x, way + probe)) way += probe;
    while (way < reach && is_free(plan, frame, x, way + fine)) way += fine;
    return way;
}

/* Turns the thing's back to a nearby wall that runs unbroken behind it, with bumps no deeper than
 * `roughness`, and moves it up to that wall. */
static bool back_to_wall(const fv_lot *lot, fv_thing *thing, double roughness) {
    const double reach = 1.5, square_enough = 5 * FV_DEGREE;
    fv_point2 place = fv_lot_any_place(lot);
    fv_pose2 pose = {place.x, place.y, fv_random_uniform(lot->random, -FV_PI, FV_PI)};
    double half = fmax(thing->size.x / 2, 0.3);
    pose.yaw += atan2(way_to_wall(lot->plan, pose, half, reach) -
                          way_to_wall(lot->plan, pose, -half, reach),
                      2 * half);
    double askew = remainder(pose.yaw - lot->plan->origin.yaw, M_PI / 2);
    if (fabs(askew) < square_enough) pose.yaw -= askew;

    double nearest = reach, farthest = 0;
    int probes = (int)(half / probe) + 1;
    for (int i = -probes; i <= probes; i++) {
        double way = way_to_wall(lot->plan, pose, half * i / probes, reach);
        nearest = fmin(nearest, way);
        farthest = fmax(farthest, way);
        if (farthest >= reach || farthest - nearest > roughness) return false;
    }
    thing->pose = fv_pose2_compose(pose, (fv_pose2){0, nearest - thing->size.y / 2 - 0.002, 0});
    return true;
}

bool fv_lot_against_wall(fv_lot *lot, fv_thing *thing) {
    const double roughness = 0.2;
    for (int i = 0; i < PLACE_TRIES; i++) {
        if (!back_to_wall(lot, thing, roughness)) continue;
        if (thing->shape == FV_FORM_DROP && fabs(remainder(thing->pose.yaw, M_PI / 2)) > 1e-9)
            continue;
        if (take(lot, thing, way_in_front, -fmin(2 * lot->plan->resolution, thing->size.y / 2)))
            return true;
    }
    return false;
}

bool fv_lot_in_the_open(fv_lot *lot, fv_thing *thing) {
    for (int i = 0; i < PLACE_TRIES; i++) {
        fv_point2 place = fv_lot_any_place(lot);
        thing->pose = (fv_pose2){place.x, place.y, fv_random_uniform(lot->random, -FV_PI, FV_PI)};
        if (take(lot, thing, way_round, way_round)) return true;
    }
    return false;
}

bool fv_lot_on_wall(const fv_lot *lot, fv_thing *thing) {
    const double flat = 0.011;
    for (int i = 0; i < PLACE_TRIES; i++)
        if (back_to_wall(lot, thing, flat)) return true;
    return false;
}
