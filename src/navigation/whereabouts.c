/* What the pilot tells its caller about the robot. */
#include "navigation/pilot.h"

#include "mapping/pose.h"

fv_pilot_outcome fv_pilot_status(const fv_pilot *pilot) {
    return pilot->seeking.active ? FV_PILOT_BUSY : pilot->outcome;
}

const fv_robot_state *fv_pilot_state(const fv_pilot *pilot) {
    return &pilot->state;
}

const fv_robot *fv_pilot_robot(const fv_pilot *pilot) {
    return pilot->robot;
}

double fv_pilot_time(const fv_pilot *pilot) {
    return pilot->elapsed;
}

double fv_pilot_distance(const fv_pilot *pilot) {
    return pilot->travelled;
}

bool fv_pilot_is_localised(const fv_pilot *pilot) {
    return pilot->localised;
}

fv_pose2 fv_pilot_pose(const fv_pilot *pilot) {
    return fv_locator_pose(&pilot->locator);
}

fv_status fv_pilot_map(fv_pilot *pilot, const fv_grid **map, fv_error *err) {
    return fv_locator_map(&pilot->locator, map, err);
}

fv_anchor fv_pilot_anchor(const fv_pilot *pilot, fv_pose2 pose) {
    return (fv_anchor){fv_pilot_path_count(pilot) - 1,
                       fv_pose2_between(fv_pilot_pose(pilot), pose)};
}

fv_pose2 fv_pilot_anchor_pose(const fv_pilot *pilot, fv_anchor anchor) {
    return fv_pose2_compose(fv_pilot_path_pose(pilot, anchor.scan).pose, anchor.offset);
}

size_t fv_pilot_path_count(const fv_pilot *pilot) {
    return fv_locator_count(&pilot->locator);
}

fv_timed_pose fv_pilot_path_pose(const fv_pilot *pilot, size_t index) {
    return fv_locator_scan_pose(&pilot->locator, index);
}

fv_status fv_pilot_refine(fv_pilot *pilot, fv_error *err) {
    pilot->planner_scans = 0;
    return pilot->locator.slam ? fv_slam_refine(pilot->locator.slam, err) : FV_OK;
}

fv_route fv_pilot_route(const fv_pilot *pilot) {
    const fv_trip *trip = &pilot->trip;
    if (pilot->order != FV_ORDER_GO || trip->route.count == 0) return (fv_route){0};
    fv_route route = {trip->route.items + trip->passed, trip->route.count - trip->passed, 0};
    for (size_t i = 1; i < route.count; i++)
        route.length += fv_point2_distance(route.points[i - 1], route.points[i]);
    return route;
}

fv_slam *fv_pilot_slam(fv_pilot *pilot) {
    return pilot->locator.slam;
}
