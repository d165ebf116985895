/* A file of weights, from which tensors of several shapes are read. */
#include "harness.h"

#include "features/dinov2/safetensors.h"

#include <endian.h>

enum { LENGTH_BYTES = 8 };

static void read_file(const fv_bytes *file) {
    FV_SCOPED(fv_safetensors_close) fv_safetensors tensors = {0};
    float one[1], two[2], six[6];
    fv_error err;
    if (fv_safetensors_open(file, &tensors, &err) != FV_OK) return;
    fv_safetensors_read(&tensors, "a", FV_SHAPE(1, 2), two, &err);
    fv_safetensors_read(&tensors, "b", FV_SHAPE(1), one, &err);
    fv_safetensors_read(&tensors, "c", FV_SHAPE(2, 1, 3), six, &err);
    fv_safetensors_read(&tensors, "__metadata__", FV_SHAPE(1), one, &err);
}

/* Few edits of the header keep its length, so the file is also read with that mended. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FV_SCOPED(fv_bytes_free) fv_bytes file = {fv_duplicate(data, size, 1), size};
    read_file(&file);
    const uint8_t *brace = memrchr(data, '}', size);
    if (!brace || brace - data < LENGTH_BYTES) return 0;
    uint64_t length = htole64((uint64_t)(brace + 1 - data - LENGTH_BYTES));
    memcpy(file.data, &length, LENGTH_BYTES);
    read_file(&file);
    return 0;
}
