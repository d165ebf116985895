#include "navigation/locator.h"

#include "base/alloc.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "mapping/scan.h"

fv_status fv_locator_start(fv_locator *locator, const fv_robot *robot,
                           const fv_pilot_options *options, fv_error *err) {
    locator->robot = robot;
    if (robot->locate && options->map)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "this robot gets its map from another node; give the saved map to that one");
    if (options->start && !options->map)
        return fv_fail(err, FV_ERR_ARGUMENT, "a start pose needs the saved map that it is in");
    if (options->map) return fv_fail(err, FV_ERR_UNSUPPORTED, "a pilot cannot use a saved map");
    return robot->locate ? FV_OK : fv_slam_create(&options->slam, &locator->slam, err);
}

void fv_locator_free(fv_locator *locator) {
    fv_slam_destroy(locator->slam);
    fv_free(locator->path);
    fv_grid_free(&locator->map);
    *locator = (fv_locator){0};
}

/* A correction undoes the drift of the last few metres, so those take their share of it. What was
 * just seen beside the robot then stays beside it. */
static void spread_correction(fv_locator *locator, fv_pose2 expected, fv_pose2 told) {
    const size_t most_scans = 600;
    const double reach = 6, travelled = locator->path[locator->count - 1].travelled;
    for (size_t back = 1; back <= locator->count && back <= most_scans; back++) {
        fv_told_pose *old = &locator->path[locator->count - back];
        double share = 1 - (travelled - old->travelled) / reach;
        if (share <= 0) break;
        fv_pose2 *pose = &old->at.pose;
        fv_pose2 moved = fv_pose2_compose(told, fv_pose2_between(expected, *pose));
        pose->x += share * (moved.x - pose->x);
        pose->y += share * (moved.y - pose->y);
        pose->yaw = fv_wrap_yaw(pose->yaw + share * fv_wrap_yaw(moved.yaw - pose->yaw));
    }
}

static fv_status add_fix(fv_locator *locator, const fv_robot_state *state, fv_error *err) {
    fv_fix fix = {0};
    FV_TRY(locator->robot->locate(locator->robot->self, &fix, err));
    if (!fv_pose2_is_finite(fix.pose) || !fv_pose2_is_finite(state->odometry))
        return fv_fail(err, FV_ERR_ARGUMENT, "the robot's pose and odometry must be finite");
    if (!locator->map.cells || fix.map_version != locator->map_version) {
        fv_grid copy;
        FV_TRY(fv_grid_check(fix.map, err));
        FV_TRY(fv_grid_copy(fix.map, &copy, err));
        fv_grid_free(&locator->map);
        locator->map = copy;
        locator->map_version = fix.map_version;
    }
    if (!FV_RESERVE(locator->path, locator->capacity, locator->count + 1))
        return fv_out_of_memory(err);
    double travelled = 0;
    if (locator->count) {
        fv_told_pose last = locator->path[locator->count - 1];
        fv_pose2 step = fv_pose2_between(locator->odometry, state->odometry);
        spread_correction(locator, fv_pose2_compose(last.at.pose, step), fix.pose);
        travelled = last.travelled + hypot(step.x, step.y);
    }
    locator->path[locator->count++] = (fv_told_pose){{state->scan.time, fix.pose}, travelled};
    locator->odometry = state->odometry;
    return FV_OK;
}

fv_status fv_locator_add(fv_locator *locator, const fv_robot_state *state, fv_error *err) {
    if (locator->slam) return fv_slam_add_scan(locator->slam, &state->scan, state->odometry, err);
    FV_TRY(fv_scan_check(&state->scan, err));
    return add_fix(locator, state, err);
}

size_t fv_locator_count(const fv_locator *locator) {
    return locator->slam ? fv_slam_scan_count(locator->slam) : locator->count;
}

fv_timed_pose fv_locator_scan_pose(const fv_locator *locator, size_t scan) {
    if (locator->slam) return fv_slam_scan_pose(locator->slam, scan);
    return scan < locator->count ? locator->path[scan].at : (fv_timed_pose){0};
}

fv_pose2 fv_locator_pose(const fv_locator *locator) {
    return fv_locator_scan_pose(locator, fv_locator_count(locator) - 1).pose;
}

fv_status fv_locator_map(fv_locator *locator, const fv_grid **map, fv_error *err) {
    if (locator->slam) return fv_slam_map(locator->slam, map, err);
    *map = &locator->map;
    return FV_OK;
}
