#include "recognition/twins.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/index/look_alikes.h"
#include "recognition/verdict.h"

typedef struct {
    const fv_recognizer *recognizer;
    const fv_gallery *gallery;
    const size_t *objects;
    const fv_look_alikes *alike; /* Only in a big memory. */
    const char **twins;
} twin_search;

static const fv_weights *weights_for(const fv_recognizer *recognizer, bool grey) {
    return fv_weights_for(recognizer->options.features | FV_FEATURE_HISTOGRAM, grey);
}

static bool are_twins(const fv_recognizer *recognizer, const fv_known *first,
                      const fv_known *second) {
    const fv_metric *metric = &recognizer->metric;
    const fv_weights *weights = weights_for(recognizer, first->grey || second->grey);
    return (metric->alone || fv_are_twins(weights, first, second)) &&
           !fv_metric_tells_apart(metric, first, second);
}

static fv_status try_all(void *context, size_t index, fv_error *err) {
    (void)err;
    const twin_search *search = context;
    const fv_gallery *gallery = search->gallery;
    const fv_known *known = &gallery->objects[search->objects[index]];
    for (size_t i = 0; i < gallery->all.count && known->view_count && !search->twins[index]; i++) {
        const fv_known *other = gallery->all.objects[i];
        if (other != known && are_twins(search->recognizer, known, other))
            search->twins[index] = other->name;
    }
    return FV_OK;
}

/* Each must be read from the file, so those that the keys rule out are passed over. */
static fv_status try_look_alikes(void *context, size_t index, fv_error *err) {
    const float key_error = 2.5f;
    const twin_search *search = context;
    const fv_gallery *gallery = search->gallery;
    const fv_look_alikes *near = &search->alike[index];
    size_t object = search->objects[index];
    for (size_t i = 0; i < near->count && !search->twins[index]; i++) {
        size_t other = near->items[i].object;
        bool grey = !gallery->index->coloured[object] || !gallery->index->coloured[other];
        if (near->items[i].best + key_error <
            -fv_twin_leeway(weights_for(search->recognizer, grey)))
            continue;
        FV_SCOPED(fv_loan_end) fv_loan pair = {0};
        fv_status status = fv_gallery_borrow(gallery, (size_t[]){object, other}, 2, &pair, err);
        if (status != FV_ERR_NOT_FOUND) FV_TRY(status);
        const fv_known *const *both = pair.shortlist.objects;
        if (pair.shortlist.count == 2 && are_twins(search->recognizer, both[0], both[1]))
            search->twins[index] = both[1]->name;
    }
    return FV_OK;
}

/* Most of an object's bytes are keypoints and templates, which play no part here. */
static fv_status try_lightly(twin_search search, size_t count, fv_error *err) {
    fv_recognition_options options = search.recognizer->options;
    options.features = (options.features & ~(unsigned)FV_FEATURE_SIFT) | FV_FEATURE_HISTOGRAM;
    options.naming_only = true;
    fv_gallery light = *search.gallery;
    size_t all = light.catalogue.object_count;
    FV_OWNED fv_known *objects = light.objects = fv_alloc_zero(all, sizeof *objects);
    if (!objects) return fv_out_of_memory(err);
    FV_TRY(fv_shelf_create_beside(search.gallery->shelf, &options, objects, &light.shelf, err));
    search.gallery = &light;
    fv_status status = fv_parallel_try(count, try_look_alikes, &search, err);
    fv_shelf_destroy(light.shelf);
    for (size_t i = 0; i < all; i++) fv_known_free(&objects[i]);
    return status;
}

fv_status fv_find_twins(const fv_recognizer *recognizer, const char *const *names, size_t count,
                        const char **twins, fv_error *err) {
    const fv_gallery *gallery = &recognizer->gallery;
    FV_OWNED size_t *objects = fv_alloc(count, sizeof *objects);
    FV_OWNED fv_look_alikes *alike = fv_alloc(count, sizeof *alike);
    if (!objects || !alike) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        twins[i] = NULL;
        FV_TRY(fv_gallery_find(gallery, names[i], &objects[i], err));
    }
    twin_search search = {recognizer, gallery, objects, alike, twins};
    if (!gallery->shelf) return fv_parallel_try(count, try_all, &search, err);
    FV_TRY(fv_index_look_alikes(gallery->index, recognizer->options.features, objects, count, alike,
                                err));
    return try_lightly(search, count, err);
}

const char *fv_recognizer_twin(const fv_recognizer *recognizer, const char *name) {
    const char *twin = NULL;
    fv_find_twins(recognizer, &name, 1, &twin, NULL);
    return twin;
}
