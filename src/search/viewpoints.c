#include "search/viewpoints.h"

#include "mapping/pose.h"
#include "navigation/planner.h"

#include <stdlib.h>

/* The metres of driving that a stop is worth. */
static const float STOP_COST = 1.5f;
/* The blur of the views that were had, in bearing and in elevation. */
static const float BEARING_BLUR = 0.35f, ELEVATION_BLUR = 0.35f, LEAST_NOVELTY = 0.45f;
/* A view is no better for more pixels than these. */
static const float AMPLE_PIXELS = 180, NEAREST = 0.5f, SHUNNED_REACH = 0.35f;

void fv_viewpoints_free(fv_viewpoints *viewpoints) {
    fv_free(viewpoints->shunned.items);
    fv_free(viewpoints->failed.items);
    fv_free(viewpoints->latest.items);
    fv_free(viewpoints->widest.items);
}

float fv_viewpoint_yield(fv_viewpoint viewpoint) {
    return viewpoint.value / (viewpoint.cost + STOP_COST);
}

/* The camera as the thing sees it. */
typedef struct {
    float bearing, elevation, distance, pixels;
} aspect;

static aspect aspect_from(const fv_optics *optics, const fv_potential *thing, fv_point2 from) {
    fv_point3 camera = {(float)from.x, (float)from.y, optics->height};
    fv_point3 offset = fv_subtract3(camera, thing->place.position);
    float distance = FV_MAX(fv_length3(offset), 1e-3f);
    float pixels = optics->close_focal * fv_place_size(&thing->place) / distance;
    return (aspect){fv_bearing_of(offset), fv_elevation_of(offset), distance,
                    FV_CLAMP(pixels, 1, AMPLE_PIXELS)};
}

/* The paper plans for bearing alone. Here a view from higher up, or from much nearer, is new too.
 */
static float novelty(const fv_potentials *things, const fv_potential *thing, aspect view) {
    float familiar = 0;
    for (int side = 0; side < FV_SEARCH_BINS; side++) {
        const fv_side *bin = &thing->sides[side];
        if (bin->tried_pixels == 0) continue;
        float turn = fv_wrap_angle(view.bearing - 2 * FV_PI * (float)side / FV_SEARCH_BINS);
        float apart = fv_square(turn / BEARING_BLUR), sharpness = 1;
        if (!things->as_published) {
            apart += fv_square((view.elevation - bin->tried_elevation) / ELEVATION_BLUR);
            sharpness = fv_square(FV_MIN(bin->tried_pixels / view.pixels, 1));
        }
        familiar = fmaxf(familiar, sharpness * expf(-apart / 2));
    }
    return 1 - familiar;
}

float fv_view_merit(const fv_viewpoints *viewpoints, const fv_potential *thing, fv_point2 from) {
    const fv_optics *optics = viewpoints->optics;
    aspect view = aspect_from(optics, thing, from);
    float room = optics->half_height - thing->place.height / 2 / view.distance;
    float nearest = FV_MAX(NEAREST + thing->place.width, 2 * thing->place.doubt);
    if (view.distance * cosf(view.elevation) < nearest || view.distance > optics->range ||
        -view.elevation > optics->tilt_max + room || -view.elevation < optics->tilt_min - room)
        return 0;
    float fresh = novelty(viewpoints->things, thing, view);
    if (fresh < LEAST_NOVELTY) return 0;
    return viewpoints->things->as_published ? fresh : fresh * view.pixels / AMPLE_PIXELS;
}

void fv_view_try(const fv_viewpoints *viewpoints, fv_potential *thing, fv_point2 from) {
    aspect view = aspect_from(viewpoints->optics, thing, from);
    fv_side *bin = &thing->sides[fv_side_of(view.bearing)];
    bin->tried_pixels = FV_MAX(bin->tried_pixels, view.pixels);
    bin->tried_elevation = view.elevation;
}

static bool was_seen_from(const fv_potential *thing, float bearing) {
    const int same_half = 6;
    for (int side = 0; side < FV_SEARCH_BINS; side++)
        if (thing->sides[side].weight[FV_SEEN_WIDE] > 0 &&
            fv_sides_apart(side, fv_side_of(bearing)) <= same_half)
            return true;
    return false;
}

