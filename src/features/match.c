#include "base/alloc.h"
#include "features/nearest.h"

/* Lowe (IJCV 2004), section 7.1. */
static bool is_distinct(const fv_neighbour two[2], float ratio) {
    return two[1].index != FV_NO_NEIGHBOUR &&
           (float)two[0].distance < ratio * ratio * (float)two[1].distance;
}

fv_status fv_match_features(const fv_features *first, const fv_features *second, float ratio,
                            fv_matches *matches, fv_error *err) {
    *matches = (fv_matches){0};
    if (!(ratio > 0 && ratio <= 1))
        return fv_fail(err, FV_ERR_ARGUMENT, "the ratio is %g, expected above 0 and at most 1",
                       ratio);
    FV_TRY(fv_descriptors_check(first->descriptors, first->count, err));
    FV_OWNED fv_neighbour *neighbours = fv_alloc(first->count, 2 * sizeof *neighbours);
    if (!neighbours) return fv_out_of_memory(err);
    fv_descriptor_set *set;
    FV_TRY(fv_descriptor_set_create(second->descriptors, second->count, &set, err));
    fv_nearest(set, first->descriptors, first->count, 2, neighbours);
    fv_descriptor_set_destroy(set);

    matches->items = fv_alloc(first->count, sizeof *matches->items);
    if (!matches->items) return fv_out_of_memory(err);
    for (size_t i = 0; i < first->count; i++)
        if (is_distinct(neighbours + 2 * i, ratio))
            matches->items[matches->count++] = (fv_match){(uint32_t)i, neighbours[2 * i].index};
    return FV_OK;
}

void fv_matches_free(fv_matches *matches) {
    fv_free(matches->items);
    *matches = (fv_matches){0};
}
