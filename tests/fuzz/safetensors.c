/* A file of weights. */
#include "harness.h"

#include "features/dinov2/safetensors.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_bytes file = fuzz_bytes(data, size);
    FV_SCOPED(fv_safetensors_close) fv_safetensors tensors = {0};
    float values[2];
    fv_error err;
    if (fv_safetensors_open(&file, &tensors, &err) == FV_OK)
        fv_safetensors_read(&tensors, "a", FV_SHAPE(1, 2), values, &err);
    return 0;
}