/* What the map has just in front of a thing may be the cabinet that it stands on, or a wall. Which
 * it is shows in whether the thing has been seen from about there. */
static float visibility(const fv_grid *map, const fv_potential *thing, fv_point2 from) {
    const double deepest_furniture = 0.55;
    const float unknown_side = 0.2f;
    fv_point2 target = {thing->place.position.x, thing->place.position.y};
    double distance = fv_point2_distance(from, target);
    double share = fmin(deepest_furniture / distance, 1);
    fv_point2 front = {target.x + share * (from.x - target.x),
                       target.y + share * (from.y - target.y)};
    fv_cell eye = fv_grid_cell(map, from);
    if (!fv_is_in_view(map, eye, fv_grid_cell(map, front))) return 0;
    if (fv_is_in_view(map, eye, fv_grid_cell(map, target))) return 1;
    if (thing->place.line_count == 0) return unknown_side;
    return was_seen_from(thing, (float)atan2(from.y - target.y, from.x - target.x));
}

float fv_view_vote(const fv_viewpoints *viewpoints, const fv_grid *map, const fv_potential *thing,
                   fv_point2 from) {
    float vote = thing->worth > 0 ? thing->worth * fv_view_merit(viewpoints, thing, from) : 0;
    return vote > 0 ? vote * visibility(map, thing, from) : 0;
}

static bool is_near_any(const fv_point_list *places, fv_point2 point) {
    for (size_t i = 0; i < places->count; i++)
        if (fv_point2_distance(places->items[i], point) < SHUNNED_REACH) return true;
    return false;
}

typedef struct {
    fv_viewpoint *items;
    size_t count, capacity;
    const fv_grid *map;
} candidates;

static void candidates_free(candidates *list) {
    fv_free(list->items);
}

/* The reachable cells of a lattice. A tight place costs more, since it is slow to get in and out.
 */
static fv_status list_reachable(const fv_viewpoints *viewpoints, double spacing, candidates *list,
                                fv_error *err) {
    const float tight_cost = 1.5f;
    fv_planner *planner;
    FV_TRY(fv_pilot_planner(viewpoints->pilot, &planner, err));
    FV_TRY(fv_planner_spread(planner, fv_pose2_position(fv_pilot_pose(viewpoints->pilot)), err));
    const fv_grid *map = &planner->map;
    int stride = FV_MAX((int)lround(spacing / map->resolution), 1);
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y += stride)
        for (cell.x = 0; cell.x < map->width; cell.x += stride) {
            size_t index = fv_grid_index(map, cell);
            if (planner->costs[index] == FV_UNREACHED) continue;
            fv_point2 place = fv_grid_centre(map, cell);
            if (!fv_pilot_allows(viewpoints->pilot, place)) continue;
            if (!FV_RESERVE(list->items, list->capacity, list->count + 1))
                return fv_out_of_memory(err);
            float tightness = (float)(planner->weights[index] - FV_OPEN_WEIGHT) / FV_HEAVIEST;
            list->items[list->count++] =
                (fv_viewpoint){.place = place,
                               .cost = (float)fv_planner_metres(planner, planner->costs[index]) +
                                       tight_cost * tightness};
        }
    return fv_pilot_map(viewpoints->pilot, &list->map, err);
}

static void prefer(fv_viewpoint candidate, const fv_point_list *shunned, fv_viewpoint *best) {
    if (fv_viewpoint_yield(candidate) > fv_viewpoint_yield(*best) &&
        !is_near_any(shunned, candidate.place))
        *best = candidate;
}

static fv_status keep_ballot(fv_votes *votes, const fv_viewpoint *items, size_t count,
                             fv_error *err) {
    fv_free(votes->items);
    votes->items = fv_duplicate(items, count, sizeof *items);
    votes->count = votes->items ? count : 0;
    return votes->items ? FV_OK : fv_out_of_memory(err);
}

