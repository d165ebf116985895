#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { ALIGNMENT = 64, FIRST_CAPACITY = 16, HUGE_PAGE = 2 << 20 };

void *fv_alloc(size_t count, size_t size) {
    size_t bytes;
    void *block;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX) return NULL;
    return posix_memalign(&block, ALIGNMENT, bytes ? bytes : 1) == 0 ? block : NULL;
}

void *fv_alloc_zero(size_t count, size_t size) {
    void *block = fv_alloc(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

void *fv_duplicate(const void *items, size_t count, size_t size) {
    void *block = fv_alloc(count, size);
    return block && count ? memcpy(block, items, count * size) : block;
}

char *fv_duplicate_text(const char *text) {
    return fv_duplicate(text, strlen(text) + 1, 1);
}

void fv_free(void *block) {
    free(block);
}

void fv_prefer_huge_pages(void *block, size_t bytes) {
    size_t skipped = -(uintptr_t)block % HUGE_PAGE;
    if (bytes >= skipped + HUGE_PAGE)
        madvise((char *)block + skipped, (bytes - skipped) / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
}

bool fv_reserve(void *items_address, size_t *capacity, size_t needed, size_t size) {
    if (needed <= *capacity) return true;
    size_t grown = *capacity ? *capacity * 2 : FIRST_CAPACITY;
    if (grown < needed) grown = needed;
    void *items, *moved = fv_alloc(grown, size);
    if (!moved) return false;
    memcpy(&items, items_address, sizeof items);
    if (items) memcpy(moved, items, *capacity * size);
    fv_free(items);
    memcpy(items_address, &moved, sizeof moved);
    *capacity = grown;
    return true;
}

void fv_free_at(void *pointer_address) {
    void *block;
    memcpy(&block, pointer_address, sizeof block);
    fv_free(block);
}

void fv_bytes_free(fv_bytes *bytes) {
    fv_free(bytes->data);
    *bytes = (fv_bytes){0};
}
