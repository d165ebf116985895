#include "pursuit/colours.h"

#include "base/box.h"
#include "base/maths.h"

enum { STEP = FV_PATCH_SIDE / FV_BELIEF_SIDE, POINTS_PER_CELL = FV_BELIEF_SIDE / FV_GRID };

/* A colour with less than this share of either side gets the belief of one never seen. */
static const float RARE_SHARE = 1e-4f, UNSEEN_BELIEF = 0.3f;
/* The surroundings are larger than the object, and change faster. */
static const float SURROUND_WEIGHT = 1.5f, SURROUND_PACE = 2;
/* A box's corners are seldom the object: a point's weight falls by this much at a side's middle. */
static const float RIM_DISCOUNT = 0.7f;
/* Keeps a fading bin from becoming a slow subnormal number. */
static const float TRACE = 1e-12f;
/* Shares of a box's size: the band round it, and how far a side may move in one fit. */
static const float BAND_SHARE = 0.25f, FIT_REACH = 0.25f;
/* A side is moved out over points whose belief is this far from the band's toward the inside's. */
static const float FIT_LEVEL = 0.35f;

static void bin_row(const fv_patch *patch, int y, int bins[FV_BELIEF_SIDE]) {
    int row = y * STEP + 1 + y % STEP;
    for (int x = 0; x < FV_BELIEF_SIDE; x++)
        bins[x] = fv_colour_bin((uint8_t)patch->colour[0][row][x * STEP],
                                (uint8_t)patch->colour[1][row][x * STEP],
                                (uint8_t)patch->colour[2][row][x * STEP]);
}

void fv_colours_learn(fv_colours *colours, const fv_patch *patch, fv_box box, float rate) {
    float object[FV_COLOUR_BINS] = {0}, surround[FV_COLOUR_BINS] = {0};
    float object_total = 0, surround_total = 0;
    box = fv_box_scale(box, POINTS_PER_CELL, POINTS_PER_CELL);
    for (int y = 0; y < FV_BELIEF_SIDE; y++) {
        int bins[FV_BELIEF_SIDE];
        bin_row(patch, y, bins);
        float v = fv_square(2 * ((float)y + 0.5f - box.y) / box.h - 1);
        for (int x = 0; x < FV_BELIEF_SIDE; x++) {
            float u = fv_square(2 * ((float)x + 0.5f - box.x) / box.w - 1);
            if (u > 1 || v > 1) {
                surround[bins[x]]++;
                surround_total++;
            } else {
                float weight = FV_MAX(1 - (u + v) * RIM_DISCOUNT, 0);
                object[bins[x]] += weight;
                object_total += weight;
            }
        }
    }
    float object_rate = rate / FV_MAX(object_total, 1);
    float around = FV_MIN(1, rate * SURROUND_PACE),
          surround_rate = around / FV_MAX(surround_total, 1);
    for (int bin = 0; bin < FV_COLOUR_BINS; bin++) {
        float inside = colours->object[bin] * (1 - rate) + object[bin] * object_rate + TRACE;
        float outside =
            colours->surround[bin] * (1 - around) + surround[bin] * surround_rate + TRACE;
        colours->object[bin] = inside;
        colours->surround[bin] = outside;
        colours->belief[bin] = (inside + RARE_SHARE * UNSEEN_BELIEF) /
                               (inside + SURROUND_WEIGHT * outside + RARE_SHARE);
    }
}

void fv_colours_map(const fv_colours *colours, const fv_patch *patch, fv_belief_map *map) {
    for (int x = 0; x <= FV_BELIEF_SIDE; x++) map->sums[0][x] = 0;
    for (int y = 0; y < FV_BELIEF_SIDE; y++) {
        int bins[FV_BELIEF_SIDE];
        bin_row(patch, y, bins);
        float along = map->sums[y + 1][0] = 0;
        for (int x = 0; x < FV_BELIEF_SIDE; x++) {
            along += colours->belief[bins[x]];
            map->sums[y + 1][x + 1] = map->sums[y][x + 1] + along;
        }
    }
}

