#include "recognition/index/shelf.h"

#include "recognition/reading.h"

#include <pthread.h>

typedef struct {
    size_t bytes; /* 0 while the object is not in RAM. */
    size_t holders;
    uint64_t last_taken;
} place;

struct fv_shelf {
    const fv_catalogue *catalogue;
    const fv_recognition_options *options;
    size_t most_bytes;
    pthread_mutex_t lock; /* Guards all that follows. */
    fv_memory *memory;
    fv_known *objects;
    place *places;
    size_t bytes;
    uint64_t takings;
};

fv_status fv_shelf_create(const fv_memory *memory, const fv_catalogue *catalogue,
                          const fv_recognition_options *options, fv_known *objects,
                          size_t most_bytes, fv_shelf **made, fv_error *err) {
    *made = NULL;
    fv_shelf *shelf = fv_alloc(1, sizeof *shelf);
    if (!shelf) return fv_out_of_memory(err);
    *shelf = (fv_shelf){.catalogue = catalogue,
                        .options = options,
                        .most_bytes = most_bytes,
                        .objects = objects,
                        .places = fv_alloc_zero(catalogue->object_count, sizeof(place))};
    pthread_mutex_init(&shelf->lock, NULL);
    fv_status status =
        shelf->places ? fv_memory_reopen(memory, &shelf->memory, err) : fv_out_of_memory(err);
    if (status == FV_OK)
        *made = shelf;
    else
        fv_shelf_destroy(shelf);
    return status;
}

fv_status fv_shelf_create_beside(const fv_shelf *shelf, const fv_recognition_options *options,
                                 fv_known *objects, fv_shelf **made, fv_error *err) {
    return fv_shelf_create(shelf->memory, shelf->catalogue, options, objects, shelf->most_bytes,
                           made, err);
}

void fv_shelf_destroy(fv_shelf *shelf) {
    if (!shelf) return;
    fv_memory_close(shelf->memory);
    pthread_mutex_destroy(&shelf->lock);
    fv_free(shelf->places);
    fv_free(shelf);
}

/* The keypoints count twice, since they are also laid out for search. */
static size_t footprint(const fv_known *known) {
    size_t bytes = sizeof *known;
    for (size_t v = 0; v < known->view_count; v++)
        for (fv_part part = 0; part < FV_PART_COUNT; part++)
            bytes += known->views[v].parts[part].size * (part == FV_PART_KEYPOINTS ? 2 : 1);
    return bytes;
}

static place *longest_unused(const fv_shelf *shelf) {
    place *oldest = NULL;
    for (place *at = shelf->places; at < shelf->places + shelf->catalogue->object_count; at++)
        if (at->bytes && !at->holders && (!oldest || at->last_taken < oldest->last_taken))
            oldest = at;
    return oldest;
}

static void make_room(fv_shelf *shelf) {
    while (shelf->bytes > shelf->most_bytes) {
        place *oldest = longest_unused(shelf);
        if (!oldest) return;
        fv_known_free(&shelf->objects[oldest - shelf->places]);
        shelf->bytes -= oldest->bytes;
        oldest->bytes = 0;
    }
}

static fv_status take_locked(fv_shelf *shelf, const size_t *numbers, size_t count, fv_error *err) {
    FV_OWNED size_t *absent = fv_alloc(count, sizeof *absent);
    if (!absent) return fv_out_of_memory(err);
    size_t absent_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!shelf->places[numbers[i]].bytes) absent[absent_count++] = numbers[i];
    FV_TRY(fv_read_objects(shelf->memory, shelf->catalogue, absent, absent_count, shelf->options,
                           shelf->objects, err));
    for (size_t i = 0; i < absent_count; i++)
        shelf->bytes += shelf->places[absent[i]].bytes = footprint(&shelf->objects[absent[i]]);
    for (size_t i = 0; i < count; i++) {
        shelf->places[numbers[i]].holders++;
        shelf->places[numbers[i]].last_taken = ++shelf->takings;
    }
    make_room(shelf);
    return FV_OK;
}

/* Reading may use the pool under the lock: a thread that waits there takes no unrelated task. */
fv_status fv_shelf_take(fv_shelf *shelf, const size_t *numbers, size_t count, fv_error *err) {
    pthread_mutex_lock(&shelf->lock);
    fv_status status = take_locked(shelf, numbers, count, err);
    pthread_mutex_unlock(&shelf->lock);
    return status;
}

void fv_shelf_put_back(fv_shelf *shelf, size_t number) {
    pthread_mutex_lock(&shelf->lock);
    shelf->places[number].holders--;
    pthread_mutex_unlock(&shelf->lock);
}
