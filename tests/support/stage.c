#include "support/stage.h"

#include "base/maths.h"
#include "base/random.h"
#include "support/check.h"

#include <string.h>

typedef struct {
    uint8_t rgb[3];
} paint;

static const paint SKIN = {{205, 150, 125}}, SLEEVE = {{30, 40, 90}}, BOARD = {{120, 120, 120}};
static const paint HAIR = {{20, 20, 20}};
static const paint TIN_PAINTS[][3] = {
    {{{230, 20, 40}}, {{250, 250, 250}}, {{110, 0, 60}}},
    {{{10, 170, 40}}, {{240, 240, 20}}, {{0, 50, 10}}},
    {{{20, 60, 240}}, {{20, 230, 240}}, {{0, 0, 30}}},
    {{{210, 20, 220}}, {{15, 15, 15}}, {{255, 190, 255}}},
    {{{240, 240, 240}}, {{205, 205, 205}}, {{225, 225, 225}}},
};

static size_t scatter(int seed, float x, float y, size_t count) {
    fv_random random = fv_random_seeded((uint64_t)seed, (uint64_t)(lrintf(x) * 1000 + lrintf(y)));
    return fv_random_below(&random, count);
}

static paint room_at(float x, float y) {
    uint8_t level = (uint8_t)(70 + scatter(0, x / 13, y / 11, 90));
    return (paint){{level, (uint8_t)(level + 8), (uint8_t)(level + 14)}};
}

static bool near_line(float x, float y, const float ends[4], float radius) {
    float dx = ends[2] - ends[0], dy = ends[3] - ends[1];
    float along = ((x - ends[0]) * dx + (y - ends[1]) * dy) / (dx * dx + dy * dy);
    along = FV_CLAMP(along, 0, 1);
    return fv_square(x - ends[0] - along * dx) + fv_square(y - ends[1] - along * dy) <
           radius * radius;
}

static void paint_tin(const stage_tin *tin, float x, float y, paint *seen) {
    x -= tin->x;
    y -= tin->y;
    if (tin->kind && fabsf(x) + fabsf(y) < tin->width + tin->height) {
        float u = (x * cosf(tin->angle) + y * sinf(tin->angle)) / tin->width;
        float v = (y * cosf(tin->angle) - x * sinf(tin->angle)) / tin->height;
        if (fabsf(u) < 0.5f && fabsf(v) < 0.5f)
            *seen = TIN_PAINTS[tin->kind - 1][scatter(tin->kind, (u + tin->turn) * 6, v * 8, 3)];
    }
    x -= tin->width / 2;
    if (!tin->held || x < -20) return;
    if (near_line(x, y, (float[]){6, 4, 34, 34}, 13)) *seen = SKIN;
    if (near_line(x, y, (float[]){44, 44, 240, 240}, 17)) *seen = SLEEVE;
}

static void paint_walker(float x, float y, paint *seen) {
    if (near_line(x, y, (float[]){0, 85, 0, 200}, 24)) *seen = SLEEVE;
    if (near_line(x, y, (float[]){0, 22, 0, 30}, 16)) *seen = HAIR;
    if (near_line(x, y, (float[]){2, 42, 2, 52}, 14)) *seen = SKIN;
}

const fv_image *stage_draw(const stage *scene) {
    static uint8_t pixels[STAGE_HEIGHT][STAGE_WIDTH][3];
    static const fv_image picture = {pixels[0][0], STAGE_WIDTH, STAGE_HEIGHT, 3, sizeof *pixels};
    const fv_box *screen = &scene->screen;
    for (int row = 0; row < STAGE_HEIGHT; row++)
        for (int column = 0; column < STAGE_WIDTH; column++) {
            float x = (float)column + 0.5f, y = (float)row + 0.5f;
            paint seen = room_at(x + scene->pan, y);
            for (size_t i = 0; i < FV_COUNT(scene->tins); i++)
                paint_tin(&scene->tins[i], x, y, &seen);
            if (scene->walker_x != 0) paint_walker(x - scene->walker_x, y, &seen);
            if (x > screen->x && x < screen->x + screen->w && y > screen->y &&
                y < screen->y + screen->h)
                seen = BOARD;
            for (int c = 0; c < 3; c++)
                pixels[row][column][c] = (uint8_t)((float)seen.rgb[c] * (1 - scene->dimming) *
                                                   (1 - scene->warmth * (float)c / 2));
        }
    return &picture;
}

fv_box stage_box(stage_tin tin) {
    return (fv_box){tin.x - tin.width / 2, tin.y - tin.height / 2, tin.width, tin.height};
}

bool stage_is_skin(const uint8_t *pixel) {
    return memcmp(pixel, SKIN.rgb, sizeof SKIN.rgb) == 0;
}

stage_tin stage_showing(int kind, int step) {
    const float travel_frames = 4;
    float time = (float)step;
    float away = fmaxf(1 - fminf(time, STAGE_SHOWING_FRAMES - 1 - time) / travel_frames, 0);
    return (stage_tin){.kind = kind,
                       .x = 105 + 24 * sinf(time / 3),
                       .y = 80 + 10 * cosf(time / 4) + 150 * away * away,
                       .width = 48,
                       .height = 64,
                       .turn = time / STAGE_SHOWING_FRAMES,
                       .held = true};
}

stage stage_act(const char *kinds, int frame) {
    int act = frame / STAGE_ACT_FRAMES, step = frame % STAGE_ACT_FRAMES - STAGE_PAUSE_FRAMES;
    if (step < 0 || act >= (int)strlen(kinds)) return (stage){0};
    return (stage){.tins = {stage_showing(kinds[act] - '0', step)}};
}

void stage_film_with(const char *path, int frames, stage (*direct)(int frame)) {
    fv_video_writer *writer;
    assert_ok(fv_video_writer_create(path, STAGE_FPS, &writer, &test_error));
    for (int i = 0; i < frames; i++) {
        stage scene = direct(i);
        fv_video_frame frame = {*stage_draw(&scene), i, (double)i / STAGE_FPS};
        assert_ok(fv_video_write(writer, &frame, &test_error));
    }
    assert_ok(fv_video_writer_close(writer, &test_error));
}

static const char *filmed_kinds;

static stage direct_acts(int frame) {
    return stage_act(filmed_kinds, frame);
}

void stage_film(const char *path, const char *kinds) {
    filmed_kinds = kinds;
    stage_film_with(path, (int)strlen(kinds) * STAGE_ACT_FRAMES + STAGE_PAUSE_FRAMES, direct_acts);
}
