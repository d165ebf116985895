/* All of Fovea's own heap use goes through here. Each returns NULL when memory runs out or the
 * size overflows, and a valid block for a count of 0. */
#pragma once

#include "base/error.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** Uninitialised, and aligned for the widest vector. */
void *fv_alloc(size_t count, size_t size);
void *fv_alloc_zero(size_t count, size_t size);
void *fv_duplicate(const void *items, size_t count, size_t size);
char *fv_duplicate_text(const char *text);
void fv_free(void *block);

/** For a fresh block that is about to be filled: faulting in megabytes 4 KB at a time is slow. */
void fv_prefer_huge_pages(void *block, size_t bytes);

/** Makes room for `needed` items in a growing array; on failure it is left as it was.
 *  `if (!FV_RESERVE(list->items, list->capacity, list->count + 1)) return fv_out_of_memory(err);`
 */
#define FV_RESERVE(items, capacity, needed)                                                        \
    fv_reserve(&(items), &(capacity), (needed), sizeof(__typeof__(*(items))))
bool fv_reserve(void *items_address, size_t *capacity, size_t needed, size_t size);

/** Frees a pointer when it leaves scope: `FV_OWNED float *row = fv_alloc(n, sizeof *row);` */
#define FV_OWNED FV_SCOPED(fv_free_at)
void fv_free_at(void *pointer_address);

typedef struct {
    uint8_t *data;
    size_t size;
} fv_bytes;

void fv_bytes_free(fv_bytes *bytes);
