/* The decision loop (paper B, V). The paper explores, covers and looks back in turn. The default
 * breaks off the first two whenever a look back is worth its cost. */
#include "search/state.h"

#include "mapping/pose.h"
#include "navigation/pilot.h"

enum { MOST_TRIES = 4 };

/* Seconds between looks for something better to do; and the longest stay at one viewpoint. */
static const double REVIEW_PERIOD = 1.5, LONGEST_STAY = 90;
/* The yields for which other work is put off. */
static const float WORTH_A_DETOUR = 0.015f, WORTH_COVERING_FIRST = 0.25f;

static void enter(fv_search *search, fv_search_phase phase, fv_errand errand) {
    bool changed = phase != search->phase;
    search->phase = phase;
    search->errand = errand;
    search->reviewed = fv_search_time(search);
    search->eye.content = false;
    search->sweeps = 0;
    if (changed)
        fv_search_tell(search,
                       (fv_search_event){.kind = FV_SEARCH_EVENT_PHASE, .object = FV_SEARCH_NONE});
}

static void travel(fv_search *search, fv_search_phase phase, fv_point2 goal,
                   const fv_point2 *face) {
    fv_explorer_pause(search->explorer);
    search->goal = goal;
    fv_pilot_go(search->pilot, goal, face);
    enter(search, phase, FV_ERRAND_TRAVEL);
}

static bool has_places_to_recall(const fv_search *search) {
    for (size_t i = 0; i < search->things.count; i++)
        if (search->things.items[i].recalled != FV_SEARCH_NONE && search->things.items[i].worth > 0)
            return true;
    return false;
}

/* With `last`, nothing else is left to do, so any view will do. */
static fv_status look_back(fv_search *search, bool last, bool *going, fv_error *err) {
    bool in_turn = !search->options.no_looking_back && (last || !fv_search_is_published(search));
    *going = false;
    if (!in_turn && !has_places_to_recall(search)) return FV_OK;
    fv_viewpoint best;
    FV_TRY(fv_viewpoint_for_things(&search->viewpoints, &best, err));
    bool recalling = search->viewpoints.recalling;
    if (!in_turn && !recalling) return FV_OK;
    *going = best.value > 0 && (last || recalling || fv_viewpoint_yield(best) > WORTH_A_DETOUR);
    if (*going)
        travel(search, recalling ? FV_SEARCH_RECALLING : FV_SEARCH_LOOKING_BACK, best.place, NULL);
    return FV_OK;
}

/* By default a corner that was never in view is not left, however well the rest was seen. */
static fv_status cover(fv_search *search, bool *going, fv_error *err) {
    const double unseen_share_of_the_rest = 0.2;
    const fv_coverage *coverage = &search->coverage;
    double target = search->options.coverage;
    fv_viewpoint best = {0};
    if (coverage->covered < target || (!fv_search_is_published(search) &&
                                       coverage->unseen > unseen_share_of_the_rest * (1 - target)))
        FV_TRY(
            fv_viewpoint_for_coverage(&search->viewpoints, coverage, FV_LEAST_GAIN, 0, &best, err));
    *going = best.value > 0;
    search->covered = !*going;
    if (*going) travel(search, FV_SEARCH_COVERING, best.place, NULL);
    return FV_OK;
}

/* The laser outruns the camera, so frontiers alone would leave each room half seen. */
static fv_status cover_nearby(fv_search *search, bool *going, fv_error *err) {
    fv_viewpoint best = {0};
    if (!fv_search_is_published(search))
        FV_TRY(fv_viewpoint_for_coverage(&search->viewpoints, &search->coverage,
                                         FV_LEAST_GAIN_IN_PASSING, WORTH_COVERING_FIRST, &best,
                                         err));
    *going = best.value > 0;
    if (*going) travel(search, FV_SEARCH_COVERING, best.place, NULL);
    return FV_OK;
}

/* A way that was blocked, by a person for one, may be open by now. */
static bool has_second_thoughts(fv_search *search) {
    if (!search->jammed || search->second_thoughts++ >= MOST_TRIES) return false;
    fv_pilot_doubt_hazards(search->pilot, false);
    search->jammed = search->covered = false;
    return true;
}

