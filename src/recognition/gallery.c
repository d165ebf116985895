#include "recognition/gallery.h"

#include "base/parallel.h"
#include "memory/name.h"

#include <string.h>

/* A view with a part to make. */
typedef struct {
    int64_t id;
    fv_description *description;
    fv_stored_view stored;
    bool missing[FV_PART_COUNT];
} stale_view;

typedef struct {
    const fv_recognition_options *options;
    stale_view *items;
    size_t count, capacity;
} stale_views;

static void stale_views_free(stale_views *stale) {
    for (size_t i = 0; i < stale->count; i++) fv_stored_view_free(&stale->items[i].stored);
    fv_free(stale->items);
}

static fv_status read_view(fv_memory *memory, int64_t id, fv_description *description,
                           stale_views *stale, fv_error *err) {
    stale_view view = {.id = id, .description = description};
    bool whole = true;
    for (fv_part part = 0; part < FV_PART_COUNT; part++) {
        if (!fv_part_is_needed(part, stale->options)) continue;
        fv_bytes *bytes = &description->parts[part];
        FV_TRY(fv_memory_read_view_cache(memory, id, fv_part_tags[part], bytes, err));
        if (fv_part_is_sound(part, bytes)) continue;
        fv_bytes_free(bytes);
        view.missing[part] = true;
        whole = false;
    }
    if (whole) return FV_OK;
    if (!FV_RESERVE(stale->items, stale->capacity, stale->count + 1)) return fv_out_of_memory(err);
    FV_TRY(fv_memory_read_view(memory, id, &view.stored, err));
    stale->items[stale->count++] = view;
    return FV_OK;
}

static fv_status read_objects(fv_memory *memory, fv_gallery *gallery, stale_views *stale,
                              fv_error *err) {
    const fv_catalogue *catalogue = &gallery->catalogue;
    FV_TRY(fv_memory_catalogue(memory, &gallery->catalogue, err));
    if (catalogue->view_count == 0)
        return fv_fail(err, FV_ERR_NOT_FOUND, "the memory holds no object: teach one first");
    gallery->objects = fv_alloc_zero(catalogue->object_count, sizeof *gallery->objects);
    gallery->all.objects = fv_alloc(catalogue->object_count, sizeof(const fv_known *));
    if (!gallery->objects || !gallery->all.objects) return fv_out_of_memory(err);
    for (size_t first = 0, end = 0; first < catalogue->view_count; first = end) {
        size_t object = catalogue->views[first].object;
        while (end < catalogue->view_count && catalogue->views[end].object == object) end++;
        fv_known *known = &gallery->objects[gallery->all.count];
        known->name = catalogue->names[object];
        known->views = fv_alloc_zero(end - first, sizeof *known->views);
        if (!known->views) return fv_out_of_memory(err);
        known->view_count = end - first;
        gallery->all.objects[gallery->all.count++] = known;
        for (size_t v = first; v < end; v++)
            FV_TRY(read_view(memory, catalogue->views[v].id, &known->views[v - first], stale, err));
    }
    return FV_OK;
}

static fv_status describe_stale(void *context, size_t index, fv_error *err) {
    const stale_views *stale = context;
    stale_view *view = &stale->items[index];
    return fv_description_complete(view->description, &view->stored, stale->options, err);
}

static fv_status keep_caches(fv_memory *memory, const stale_views *stale, fv_error *err) {
    FV_OWNED int64_t *ids = fv_alloc(stale->count, sizeof *ids);
    FV_OWNED fv_bytes *caches = fv_alloc(stale->count, sizeof *caches);
    if (!ids || !caches) return fv_out_of_memory(err);
    for (fv_part part = 0; part < FV_PART_COUNT; part++) {
        size_t count = 0;
        for (size_t i = 0; i < stale->count; i++) {
            if (!stale->items[i].missing[part]) continue;
            ids[count] = stale->items[i].id;
            caches[count++] = stale->items[i].description->parts[part];
        }
        if (count) fv_memory_keep_view_caches(memory, fv_part_tags[part], ids, caches, count);
    }
    return FV_OK;
}

static fv_status prepare_object(void *objects, size_t index, fv_error *err) {
    return fv_known_prepare((fv_known *)objects + index, err);
}

fv_status fv_gallery_load(fv_memory *memory, const fv_recognition_options *options,
                          fv_gallery *gallery, fv_error *err) {
    FV_SCOPED(stale_views_free) stale_views stale = {.options = options};
    FV_TRY(fv_memory_begin_reading(memory, err));
    fv_status status = read_objects(memory, gallery, &stale, err);
    fv_memory_end_reading(memory);
    FV_TRY(status);
    FV_TRY(fv_parallel_try(stale.count, describe_stale, &stale, err));
    FV_TRY(keep_caches(memory, &stale, err));
    return fv_parallel_try(gallery->all.count, prepare_object, gallery->objects, err);
}

void fv_gallery_free(fv_gallery *gallery) {
    for (size_t i = 0; i < gallery->all.count; i++) fv_known_free(&gallery->objects[i]);
    fv_free(gallery->objects);
    fv_free(gallery->all.objects);
    fv_catalogue_free(&gallery->catalogue);
}

fv_status fv_gallery_find(const fv_gallery *gallery, const char *name, const fv_known **known,
                          fv_error *err) {
    fv_nearest_name nearest = {.wanted = name};
    for (size_t i = 0; i < gallery->all.count; i++) {
        *known = gallery->all.objects[i];
        if (strcmp((*known)->name, name) == 0) return FV_OK;
    }
    for (size_t i = 0; i < gallery->all.count; i++)
        fv_nearest_name_offer(&nearest, gallery->all.objects[i]->name);
    return fv_name_unknown(&nearest, err);
}
