#include "segment/cut_kernels.h"

#include "base/simd.h"

FV_INLINE void push(float *flow, const float *capacity, fv_vf pressure) {
    fv_vf limit = fv_load(capacity);
    fv_store(flow, fv_min(fv_max(fv_load(flow) + pressure, -limit), limit));
}

static void step(const fv_cut_grid *shared, float flow_rate, float label_rate) {
    const fv_cut_grid grid = *shared;
    for (size_t i = 0; i < grid.count; i += FV_LANES) {
        fv_vf here = fv_load(grid.ahead + i);
        push(grid.right_flow + i, grid.right_capacity + i,
             (fv_load(grid.ahead + i + 1) - here) * flow_rate);
        push(grid.down_flow + i, grid.down_capacity + i,
             (fv_load(grid.ahead + i + grid.width) - here) * flow_rate);
    }
    for (size_t i = 0; i < grid.count; i += FV_LANES) {
        fv_vf divergence = fv_load(grid.right_flow + i) - fv_load(grid.right_flow + i - 1) +
                           fv_load(grid.down_flow + i) - fv_load(grid.down_flow + i - grid.width);
        fv_vf before = fv_load(grid.inside + i);
        fv_vf after = before + (divergence + fv_load(grid.gain + i)) * label_rate;
        after = fv_min(fv_max(after, fv_splat(0)), fv_splat(1));
        fv_store(grid.inside + i, after);
        fv_store(grid.ahead + i, after + after - before);
    }
}

FV_DEFINE_KERNELS(fv_cut_kernels) = {.step = step};
