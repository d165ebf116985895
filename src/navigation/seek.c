/* Finding the robot in a saved map. It explores by a map of its own, which tells more with every
 * metre, until that fits the saved one in one place. */
#include "navigation/pilot.h"

#include "base/error.h"
#include "mapping/pose.h"
#include "mapping/slam.h"

static const double try_distance = 1.5, longest_search = 300;

void fv_pilot_localise(fv_pilot *pilot) {
    fv_seeking *seeking = &pilot->seeking;
    seeking->has_destination = false;
    if (seeking->active) return;
    fv_pilot_finish(pilot, FV_PILOT_DONE);
    fv_explorer_destroy(seeking->scout);
    *seeking = (fv_seeking){.active = !pilot->localised, .began = pilot->clock, .tried = -INFINITY};
}

fv_status fv_pilot_try_map(fv_pilot *pilot, fv_seek effort, fv_fit *fit, fv_error *err) {
    if (effort != FV_SEEK_NEAR) FV_TRY(fv_pilot_brake(pilot, err));
    FV_TRY(fv_slam_seek(pilot->locator.slam, effort, fit, err));
    if (*fit != FV_FIT_FOUND) return FV_OK;
    pilot->localised = true;
    pilot->planner_scans = 0;
    pilot->trip.planned = -INFINITY;
    fv_pilot_check_bounds(pilot);
    return FV_OK;
}

static fv_status give_up(const fv_pilot *pilot, fv_fit fit, fv_error *err) {
    const char *fenced = !pilot->localised && fv_fence_exists(&pilot->bounds.fence)
                             ? ", and it may not drive until it knows where the area or mask lies"
                             : "";
    if (fit == FV_FIT_AMBIGUOUS)
        return fv_fail(err, FV_ERR_NOT_FOUND,
                       "what the robot sees fits the saved map in more than one place%s; give its "
                       "start pose",
                       fenced);
    return fv_fail(
        err, FV_ERR_NOT_FOUND,
        "what the robot sees fits the saved map nowhere%s; check that the map is of this "
        "building and its resolution right, or start in a part that it shows",
        fenced);
}

static bool sees_all_round(const fv_scan *scan) {
    return fabs((double)scan->count * scan->angle_step) > 300 * FV_DEGREE;
}

static fv_status scout(fv_pilot *pilot, fv_error *err) {
    fv_seeking *seeking = &pilot->seeking;
    bool first = !seeking->scout, finished;
    bool turned = !first && !seeking->has_looked_round && pilot->outcome != FV_PILOT_BUSY;
    seeking->has_looked_round |= turned;
    if (first) FV_TRY(fv_explorer_create(pilot, &seeking->scout, err));
    FV_TRY(fv_explorer_advance(seeking->scout, &finished, err));
    bool last = finished || pilot->clock - seeking->began > longest_search ||
                (turned && fv_fence_exists(&pilot->bounds.fence));
    if (!last && !turned && pilot->travelled - seeking->tried < try_distance) return FV_OK;
    seeking->tried = pilot->travelled;

    fv_fit fit;
    bool too_soon = first && !sees_all_round(&pilot->state.scan);
    FV_TRY(fv_pilot_try_map(pilot,
                            last       ? FV_SEEK_LAST
                            : too_soon ? FV_SEEK_NEAR
                                       : FV_SEEK_ALL,
                            &fit, err));
    if (fit != FV_FIT_FOUND) return last ? give_up(pilot, fit, err) : FV_OK;
    seeking->active = false;
    if (seeking->has_destination)
        fv_pilot_begin_trip(pilot, seeking->destination);
    else
        fv_pilot_finish(pilot, FV_PILOT_DONE);
    return FV_OK;
}

fv_status fv_pilot_seek(fv_pilot *pilot, fv_error *err) {
    if (pilot->seeking.active) return scout(pilot, err);
    const fv_slam *slam = pilot->locator.slam;
    if (!slam || !fv_slam_doubts_map(slam)) return FV_OK;
    fv_fit fit;
    FV_TRY(fv_pilot_try_map(pilot, FV_SEEK_ALL, &fit, err));
    return fit == FV_FIT_NOWHERE ? give_up(pilot, fit, err) : FV_OK;
}
