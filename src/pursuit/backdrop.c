#include "pursuit/backdrop.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/quantile.h"
#include "image/mask.h"
#include "pursuit/history.h"

#include <string.h>

enum {
    PROBES_PER_SIDE = 16,
    PROBES = PROBES_PER_SIDE * PROBES_PER_SIDE,
    TILES_PER_SIDE = 10,
    MAJORITY = 5, /* Of 3 by 3 pixels. */
    /* The background changes slowly, so each frame renews the slopes of one row in so many. */
    SLOPE_TURNS = 8,
};

/* In levels: the least difference that counts, and the range in which exposure can be measured. */
static const float LEAST_THRESHOLD = 16, DARK = 16, CLIPPED = 245;
/* Times the lower quartile of the differences, which is 0.32 standard deviations. */
static const float NOISE_MULTIPLE = 12;
/* The share of the background that may be brighter than white, by noise or a small lamp. */
static const float STRAY_SHARE = 0.001f;
/* A tile has texture, or has moved, if this share of its pixels has. */
static const float TILE_SHARE = 0.04f;
/* The camera moves if these shares of all tiles, and of those with texture, do. */
static const float MOVING_SHARE_OF_ALL = 0.3f, MOVING_SHARE_OF_TEXTURED = 0.75f;
/* Less is needed to stay moving than to start. */
static const float STILL_MOVING = 0.7f;

static size_t group_count(const fv_backdrop *backdrop) {
    return (size_t)backdrop->groups_per_row * (size_t)backdrop->flags.height;
}

static fv_backdrop_group *group_at(const fv_backdrop *backdrop, int x, int y) {
    return &backdrop->groups[y * backdrop->groups_per_row + x / FV_BACKDROP_GROUP];
}

static fv_status allocate(fv_backdrop *backdrop, const fv_image *picture, fv_error *err) {
    backdrop->groups_per_row = (picture->width + FV_BACKDROP_GROUP - 1) / FV_BACKDROP_GROUP;
    fv_image_free(&backdrop->flags);
    FV_TRY(fv_image_create(backdrop->groups_per_row * FV_BACKDROP_GROUP, picture->height, 1,
                           &backdrop->flags, err));
    backdrop->flags.width = picture->width;
    backdrop->groups = fv_alloc_zero(group_count(backdrop), sizeof *backdrop->groups);
    return backdrop->groups ? FV_OK : fv_out_of_memory(err);
}

static void load_picture(fv_backdrop *backdrop, const fv_image *picture, fv_box kept) {
    const fv_backdrop_kernels *kernels = FV_KERNELS(fv_backdrop_kernels);
    for (int y = 0; y < picture->height; y++) {
        bool row_kept = (float)y >= kept.y && (float)y < kept.y + kept.h;
        kernels->load(fv_image_row(picture, y), picture->width, kept.x,
                      row_kept ? kept.x + kept.w : kept.x, group_at(backdrop, 0, y));
    }
}

static void forget_background(fv_backdrop *backdrop) {
    for (size_t i = 0; i < group_count(backdrop); i++) {
        fv_backdrop_group *group = &backdrop->groups[i];
        memcpy(group->background, group->now, sizeof group->now);
        memset(group->covering, 0, sizeof group->covering);
        memset(group->proven, 0, sizeof group->proven);
    }
}

static void begin(fv_backdrop *backdrop) {
    forget_background(backdrop);
    for (size_t i = 0; i < group_count(backdrop); i++) {
        fv_backdrop_group *group = &backdrop->groups[i];
        memcpy(group->settled, group->now, sizeof group->now);
        for (int k = 0; k < FV_BACKDROP_GROUP; k++) group->still[k] = FV_MOTION_SECONDS;
    }
}

float fv_backdrop_colour(const fv_backdrop *backdrop, int x, int y, int channel) {
    return group_at(backdrop, x, y)->background[channel][x % FV_BACKDROP_GROUP];
}

void fv_backdrop_absorb(fv_backdrop *backdrop, int x, int y) {
    fv_backdrop_group *group = group_at(backdrop, x, y);
    int lane = x % FV_BACKDROP_GROUP;
    for (int c = 0; c < 3; c++) {
        group->covered[c][lane] = group->background[c][lane];
        group->background[c][lane] = group->now[c][lane];
    }
    group->covering[lane] = group->proven[lane];
    fv_image_row(&backdrop->flags, y)[x] &= (uint8_t) ~(FV_PIXEL_FOREGROUND | FV_PIXEL_SHADOW);
}

static float green_behind(const fv_backdrop *backdrop, int x, int y) {
    return fv_backdrop_colour(backdrop, x, y, 1);
}

static void measure_slopes(fv_backdrop *backdrop, int first_row, int row_step) {
    for (int y = 1 + first_row; y < backdrop->flags.height - 1; y += row_step)
        for (int x = 1; x < backdrop->flags.width - 1; x++) {
            float across = green_behind(backdrop, x + 1, y) - green_behind(backdrop, x - 1, y);
            float down = green_behind(backdrop, x, y + 1) - green_behind(backdrop, x, y - 1);
            group_at(backdrop, x, y)->slope[x % FV_BACKDROP_GROUP] =
                (fabsf(across) + fabsf(down)) / 2;
        }
}