fv_status fv_viewpoint_for_things(fv_viewpoints *viewpoints, fv_viewpoint *best, fv_error *err) {
    const fv_potentials *things = viewpoints->things;
    FV_SCOPED(candidates_free) candidates list = {0};
    *best = (fv_viewpoint){0};
    viewpoints->recalling = false;
    for (const fv_potential *thing = things->items; thing < things->items + things->count;
         thing++) {
        if (thing->worth == 0) continue;
        if (!list.map) FV_TRY(list_reachable(viewpoints, FV_VIEWPOINT_SPACING, &list, err));
        fv_point2 position = {thing->place.position.x, thing->place.position.y};
        for (fv_viewpoint *at = list.items; at < list.items + list.count; at++) {
            if (fv_point2_distance(at->place, position) >= viewpoints->optics->range) continue;
            float vote = fv_view_vote(viewpoints, list.map, thing, at->place);
            at->value += vote;
            viewpoints->recalling |= vote > 0 && thing->recalled != FV_SEARCH_NONE;
        }
    }
    for (size_t i = 0; i < list.count; i++) prefer(list.items[i], &viewpoints->failed, best);
    size_t voted = 0;
    for (size_t i = 0; i < list.count; i++)
        if (list.items[i].value > 0) list.items[voted++] = list.items[i];
    if (voted > viewpoints->widest.count)
        FV_TRY(keep_ballot(&viewpoints->widest, list.items, voted, err));
    return voted ? keep_ballot(&viewpoints->latest, list.items, voted, err) : FV_OK;
}

static int nearest_first(const void *first, const void *second) {
    const fv_viewpoint *a = first, *b = second;
    if (a->cost != b->cost) return FV_ORDER(a->cost, b->cost);
    return a->place.x != b->place.x ? FV_ORDER(a->place.x, b->place.x)
                                    : FV_ORDER(a->place.y, b->place.y);
}

/* The root of the gain has it finish one room before a larger one draws it away. */
fv_status fv_viewpoint_for_coverage(fv_viewpoints *viewpoints, const fv_coverage *coverage,
                                    float least_gain, float least_yield, fv_viewpoint *best,
                                    fv_error *err) {
    const float ample_gain = 12;
    FV_SCOPED(candidates_free) candidates list = {0};
    *best = (fv_viewpoint){0};
    FV_TRY(list_reachable(viewpoints, 2 * FV_VIEWPOINT_SPACING, &list, err));
    if (list.count) qsort(list.items, list.count, sizeof *list.items, nearest_first);
    for (fv_viewpoint *at = list.items; at < list.items + list.count; at++) {
        at->value = sqrtf(ample_gain);
        if (fv_viewpoint_yield(*at) <= fmaxf(fv_viewpoint_yield(*best), least_yield)) break;
        fv_prospect prospect;
        fv_coverage_prospect(coverage, at->place, &prospect);
        float gain = fv_prospect_total(&prospect, viewpoints->optics, least_gain);
        at->value = gain < 2 * least_gain ? 0 : sqrtf(FV_MIN(gain, ample_gain));
        if (fv_viewpoint_yield(*at) > least_yield) prefer(*at, &viewpoints->shunned, best);
    }
    return FV_OK;
}

fv_status fv_viewpoint_before(fv_viewpoints *viewpoints, const fv_potential *thing,
                              fv_viewpoint *best, fv_error *err) {
    const float arms_length = 0.45f + fv_pilot_robot(viewpoints->pilot)->body.radius;
    const float cost_of_a_metre_off = 8;
    FV_SCOPED(candidates_free) candidates list = {0};
    *best = (fv_viewpoint){0};
    FV_TRY(list_reachable(viewpoints, FV_VIEWPOINT_SPACING / 2, &list, err));
    for (fv_viewpoint *at = list.items; at < list.items + list.count; at++) {
        aspect view = aspect_from(viewpoints->optics, thing, at->place);
        if (view.distance > viewpoints->optics->range) continue;
        float off = view.distance * cosf(view.elevation) - arms_length - thing->place.width / 2;
        at->cost += cost_of_a_metre_off * fabsf(off);
        at->value = visibility(list.map, thing, at->place);
        prefer(*at, &viewpoints->failed, best);
    }
    return FV_OK;
}
