#include "jobs/eval/compose.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "base/random.h"
#include "image/mask.h"
#include "image/resize.h"
#include "recognition/lesson.h"

#include <fovea/photo.h>

/* The paper has 100 scenes. A small set gets fewer, so that they do not repeat. */
enum { MOST_SCENES = 100, WIDTH = 640, HEIGHT = 480, COLUMNS = 2, ROWS = 2, GRAIN = 4 };
enum { CELL_WIDTH = WIDTH / COLUMNS, CELL_HEIGHT = HEIGHT / ROWS };

_Static_assert(COLUMNS *ROWS == FV_MOST_IN_VIEW, "one object to a cell");

/* Of an object's longer side, in pixels. */
static const float SMALLEST = 120, LARGEST = 200;

typedef struct {
    fv_study *study;
    size_t *objects, count; /* Those that have a test view. */
} stock;

/* A drab colour that darkens to one side, with a camera's noise. */
static void paint_table(const fv_image *picture, fv_random *random) {
    float level = fv_random_uniform(random, 90, 190), warmth = fv_random_uniform(random, -6, 20);
    float slope = fv_random_uniform(random, -0.15f, 0.15f) / WIDTH;
    for (int y = 0; y < HEIGHT; y++) {
        uint8_t *pixel = fv_image_row(picture, y);
        for (int x = 0; x < WIDTH; x++) {
            float grey = level * (1 + slope * (float)(x + y - WIDTH)) +
                         fv_random_uniform(random, -GRAIN, GRAIN);
            for (int c = 0; c < 3; c++) *pixel++ = (uint8_t)(grey + warmth * (float)(1 - c));
        }
    }
}

static void blend(const fv_image *colours, const fv_image *cover, const fv_image *target) {
    for (int y = 0; y < target->height; y++) {
        const uint8_t *from = fv_image_row(colours, y), *share = fv_image_row(cover, y);
        uint8_t *to = fv_image_row(target, y);
        for (int i = 0; i < 3 * target->width; i++)
            to[i] = (uint8_t)(to[i] + (from[i] - to[i]) * share[i / 3] / UINT8_MAX);
    }
}

static fv_status lay(const fv_stored_view *stored, size_t cell, fv_random *random,
                     const fv_image *picture, fv_box *box, fv_error *err) {
    FV_SCOPED(fv_view_free) fv_view view = {0}, sized = {0};
    FV_TRY(fv_view_decode(stored, &view, err));
    fv_box outline = fv_mask_box(&view.mask);
    fv_image colours = fv_image_window(&view.picture, outline);
    fv_image cover = fv_image_window(&view.mask, outline);
    float factor = fv_random_uniform(random, SMALLEST, LARGEST) / FV_MAX(outline.w, outline.h);
    FV_TRY(fv_resize_by(&colours, factor, &sized.picture, err));
    FV_TRY(fv_resize_by(&cover, factor, &sized.mask, err));
    size_t width = (size_t)sized.mask.width, height = (size_t)sized.mask.height;
    size_t x = cell % COLUMNS * CELL_WIDTH + fv_random_below(random, CELL_WIDTH - width);
    size_t y = cell / COLUMNS * CELL_HEIGHT + fv_random_below(random, CELL_HEIGHT - height);
    *box = (fv_box){(float)x, (float)y, (float)width, (float)height};
    fv_image target = fv_image_window(picture, *box);
    blend(&sized.picture, &sized.mask, &target);
    return FV_OK;
}

static bool has_object(const fv_set_scene *scene, size_t object) {
    for (size_t i = 0; i < scene->count; i++)
        if (scene->instances[i].object == object) return true;
    return false;
}

static fv_status compose_scene(void *context, size_t index, fv_error *err) {
    const stock *from = context;
    const fv_study *study = from->study;
    fv_set_scene *scene = &study->composed.items[index];
    scene->path = fv_format("%s/composed/%03zu.jpg", study->output, index + 1);
    if (!scene->path) return fv_out_of_memory(err);
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_TRY(fv_image_alloc(WIDTH, HEIGHT, 3, &picture, err));
    fv_random random = fv_random_seeded(study->job->seed, index);
    paint_table(&picture, &random);
    size_t cell = fv_random_below(&random, FV_MOST_IN_VIEW);
    while (scene->count <= index % FV_MOST_IN_VIEW) {
        fv_set_instance instance = {.object = from->objects[fv_random_below(&random, from->count)]};
        if (scene->count < from->count && has_object(scene, instance.object)) continue;
        const fv_material *material = &study->material[instance.object];
        instance.view = fv_random_below(&random, material->shown_count);
        FV_TRY(lay(material->shown[instance.view].plain->views, cell++ % FV_MOST_IN_VIEW, &random,
                   &picture, &instance.box, err));
        FV_TRY(fv_set_scene_add(scene, instance, err));
    }
    FV_TRY(fv_make_parent_folders(scene->path, err));
    return fv_photo_write(scene->path, &picture, err);
}

fv_status fv_compose_scenes(fv_study *study, fv_error *err) {
    if (study->composed.items) return FV_OK;
    FV_OWNED size_t *objects = fv_alloc(study->set.count, sizeof *objects);
    study->composed.items = fv_alloc_zero(MOST_SCENES, sizeof *study->composed.items);
    if (!objects || !study->composed.items) return fv_out_of_memory(err);
    stock from = {study, objects, 0};
    size_t views = 0;
    for (size_t i = 0; i < study->set.count; i++) {
        if (study->material[i].shown_count) objects[from.count++] = i;
        views += study->material[i].shown_count;
    }
    size_t scenes = fv_divide_up(views, FV_MOST_IN_VIEW) * FV_MOST_IN_VIEW;
    study->composed.count = FV_MIN(scenes, MOST_SCENES);
    return fv_parallel_try(study->composed.count, compose_scene, &from, err);
}
