/* Drawn frames of a room in which things are shown, and whole showings made of them. */
#pragma once

#include <fovea/video.h>

enum { STAGE_WIDTH = 240, STAGE_HEIGHT = 180, STAGE_FPS = 15, STAGE_SHOWING_FRAMES = 30 };

/** A patterned tin. Each `kind` from 1 to 5 has its own colours, and 5 is pale; 0 is no tin at all.
 */
typedef struct {
    int kind;
    float x, y, width, height;
    float angle; /**< In the picture's plane. */
    float turn;  /**< Round its own axis, in widths. */
    bool held;   /**< A hand grips it from the right, at the end of a sleeve. */
} stage_tin;

typedef struct {
    stage_tin tins[2];
    fv_box screen;  /**< A grey board in front of everything. */
    float walker_x; /**< Where a person stands, unless it is 0. */
    float pan;      /**< How far the room has slid to the left. */
    float dimming;  /**< The share of the light that is gone. */
    float warmth;   /**< The same for blue alone; green loses half as much. */
} stage;

/** The picture lasts until the next call. */
const fv_image *stage_draw(const stage *scene);

fv_box stage_box(stage_tin tin);
bool stage_is_skin(const uint8_t *pixel);

/** Frame `step` of a showing: in from below, to and fro while turning, and out again. */
stage_tin stage_showing(int kind, int step);

/** Writes a video of a few empty frames and a showing for each digit of `kinds`. */
void stage_film(const char *path, const char *kinds);

/** Writes a video of the frames that `direct` sets up. */
void stage_film_with(const char *path, int frames, stage (*direct)(int frame));

enum { STAGE_PAUSE_FRAMES = 6, STAGE_ACT_FRAMES = STAGE_PAUSE_FRAMES + STAGE_SHOWING_FRAMES };

/** Frame `frame` of what stage_film writes. */
stage stage_act(const char *kinds, int frame);
