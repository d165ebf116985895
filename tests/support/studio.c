#include "support/studio.h"

#include "base/maths.h"
#include "base/random.h"
#include "image/colour.h"
#include "image/mask.h"
#include "support/check.h"

enum { PORTRAIT_SIDE = 240, GRAIN = 3, STEEL = 0x8d9299, BLACK = 0 };

const test_thing test_ball = {"ball", TEST_BALL, 0xc81e1e, 110, 110};
const test_thing test_cereal = {"cereal", TEST_PACKET, 0xf2b705, 110, 150};
const test_thing test_tea = {"tea", TEST_PACKET, 0x1b7f4b, 150, 104};
const test_thing test_soap = {"soap", TEST_PACKET, 0x7a4fc4, 124, 120};

static uint32_t tint(uint32_t colour, uint32_t toward, float share) {
    uint8_t mixed[3];
    for (int c = 0; c < 3; c++)
        mixed[c] = (uint8_t)((float)(colour >> 8 * c & 0xff) * (1 - share) +
                             (float)(toward >> 8 * c & 0xff) * share);
    return (uint32_t)(mixed[0] | mixed[1] << 8 | mixed[2] << 16);
}

static void block(fv_sketch *sketch, fv_box box, uint32_t colour) {
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_BOX, box, .colour = colour});
}

static void oval(fv_sketch *sketch, fv_box box, uint32_t colour) {
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_ELLIPSE, box, .colour = colour});
}

static void bar(fv_sketch *sketch, fv_box span, float thickness, uint32_t colour) {
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_LINE, span, colour, .stroke = thickness});
}

static void strew(fv_sketch *sketch, fv_box area, int count, float largest,
                  const uint32_t inks[3]) {
    fv_random random = fv_random_seeded((uint64_t)area.w, (uint64_t)area.h);
    for (int i = 0; i < count; i++) {
        float w = fv_random_uniform(&random, 0.2f, 1) * largest;
        float h = fv_random_uniform(&random, 0.2f, 1) * largest;
        float x = fv_random_uniform(&random, area.x, area.x + area.w - w);
        float y = fv_random_uniform(&random, area.y, area.y + area.h - h);
        (i % 2 ? block : oval)(sketch, (fv_box){x, y, w, h}, inks[i % 3]);
    }
}

static void draw_stool(fv_sketch *sketch, float w, float h, uint32_t colour) {
    block(sketch, (fv_box){-0.4f * w, -h / 2, 0.8f * w, 0.1f * h}, colour);
    bar(sketch, (fv_box){-0.3f * w, -0.45f * h, -0.2f * w, 0.95f * h}, 0.07f * w, colour);
    bar(sketch, (fv_box){0.3f * w, -0.45f * h, 0.2f * w, 0.95f * h}, 0.07f * w, colour);
    bar(sketch, (fv_box){-0.44f * w, 0.2f * h, 0.88f * w, 0}, 0.05f * w, colour);
}

static void draw(const test_thing *thing, fv_sketch *sketch) {
    const int shades = 16, prints = 60;
    const float thread = 7, pitch = 20;
    float w = thing->width, h = thing->height;
    uint32_t colour = thing->colour, dark = tint(colour, BLACK, 0.7f);
    fv_box face = {-w / 2, -h / 2, w, h};
    switch (thing->form) {
    case TEST_BALL:
        for (int i = 0; i < shades; i++) {
            float in = (float)i / (float)shades, size = w * (1 - in), at = -size / 2 - in * w / 7;
            oval(sketch, (fv_box){at, at, size, size}, tint(colour, TEST_WHITE, in / 4));
        }
        break;
    case TEST_PACKET:
        block(sketch, face, colour);
        strew(sketch, (fv_box){face.x + 6, face.y + 6, w - 12, h - 12}, prints, 20,
              (uint32_t[]){dark, tint(colour, TEST_WHITE, 0.85f), tint(colour, BLACK, 0.4f)});
        break;
    case TEST_ERASER:
        block(sketch, face, colour);
        block(sketch, (fv_box){w / 8, face.y, w / 6, h}, tint(colour, BLACK, 0.08f));
        break;
    case TEST_TOOL:
        bar(sketch, (fv_box){face.x + h, 0, w - h, 0}, h / 3, STEEL);
        block(sketch, (fv_box){face.x, face.y, w / 3, h}, colour);
        break;
    case TEST_STOOL:
        draw_stool(sketch, w, h, colour);
        break;
    case TEST_SCREW:
        block(sketch, (fv_box){face.x, -h / 4, w, h / 2}, colour);
        block(sketch, (fv_box){face.x, face.y, h / 3, h}, colour);
        for (int i = 2; (float)i * thread < w - 2; i++)
            bar(sketch, (fv_box){face.x + (float)i * thread, -h / 4, 2, h / 2}, 2, dark);
        break;
    case TEST_GRILLE:
        block(sketch, face, colour);
        for (int y = 0; y < (int)(h / pitch); y++)
            for (int x = 0; x < (int)(w / pitch); x++)
                oval(sketch,
                     (fv_box){face.x + (float)x * pitch + 4, face.y + (float)y * pitch + 6, 12, 8},
                     dark);
        break;
    }
}

