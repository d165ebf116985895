/* Teaching views: an object alone on a cloth, under a light that the world does not have. */
#include "robot/sim/make/studio.h"

#include "io/file.h"
#include "robot/sim/make/stages.h"
#include "robot/sim/stage.h"

#include <fovea/photo.h>

enum { VIEWS = 4, WIDTH = 640, HEIGHT = 480 };

struct fv_studio {
    fv_stage stage;
    fv_point3 centre;
    float size;
    fv_random random;
};

static fv_point3 mean_colour(const fv_solid *solid) {
    const fv_surface *surface = &solid->surfaces[0];
    if (surface->texture == FV_NO_TEXTURE) return surface->tint;
    fv_point3 texel = fv_texture_sample(&solid->textures[surface->texture], 0, 0, 1);
    return fv_scale3((fv_point3){texel.x * surface->tint.x, texel.y * surface->tint.y,
                                 texel.z * surface->tint.z},
                     1 / 255.0f);
}

/* Of two cloths, the one less like the object, as a person would choose. */
static void spread_cloth(fv_solid *solid, fv_random *random, float size) {
    fv_point3 own = mean_colour(solid);
    fv_point3 light = fv_random_colour(random, 0.1f, 0.78f),
              dark = fv_random_colour(random, 0.2f, 0.42f);
    bool lighter = fv_length3(fv_subtract3(own, light)) > fv_length3(fv_subtract3(own, dark));
    int grain = fv_solid_paint(solid, FV_PAINT_GRAIN, 0, light);
    float side = 200 * size, repeats = 50;
    solid->frame = FV_POSE3_IDENTITY;
    fv_solid_cover(solid, (fv_surface){grain, lighter ? light : dark, 0});
    fv_solid_rectangle(solid, (fv_point3){-side / 2, -side / 2, 0}, (fv_point3){side, 0, 0},
                       (fv_point3){0, side, 0}, (fv_window){0, 0, repeats, repeats});
}

/* A ring of cool lamps on the camera's side, which casts one soft shadow. */
static fv_status light_up(fv_stage *stage, float bearing, fv_error *err) {
    enum { LAMPS = 6 };
    const float distance = 3, spread = 0.3f, reach = 1000;
    stage->lamp_count = 0;
    stage->ambient = (fv_point3){0.5f, 0.52f, 0.56f};
    for (int i = 0; i < LAMPS; i++) {
        float angle = 2 * FV_PI * (float)i / LAMPS;
        fv_pose3 toward = fv_pose3_aimed((fv_point3){0}, bearing + spread * cosf(angle),
                                         0.8f + spread * sinf(angle));
        fv_lamp lamp = {fv_scale3(toward.x, distance), reach,
                        fv_scale3((fv_point3){0.94f, 0.97f, 1}, 1.05f / LAMPS)};
        FV_TRY(fv_stage_add_lamp(stage, lamp, err));
    }
    return FV_OK;
}

fv_status fv_studio_open(const fv_thing *object, uint64_t seed, fv_studio **opened, fv_error *err) {
    fv_studio *studio = *opened = fv_alloc(1, sizeof *studio);
    if (!studio) return fv_out_of_memory(err);
    fv_thing alone = *object;
    alone.pose = (fv_pose2){0};
    alone.above = 0;
    *studio = (fv_studio){{.solid = fv_solid_empty(seed, false)},
                          fv_thing_centre(&alone),
                          fv_length3(alone.size),
                          {seed}};
    fv_solid *solid = &studio->stage.solid;
    fv_solid_thing(solid, &alone);
    FV_TRY(fv_solid_check(solid, err));
    spread_cloth(solid, &studio->random, studio->size);
    return fv_stage_open(&studio->stage, solid->point_count, solid->triangle_count, err);
}

void fv_studio_close(fv_studio **studio) {
    if (*studio) fv_stage_free(&(*studio)->stage);
    fv_free(*studio);
    *studio = NULL;
}

fv_status fv_studio_take(fv_studio *studio, fv_vantage from, fv_image *picture, fv_error *err) {
    const float view_angle = 40 * (float)FV_DEGREE, noise = 1.5f;
    fv_shot lens = fv_lens(picture->width, picture->height, view_angle, 1);
    FV_TRY(light_up(&studio->stage, from.bearing + fv_random_uniform(&studio->random, -0.5f, 0.5f),
                    err));
    fv_pose3 camera = fv_pose3_aimed(studio->centre, from.bearing + FV_PI, -from.rise);
    float distance = studio->size * lens.focal / (from.filled * (float)picture->height);
    camera.origin = fv_advance3(camera.origin, camera.x, -distance);
    fv_view view = {&lens, fv_pose3_optical(camera), noise, fv_random_bits(&studio->random)};
    return fv_render_colour(&studio->stage, &view, picture, err);
}

static fv_vantage teaching_vantage(int index, fv_random *random) {
    const float degree = (float)FV_DEGREE;
    fv_vantage from;
    from.bearing = ((float)index * 360 / VIEWS - 90 + fv_random_uniform(random, -12, 12)) * degree;
    from.rise = fv_random_uniform(random, 20, 30) * degree;
    from.filled = fv_random_uniform(random, 0.72f, 0.84f);
    return from;
}

fv_status fv_photograph(const fv_thing *object, uint64_t seed, const char *folder, fv_error *err) {
    FV_SCOPED(fv_studio_close) fv_studio *studio = NULL;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_TRY(fv_studio_open(object, seed, &studio, err));
    FV_TRY(fv_image_create(WIDTH, HEIGHT, 3, &picture, err));
    FV_TRY(fv_make_folders(folder, err));
    for (int i = 0; i < VIEWS; i++) {
        FV_OWNED char *path = fv_format("%s/%d.jpg", folder, i + 1);
        if (!path) return fv_out_of_memory(err);
        FV_TRY(fv_studio_take(studio, teaching_vantage(i, &studio->random), &picture, err));
        FV_TRY(fv_photo_write(path, &picture, err));
    }
    return FV_OK;
}
