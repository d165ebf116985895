#include "robot/sim/paint.h"

#include "base/error.h"
#include "base/maths.h"
#include "image/image.h"
#include "robot/space.h"

enum { SMALL_SIDE = 256, LARGE_SIDE = 512, LATTICE = 64 };

static const fv_point3 white = {1, 1, 1}, ink = {0.07f, 0.07f, 0.09f};

/* Positions and sizes on a canvas run from 0 to 1. */
typedef struct {
    fv_image *picture;
    fv_random random;
} canvas;

static float between(canvas *c, float low, float high) {
    return fv_random_uniform(&c->random, low, high);
}

fv_point3 fv_random_colour(fv_random *random, float saturation, float brightness) {
    float hue = fv_random_uniform(random, 0, 6), channels[3];
    for (int i = 0; i < 3; i++) {
        float away = fabsf(remainderf(hue - 2 * (float)i, 6));
        channels[i] = brightness * (1 - saturation * FV_CLAMP(away - 1, 0, 1));
    }
    return (fv_point3){channels[0], channels[1], channels[2]};
}

static void blend(uint8_t *pixel, fv_point3 colour, float cover) {
    const float channels[] = {colour.x, colour.y, colour.z};
    for (int i = 0; i < 3; i++) {
        float old = pixel[i];
        pixel[i] = (uint8_t)(old + (255 * FV_MIN(channels[i], 1) - old) * cover + 0.5f);
    }
}

/* A turned rectangle with round corners, which also serves as a disc and as a pen stroke. */
typedef struct {
    float x, y, half_width, half_height, turn, rounding;
} patch;

static void fill(canvas *c, patch shape, fv_point3 colour) {
    int side = c->picture->width;
    float scale = (float)side, along_x = cosf(shape.turn), along_y = sinf(shape.turn);
    float reach_x = fabsf(along_x) * shape.half_width + fabsf(along_y) * shape.half_height;
    float reach_y = fabsf(along_y) * shape.half_width + fabsf(along_x) * shape.half_height;
    int left = (int)((shape.x - reach_x) * scale) - 1, right = (int)((shape.x + reach_x) * scale);
    int top = (int)((shape.y - reach_y) * scale) - 1, bottom = (int)((shape.y + reach_y) * scale);
    for (int y = FV_MAX(top, 0); y <= FV_MIN(bottom + 1, side - 1); y++)
        for (int x = FV_MAX(left, 0); x <= FV_MIN(right + 1, side - 1); x++) {
            float dx = ((float)x + 0.5f) / scale - shape.x,
                  dy = ((float)y + 0.5f) / scale - shape.y;
            float u = fabsf(dx * along_x + dy * along_y) - shape.half_width + shape.rounding;
            float v = fabsf(dy * along_x - dx * along_y) - shape.half_height + shape.rounding;
            float outside = u > 0 && v > 0 ? sqrtf(u * u + v * v) : FV_MAX(u, v);
            float cover = 0.5f - (outside - shape.rounding) * scale;
            if (cover > 0) blend(fv_image_row(c->picture, y) + 3 * x, colour, FV_MIN(cover, 1));
        }
}

static void fill_band(canvas *c, float top, float bottom, fv_point3 colour) {
    fill(c, (patch){0.5f, (top + bottom) / 2, 1, (bottom - top) / 2, 0, 0}, colour);
}

/* Darkens by smooth noise with so many blotches across and down, each at most LATTICE. */
static void mottle(canvas *c, int across, int down, float strength) {
    float lattice[LATTICE][LATTICE];
    for (int y = 0; y < down; y++)
        for (int x = 0; x < across; x++) lattice[y][x] = 1 - between(c, 0, strength);
    int side = c->picture->width;
    for (int y = 0; y < side; y++) {
        float row[LATTICE + 1], lower = (float)(y * down % side) / (float)side;
        int above = y * down / side, below = (above + 1) % down;
        for (int x = 0; x <= across; x++)
            row[x] = lattice[above][x % across] * (1 - lower) + lattice[below][x % across] * lower;
        uint8_t *pixel = fv_image_row(c->picture, y);
        for (int x = 0; x < side; x++) {
            float place = (float)(x * across) / (float)side;
            int left = (int)place;
            float gain = row[left] + (row[left + 1] - row[left]) * (place - (float)left);
            for (int i = 0; i < 3; i++, pixel++) *pixel = (uint8_t)((float)*pixel * gain + 0.5f);
        }
    }
}

static void paint_floor(canvas *c) {
    enum { BOARDS = 14 };
    const float width = 1.0f / BOARDS, gap = 0.0012f;
    fv_point3 wood = {between(c, 0.66f, 0.8f), between(c, 0.54f, 0.6f), between(c, 0.36f, 0.46f)};
    fv_point3 crack = fv_scale3(wood, 0.62f);
    for (int i = 0; i < BOARDS; i++) {
        float top = (float)i * width, middle = top + width / 2, joint = between(c, 0.02f, 0.48f);
        fill_band(c, top, top + width, fv_scale3(wood, between(c, 0.88f, 1.06f)));
        fill(c, (patch){joint + 0.25f, middle, 0.25f, width / 2, 0, 0},
             fv_scale3(wood, between(c, 0.88f, 1.06f)));
        fill(c, (patch){joint, middle, gap, width / 2, 0, 0}, crack);
        fill(c, (patch){joint + 0.5f, middle, gap, width / 2, 0, 0}, crack);
        fill_band(c, top, top + 2 * gap, crack);
    }
    mottle(c, 9, LATTICE, 0.12f);
    mottle(c, 47, LATTICE, 0.08f);
}