static fv_status go_on_searching(fv_search *search, fv_error *err) {
    bool going;
    FV_TRY(look_back(search, false, &going, err));
    if (going) return FV_OK;
    if (!search->explored) FV_TRY(cover_nearby(search, &going, err));
    if (going) return FV_OK;
    if (!search->explored) {
        enter(search, FV_SEARCH_EXPLORING, FV_ERRAND_EXPLORE);
        return FV_OK;
    }
    FV_TRY(fv_search_refresh(search, err));
    if (!search->covered) FV_TRY(cover(search, &going, err));
    if (going) return FV_OK;
    fv_search_rank(search);
    FV_TRY(look_back(search, true, &going, err));
    if (!going && !has_second_thoughts(search)) search->end = FV_SEARCH_EXHAUSTED;
    return FV_OK;
}

static fv_status collect(fv_search *search, bool *going, fv_error *err) {
    if (search->phase != FV_SEARCH_COLLECTING) fv_search_start_collecting(search);
    fv_viewpoint best;
    FV_TRY(fv_viewpoint_for_things(&search->viewpoints, &best, err));
    *going = best.value > 0;
    search->collected = !*going;
    if (*going) travel(search, FV_SEARCH_COLLECTING, best.place, NULL);
    return FV_OK;
}

static fv_status approach(fv_search *search, bool *going, fv_error *err) {
    const fv_search_object *object = search->objects, *end = object + search->panel.count;
    while (object < end && !object->found) object++;
    if (object == end || search->approach_tries++ >= MOST_TRIES) return FV_OK;
    const fv_potential *thing = &search->things.items[object->thing];
    fv_viewpoint best;
    FV_TRY(fv_viewpoint_before(&search->viewpoints, thing, &best, err));
    *going = best.value > 0;
    fv_point2 face = {thing->place.position.x, thing->place.position.y};
    if (*going) travel(search, FV_SEARCH_APPROACHING, best.place, &face);
    return FV_OK;
}

static fv_status wind_up(fv_search *search, fv_error *err) {
    const fv_search_options *options = &search->options;
    bool going = false;
    search->covered = true;
    if (options->collect && !search->collected) FV_TRY(collect(search, &going, err));
    if (!going && options->approach && !search->approached) FV_TRY(approach(search, &going, err));
    if (going) return FV_OK;
    search->approach_tries = MOST_TRIES;
    if (options->return_home && !search->homing.over)
        enter(search, FV_SEARCH_RETURNING, FV_ERRAND_RETURN);
    else
        enter(search, FV_SEARCH_OVER, FV_ERRAND_NONE);
    return FV_OK;
}

/* Whether the trip's reason has gone on the way. */
static fv_status is_moot(fv_search *search, bool *moot, fv_error *err) {
    *moot = search->phase < FV_SEARCH_APPROACHING;
    if (search->phase == FV_SEARCH_COVERING) {
        fv_prospect prospect;
        fv_coverage_prospect(&search->coverage, search->goal, &prospect);
        float least = fv_search_least_gain(search);
        *moot = fv_prospect_total(&prospect, &search->optics, least) < least;
        return FV_OK;
    }
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    for (size_t i = 0; i < search->things.count && *moot; i++)
        *moot = fv_view_vote(&search->viewpoints, map, &search->things.items[i], search->goal) == 0;
    return FV_OK;
}

static fv_status shun_goal(fv_search *search, bool failed, fv_error *err) {
    fv_viewpoints *viewpoints = &search->viewpoints;
    bool noted = fv_point_list_add(&viewpoints->shunned, search->goal) &&
                 (!failed || fv_point_list_add(&viewpoints->failed, search->goal));
    return noted ? FV_OK : fv_out_of_memory(err);
}

static fv_status arrive(fv_search *search, fv_error *err) {
    bool arrived = fv_pilot_status(search->pilot) == FV_PILOT_DONE;
    if (search->phase == FV_SEARCH_APPROACHING) search->approached = arrived;
    search->jammed = search->jammed || fv_pilot_status(search->pilot) == FV_PILOT_STUCK;
    bool looks = arrived && search->phase < FV_SEARCH_APPROACHING;
    enter(search, search->phase, looks ? FV_ERRAND_LOOK_ROUND : FV_ERRAND_NONE);
    search->eye.intent = FV_INTENT_NONE;
    if (!arrived) return shun_goal(search, true, err);
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    for (size_t i = 0; i < search->things.count && search->phase != FV_SEARCH_COVERING; i++) {
        fv_potential *thing = &search->things.items[i];
        if (fv_view_vote(&search->viewpoints, map, thing, search->goal) == 0) continue;
        thing->visits++;
        if (thing->hoped_for != FV_SEARCH_NONE) search->things.visits[thing->hoped_for]++;
    }
    return FV_OK;
}

