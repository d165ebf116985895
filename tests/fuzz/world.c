/* The simulator's world file. */
#include "harness.h"

#include "robot/sim/world.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    FV_SCOPED(fv_world_free) fv_world world = {0};
    fv_error err;
    if (!fuzz_may_leave_folder(data, size))
        fv_world_read(fuzz_file("world.yaml", data, size), &world, &err);
    return 0;
}
