#include "attention/blobs.h"

#include "base/alloc.h"
#include "base/box.h"

fv_status fv_blobs_append(fv_blobs *blobs, const fv_mser *mser, float score, const fv_image *map,
                          const fv_image *picture, fv_error *err) {
    if (!FV_RESERVE(blobs->items, blobs->capacity, blobs->count + 1)) return fv_out_of_memory(err);
    float across = (float)picture->width / (float)map->width;
    float down = (float)picture->height / (float)map->height;
    fv_box box = fv_box_scale(mser->box, across, down);
    blobs->items[blobs->count++] =
        (fv_blob){.box = fv_box_clip(box, picture->width, picture->height),
                  .x = mser->x * across,
                  .y = mser->y * down,
                  .area = (float)mser->area * across * down,
                  .score = score,
                  .picture = blobs->pictures};
    return FV_OK;
}

fv_status fv_blobs_join(fv_blobs *blobs, const fv_blobs *more, fv_error *err) {
    if (!FV_RESERVE(blobs->items, blobs->capacity, blobs->count + more->count))
        return fv_out_of_memory(err);
    for (size_t i = 0; i < more->count; i++) {
        blobs->items[blobs->count] = more->items[i];
        blobs->items[blobs->count++].picture += blobs->pictures;
    }
    blobs->pictures += more->pictures;
    blobs->resolution = more->resolution;
    return FV_OK;
}

void fv_blobs_free(fv_blobs *blobs) {
    fv_free(blobs->items);
    *blobs = (fv_blobs){0};
}
