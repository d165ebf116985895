/* A prop is drawn about its centre, and is some 200 units across. */
#include "jobs/props.h"

#include "base/maths.h"
#include "base/random.h"
#include "image/image.h"
#include "io/sketch.h"

enum {
    PORTRAIT_SIDE = 400,
    COLUMNS = 3,
    ROWS = 2,
    CELL = 300,
    CLUTTER_SHAPES = 140,
    PRINTED_SHAPES = 36,
    BALL_SHADES = 24,
    GRAIN = 3,
};

static const uint32_t table_colour = 0xd9d5cc, white = 0xffffff, black = 0x000000;

typedef struct prop_design {
    const char *name;
    void (*draw)(const struct prop_design *design, fv_sketch *sketch);
    uint32_t colour, ink;
    const char *title, *small_print;
    float width, height;
} prop_design;

static uint32_t blend(uint32_t from, uint32_t to, float share) {
    uint32_t mixed = 0;
    for (int shift = 0; shift <= 16; shift += 8) {
        float first = (float)(from >> shift & 0xff), second = (float)(to >> shift & 0xff);
        mixed |= (uint32_t)fv_round(first + share * (second - first)) << shift;
    }
    return mixed;
}

static void fill(fv_sketch *sketch, fv_shape_kind kind, fv_box box, uint32_t colour) {
    fv_sketch_add(sketch, (fv_shape){kind, box, .colour = colour});
}

static void print(fv_sketch *sketch, float x, float y, float size, uint32_t colour,
                  const char *text) {
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_TEXT, {x, y, 0, size}, colour, .text = text});
}

/* A box or an ellipse inside `area`, whose sides are up to `largest`. */
static void scatter(fv_sketch *sketch, fv_random *random, fv_box area, float largest,
                    uint32_t colour) {
    fv_box box;
    box.w = fv_random_uniform(random, largest / 5, largest);
    box.h = fv_random_uniform(random, largest / 5, largest);
    box.x = area.x + fv_random_uniform(random, 0, area.w - box.w);
    box.y = area.y + fv_random_uniform(random, 0, area.h - box.h);
    fill(sketch, fv_random_below(random, 2) ? FV_SHAPE_BOX : FV_SHAPE_ELLIPSE, box, colour);
}

static void draw_packet(const prop_design *design, fv_sketch *sketch) {
    const float margin = 10, title = 36, small = 16, largest_shape = 30;
    fv_box face = {-design->width / 2, -design->height / 2, design->width, design->height};
    fill(sketch, FV_SHAPE_BOX, face, design->colour);
    fv_box artwork = {face.x + margin, face.y + 2 * margin + title, face.w - 2 * margin,
                      face.h - 4 * margin - title - small};
    fv_random random = fv_random_seeded(design->colour, 0);
    const uint32_t inks[] = {design->ink, white, blend(design->colour, black, 0.6f)};
    for (size_t i = 0; i < PRINTED_SHAPES; i++)
        scatter(sketch, &random, artwork, largest_shape, inks[i % FV_COUNT(inks)]);
    print(sketch, artwork.x, face.y + margin, title, design->ink, design->title);
    print(sketch, artwork.x, face.y + face.h - margin - small, small, design->ink,
          design->small_print);
}

/* Ever smaller and lighter discs, closing in on the highlight. */
static void draw_ball(const prop_design *design, fv_sketch *sketch) {
    for (int i = 0; i < BALL_SHADES; i++) {
        float share = (float)i / BALL_SHADES, size = design->width * (1 - share);
        float corner = -size / 2 - 0.15f * share * design->width;
        fill(sketch, FV_SHAPE_ELLIPSE, (fv_box){corner, corner, size, size},
             blend(design->colour, design->ink, share));
    }
}

static void draw_mug(const prop_design *design, fv_sketch *sketch) {
    float w = design->width, h = design->height, left = -0.5f * w, body = 0.7f * w, rim = 0.2f * h;
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_ELLIPSE,
                                     {0, -0.22f * h, 0.45f * w, 0.5f * h},
                                     design->colour,
                                     .stroke = 0.1f * w});
    fill(sketch, FV_SHAPE_BOX, (fv_box){left, (rim - h) / 2, body, h - rim}, design->colour);
    fill(sketch, FV_SHAPE_ELLIPSE, (fv_box){left, h / 2 - rim, body, rim}, design->colour);
    fill(sketch, FV_SHAPE_ELLIPSE, (fv_box){left, -h / 2, body, rim}, design->ink);
}

