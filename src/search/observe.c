/* The search as its caller sees it. Looking at it never changes its course. */
#include "search/state.h"

#include "mapping/grid.h"
#include "recognition/weights.h"

#include <string.h>

static void paint_votes(const fv_votes *votes, const fv_grid *map, uint8_t *cells) {
    int side = FV_MAX((int)lround(FV_VIEWPOINT_SPACING / map->resolution), 1);
    float most = 0;
    for (size_t i = 0; i < votes->count; i++) most = FV_MAX(most, votes->items[i].value);
    memset(cells, 0, fv_grid_area(map));
    for (size_t i = 0; i < votes->count; i++) {
        fv_cell middle = fv_grid_cell(map, votes->items[i].place);
        for (int k = 0; k < side * side; k++) {
            fv_cell cell = {middle.x + k % side - side / 2, middle.y + k / side - side / 2};
            if (fv_grid_at(map, cell) == FV_FREE)
                cells[fv_grid_index(map, cell)] = (uint8_t)(255 * votes->items[i].value / most);
        }
    }
}

static fv_status show_map(fv_search *search, fv_search_view *view, fv_error *err) {
    fv_display *display = &search->display;
    FV_TRY(fv_pilot_map(search->pilot, &view->map, err));
    const fv_grid *map = view->map;
    size_t area = fv_grid_area(map);
    view->path_count = fv_pilot_path_count(search->pilot);
    if (!FV_RESERVE(display->cells, display->cell_capacity, 2 * area) ||
        !FV_RESERVE(display->path, display->path_capacity, view->path_count))
        return fv_out_of_memory(err);
    for (fv_cell cell = {0, 0}; cell.y < map->height; cell.y++)
        for (cell.x = 0; cell.x < map->width; cell.x++) {
            bool is_free = fv_grid_at(map, cell) == FV_FREE;
            float seen = is_free ? fv_coverage_at(&search->coverage, fv_grid_centre(map, cell)) : 0;
            display->cells[fv_grid_index(map, cell)] = (uint8_t)(255 * seen);
        }
    paint_votes(search->phase == FV_SEARCH_OVER ? &search->viewpoints.widest
                                                : &search->viewpoints.latest,
                map, display->cells + area);
    for (size_t i = 0; i < view->path_count; i++)
        display->path[i] = fv_pilot_path_pose(search->pilot, i);
    view->coverage = display->cells;
    view->viewpoints = display->cells + area;
    view->path = display->path;
    return FV_OK;
}

static fv_search_thing describe(const fv_potentials *things, const fv_potential *thing) {
    bool verified = thing->verified != FV_SEARCH_NONE;
    fv_search_thing shown = {.position = thing->place.position,
                             .size = fv_place_size(&thing->place),
                             .object = verified ? thing->verified : thing->leaning,
                             .promising = thing->worth > 0,
                             .verified = verified};
    if (shown.object != FV_SEARCH_NONE)
        shown.score = fv_probability(fv_potential_certainty(things, thing, shown.object));
    for (int side = 0; side < FV_SEARCH_BINS; side++) shown.views[side] = thing->sides[side].looks;
    return shown;
}

static fv_status show_things(fv_search *search, fv_search_view *view, fv_error *err) {
    fv_display *display = &search->display;
    const fv_potentials *things = &search->things;
    if (!FV_RESERVE(display->things, display->thing_capacity, things->count) ||
        !FV_RESERVE(display->collections, display->collection_capacity, things->count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < things->count; i++) {
        const fv_potential *thing = &things->items[i];
        display->things[i] = describe(things, thing);
        bool known = thing->verified != FV_SEARCH_NONE;
        if (thing->album_count > 0 && (known || thing->likeness < 0))
            display->collections[view->collection_count++] =
                (fv_search_collection){known ? search->objects[thing->verified].name : NULL, i,
                                       thing->album, thing->album_count};
    }
    view->things = display->things;
    view->thing_count = things->count;
    view->collections = display->collections;
    return FV_OK;
}

static void show_objects(fv_search *search) {
    for (size_t name = 0; name < search->panel.count; name++) {
        fv_search_object *object = &search->objects[name];
        if (!object->found)
            *object = (fv_search_object){.name = object->name,
                                         .thing = fv_potentials_leader(&search->things, name)};
        if (object->thing == FV_SEARCH_NONE) continue;
        const fv_potential *thing = &search->things.items[object->thing];
        object->score = fv_probability(fv_potential_certainty(&search->things, thing, name));
        object->position = thing->place.position;
        object->photo = thing->photo;
    }
    for (size_t i = 0; i < search->look_count; i++)
        search->looks[i].guesses = search->guesses + i * search->panel.count;
}

fv_status fv_search_observe(fv_search *search, fv_search_view *view, fv_error *err) {
    /* The caller may have refined the path. */
    if (search->phase == FV_SEARCH_OVER) FV_TRY(fv_search_refresh(search, err));
    show_objects(search);
    *view = (fv_search_view){.phase = search->phase,
                             .end = search->end,
                             .time = fv_search_time(search),
                             .distance = fv_pilot_distance(search->pilot) - search->start_distance,
                             .home = search->homing.arrived,
                             .approached = search->approached,
                             .area = search->coverage.area,
                             .covered = search->coverage.covered,
                             .pose = fv_pilot_pose(search->pilot),
                             .objects = search->objects,
                             .object_count = search->panel.count,
                             .looks = search->looks,
                             .look_count = search->look_count,
                             .wide = search->wide,
                             .close = search->close};
    FV_TRY(show_things(search, view, err));
    return show_map(search, view, err);
}
