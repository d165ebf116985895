/* A solid with lamps, ready for rays and for pictures. */
#pragma once

#include "robot/sim/solid.h"

typedef struct {
    fv_point3 position;
    float reach;     /**< Its light fades to nothing this far to the side. */
    fv_point3 power; /**< Of red, green and blue. */
} fv_lamp;

typedef struct {
    fv_solid solid;
    fv_lamp *lamps;
    size_t lamp_count, lamp_capacity;
    fv_point3 ambient;
    const fv_tracer_module *rays;
    fv_tracer *tracer;
} fv_stage;

fv_status fv_stage_add_lamp(fv_stage *stage, fv_lamp lamp, fv_error *err);

/** Call once the solid is whole. Points and triangles past these counts may move later. */
fv_status fv_stage_open(fv_stage *stage, size_t still_points, size_t still_triangles,
                        fv_error *err);
void fv_stage_free(fv_stage *stage);

typedef struct {
    const fv_shot *lens; /**< Its size, focal length and centre count. */
    fv_pose3 pose;       /**< The optical frame in the world. */
    float noise;         /**< Of a colour value, in levels; of a depth, in metres at 1 m. */
    uint64_t seed;
} fv_view;

/** Fills a colour picture of the lens's size. */
fv_status fv_render_colour(const fv_stage *stage, const fv_view *view, fv_image *picture,
                           fv_error *err);

#define FV_DEPTH_RANGE 8.0f

/** The noise grows with the square of the depth. Past FV_DEPTH_RANGE there is no reading. */
void fv_render_depth(const fv_stage *stage, const fv_view *view, float *depth);

/** The size and pinhole of a camera. `view` is the angle that its longer side takes in. */
fv_shot fv_lens(int width, int height, float view, float zoom);
