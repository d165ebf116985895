#include "robot/sim/stage.h"

#include "base/alloc.h"
#include "base/module.h"

fv_status fv_stage_add_lamp(fv_stage *stage, fv_lamp lamp, fv_error *err) {
    if (!FV_RESERVE(stage->lamps, stage->lamp_capacity, stage->lamp_count + 1))
        return fv_out_of_memory(err);
    stage->lamps[stage->lamp_count++] = lamp;
    return FV_OK;
}

fv_status fv_stage_open(fv_stage *stage, size_t still_points, size_t still_triangles,
                        fv_error *err) {
    const fv_solid *solid = &stage->solid;
    FV_TRY(fv_solid_check(solid, err));
    FV_TRY(fv_module_load("embree", "fv_embree", (const void **)&stage->rays, err));
    fv_soup soup = {solid->points,         solid->triangles, solid->point_count,
                    solid->triangle_count, still_points,     still_triangles};
    return stage->rays->create(&soup, &stage->tracer, err);
}

void fv_stage_free(fv_stage *stage) {
    if (stage->tracer) stage->rays->destroy(stage->tracer);
    fv_solid_free(&stage->solid);
    fv_free(stage->lamps);
    *stage = (fv_stage){0};
}

fv_shot fv_lens(int width, int height, float view, float zoom) {
    return (fv_shot){.width = width,
                     .height = height,
                     .focal = zoom * (float)FV_MAX(width, height) / (2 * tanf(view / 2)),
                     .centre_x = (float)width / 2,
                     .centre_y = (float)height / 2};
}
