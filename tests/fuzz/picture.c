/* The JPEG and PNG bytes that a memory holds. */
#include "harness.h"

#include "codec/codec.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_bytes bytes = fuzz_bytes(data, size);
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    fv_error err;
    fv_jpeg_decode(&bytes, &picture, &err);
    fv_png_decode(&bytes, &mask, &err);
    return 0;
}
