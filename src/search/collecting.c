/* Gathering views all round a thing (paper B, V-D), for the memory to learn from. */
#include "search/state.h"

#include "base/box.h"

enum { ALBUM_SPACING = 2 }; /* Sides. */

/* Log-odds: a view of a found object must reach the first, and no view of an unknown thing may. */
static const float PLAUSIBLE = 0, FEWEST_PIXELS = 24;

static bool is_taken(const fv_potentials *things, const fv_potential *thing) {
    for (const fv_potential *other = things->items; other < things->items + things->count;
         other++) {
        float apart = fv_length3(fv_subtract3(other->place.position, thing->place.position));
        if (other->circled && apart < fv_place_size(&other->place) + fv_place_size(&thing->place))
            return true;
    }
    return false;
}

/* An object stands out from every side, which a shadow or the corner of a shelf does not. */
static float objectness(const fv_potential *thing) {
    const float smallest = 0.04f, largest = 0.4f, least_salience = 0.1f, highest = 1.2f,
                least_freedom = 0.5f;
    float size = fv_place_size(&thing->place);
    int views = fv_potential_distinct_views(thing, FV_SEEN_WIDE);
    bool attached = thing->freedom >= 0 && thing->freedom < least_freedom;
    bool fits = !attached && !thing->superseded && fv_place_is_certain(&thing->place) &&
                size > smallest && size < largest && thing->place.position.z < highest &&
                thing->likeness < PLAUSIBLE && thing->salience > least_salience && views > 1;
    return fits ? thing->salience * sqrtf((float)views) : 0;
}

static void circle(fv_potential *thing) {
    thing->circled = true;
    for (int side = 0; side < FV_SEARCH_BINS; side++) thing->sides[side].tried_pixels = 0;
}

void fv_search_start_collecting(fv_search *search) {
    fv_potentials *things = &search->things;
    for (size_t name = 0; name < search->panel.count; name++) {
        search->wanted[name] = false;
        if (search->objects[name].found) circle(&things->items[search->objects[name].thing]);
    }
    for (int i = 0; i < search->options.provisional; i++) {
        fv_potential *best = NULL;
        for (fv_potential *thing = things->items; thing < things->items + things->count; thing++)
            if (objectness(thing) > (best ? objectness(best) : 0) && !is_taken(things, thing))
                best = thing;
        if (best) circle(best);
    }
    fv_potentials_rank(things, search->wanted);
}

static bool is_sure(const fv_search *search, const fv_potential *thing, const fv_glimpse *glimpse) {
    const fv_appraisal *appraisal = &glimpse->appraisal;
    if (sqrtf(fv_box_area(appraisal->box)) < FEWEST_PIXELS ||
        fv_box_touches_edge(appraisal->box, &search->exam.shot.colour))
        return false;
    bool alike = fv_appearance_cosine(&thing->appearance, &appraisal->appearance, FV_CUE_COLOUR) >
                 FV_SAME_COLOURS;
    if (thing->verified == FV_SEARCH_NONE) return alike && appraisal->likeness < PLAUSIBLE;
    /* The paper's score says nothing between the taught views, which are the ones to gather. */
    return fv_search_is_published(search) ? alike : appraisal->scores[thing->verified] > PLAUSIBLE;
}

fv_status fv_search_collect(fv_search *search, fv_potential *thing, const fv_glimpse *glimpse,
                            int side, fv_error *err) {
    if (!thing->circled || !is_sure(search, thing, glimpse)) return FV_OK;
    for (int other = 0; other < FV_SEARCH_BINS; other++)
        if (thing->album_sides >> other & 1 && fv_sides_apart(side, other) < ALBUM_SPACING)
            return FV_OK;
    if (!FV_RESERVE(thing->album, thing->album_capacity, thing->album_count + 1))
        return fv_out_of_memory(err);
    fv_search_photo photo = {0};
    FV_TRY(fv_photo_of_box(search, glimpse->appraisal.box, &photo, err));
    thing->album[thing->album_count++] = photo;
    thing->album_sides |= (uint64_t)1 << side;
    return FV_OK;
}
