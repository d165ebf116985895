/* The safetensors format: a 64-bit little-endian length, a JSON header of that length, and the
 * tensors' bytes. Damage of any kind is FV_ERR_FORMAT. */
#pragma once

#include "base/alloc.h"

typedef struct {
    struct json_t *header;
    const uint8_t *data;
    size_t size;
} fv_safetensors;

/** Borrows `file` until closed. */
fv_status fv_safetensors_open(const fv_bytes *file, fv_safetensors *tensors, fv_error *err);

/** Accepts a zeroed one. */
void fv_safetensors_close(fv_safetensors *tensors);

/** Copies out a tensor, which must hold floats and have this shape. A 0 ends `shape`. Threads may
 *  read at once. */
fv_status fv_safetensors_read(const fv_safetensors *tensors, const char *name, const size_t *shape,
                              float *values, fv_error *err);

#define FV_SHAPE(...) ((const size_t[]){__VA_ARGS__, 0})
