/* Frontier exploration (paper B, V-A), and the loop that runs it to the end. */
#include "base/alloc.h"
#include "mapping/pose.h"
#include "navigation/frontiers.h"
#include "navigation/homing.h"
#include "navigation/pilot.h"

/* Seconds between checks that the goal is still a frontier, and between looks for a better one. */
static const double check_period = 1.5, review_period = 9;

/* With nothing left, it looks round, and then also doubts its hazards, before it believes that. */
enum { LOOK_ROUND, DOUBT };

struct fv_explorer {
    fv_pilot *pilot;
    fv_frontiers frontiers;
    fv_attempt *attempts;
    size_t attempt_count, attempt_capacity;
    bool started, has_goal;
    double doubted_area; /* That was mapped when it last doubted its hazards. */
    int fruitless;       /* How often in a row it has found nothing to head for. */
    fv_point2 target;
    double checked, reviewed;
};

fv_status fv_explorer_create(fv_pilot *pilot, fv_explorer **explorer, fv_error *err) {
    *explorer = fv_alloc_zero(1, sizeof **explorer);
    if (!*explorer) return fv_out_of_memory(err);
    (*explorer)->pilot = pilot;
    return FV_OK;
}

void fv_explorer_destroy(fv_explorer *explorer) {
    if (!explorer) return;
    fv_frontiers_free(&explorer->frontiers);
    fv_free(explorer->attempts);
    fv_free(explorer);
}

void fv_explorer_pause(fv_explorer *explorer) {
    explorer->has_goal = false;
}

static bool seeks_area(const fv_pilot *pilot) {
    const fv_bounds *bounds = &pilot->bounds;
    return !bounds->entered && bounds->beyond[FV_FENCE_AREA] && !bounds->beyond[FV_FENCE_MASK];
}

/* A robot that starts outside its area explores toward it, but does not stray far to find a
 * way. */
static void head_for_area(const fv_pilot *pilot, fv_frontiers *frontiers) {
    const double longest_detour = 4, pull = 3;
    const fv_fence *fence = &pilot->bounds.fence;
    fv_point2 start = fv_pose2_position(fv_pilot_path_pose(pilot, 0).pose);
    double leash = longest_detour - fv_fence_clearance(fence, FV_FENCE_AREA, start);
    for (size_t i = 0; i < frontiers->count; i++) {
        fv_frontier *frontier = &frontiers->items[i];
        double away = fmax(-fv_fence_clearance(fence, FV_FENCE_AREA, frontier->position), 0);
        frontier->reachable &= away < leash;
        if (frontier->reachable) frontiers->lookouts[i].cost += pull * away;
    }
}

static void drop_forbidden(const fv_pilot *pilot, fv_frontiers *frontiers) {
    size_t kept = 0;
    for (size_t i = 0; i < frontiers->count; i++) {
        if (!fv_pilot_allows(pilot, frontiers->items[i].position)) continue;
        frontiers->lookouts[kept] = frontiers->lookouts[i];
        frontiers->items[kept++] = frontiers->items[i];
    }
    frontiers->count = kept;
}

static fv_status survey(fv_explorer *explorer, fv_error *err) {
    fv_pilot *pilot = explorer->pilot;
    fv_planner *planner;
    FV_TRY(fv_pilot_planner(pilot, &planner, err));
    FV_TRY(fv_frontiers_find(planner, fv_pose2_position(fv_pilot_pose(pilot)), &explorer->frontiers,
                             err));
    if (seeks_area(pilot))
        head_for_area(pilot, &explorer->frontiers);
    else if (pilot->localised)
        drop_forbidden(pilot, &explorer->frontiers);
    return FV_OK;
}

fv_status fv_explorer_frontiers(fv_explorer *explorer, const fv_frontier **frontiers, size_t *count,
                                fv_error *err) {
    explorer->pilot->planner_scans = 0; /* The caller may have refined the map. */
    FV_TRY(survey(explorer, err));
    *frontiers = explorer->frontiers.items;
    *count = explorer->frontiers.count;
    return FV_OK;
}

static bool has_unreachable(const fv_frontiers *frontiers) {
    for (size_t i = 0; i < frontiers->count; i++)
        if (!frontiers->items[i].reachable) return true;
    return false;
}

/* Someone may be standing in the door, or the map may be too young to show a way out. */
static bool tries_again(fv_explorer *explorer) {
    const double growth_between_doubts = 1.05;
    int stage = explorer->fruitless++;
    double area = fv_free_area(&explorer->pilot->planner->map);
    bool doubts = stage == DOUBT && has_unreachable(&explorer->frontiers) &&
                  area > growth_between_doubts * explorer->doubted_area;
    if (stage != LOOK_ROUND && !doubts) return false;
    if (doubts) explorer->doubted_area = area;
    fv_pilot_doubt_hazards(explorer->pilot, doubts);
    fv_pilot_begin_turn(explorer->pilot, 2 * M_PI);
    return true;
}