fv_image test_backdrop(int width, int height, uint32_t colour, int clutter) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    fv_box whole = {0, 0, (float)width, (float)height};
    block(&sketch, whole, colour);
    strew(&sketch, whole, clutter, 70, (uint32_t[]){0x8a7b66, 0x6b7078, 0xb8ab94});
    fv_image picture;
    assert_ok(fv_image_create(width, height, 3, &picture, &test_error));
    assert_ok(fv_sketch_paint(&sketch, NULL, &picture, &test_error));
    return picture;
}

fv_image test_cover(const test_thing *thing, fv_placement at, int width, int height) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    draw(thing, &sketch);
    for (size_t i = 0; i < sketch.count; i++) sketch.shapes[i].colour = TEST_WHITE;
    fv_image cover;
    assert_ok(fv_image_create(width, height, 3, &cover, &test_error));
    assert_ok(fv_sketch_paint(&sketch, &at, &cover, &test_error));
    test_drain_colour(&cover);
    fv_mask_harden(&cover);
    return cover;
}

fv_box test_put(const test_thing *thing, fv_placement at, fv_image *picture) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    draw(thing, &sketch);
    assert_ok(fv_sketch_paint(&sketch, &at, picture, &test_error));
    FV_SCOPED(fv_image_free)
    fv_image cover = test_cover(thing, at, picture->width, picture->height);
    return fv_mask_box(&cover);
}

void test_add_grain(const fv_image *picture, uint64_t seed) {
    fv_random random = fv_random_seeded(seed, 0);
    uint8_t *end = fv_image_row(picture, picture->height);
    for (uint8_t *sample = picture->pixels; sample < end; sample++) {
        int value = *sample + (int)fv_random_below(&random, 2 * GRAIN + 1) - GRAIN;
        *sample = (uint8_t)FV_CLAMP(value, 0, UINT8_MAX);
    }
}

fv_image test_portrait(const test_thing *thing, int view, fv_box *box) {
    static const fv_placement poses[] = {{120, 120, 1, 0},
                                         {112, 126, 0.9f, 0.2f},
                                         {126, 115, 1.08f, -0.12f},
                                         {118, 123, 0.8f, 0.1f}};
    fv_image picture = test_backdrop(PORTRAIT_SIDE, PORTRAIT_SIDE, TEST_TABLE, 0);
    fv_box truth = test_put(thing, poses[view], &picture);
    if (box) *box = truth;
    test_add_grain(&picture, (uint64_t)view);
    return picture;
}

void test_drain_colour(fv_image *picture) {
    FV_SCOPED(fv_plane_free) fv_plane luma = {0};
    assert_ok(fv_to_grey_plane(picture, &luma, &test_error));
    fv_image_free(picture);
    assert_ok(fv_image_create(luma.width, luma.height, 1, picture, &test_error));
    for (size_t p = 0; p < fv_plane_area(&luma); p++)
        picture->pixels[p] = (uint8_t)fv_round(luma.values[p] * UINT8_MAX);
}
