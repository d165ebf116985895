#include "support/wares.h"

#include "base/error.h"
#include "base/maths.h"
#include "base/random.h"
#include "image/image.h"

#include <stdio.h>
#include <string.h>

enum { SKIN_WIDTH = 256, SKIN_HEIGHT = 128, KNOTS = 5, MOST_VIEWS = 10, VIEW_SIDE = 104 };
enum { WARE_STREAM, PHOTO_STREAM, SCENE_STREAM };

typedef struct {
    uint8_t rgb[3];
} paint;

/* A solid of revolution. */
typedef struct {
    float radii[KNOTS]; /* From top to bottom, as shares of its height. */
    uint8_t skin[SKIN_HEIGHT * SKIN_WIDTH * 3];
} model;

typedef struct {
    float x, y, height, turn, lean, light;
} stance;

static paint random_paint(fv_random *random, int low, int high) {
    paint colour;
    for (int c = 0; c < 3; c++)
        colour.rgb[c] = (uint8_t)fv_random_uniform(random, (float)low, (float)high);
    return colour;
}

static void fill_rows(const fv_image *image, int top, int bottom, paint colour) {
    for (int y = top; y < bottom; y++)
        for (int x = 0; x < image->width; x++) memcpy(fv_image_row(image, y) + 3 * x, &colour, 3);
}

/* An ellipse, a bar or a wedge, anywhere. */
static void daub(const fv_image *image, float radius, paint colour, fv_random *random) {
    float thinness = fv_random_uniform(random, 1, 3.5f);
    float angle = fv_random_uniform(random, 0, 2 * FV_PI);
    float cosine = cosf(angle) / radius, sine = sinf(angle) / radius;
    int middle_x = (int)fv_random_below(random, (size_t)image->width);
    int middle_y = (int)fv_random_below(random, (size_t)image->height);
    int reach = (int)(1.5f * radius), kind = (int)fv_random_below(random, 3);
    for (int y = FV_MAX(middle_y - reach, 0); y < FV_MIN(middle_y + reach, image->height); y++)
        for (int x = FV_MAX(middle_x - reach, 0); x < FV_MIN(middle_x + reach, image->width); x++) {
            float dx = (float)(x - middle_x), dy = (float)(y - middle_y);
            float u = dx * cosine + dy * sine, v = fabsf(dy * cosine - dx * sine) * thinness;
            float limit = kind == 0 ? sqrtf(FV_MAX(1 - u * u, 0)) : kind == 1 ? 1 : (1 - u) / 2;
            if (fabsf(u) < 1 && v < limit) memcpy(fv_image_row(image, y) + 3 * x, &colour, 3);
        }
}

static void design(size_t ware, model *made) {
    enum { INKS = 3, MARKS = 110 };
    fv_random random = fv_random_seeded(ware, WARE_STREAM);
    float girth = fv_random_uniform(&random, 0.3f, 0.55f);
    for (int k = 0; k < KNOTS; k++) made->radii[k] = girth * fv_random_uniform(&random, 0.55f, 1);
    const fv_image skin = {made->skin, SKIN_WIDTH, SKIN_HEIGHT, 3, (size_t)SKIN_WIDTH * 3};
    fill_rows(&skin, 0, SKIN_HEIGHT, random_paint(&random, 10, 245));
    int lid = 10 + (int)fv_random_below(&random, 30), band = 50 + (int)fv_random_below(&random, 50);
    fill_rows(&skin, 0, lid, random_paint(&random, 10, 245));
    fill_rows(&skin, band, band + 24, random_paint(&random, 10, 245));
    if (test_ware_is_plain(ware)) return;
    paint inks[INKS];
    for (int i = 0; i < INKS; i++) inks[i] = random_paint(&random, 0, 256);
    for (int i = 0; i < MARKS; i++)
        daub(&skin, fv_random_uniform(&random, 5, 14), inks[i % INKS], &random);
}

/* The skin at a point of the picture, from the ware's middle in units of its height; or NULL. */
static const uint8_t *surface(const model *ware, float x, float y, float turn, float *shade) {
    if (fabsf(y) >= 0.499f) return NULL;
    float along = (y + 0.5f) * (KNOTS - 1), part = along - floorf(along);
    float side = x / (ware->radii[(int)along] * (1 - part) + ware->radii[(int)along + 1] * part);
    if (fabsf(side) >= 1) return NULL;
    float bearing = side * (1 + 0.4f * side * side); /* Near enough to its arc sine. */
    int column = (int)((turn + 1 + bearing / (2 * FV_PI)) * SKIN_WIDTH) % SKIN_WIDTH;
    *shade = 1 - 0.3f * side * side;
    return ware->skin + ((int)((y + 0.5f) * SKIN_HEIGHT) * SKIN_WIDTH + column) * 3;
}

