/* Keeping the pilot to its fence. While the robot is on the wrong side of a part, that part is no
 * wall, and every trip begins with the shortest way to its right side. */
#include "navigation/pilot.h"

#include "base/error.h"
#include "mapping/pose.h"
#include "navigation/planner.h"

/* Of the rim from the fence: a trespass begins at the first and ends at the second. The way in
 * leads to the third. */
static const double trespass_gap = -0.03, safe_gap = 0.02, entry_gap = 0.08;

static bool is_trespassing(const fv_bounds *bounds) {
    return bounds->beyond[FV_FENCE_MASK] || bounds->beyond[FV_FENCE_AREA];
}

static bool is_homeward(const fv_pilot *pilot) {
    return pilot->order == FV_ORDER_GO && pilot->trip.homeward;
}

void fv_pilot_check_bounds(fv_pilot *pilot) {
    fv_bounds *bounds = &pilot->bounds;
    if (!pilot->localised || !fv_fence_exists(&bounds->fence)) return;
    fv_point2 here = fv_pose2_position(fv_pilot_pose(pilot));
    for (fv_fence_part part = 0; part < FV_FENCE_PARTS; part++) {
        double gap = fv_fence_clearance(&bounds->fence, part, here) - pilot->robot->body.radius;
        bool beyond = !is_homeward(pilot) && gap < (bounds->beyond[part] ? safe_gap : trespass_gap);
        if (beyond != bounds->beyond[part]) pilot->trip.planned = -INFINITY;
        bounds->beyond[part] = beyond;
    }
    if (!bounds->entered && is_trespassing(bounds)) bounds->way_in = fv_pilot_path_count(pilot);
    bounds->entered |= !is_trespassing(bounds);
}

bool fv_pilot_leads_home(const fv_pilot *pilot, fv_point2 goal) {
    const double at_home = 0.3;
    return pilot->bounds.way_in > 0 &&
           fv_point2_distance(goal, fv_pose2_position(fv_pilot_path_pose(pilot, 0).pose)) < at_home;
}

/* A robot that started on the wrong side gets home the way that it came in. */
static void open_gate(const fv_pilot *pilot, fv_point_list *points, size_t first) {
    const double half_width = pilot->robot->body.radius + 0.3, step = 0.1;
    fv_point2 last = {INFINITY, 0};
    for (size_t scan = 0; scan <= pilot->bounds.way_in; scan++) {
        fv_point2 place = fv_pose2_position(fv_pilot_path_pose(pilot, scan).pose);
        if (scan == fv_pilot_path_count(pilot) || fv_point2_distance(place, last) < step) continue;
        last = place;
        size_t kept = first;
        for (size_t i = first; i < points->count; i++)
            if (fv_point2_distance(points->items[i], place) > half_width)
                points->items[kept++] = points->items[i];
        points->count = kept;
    }
}

bool fv_pilot_add_fence(const fv_pilot *pilot, fv_point2 centre, double reach, double spacing,
                        fv_point_list *points) {
    const fv_bounds *bounds = &pilot->bounds;
    size_t first = points->count;
    for (fv_fence_part part = 0; pilot->localised && part < FV_FENCE_PARTS; part++)
        if (!bounds->beyond[part] &&
            !fv_fence_trace(&bounds->fence, part, centre, reach, spacing, points))
            return false;
    if (is_homeward(pilot) && points->count > first) open_gate(pilot, points, first);
    return true;
}

fv_status fv_pilot_find_way_in(fv_pilot *pilot, fv_planner *planner, fv_point2 *place, bool *found,
                               fv_error *err) {
    const fv_fence *fence = &pilot->bounds.fence;
    const fv_grid *map = &planner->map;
    fv_fence_part part = pilot->bounds.beyond[FV_FENCE_MASK] ? FV_FENCE_MASK : FV_FENCE_AREA;
    FV_TRY(fv_planner_spread(planner, fv_pose2_position(fv_pilot_pose(pilot)), err));
    uint32_t least = FV_UNREACHED;
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            uint32_t cost = planner->costs[fv_grid_index(map, cell)];
            if (cost >= least) continue;
            fv_point2 point = fv_grid_centre(map, cell);
            if (!fv_fence_allows(fence, part, point) ||
                fv_fence_clearance(fence, part, point) < planner->radius + entry_gap)
                continue;
            least = cost;
            *place = point;
        }
    *found = least != FV_UNREACHED;
    return FV_OK;
}

bool fv_pilot_is_trespassing(const fv_pilot *pilot) {
    return is_trespassing(&pilot->bounds);
}

bool fv_pilot_allows(const fv_pilot *pilot, fv_point2 point) {
    return fv_fence_allows(&pilot->bounds.fence, FV_FENCE_MASK, point) &&
           fv_fence_allows(&pilot->bounds.fence, FV_FENCE_AREA, point);
}
