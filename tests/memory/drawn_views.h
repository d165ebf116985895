/* Small views to fill a memory with, and what it then holds. */
#pragma once

#include "base/random.h"
#include "image/image.h"
#include "memory/views.h"
#include "support/scratch.h"

#include <stdio.h>
#include <string.h>

enum { DRAWN_WIDTH = 64, DRAWN_HEIGHT = 48 };

static const fv_cache_tag drawn_tag = {"test", 1};

/** A grainy field whose brightness tells its `number`, with its left half masked. */
static inline fv_view draw_view(int number) {
    fv_view view;
    fv_random random = fv_random_seeded((uint64_t)number, 0);
    assert_ok(fv_image_create(DRAWN_WIDTH, DRAWN_HEIGHT, 3, &view.picture, &test_error));
    assert_ok(fv_image_create(DRAWN_WIDTH, DRAWN_HEIGHT, 1, &view.mask, &test_error));
    for (size_t i = 0; i < fv_image_area(&view.mask); i++) {
        memset(view.picture.pixels + 3 * i, number % 10 * 20 + (int)fv_random_below(&random, 40),
               3);
        view.mask.pixels[i] = i % DRAWN_WIDTH < DRAWN_WIDTH / 2 ? UINT8_MAX : 0;
    }
    return view;
}

static inline fv_stored_view store_view(int number) {
    FV_SCOPED(fv_view_free) fv_view view = draw_view(number);
    fv_stored_view stored;
    assert_ok(fv_view_encode(&view, &stored, &test_error));
    return stored;
}

/** The view's cache is the text "cache of view NUMBER". */
static inline fv_status add_view(fv_memory *memory, const char *name, int number) {
    FV_SCOPED(fv_stored_view_free) fv_stored_view stored = store_view(number);
    char text[32];
    fv_bytes cache = {(uint8_t *)text,
                      (size_t)snprintf(text, sizeof text, "cache of view %d", number)};
    size_t total;
    return fv_memory_add_views(memory, name, &stored, NULL, 1, &drawn_tag, 1, &cache, &total,
                               &test_error);
}

static inline fv_memory *open_memory(const char *path) {
    fv_memory *memory;
    assert_ok(fv_memory_open(path, FV_MEMORY_CREATE, &memory, &test_error));
    return memory;
}

/** Such as "cup:2 pen:1 ". It lasts until the next call. */
static inline const char *contents(fv_memory *memory) {
    static char text[1024];
    FV_SCOPED(fv_objects_free) fv_objects objects = {0};
    assert_ok(fv_memory_list(memory, &objects, &test_error));
    text[0] = '\0';
    for (size_t i = 0; i < objects.count; i++)
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s:%zu ", objects.items[i].name,
                 objects.items[i].views);
    return text;
}