static const prop_design props[FV_PROP_COUNT] = {
    {"cereal", draw_packet, 0xf2b705, 0x8c1c13, "OATS", "crisp & golden", 150, 210},
    {"tea", draw_packet, 0x1b7f4b, 0xf7f0c6, "SENCHA", "40 bags, loose leaf", 200, 150},
    {"atlas", draw_packet, 0x4b2a7b, 0xffc2e2, "ATLAS", "of the night sky", 165, 205},
    {"ball", draw_ball, 0xc81e1e, 0xf5604d, .width = 150},
    {"mug", draw_mug, 0x1f6fd0, 0x123f78, .width = 185, .height = 155},
};

static const prop_design strangers[] = {
    {"soap", draw_packet, 0x58c4c4, 0x10343c, "SOAP", "with sea salt", 160, 150},
    {"nails", draw_packet, 0x3a3a3a, 0xff8c1a, "NAILS", "500 x 40 mm", 165, 190},
    {"lime", draw_ball, 0x86b818, 0xc6e85a, .width = 120},
};

_Static_assert(FV_PROPS_PER_SCENE + FV_COUNT(strangers) == (size_t)COLUMNS * ROWS,
               "one thing to a cell");

const char *fv_prop_name(size_t prop) {
    return props[prop].name;
}

static fv_status paint_prop(const prop_design *design, fv_placement place, fv_image *picture,
                            fv_error *err) {
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    design->draw(design, &sketch);
    return fv_sketch_paint(&sketch, &place, picture, err);
}

static fv_status paint_table(int width, int height, size_t clutter, fv_random *random,
                             fv_image *picture, fv_error *err) {
    static const uint32_t drab[] = {0x8a7b66, 0x6b7078, 0xb8ab94, 0x55504a, 0xefece4, 0x7d8471};
    const float largest_shape = 130;
    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    fv_box table = {0, 0, (float)width, (float)height};
    fill(&sketch, FV_SHAPE_BOX, table, table_colour);
    for (size_t i = 0; i < clutter; i++)
        scatter(&sketch, random, table, i < clutter / 2 ? largest_shape : largest_shape / 3,
                drab[i % FV_COUNT(drab)]);
    FV_TRY(fv_image_create(width, height, 3, picture, err));
    return fv_sketch_paint(&sketch, NULL, picture, err);
}

/* Adds a camera's noise, or frees the picture if painting it failed. */
static fv_status develop(fv_status painted, fv_random *random, fv_image *picture) {
    if (painted != FV_OK) fv_image_free(picture);
    for (size_t i = 0; i < 3 * fv_image_area(picture); i++) {
        int value = picture->pixels[i] + (int)fv_random_below(random, 2 * GRAIN + 1) - GRAIN;
        picture->pixels[i] = (uint8_t)FV_CLAMP(value, 0, UINT8_MAX);
    }
    return painted;
}

fv_status fv_prop_portrait(size_t prop, size_t view, fv_image *picture, fv_error *err) {
    static const fv_placement poses[FV_PROP_VIEWS] = {{200, 200, 1.25f, 0},
                                                      {190, 210, 1.05f, 0.2f}};
    *picture = (fv_image){0};
    fv_random random = fv_random_seeded(prop, view);
    fv_status status = paint_table(PORTRAIT_SIDE, PORTRAIT_SIDE, 0, &random, picture, err);
    if (status == FV_OK) status = paint_prop(&props[prop], poses[view], picture, err);
    return develop(status, &random, picture);
}

static fv_placement place_in_cell(size_t cell, fv_random *random) {
    const float stray = 25, turn = 0.45f;
    size_t column = cell % COLUMNS, row = cell / COLUMNS;
    fv_placement place;
    place.x = ((float)column + 0.5f) * CELL + fv_random_uniform(random, -stray, stray);
    place.y = ((float)row + 0.5f) * CELL + fv_random_uniform(random, -stray, stray);
    place.scale = fv_random_uniform(random, 0.75f, 1);
    place.angle = fv_random_uniform(random, -turn, turn);
    return place;
}

fv_status fv_prop_scene(uint64_t seed, size_t scene, fv_image *picture,
                        fv_placed_prop placed[FV_PROPS_PER_SCENE], fv_error *err) {
    *picture = (fv_image){0};
    fv_random random = fv_random_seeded(seed, scene);
    fv_status status =
        paint_table(COLUMNS * CELL, ROWS * CELL, CLUTTER_SHAPES, &random, picture, err);
    /* Taught things and strangers take the cells by turns, from a random first one. */
    size_t cells = (size_t)COLUMNS * ROWS, first = fv_random_below(&random, cells);
    for (size_t i = 0; i < cells && status == FV_OK; i++) {
        fv_placement place = place_in_cell((first + i) % cells, &random);
        size_t prop = (scene + i) % FV_PROP_COUNT;
        if (i % 2 == 0) placed[i / 2] = (fv_placed_prop){prop, place.x, place.y};
        status = paint_prop(i % 2 ? &strangers[i / 2] : &props[prop], place, picture, err);
    }
    return develop(status, &random, picture);
}