/* `mask` may be NULL. */
static void draw(const model *ware, stance at, const fv_image *picture, const fv_image *mask) {
    float cosine = cosf(at.lean) / at.height, sine = sinf(at.lean) / at.height;
    int reach = (int)(0.65f * at.height);
    for (int y = FV_MAX((int)at.y - reach, 0); y < FV_MIN((int)at.y + reach, picture->height); y++)
        for (int x = FV_MAX((int)at.x - reach, 0); x < FV_MIN((int)at.x + reach, picture->width);
             x++) {
            uint8_t *pixel = fv_image_row(picture, y) + 3 * x;
            float sums[3] = {0}, shade;
            int hits = 0;
            for (int sample = 0; sample < 2; sample++) {
                float dx = (float)x + 0.5f * (float)sample - at.x;
                float dy = (float)y + 0.5f * (float)sample - at.y;
                const uint8_t *skin = surface(ware, dx * cosine + dy * sine,
                                              dy * cosine - dx * sine, at.turn, &shade);
                hits += skin != NULL;
                for (int c = 0; c < 3; c++)
                    sums[c] += skin ? (float)skin[c] * shade * at.light : (float)pixel[c];
            }
            for (int c = 0; c < 3; c++) pixel[c] = (uint8_t)FV_MIN(sums[c] / 2, 255);
            if (mask && hits == 2) fv_image_row(mask, y)[x] = 255;
        }
}

static stance random_stance(float x, float y, fv_random *random) {
    stance at = {.x = x, .y = y};
    at.height = fv_random_uniform(random, 90, 130);
    at.turn = fv_random_uniform(random, 0, 1);
    at.lean = fv_random_uniform(random, -0.1f, 0.1f);
    at.light = fv_random_uniform(random, 0.85f, 1.1f);
    return at;
}

static void add_noise(const fv_image *picture, fv_random *random) {
    for (size_t i = 0; i < 3 * fv_image_area(picture); i++) {
        int value = picture->pixels[i] + (int)(fv_random_bits(random) % 7) - 3;
        picture->pixels[i] = (uint8_t)FV_CLAMP(value, 0, 255);
    }
}

test_ware_name test_name_of_ware(size_t ware) {
    test_ware_name name;
    snprintf(name.text, sizeof name.text, "w%05zu", ware);
    return name;
}

fv_status test_ware_lesson(size_t ware, size_t views, const fv_recognition_options *options,
                           fv_lesson **lesson, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image sheet = {0}, stencil = {0};
    FV_TRY(fv_image_create(VIEW_SIDE, MOST_VIEWS * VIEW_SIDE, 3, &sheet, err));
    FV_TRY(fv_image_create(VIEW_SIDE, MOST_VIEWS * VIEW_SIDE, 1, &stencil, err));
    fill_rows(&sheet, 0, sheet.height, (paint){{190, 190, 185}});
    model made;
    design(ware, &made);
    fv_image pictures[MOST_VIEWS], masks[MOST_VIEWS];
    fv_example examples[MOST_VIEWS];
    for (size_t v = 0; v < views; v++) {
        fv_box frame = {0, (float)(v * VIEW_SIDE), VIEW_SIDE, VIEW_SIDE};
        pictures[v] = fv_image_window(&sheet, frame);
        masks[v] = fv_image_window(&stencil, frame);
        /* The sizes differ a little, or a plain ware's views would be one and the same. */
        stance at = {.x = frame.w / 2,
                     .y = frame.h / 2,
                     .height = 72 + (float)v,
                     .turn = (float)v / (float)views,
                     .lean = 0.04f * (float)((int)(v % 3) - 1),
                     .light = 0.92f + 0.04f * (float)(v % 4)};
        draw(&made, at, &pictures[v], &masks[v]);
        examples[v] = (fv_example){.picture = &pictures[v], .mask = &masks[v]};
    }
    return fv_lesson_create(examples, views, options, lesson, err);
}

fv_status test_ware_photo(size_t ware, uint64_t seed, fv_image *photo, fv_error *err) {
    FV_TRY(fv_image_create(240, 200, 3, photo, err));
    fv_random random = fv_random_seeded(seed, PHOTO_STREAM);
    fill_rows(photo, 0, photo->height, random_paint(&random, 170, 215));
    model made;
    design(ware, &made);
    draw(&made, random_stance(120, 100, &random), photo, NULL);
    add_noise(photo, &random);
    return FV_OK;
}

fv_status test_ware_scene(const size_t wares[TEST_WARES_IN_SCENE], uint64_t seed, fv_image *scene,
                          fv_error *err) {
    enum { CLUTTER = 500 };
    FV_TRY(fv_image_create(640, 480, 3, scene, err));
    fv_random random = fv_random_seeded(seed, SCENE_STREAM);
    fill_rows(scene, 0, scene->height, random_paint(&random, 120, 180));
    for (int i = 0; i < CLUTTER; i++) {
        int grey = 30 + (int)fv_random_below(&random, 140);
        paint colour = random_paint(&random, grey, grey + 70);
        daub(scene, 7 / sqrtf(fv_random_uniform(&random, 0.01f, 1)), colour, &random);
    }
    for (int i = 0; i < TEST_WARES_IN_SCENE; i++) {
        float x = (i % 2 ? 480.0f : 160.0f) + fv_random_uniform(&random, -80, 80);
        float y = (i / 2 ? 360.0f : 120.0f) + fv_random_uniform(&random, -45, 45);
        model made;
        design(wares[i], &made);
        draw(&made, random_stance(x, y, &random), scene, NULL);
    }
    add_noise(scene, &random);
    return FV_OK;
}
