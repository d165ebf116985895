/* What the fuzzers share. Each writes its files into the folder that it is run in. */
#pragma once

#include "base/alloc.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static inline void fuzz_require(bool truth) {
    if (!truth) abort();
}

static inline fv_bytes fuzz_bytes(const uint8_t *data, size_t size) {
    return (fv_bytes){(uint8_t *)data, size};
}

/** Returns `path`. */
static inline const char *fuzz_file(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file) abort();
    fuzz_require(fwrite(data, 1, size, file) == size);
    fuzz_require(fclose(file) == 0);
    return path;
}

/** Whether a YAML text could name a file outside that folder, or spell one with an escape. */
static inline bool fuzz_may_leave_folder(const uint8_t *data, size_t size) {
    return memchr(data, '/', size) || memchr(data, '\\', size);
}

/** An input may hold several pieces, with a line of four dashes between. Takes the first of those
 *  that are left, and is false if there is none. */
static inline bool fuzz_next_piece(fv_bytes *rest, fv_bytes *piece) {
    static const char divider[] = "\n----\n";
    if (rest->size == 0) return false;
    uint8_t *end = memmem(rest->data, rest->size, divider, strlen(divider));
    *piece = (fv_bytes){rest->data, end ? (size_t)(end - rest->data) : rest->size};
    size_t taken = piece->size + (end ? strlen(divider) : 0);
    *rest = (fv_bytes){rest->data + taken, rest->size - taken};
    return true;
}
