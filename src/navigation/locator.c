#include "navigation/locator.h"

#include "base/alloc.h"
#include "mapping/grid.h"
#include "mapping/pose.h"
#include "mapping/scan.h"

fv_status fv_locator_start(fv_locator *locator, const fv_robot *robot,
                           const fv_pilot_options *options, fv_forewarning forewarning,
                           fv_error *err) {
    *locator = (fv_locator){.robot = robot, .options = options->slam, .forewarning = forewarning};
    if (robot->locate && options->map)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "this robot gets its map from another node; give the saved map to that one");
    if (options->start && !options->map)
        return fv_fail(err, FV_ERR_ARGUMENT, "a start pose needs the saved map that it is in");
    if (robot->locate) return fv_slam_check_options(&options->slam, err);
    FV_TRY(fv_slam_create(&options->slam, &locator->slam, err));
    fv_slam_go_live(locator->slam, forewarning);
    return options->map ? fv_slam_use_map(locator->slam, options->map, options->start, err) : FV_OK;
}

void fv_locator_free(fv_locator *locator) {
    fv_slam_destroy(locator->slam);
    fv_free(locator->path);
    fv_count_grid_clear(&locator->counts);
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

static fv_status take_map(fv_locator *locator, const fv_fix *fix, fv_error *err) {
    const size_t many_cells = 2000000;
    FV_TRY(fv_grid_check(fix->map, err));
    if (fv_grid_area(fix->map) > many_cells) fv_forewarn(locator->forewarning);
    FV_SCOPED(fv_grid_free) fv_grid known = {0};
    FV_TRY(fv_grid_crop(fix->map, &known, err));
    locator->map_version = fix->map_version;
    return fv_count_grid_start_from(&locator->counts, &known, locator->options.resolution, err);
}

/* A localiser's map never shows a door that was shut since. */
static fv_status draw_scan(fv_locator *locator, const fv_scan *scan, bool fresh, fv_error *err) {
    const double step = 0.1, period = 1;
    fv_timed_pose now = locator->path[locator->count - 1].at,
                  last = locator->path[locator->drawn].at;
    if (!fresh && fv_pose2_near(now.pose, last.pose, step, step) &&
        fabs(now.time - last.time) < period)
        return FV_OK;
    locator->drawn = locator->count - 1;
    FV_SCOPED(fv_sweep_free) fv_sweep sweep = {0};
    FV_TRY(fv_sweep_create(scan, locator->options.max_range, 0, &sweep, err));
    return fv_count_grid_draw(&locator->counts, &sweep, now.pose, 1, err);
}

static fv_status add_fix(fv_locator *locator, const fv_robot_state *state, fv_error *err) {
    fv_fix fix = {0};
    FV_TRY(locator->robot->locate(locator->robot->self, &fix, err));
    if (!fv_pose2_is_finite(fix.pose) || !fv_pose2_is_finite(state->odometry))
        return fv_fail(err, FV_ERR_ARGUMENT, "the robot's pose and odometry must be finite");
    bool fresh = locator->count == 0 || fix.map_version != locator->map_version;
    if (fresh) FV_TRY(take_map(locator, &fix, err));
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
    return draw_scan(locator, &state->scan, fresh, err);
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
    *map = &locator->counts.grid;
    return fv_count_grid_grade(&locator->counts, err);
}
