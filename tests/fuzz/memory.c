/* A whole memory file, which is read and then changed. */
#include "harness.h"

#include "jobs/job_memory.h"
#include "memory/views.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FV_SCOPED(fv_memory_close_at) fv_memory *memory = NULL;
    FV_SCOPED(fv_catalogue_free) fv_catalogue all = {0};
    fv_error err;
    remove("m-journal");
    if (fv_memory_open(fuzz_file("m", data, size), FV_MEMORY_EXISTING, &memory, &err) != FV_OK ||
        fv_memory_catalogue(memory, &all, &err) != FV_OK)
        return 0;
    for (size_t i = 0; i < all.object_count; i++) {
        FV_SCOPED(fv_view_free) fv_view view = {0};
        fv_memory_view(memory, all.names[i], 0, &view.picture, &view.mask, &err);
    }
    fv_change change;
    fv_memory_undo(memory, &change, &err);
    fv_memory_merge(memory, "pen", "cup", &err);
    return 0;
}