/* The robot stands only near its goal, so what it could not see from there counts as tried. */
static fv_status leave(fv_search *search, fv_error *err) {
    const fv_grid *map;
    FV_TRY(fv_pilot_map(search->pilot, &map, err));
    for (size_t i = 0; i < search->things.count; i++) {
        fv_potential *thing = &search->things.items[i];
        if (search->phase != FV_SEARCH_COVERING &&
            fv_view_vote(&search->viewpoints, map, thing, search->goal) > 0)
            fv_view_try(&search->viewpoints, thing, search->goal);
        if (thing->worth > 0) fv_potential_reconsider(&search->things, thing);
    }
    fv_potentials_rank(&search->things, search->wanted);
    search->errand = FV_ERRAND_NONE;
    return shun_goal(search, false, err);
}

static fv_status review(fv_search *search, fv_error *err) {
    /* A zoom in passing may well make a detour needless. */
    bool zooming =
        search->eye.intent == FV_INTENT_ZOOM || (search->examiner.exam && search->exam.zoomed);
    if (fv_search_time(search) - search->reviewed < REVIEW_PERIOD || zooming) return FV_OK;
    search->reviewed = fv_search_time(search);
    bool moot = false, going;
    if (search->errand == FV_ERRAND_TRAVEL) FV_TRY(is_moot(search, &moot, err));
    if (moot) search->errand = FV_ERRAND_NONE;
    bool may_break_off =
        search->phase == FV_SEARCH_EXPLORING || search->phase == FV_SEARCH_COVERING;
    if (moot || !may_break_off) return FV_OK;
    FV_TRY(look_back(search, false, &going, err));
    return going || search->errand != FV_ERRAND_EXPLORE ? FV_OK : cover_nearby(search, &going, err);
}

static fv_status carry_on(fv_search *search, fv_error *err) {
    bool busy = fv_pilot_status(search->pilot) == FV_PILOT_BUSY, guarded;
    switch (search->errand) {
    case FV_ERRAND_LOCALISE:
        if (busy) return fv_search_guard_the_way(search, &guarded, err);
        search->errand = FV_ERRAND_NONE;
        return fv_search_refresh(search, err);
    case FV_ERRAND_EXPLORE:
        FV_TRY(fv_explorer_step(search->explorer, &search->explored, err));
        if (!search->explored) return review(search, err);
        search->errand = FV_ERRAND_NONE;
        return FV_OK;
    case FV_ERRAND_TRAVEL:
        return busy ? review(search, err) : arrive(search, err);
    case FV_ERRAND_LOOK_ROUND:
        if ((busy || !fv_search_has_looked(search)) &&
            fv_search_time(search) - search->reviewed < LONGEST_STAY)
            return FV_OK;
        return leave(search, err);
    case FV_ERRAND_RETURN:
        fv_homing_advance(&search->homing, search->pilot);
        if (search->homing.over) search->errand = FV_ERRAND_NONE;
        return FV_OK;
    default:
        return FV_OK;
    }
}

static void check_for_the_end(fv_search *search) {
    bool out_of_time = fv_search_time(search) >= search->options.time_limit;
    bool all_found = search->panel.count > 0;
    for (size_t i = 0; i < search->panel.count; i++)
        all_found = all_found && search->objects[i].found;
    bool ends = search->end == FV_SEARCH_UNFINISHED && (all_found || out_of_time);
    /* The last picture may be examined after the time is up. */
    if (ends || all_found) search->end = all_found ? FV_SEARCH_ALL_FOUND : FV_SEARCH_TIME_LIMIT;
    search->collected = search->collected || out_of_time;
    if (ends || (out_of_time && search->phase == FV_SEARCH_COLLECTING))
        search->errand = FV_ERRAND_NONE;
}

fv_status fv_search_behave(fv_search *search, fv_error *err) {
    check_for_the_end(search);
    FV_TRY(carry_on(search, err));
    if (search->errand != FV_ERRAND_NONE) return FV_OK;
    /* Choosing may take a while in a large building, and the last picture may change the choice. */
    FV_TRY(fv_pilot_stop(search->pilot, err));
    bool guarded;
    FV_TRY(fv_search_guard_the_way(search, &guarded, err));
    if (search->examiner.exam || !guarded) return FV_OK;
    if (search->end == FV_SEARCH_UNFINISHED) FV_TRY(go_on_searching(search, err));
    return search->end == FV_SEARCH_UNFINISHED ? FV_OK : wind_up(search, err);
}
