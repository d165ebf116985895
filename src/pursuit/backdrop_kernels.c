#include "pursuit/backdrop_kernels.h"

#include "base/maths.h"
#include "base/simd.h"

static const float WHITE = 255;
/* A camera is never quite still: allow for an edge that has shifted by this many pixels. */
static const float TREMOR = 0.4f;
/* A shadow dims the background to no less than this, and tints it by no more than this share. */
static const float DARKEST_SHADOW = 0.45f, SHADOW_TINT = 0.09f;
/* What rests joins the background after as long as that had been seen, within these limits. So the
 * first frame, which may hold the object, is soon corrected. */
static const float LEAST_REST_SECONDS = 0.15f, MOST_REST_SECONDS = 1.5f;
static const float DRIFT_PER_SECOND = 1, COVERED_SECONDS = 10;

typedef struct {
    fv_vf channel[3];
} colour;

FV_INLINE colour load_colour(float from[3][FV_BACKDROP_GROUP], int lane, const float gain[3]) {
    colour loaded;
    for (int c = 0; c < 3; c++) loaded.channel[c] = fv_load(from[c] + lane) * gain[c];
    return loaded;
}

FV_INLINE fv_vf difference(colour seen, colour model) {
    fv_vf most = {0};
    for (int c = 0; c < 3; c++)
        most = fv_max(most, fv_abs(seen.channel[c] - fv_min(model.channel[c], fv_splat(WHITE))));
    return most;
}

FV_INLINE fv_vi is_shadow(colour seen, colour background) {
    fv_vf light = seen.channel[0] + seen.channel[1] + seen.channel[2];
    fv_vf share =
        light / (background.channel[0] + background.channel[1] + background.channel[2] + 1);
    for (int c = 0; c < 3; c++) background.channel[c] *= share;
    return (share > DARKEST_SHADOW) & (share < 1) &
           (difference(seen, background) < light * (SHADOW_TINT / 3));
}

FV_INLINE fv_vi advance_lanes(fv_backdrop_group *group, int lane, fv_backdrop_step step) {
    const float unchanged[3] = {1, 1, 1};
    colour now = load_colour(group->now, lane, unchanged);
    colour settled = load_colour(group->settled, lane, step.gain);
    colour background = load_colour(group->background, lane, step.gain);
    colour covered = load_colour(group->covered, lane, step.gain);
    fv_vf slope = fv_load(group->slope + lane), proven = fv_load(group->proven + lane);
    fv_vf threshold = step.threshold + slope * TREMOR;

    fv_vi changed = difference(now, settled) > threshold;
    fv_vf still = fv_select(changed, fv_splat(0), fv_load(group->still + lane) + step.seconds);
    fv_vi differs = difference(now, background) > threshold;
    fv_vi open = fv_load(group->kept + lane) == 0;
    fv_vf covering = fv_max(fv_load(group->covering + lane) - step.seconds, fv_splat(0));
    fv_vi uncovered = differs & open & (covering > 0) & (difference(now, covered) <= threshold);
    fv_vi rested = differs & open & (still > fv_max(proven, fv_splat(LEAST_REST_SECONDS)));
    fv_vi replaced = uncovered | rested, shadow = is_shadow(now, background);
    fv_vi foreground = differs & ~replaced;

    fv_vf drift = fv_select(~differs & open, fv_splat(FV_MIN(step.seconds * DRIFT_PER_SECOND, 1)),
                            fv_splat(0));
    for (int c = 0; c < 3; c++) {
        fv_vf seen = now.channel[c], behind = background.channel[c];
        fv_vf anchor = settled.channel[c] + (seen - settled.channel[c]) * drift;
        fv_store(group->settled[c] + lane, fv_select(changed, seen, anchor));
        fv_store(group->background[c] + lane,
                 fv_select(replaced, seen, behind + (seen - behind) * drift));
        fv_store(group->covered[c] + lane, fv_select(covering > 0, covered.channel[c], behind));
    }
    /* A background that was only glimpsed is not worth remembering. */
    covering =
        fv_select(rested & (proven >= MOST_REST_SECONDS), fv_splat(COVERED_SECONDS), covering);
    fv_store(group->covering + lane, fv_select(uncovered, fv_splat(0), covering));
    proven = fv_select(differs, proven, proven + step.seconds);
    fv_store(group->proven + lane, fv_min(proven, fv_splat(MOST_REST_SECONDS)));
    fv_store(group->still + lane, fv_min(still, fv_splat(2 * MOST_REST_SECONDS)));
    return (foreground & ~shadow & FV_PIXEL_FOREGROUND) | (foreground & shadow & FV_PIXEL_SHADOW) |
           ((still < FV_MOTION_SECONDS) & FV_PIXEL_MOVING) |
           ((slope > step.threshold / 2) & FV_PIXEL_TEXTURED);
}

static void advance(fv_backdrop_group *groups, size_t count, fv_backdrop_step step,
                    uint8_t *flags) {
    for (size_t i = 0; i < count; i++) {
        int32_t found[FV_BACKDROP_GROUP];
        for (int lane = 0; lane < FV_BACKDROP_GROUP; lane += FV_LANES) {
            fv_vi bits = advance_lanes(&groups[i], lane, step);
            memcpy(found + lane, &bits, sizeof bits);
        }
        for (int k = 0; k < FV_BACKDROP_GROUP; k++)
            flags[i * FV_BACKDROP_GROUP + (size_t)k] = (uint8_t)found[k];
    }
}

FV_INLINE void load_group(const uint8_t *restrict pixels, int count,
                          fv_backdrop_group *restrict group) {
#pragma GCC unroll 1
    for (int i = 0; i < count; i++)
        for (int c = 0; c < 3; c++) group->now[c][i] = pixels[3 * i + c];
}

static void load(const uint8_t *pixels, int width, float left, float right,
                 fv_backdrop_group *groups) {
    for (int x = 0; x < width; x += FV_BACKDROP_GROUP, groups++) {
        if (width - x >= FV_BACKDROP_GROUP)
            load_group(pixels + 3 * x, FV_BACKDROP_GROUP, groups);
        else
            load_group(pixels + 3 * x, width - x, groups);
#pragma GCC unroll 1
        for (int i = 0; i < FV_BACKDROP_GROUP; i++)
            groups->kept[i] = (float)(x + i) >= left && (float)(x + i) < right ? 1 : 0;
    }
}

FV_DEFINE_KERNELS(fv_backdrop_kernels) = {.load = load, .advance = advance};
