#include "search/potentials.h"

/* The least cosine when neither a place nor a name speaks for the match. */
static const float SAME_COLOURS_ALONE = 0.8f;

void fv_potentials_free(fv_potentials *things) {
    for (fv_potential *thing = things->items; thing < things->items + things->count; thing++) {
        fv_free(thing->scores);
        fv_image_free(&thing->photo.picture);
        for (size_t i = 0; i < thing->album_count; i++) fv_image_free(&thing->album[i].picture);
        fv_free(thing->album);
    }
    fv_free(things->items);
}

fv_status fv_potentials_add(fv_potentials *things, const fv_place *place, size_t *index,
                            fv_error *err) {
    size_t score_count = (size_t)FV_SEEN_WAYS * FV_SEARCH_BINS * things->name_count;
    if (!FV_RESERVE(things->items, things->capacity, things->count + 1))
        return fv_out_of_memory(err);
    float *scores = fv_alloc_zero(score_count + things->name_count, sizeof *scores);
    if (!scores) return fv_out_of_memory(err);
    *index = things->count++;
    things->items[*index] = (fv_potential){.place = *place,
                                           .scores = scores,
                                           .promises = scores + score_count,
                                           .likeness = FV_LEAST_SCORE,
                                           .freedom = -1,
                                           .recalled = FV_SEARCH_NONE,
                                           .verified = FV_SEARCH_NONE};
    fv_potential_reconsider(things, &things->items[*index]);
    return FV_OK;
}

float fv_potential_misfit(const fv_potentials *things, const fv_potential *thing,
                          const fv_pilot *pilot, const fv_place *seen,
                          const fv_appearance *appearance, size_t leaning) {
    if (thing->place.line_count == 0 || thing->superseded) return INFINITY;
    float misfit = fv_place_misfit(&thing->place, seen, pilot);
    bool placed = seen->lines->measured || fv_place_is_certain(&thing->place);
    if (isinf(misfit) || (things->as_published && seen->lines->measured)) return misfit;
    bool same_name = leaning != FV_SEARCH_NONE && leaning == thing->leaning;
    if (thing->verified != FV_SEARCH_NONE && !things->as_published && leaning != thing->verified)
        return INFINITY;
    float cosine = fv_appearance_cosine(&thing->appearance, appearance, FV_CUE_COLOUR);
    /* Lines cross by chance far more often than places meet. */
    bool alike = placed ? same_name || cosine > FV_SAME_COLOURS
                        : cosine > (same_name ? FV_SAME_COLOURS : SAME_COLOURS_ALONE);
    return alike ? misfit : INFINITY;
}
