#include "search/potentials.h"

/* The least cosine between the colours of two views of one thing. */
static const float SAME_COLOURS = 0.6f;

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

size_t fv_potentials_match(const fv_potentials *things, const fv_pilot *pilot, const fv_place *seen,
                           const fv_appearance *appearance, size_t leaning) {
    size_t best = FV_SEARCH_NONE;
    float least = INFINITY;
    for (size_t i = 0; i < things->count; i++) {
        const fv_potential *thing = &things->items[i];
        if (thing->place.line_count == 0) continue;
        float misfit = fv_place_misfit(&thing->place, seen, pilot);
        if (misfit >= least) continue;
        bool alike =
            (things->as_published && seen->lines->measured) ||
            (leaning != FV_SEARCH_NONE && leaning == thing->leaning) ||
            fv_appearance_cosine(&thing->appearance, appearance, FV_CUE_COLOUR) > SAME_COLOURS;
        if (!alike) continue;
        least = misfit;
        best = i;
    }
    return best;
}
