/* The triangles of furniture, objects and people. */
#include "robot/sim/mesh_file.h"
#include "robot/sim/solid.h"

static const fv_point3 white = {1, 1, 1}, origin = {0};
static const float sheen = 0.12f;

#define LATHE(solid, rings, foot, size) fv_solid_lathe(solid, rings, FV_COUNT(rings), foot, size)

static const fv_ring can[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
static const fv_ring bottle[] = {{0, 0},         {1, 0},         {1, 0.62f},
                                 {0.85f, 0.72f}, {0.42f, 0.83f}, {0.36f, 0.9f}};
static const fv_ring cap[] = {{0.36f, 0.9f}, {0.44f, 0.9f}, {0.44f, 1}, {0, 1}};
static const fv_ring cup[] = {{0, 0}, {0.8f, 0}, {1, 1}, {0.92f, 1}, {0.74f, 0.1f}, {0, 0.1f}};
static const fv_ring bowl[] = {{0, 0},     {0.45f, 0},    {0.75f, 0.25f}, {0.93f, 0.6f}, {1, 1},
                               {0.94f, 1}, {0.86f, 0.6f}, {0.68f, 0.3f},  {0, 0.12f}};
static const fv_ring dome[] = {{1, 0}, {0.97f, 0.35f}, {0.83f, 0.68f}, {0.5f, 0.92f}, {0, 1}};

static void add_ball(fv_solid *solid, fv_point3 foot, fv_point3 size) {
    enum { BANDS = 14 };
    fv_ring rings[BANDS + 1];
    for (int i = 0; i <= BANDS; i++) {
        float angle = FV_PI * (float)i / BANDS;
        rings[i] = (fv_ring){sinf(angle), (1 - cosf(angle)) / 2};
    }
    LATHE(solid, rings, foot, size);
}

static void cover_plain(fv_solid *solid, fv_point3 colour, float gloss) {
    int grain = fv_solid_paint(solid, FV_PAINT_GRAIN, 0, white);
    fv_solid_cover(solid, (fv_surface){grain, colour, gloss});
}

static void add_table(fv_solid *solid, fv_point3 low, fv_point3 high) {
    float leg = fminf(0.05f, fminf(high.x, high.y)), under = fmaxf(high.z - 0.04f, high.z / 2);
    fv_solid_box(solid, (fv_point3){low.x, low.y, under}, high, false);
    for (int i = 0; i < 4; i++) {
        float x = i & 1 ? high.x - 1.5f * leg : low.x + leg / 2;
        float y = i & 2 ? high.y - 1.5f * leg : low.y + leg / 2;
        fv_solid_box(solid, (fv_point3){x, y, 0}, (fv_point3){x + leg, y + leg, under}, false);
    }
}

size_t fv_shelf_boards(float height, float tops[FV_MAX_BOARDS]) {
    const float plinth = fminf(0.08f, height / 2), spacing = 0.42f;
    int gaps = FV_CLAMP(fv_round((height - plinth) / spacing), 1, FV_MAX_BOARDS - 1);
    for (int i = 0; i <= gaps; i++) tops[i] = plinth + (height - plinth) * (float)i / (float)gaps;
    return (size_t)gaps + 1;
}

static void add_shelf(fv_solid *solid, fv_point3 low, fv_point3 high) {
    float left = low.x + FV_BOARD, right = high.x - FV_BOARD, back = high.y - FV_BOARD;
    fv_solid_box(solid, low, (fv_point3){left, high.y, high.z}, false);
    fv_solid_box(solid, (fv_point3){right, low.y, 0}, high, false);
    fv_solid_box(solid, (fv_point3){left, back, 0}, (fv_point3){right, high.y, high.z}, false);
    float tops[FV_MAX_BOARDS] = {0};
    size_t count = fv_shelf_boards(high.z, tops);
    for (size_t i = 0; i < count; i++)
        fv_solid_box(solid, (fv_point3){left, low.y, i ? tops[i] - FV_BOARD : 0},
                     (fv_point3){right, back, tops[i]}, false);
}

/* A stairwell: its sides, and steps that go down along x. */
static void add_drop(fv_solid *solid, fv_point3 low, fv_point3 high) {
    const float lining = 0.02f, below_floor = -0.001f, rise = 0.18f;
    int steps = FV_CLAMP(fv_round(high.z / rise), 1, 32);
    float bottom = -high.z - lining, tread = (high.x - low.x) / (float)steps;
    for (int i = 0; i < steps; i++) {
        float x = low.x + (float)i * tread, top = -high.z * (float)(i + 1) / (float)steps;
        fv_solid_box(solid, (fv_point3){x, low.y, bottom}, (fv_point3){x + tread, high.y, top},
                     false);
    }
    const float walls[][4] = {{low.x - lining, low.y, low.x, high.y},
                              {high.x, low.y, high.x + lining, high.y},
                              {low.x, low.y - lining, high.x, low.y},
                              {low.x, high.y, high.x, high.y + lining}};
    for (size_t i = 0; i < FV_COUNT(walls); i++)
        fv_solid_box(solid, (fv_point3){walls[i][0], walls[i][1], bottom},
                     (fv_point3){walls[i][2], walls[i][3], below_floor}, false);
}

/* `size` holds the handle too. */
static void add_cup(fv_solid *solid, fv_point3 size) {
    float body = fminf(size.y, 0.8f * size.x), rim = body - size.x / 2, end = size.x / 2;
    float bar = size.z / 10, half = size.y / 14, start = rim - body / 12;
    LATHE(solid, cup, ((fv_point3){rim - body / 2, 0, 0}), ((fv_point3){body, size.y, size.z}));
    fv_solid_box(solid, (fv_point3){start, -half, 2 * bar}, (fv_point3){end, half, 3 * bar}, false);
    fv_solid_box(solid, (fv_point3){rim - body / 30, -half, 8 * bar},
                 (fv_point3){end, half, 9 * bar}, false);
    fv_solid_box(solid, (fv_point3){end - bar, -half, 3 * bar}, (fv_point3){end, half, 8 * bar},
                 false);
}

static void add_shoe(fv_solid *solid, fv_point3 size) {
    static const fv_ring collar[] = {{1, 0}, {1, 0.5f}, {0.86f, 1}, {0.74f, 1}, {0, 0.55f}};
    float sole = size.z / 6;
    LATHE(solid, dome, ((fv_point3){0, 0, sole}),
          ((fv_point3){0.97f * size.x, 0.95f * size.y, 0.58f * size.z}));
    LATHE(solid, collar, ((fv_point3){-0.2f * size.x, 0, sole}),
          ((fv_point3){0.5f * size.x, 0.76f * size.y, size.z - sole}));
    cover_plain(solid, fv_scale3(white, 0.9f), 0);
    LATHE(solid, can, origin, ((fv_point3){size.x, size.y, sole}));
}

static void add_shape(fv_solid *solid, const fv_thing *thing) {
    fv_point3 size = thing->size;
    fv_point3 low = {-size.x / 2, -size.y / 2, 0}, high = {size.x / 2, size.y / 2, size.z};
    switch (thing->shape) {
    case FV_FORM_TABLE:
        add_table(solid, low, high);
        break;
    case FV_FORM_SHELF:
        add_shelf(solid, low, high);
        break;
    case FV_FORM_DROP:
        add_drop(solid, low, high);
        break;
    case FV_FORM_BALL:
        add_ball(solid, origin, size);
        break;
    case FV_FORM_CUP:
        add_cup(solid, size);
        break;
    case FV_FORM_BOWL:
        LATHE(solid, bowl, origin, size);
        break;
    case FV_FORM_SHOE:
        add_shoe(solid, size);
        break;
    case FV_FORM_CAN:
        LATHE(solid, can, origin, size);
        break;
    case FV_FORM_BOTTLE:
        LATHE(solid, bottle, origin, size);
        cover_plain(solid, fv_scale3(thing->colour, 0.6f), sheen);
        LATHE(solid, cap, origin, size);
        break;
    default:
        fv_solid_box(solid, low, high, thing->print != 0);
    }
}

void fv_solid_thing(fv_solid *solid, const fv_thing *thing) {
    const float furniture_size = 0.5f;
    solid->frame = fv_pose3_lifted(thing->pose, thing->shape == FV_FORM_DROP ? 0 : thing->above);
    if (thing->shape == FV_FORM_MESH) {
        fv_solid_mesh_file(solid, thing->mesh, thing->z_up);
        return;
    }
    if (thing->print) {
        int label = fv_solid_paint(solid, FV_PAINT_LABEL, thing->print, thing->colour);
        fv_solid_cover(solid, (fv_surface){label, white, sheen / 2});
    } else if (thing->shape <= FV_FORM_DROP && fv_length3(thing->size) > furniture_size) {
        int wood = fv_solid_paint(solid, FV_PAINT_WOOD, 0, white);
        fv_solid_cover(solid, (fv_surface){wood, thing->colour, 0});
    } else {
        cover_plain(solid, thing->colour, sheen);
    }
    add_shape(solid, thing);
}

void fv_solid_person(fv_solid *solid, fv_random *random) {
    static const fv_ring legs[] = {{0, 0}, {0.86f, 0}, {0.9f, 0.5f}, {1, 1}};
    static const fv_ring body[] = {{1, 0}, {1, 0.75f}, {0.8f, 0.94f}, {0.25f, 1}};
    const float hips = 0.85f, shoulders = 1.47f, width = 2 * FV_PERSON_RADIUS;
    cover_plain(solid, fv_random_colour(random, 0.4f, 0.3f), 0);
    LATHE(solid, legs, origin, ((fv_point3){width, width, hips}));
    cover_plain(solid, fv_random_colour(random, 0.6f, 0.75f), 0);
    LATHE(solid, body, ((fv_point3){0, 0, hips}), ((fv_point3){width, width, shoulders - hips}));
    cover_plain(solid,
                fv_scale3((fv_point3){1, 0.78f, 0.64f}, fv_random_uniform(random, 0.4f, 0.95f)), 0);
    add_ball(solid, (fv_point3){0, 0, shoulders - 0.02f}, (fv_point3){0.19f, 0.19f, 0.25f});
}
