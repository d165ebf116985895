#include "recognition/gallery.h"

#include "memory/name.h"
#include "memory/spelling.h"
#include "recognition/reading.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_READ_WHOLE = 100, SHELF_BYTES = 192 << 20 };

static fv_status none_left(fv_error *err) {
    return fv_fail(
        err, FV_ERR_NOT_FOUND,
        "the objects have been erased from the memory since it was opened: open it again");
}

static fv_status read_whole(fv_memory *memory, const fv_recognition_options *options,
                            fv_gallery *gallery, fv_error *err) {
    size_t count = gallery->catalogue.object_count;
    FV_OWNED size_t *numbers = fv_alloc(count, sizeof *numbers);
    gallery->all.objects = fv_alloc(count, sizeof(const fv_known *));
    if (!numbers || !gallery->all.objects) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) numbers[i] = i;
    FV_TRY(fv_read_objects(memory, &gallery->catalogue, numbers, count, options, gallery->objects,
                           err));
    for (const fv_known *known = gallery->objects; known < gallery->objects + count; known++)
        if (known->view_count) gallery->all.objects[gallery->all.count++] = known;
    return gallery->all.count ? FV_OK : none_left(err);
}

fv_status fv_gallery_load(fv_memory *memory, const fv_recognition_options *options,
                          fv_gallery *gallery, fv_error *err) {
    const fv_catalogue *catalogue = &gallery->catalogue;
    FV_TRY(fv_memory_catalogue(memory, &gallery->catalogue, err));
    size_t count = catalogue->object_count;
    if (count == 0)
        return fv_fail(err, FV_ERR_NOT_FOUND, "the memory holds no object: teach one first");
    gallery->objects = fv_alloc_zero(count, sizeof *gallery->objects);
    if (!gallery->objects) return fv_out_of_memory(err);

    bool indexed = options->method != FV_METHOD_PAPER && options->shortlist > 0 &&
                   count > 2 * (size_t)options->shortlist;
    /* The index knows nothing of users' descriptors, and their weights need every view. */
    if (indexed && count > MOST_READ_WHOLE && !(options->features & FV_CUSTOM_FEATURES)) {
        FV_TRY(fv_index_open(memory, catalogue, NULL, options, &gallery->index, err));
        return fv_shelf_create(memory, catalogue, options, gallery->objects, SHELF_BYTES,
                               &gallery->shelf, err);
    }
    FV_TRY(read_whole(memory, options, gallery, err));
    if (!indexed || options->naming_only) return FV_OK;
    return fv_index_open(memory, catalogue, gallery->objects, options, &gallery->index, err);
}

void fv_gallery_free(fv_gallery *gallery) {
    fv_shelf_destroy(gallery->shelf);
    fv_index_destroy(gallery->index);
    for (size_t i = 0; gallery->objects && i < gallery->catalogue.object_count; i++)
        fv_known_free(&gallery->objects[i]);
    fv_free(gallery->objects);
    fv_free(gallery->all.objects);
    fv_catalogue_free(&gallery->catalogue);
}

static int name_order(const void *name, const void *listed) {
    return strcmp(name, *(char *const *)listed);
}

fv_status fv_gallery_find(const fv_gallery *gallery, const char *name, size_t *number,
                          fv_error *err) {
    char **names = gallery->catalogue.names;
    size_t count = gallery->catalogue.object_count;
    char **found = bsearch(name, names, count, sizeof *names, name_order);
    for (size_t i = 0; !found && i < count; i++)
        if (fv_name_same(name, names[i])) found = &names[i];
    *number = found ? (size_t)(found - names) : 0;
    if (found) return FV_OK;
    fv_nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < count; i++) fv_nearest_name_offer(&nearest, names[i]);
    return fv_name_unknown(&nearest, err);
}

fv_status fv_gallery_borrow(const fv_gallery *gallery, const size_t *numbers, size_t count,
                            fv_loan *loan, fv_error *err) {
    fv_shortlist *list = &loan->shortlist;
    *loan = (fv_loan){.gallery = gallery};
    list->objects = fv_alloc(count, sizeof(const fv_known *));
    if (!list->objects) return fv_out_of_memory(err);
    if (gallery->shelf) FV_TRY(fv_shelf_take(gallery->shelf, numbers, count, err));
    for (size_t i = 0; i < count; i++) {
        if (gallery->objects[numbers[i]].view_count)
            list->objects[list->count++] = &gallery->objects[numbers[i]];
        else if (gallery->shelf)
            fv_shelf_put_back(gallery->shelf, numbers[i]);
    }
    list->left_out = gallery->catalogue.object_count - list->count;
    return list->count ? FV_OK : none_left(err);
}

void fv_loan_end(fv_loan *loan) {
    const fv_gallery *gallery = loan->gallery;
    for (size_t i = 0; i < loan->shortlist.count && gallery->shelf; i++)
        fv_shelf_put_back(gallery->shelf, (size_t)(loan->shortlist.objects[i] - gallery->objects));
    fv_free(loan->shortlist.objects);
    *loan = (fv_loan){0};
}