static void paint_wall(canvas *c) {
    const float skirting = 0.04f;
    fv_point3 paper = fv_random_colour(&c->random, between(c, 0.06f, 0.16f), 0.93f);
    fill_band(c, -1, 2, paper);
    mottle(c, 11, 11, 0.04f);
    mottle(c, LATTICE, LATTICE, 0.07f);
    fill_band(c, 1 - skirting, 1, fv_scale3(white, 0.95f));
    fill_band(c, 1 - skirting - 0.003f, 1 - skirting, fv_scale3(paper, 0.7f));
}

/* A letter of no alphabet: a few strokes between the points of a 3 by 3 lattice. */
static void paint_letter(canvas *c, float left, float top, float height, fv_point3 colour) {
    float pen = height * 0.09f, step_x = height * 0.27f, step_y = height / 2;
    size_t from = fv_random_below(&c->random, 3);
    for (int stroke = 0; stroke < 4; stroke++) {
        size_t to = stroke ? fv_random_below(&c->random, 9) : 6 + fv_random_below(&c->random, 3);
        size_t from_row = from / 3, to_row = to / 3;
        float x = left + (float)(from % 3) * step_x, y = top + (float)from_row * step_y;
        float dx = left + (float)(to % 3) * step_x - x, dy = top + (float)to_row * step_y - y;
        fill(c, (patch){x + dx / 2, y + dy / 2, hypotf(dx, dy) / 2 + pen, pen, atan2f(dy, dx), pen},
             colour);
        from = to;
    }
}

static void paint_line(canvas *c, float top, float height) {
    bool dark = fv_random_below(&c->random, 2);
    fv_point3 colour = dark ? ink : white;
    float left = between(c, 0.04f, 0.25f), right = between(c, 0.75f, 0.96f), pitch = height * 0.82f;
    int letters = (int)((right - left) / pitch);
    float half = (float)letters * pitch / 2;
    fill(c,
         (patch){left + half - height / 8, top + height / 2, half + height / 4, height * 0.75f, 0,
                 height / 3},
         fv_random_colour(&c->random, dark ? 0.35f : 0.9f, dark ? 1 : 0.5f));
    for (int i = 0; i < letters; i++)
        if (fv_random_below(&c->random, 7))
            paint_letter(c, left + (float)i * pitch, top, height, colour);
}

static void paint_label(canvas *c, fv_point3 ground) {
    enum { SHAPES = 26, LINES = 4 };
    fv_point3 inks[] = {fv_random_colour(&c->random, 0.85f, 0.95f), fv_scale3(ground, 0.45f),
                        fv_random_colour(&c->random, 0.6f, 0.6f), white};
    fill_band(c, -1, 2, ground);
    for (int i = 0; i < SHAPES; i++) {
        float size = between(c, 0.015f, i < 5 ? 0.16f : 0.05f), slim = between(c, 0.3f, 1);
        patch shape = {.half_width = size, .half_height = size * slim};
        shape.x = between(c, 0.05f, 0.95f);
        shape.y = between(c, 0.05f, 0.95f);
        shape.turn = between(c, 0, FV_PI);
        shape.rounding = i % 2 ? shape.half_height : 0;
        fill(c, shape, inks[fv_random_below(&c->random, FV_COUNT(inks))]);
    }
    for (int i = 0; i < LINES; i++) {
        float top = 0.1f + 0.22f * (float)i + between(c, 0, 0.06f);
        paint_line(c, top, i ? between(c, 0.03f, 0.06f) : between(c, 0.08f, 0.11f));
    }
}

fv_status fv_paint_picture(fv_paint paint, uint64_t seed, fv_point3 colour, fv_image *picture,
                           fv_error *err) {
    int side = paint == FV_PAINT_GRAIN || paint == FV_PAINT_WOOD ? SMALL_SIDE : LARGE_SIDE;
    FV_TRY(fv_image_create(side, side, 3, picture, err));
    canvas c = {picture, fv_random_seeded(seed, paint)};
    if (paint == FV_PAINT_FLOOR) {
        paint_floor(&c);
    } else if (paint == FV_PAINT_WALL) {
        paint_wall(&c);
    } else if (paint == FV_PAINT_LABEL) {
        paint_label(&c, colour);
    } else {
        fill_band(&c, -1, 2, white);
        mottle(&c, paint == FV_PAINT_WOOD ? 5 : 13, paint == FV_PAINT_WOOD ? LATTICE : 13,
               paint == FV_PAINT_WOOD ? 0.2f : 0.04f);
        mottle(&c, paint == FV_PAINT_WOOD ? 23 : LATTICE, LATTICE, 0.06f);
    }
    return FV_OK;
}