static fv_status choose_goal(fv_explorer *explorer, bool *finished, fv_error *err) {
    fv_pilot *pilot = explorer->pilot;
    FV_TRY(survey(explorer, err));
    explorer->checked = explorer->reviewed = pilot->clock;
    size_t best = fv_frontiers_choose(&explorer->frontiers, fv_pilot_pose(pilot),
                                      explorer->has_goal ? &explorer->target : NULL,
                                      explorer->attempts, explorer->attempt_count);
    if (best == SIZE_MAX) {
        /* If the way to the goal has closed, the pilot will wait a little, and then say so. */
        *finished = !explorer->has_goal && !tries_again(explorer);
        return FV_OK;
    }
    fv_point2 target = explorer->frontiers.items[best].position;
    if (explorer->has_goal && fv_point2_distance(target, explorer->target) < 2 * FV_SAME_FRONTIER)
        return FV_OK;
    explorer->has_goal = true;
    explorer->fruitless = 0;
    explorer->target = target;
    fv_pilot_begin_trip(pilot,
                        (fv_destination){explorer->frontiers.lookouts[best].place, target, true});
    pilot->trip.toward_area = seeks_area(pilot);
    pilot->trip.homeward = false;
    return FV_OK;
}

/* A frontier that is still there on arrival is not worth a second visit. */
static fv_status note_attempt(fv_explorer *explorer, bool arrived, fv_error *err) {
    if (!FV_RESERVE(explorer->attempts, explorer->attempt_capacity, explorer->attempt_count + 1))
        return fv_out_of_memory(err);
    explorer->attempts[explorer->attempt_count++] =
        (fv_attempt){explorer->target, arrived ? FV_MAX_ATTEMPTS : 1};
    return FV_OK;
}

fv_status fv_explorer_advance(fv_explorer *explorer, bool *finished, fv_error *err) {
    fv_pilot *pilot = explorer->pilot;
    bool busy = pilot->outcome == FV_PILOT_BUSY;
    *finished = false;
    if (!explorer->started) {
        explorer->started = true;
        fv_pilot_begin_turn(pilot, 2 * M_PI);
        return FV_OK;
    }
    if (busy && (!explorer->has_goal || pilot->clock - explorer->checked < check_period))
        return FV_OK;
    if (explorer->has_goal) {
        fv_planner *planner;
        FV_TRY(fv_pilot_planner(pilot, &planner, err));
        explorer->checked = pilot->clock;
        bool remains = fv_frontier_remains(planner, explorer->target) &&
                       (!pilot->bounds.entered || fv_pilot_allows(pilot, explorer->target));
        if (remains && busy && pilot->clock - explorer->reviewed < review_period) return FV_OK;
        if (!busy) FV_TRY(note_attempt(explorer, remains && pilot->outcome == FV_PILOT_DONE, err));
        explorer->has_goal = remains && busy;
    }
    return choose_goal(explorer, finished, err);
}

fv_status fv_explorer_step(fv_explorer *explorer, bool *finished, fv_error *err) {
    if (explorer->pilot->localised) return fv_explorer_advance(explorer, finished, err);
    fv_pilot_localise(explorer->pilot);
    *finished = false;
    return FV_OK;
}

fv_explore_options fv_explore_defaults(void) {
    return (fv_explore_options){.time_limit = 7200};
}

static fv_status step(fv_pilot *pilot, const fv_explore_options *options, fv_explore_report *report,
                      fv_error *err) {
    FV_TRY(fv_pilot_step(pilot, err));
    if (options->proceed && !options->proceed(options->context)) report->end = FV_EXPLORE_STOPPED;
    return FV_OK;
}

static fv_status go_home(fv_pilot *pilot, fv_homing homing, const fv_explore_options *options,
                         fv_explore_report *report, fv_error *err) {
    while (!homing.over && report->end != FV_EXPLORE_STOPPED) {
        fv_homing_advance(&homing, pilot);
        if (!homing.over) FV_TRY(step(pilot, options, report, err));
    }
    report->home = homing.arrived;
    return FV_OK;
}

static fv_status explore(fv_explorer *explorer, const fv_explore_options *options,
                         fv_explore_report *report, fv_error *err) {
    fv_pilot *pilot = explorer->pilot;
    if (!(options->time_limit > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "the time limit must be above 0 s");
    fv_homing homing = fv_homing_from_here(pilot);
    double deadline = pilot->elapsed + options->time_limit;
    report->end = FV_EXPLORE_TIME_LIMIT;
    while (report->end == FV_EXPLORE_TIME_LIMIT && pilot->elapsed < deadline) {
        bool finished;
        FV_TRY(fv_explorer_step(explorer, &finished, err));
        if (finished)
            report->end = explorer->frontiers.count ? FV_EXPLORE_UNREACHABLE : FV_EXPLORE_COMPLETE;
        else
            FV_TRY(step(pilot, options, report, err));
    }
    return options->return_home ? go_home(pilot, homing, options, report, err) : FV_OK;
}

fv_status fv_explore(fv_explorer *explorer, const fv_explore_options *options,
                     fv_explore_report *report, fv_error *err) {
    fv_pilot *pilot = explorer->pilot;
    double began = pilot->elapsed, travelled = pilot->travelled;
    *report = (fv_explore_report){0};
    fv_status status = explore(explorer, options, report, err);
    fv_status stopped = fv_pilot_stop(pilot, status == FV_OK ? err : NULL);
    if (status == FV_OK) status = stopped;
    if (status != FV_OK) report->end = FV_EXPLORE_FAILED;
    report->time = pilot->elapsed - began;
    report->distance = pilot->travelled - travelled;
    return status;
}