/* The white patch of Land's retinex, with a quantile in place of the maximum. */
void fv_backdrop_white(const fv_backdrop *backdrop, float white[3]) {
    int counts[3][UINT8_MAX + 1] = {0};
    for (int y = 0; y < backdrop->flags.height; y++)
        for (int x = 0; x < backdrop->flags.width; x++) {
            float rgb[3];
            for (int c = 0; c < 3; c++) rgb[c] = fv_backdrop_colour(backdrop, x, y, c);
            if (FV_MAX(rgb[0], FV_MAX(rgb[1], rgb[2])) > CLIPPED) continue;
            for (int c = 0; c < 3; c++) counts[c][(int)FV_MAX(rgb[c], 0)]++;
        }
    int strays = (int)(STRAY_SHARE * (float)fv_image_area(&backdrop->flags));
    for (int c = 0; c < 3; c++) {
        int level = UINT8_MAX;
        for (int brighter = 0; level > 0; level--) {
            brighter += counts[c][level];
            if (brighter > strays) break;
        }
        white[c] = (float)level;
    }
}

static float quantile(float *values, size_t count, float share, float otherwise) {
    return count > PROBES / 8 ? fv_quantile(values, count, share) : otherwise;
}

/* The exposure and the noise, from a few pixels of which most show the background. */
static fv_backdrop_step probe(const fv_backdrop *backdrop, float seconds) {
    fv_backdrop_step step = {.seconds = seconds};
    float noise = 0;
    for (int c = 0; c < 3; c++) {
        float ratios[PROBES], levels[PROBES], misses[PROBES];
        size_t count = 0;
        for (int i = 0; i < PROBES; i++) {
            int x = (2 * (i % PROBES_PER_SIDE) + 1) * backdrop->flags.width / (2 * PROBES_PER_SIDE);
            int y =
                (2 * (i / PROBES_PER_SIDE) + 1) * backdrop->flags.height / (2 * PROBES_PER_SIDE);
            const fv_backdrop_group *group = group_at(backdrop, x, y);
            float now = group->now[c][x % FV_BACKDROP_GROUP];
            float before = group->background[c][x % FV_BACKDROP_GROUP];
            if (FV_MIN(now, before) < DARK || FV_MAX(now, before) > CLIPPED) continue;
            levels[count] = before;
            misses[count] = now;
            ratios[count++] = now / before;
        }
        step.gain[c] = quantile(ratios, count, 0.5f, 1);
        for (size_t i = 0; i < count; i++) misses[i] = fabsf(misses[i] - levels[i] * step.gain[c]);
        noise = fmaxf(noise, quantile(misses, count, 0.25f, 0));
    }
    step.threshold = FV_CLAMP(NOISE_MULTIPLE * noise, LEAST_THRESHOLD, 2 * LEAST_THRESHOLD);
    return step;
}

void fv_backdrop_mask(const fv_backdrop *backdrop, uint8_t bits, const fv_image *mask) {
    int width = mask->width;
    for (int y = 0; y < mask->height; y++) {
        const uint8_t *above = fv_image_row(&backdrop->flags, FV_MAX(y - 1, 0));
        const uint8_t *here = fv_image_row(&backdrop->flags, y);
        const uint8_t *below = fv_image_row(&backdrop->flags, FV_MIN(y + 1, mask->height - 1));
        uint8_t votes[FV_MOTION_SIDE + 2] = {0}, *row = fv_image_row(mask, y);
        for (int x = 0; x < width; x++)
            votes[x + 1] = (uint8_t)(((above[x] & bits) != 0) + ((here[x] & bits) != 0) +
                                     ((below[x] & bits) != 0));
        votes[0] = votes[1];
        votes[width + 1] = votes[width];
        for (int x = 0; x < width; x++)
            row[x] = (uint8_t)(votes[x] + votes[x + 1] + votes[x + 2]) >= MAJORITY ? UINT8_MAX : 0;
    }
}

static bool most_tiles_move(const fv_backdrop *backdrop) {
    float width = (float)backdrop->flags.width / TILES_PER_SIDE;
    float height = (float)backdrop->flags.height / TILES_PER_SIDE;
    int textured = 0, moving = 0;
    for (int row = 0; row < TILES_PER_SIDE; row++)
        for (int column = 0; column < TILES_PER_SIDE; column++) {
            fv_box tile = {(float)column * width, (float)row * height, width, height};
            if (fv_mask_share(&backdrop->flags, tile, FV_PIXEL_TEXTURED) < TILE_SHARE) continue;
            textured++;
            moving += fv_mask_share(&backdrop->flags, tile, FV_PIXEL_MOVING) >= TILE_SHARE;
        }
    float ease = backdrop->camera_moves ? STILL_MOVING : 1;
    return (float)moving > ease * ease * MOVING_SHARE_OF_ALL * TILES_PER_SIDE * TILES_PER_SIDE &&
           (float)moving > ease * MOVING_SHARE_OF_TEXTURED * (float)textured;
}

fv_status fv_backdrop_add(fv_backdrop *backdrop, const fv_image *picture, float seconds,
                          fv_box kept, fv_error *err) {
    if (!backdrop->groups) FV_TRY(allocate(backdrop, picture, err));
    load_picture(backdrop, picture, kept);
    bool first = backdrop->frames++ == 0;
    if (first) begin(backdrop);
    measure_slopes(backdrop, first ? 0 : (int)(backdrop->frames % SLOPE_TURNS),
                   first ? 1 : SLOPE_TURNS);
    FV_KERNELS(fv_backdrop_kernels)
        ->advance(backdrop->groups, group_count(backdrop), probe(backdrop, seconds),
                  backdrop->flags.pixels);
    backdrop->camera_moves = most_tiles_move(backdrop);
    backdrop->moving_seconds = backdrop->camera_moves ? backdrop->moving_seconds + seconds : 0;
    if (backdrop->camera_moves) forget_background(backdrop);
    return FV_OK;
}

void fv_backdrop_free(fv_backdrop *backdrop) {
    fv_free(backdrop->groups);
    fv_image_free(&backdrop->flags);
}