enum { LEFT, TOP, RIGHT, BOTTOM, SIDES };

typedef struct {
    int side[SIDES];
} extent;

static int nearest_point(float cells) {
    int point = (int)(cells * POINTS_PER_CELL + 0.5f);
    return FV_CLAMP(point, 0, FV_BELIEF_SIDE);
}

static extent extent_of(fv_box box) {
    return (extent){{nearest_point(box.x), nearest_point(box.y), nearest_point(box.x + box.w),
                     nearest_point(box.y + box.h)}};
}

static float area_of(extent box) {
    return (float)((box.side[RIGHT] - box.side[LEFT]) * (box.side[BOTTOM] - box.side[TOP]));
}

static float sum_over(const fv_belief_map *map, extent box) {
    const float *top = map->sums[box.side[TOP]], *bottom = map->sums[box.side[BOTTOM]];
    return bottom[box.side[RIGHT]] - bottom[box.side[LEFT]] - top[box.side[RIGHT]] +
           top[box.side[LEFT]];
}

typedef struct {
    float inside, band;
} mean_beliefs;

static extent with_band(fv_box box) {
    return extent_of(fv_box_pad(box, BAND_SHARE * sqrtf(fv_box_area(box))));
}

static inline mean_beliefs means_over(const fv_belief_map *map, extent inner, extent outer) {
    float inside = sum_over(map, inner), band_area = area_of(outer) - area_of(inner);
    return (mean_beliefs){inside / FV_MAX(area_of(inner), 1),
                          (sum_over(map, outer) - inside) / FV_MAX(band_area, 1)};
}

float fv_belief_contrast(const fv_belief_map *map, fv_box box) {
    mean_beliefs means = means_over(map, extent_of(box), with_band(box));
    return means.inside - means.band;
}

static inline extent moved(extent box, int x_cells, int y_cells) {
    for (int side = 0; side < SIDES; side++) {
        int to = box.side[side] + POINTS_PER_CELL * (side % 2 ? y_cells : x_cells);
        box.side[side] = FV_CLAMP(to, 0, FV_BELIEF_SIDE);
    }
    return box;
}

void fv_belief_respond(const fv_belief_map *map, fv_box box, fv_cell_map *response) {
    extent inner = extent_of(box), outer = with_band(box);
    for (int y = 0; y < FV_GRID; y++)
        for (int x = 0; x < FV_GRID; x++) {
            int dx = x - FV_GRID / 2, dy = y - FV_GRID / 2;
            mean_beliefs means = means_over(map, moved(inner, dx, dy), moved(outer, dx, dy));
            response->at[y][x] = means.inside - means.band;
        }
}

fv_box fv_belief_fit(const fv_belief_map *map, fv_box box) {
    mean_beliefs means = means_over(map, extent_of(box), with_band(box));
    float level = means.band + (means.inside - means.band) * FIT_LEVEL;
    const extent start = extent_of(box);
    extent best = start;
    for (int turn = 0; turn < 2 * SIDES; turn++) {
        int side = turn % SIDES;
        int reach = (int)(FIT_REACH * POINTS_PER_CELL * (side % 2 ? box.h : box.w));
        extent tried = best;
        for (int step = -reach; step <= reach; step++) {
            tried.side[side] = FV_CLAMP(start.side[side] + step, 0, FV_BELIEF_SIDE);
            if (sum_over(map, tried) - level * area_of(tried) >
                sum_over(map, best) - level * area_of(best))
                best = tried;
        }
    }
    fv_box points = {(float)best.side[LEFT], (float)best.side[TOP],
                     (float)(best.side[RIGHT] - best.side[LEFT]),
                     (float)(best.side[BOTTOM] - best.side[TOP])};
    return fv_box_scale(points, 1.0f / POINTS_PER_CELL, 1.0f / POINTS_PER_CELL);
}
