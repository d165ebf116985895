#include "pursuit/hand.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/quantile.h"
#include "image/mask.h"

#include <string.h>

enum {
    ARM_RADIUS = 4, /* An arm is thicker than twice this; a string or a stick is not. */
    GAP_RADIUS = 2,
    LEAST_SKIN_PIXELS = 60,
    LEAST_CHROMA = 16, /* Levels by which skin is redder than grey. */
    /* From these levels of red on, light washes skin out, and then turns it yellow. */
    GLARE = 230,
    CLIPPED = 250,
    SHORTEST_ARM = 60, /* Something brown that ends nearer to the edge is no arm. */
    SURELY_BROWN = 45, /* Frames. A hand on a brown thing makes it look alone for fewer. */
    TONE_SAMPLES = 128,
};

/* The share of an arm's skin, nearest the edge first, that shows the hand's colour. */
static const float SAMPLED_SHARE = 0.3f;

/* `hue` runs from 0 at red to 1 at yellow. */
typedef struct {
    float hue, saturation;
} tone;

typedef struct {
    tone low, high;
} tone_range;

/* Skin of every shade lies between red and orange, and is neither grey nor vivid. */
static const tone_range ANY_SKIN = {{-0.12f, 0.12f}, {0.68f, 0.8f}};
/* With no arm to vouch for it, what is both yellower and stronger than this is a brown thing. */
static const tone PALEST_BROWN = {0.45f, 0.45f};
/* In shade, or before something red, a brown thing can come this near to skin. */
static const tone STILL_BROWN = {0.3f, 0.45f};
/* A hand's own range is so many interquartile ranges each way from its median, and no less than
 * this. */
static const float SPREAD = 2;
static const tone LEAST_SPREAD = {0.1f, 0.1f};
/* Patches of the hand's colour that are smaller than this share of the largest are the object's. */
static const float LEAST_PATCH_SHARE = 0.08f;

static tone tone_of(const uint8_t *pixel) {
    int least = FV_MIN(pixel[1], pixel[2]), range = pixel[0] - least;
    if (range < LEAST_CHROMA) return (tone){0};
    return (tone){(float)(pixel[1] - pixel[2]) / (float)range, (float)range / (float)pixel[0]};
}

static bool within(tone seen, tone_range range) {
    return seen.hue >= range.low.hue && seen.hue <= range.high.hue &&
           seen.saturation >= range.low.saturation && seen.saturation <= range.high.saturation;
}

static tone middle_of(tone_range range) {
    return (tone){(range.low.hue + range.high.hue) / 2,
                  (range.low.saturation + range.high.saturation) / 2};
}

/* A breadth-first walk from the edge, through the mask. Gives the number of pixels in the queue. */
static int walk_from_edge(fv_hand *hand) {
    int width = hand->mask.width, height = hand->mask.height, count = 0;
    const uint8_t *open = hand->mask.pixels;
    memset(hand->reach, 0, fv_image_area(&hand->mask) * sizeof *hand->reach);
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x += y == 0 || y == height - 1 ? 1 : width - 1)
            if (open[y * width + x]) {
                hand->reach[y * width + x] = 1;
                hand->queue[count++] = y * width + x;
            }
    for (int next = 0; next < count; next++) {
        int at = hand->queue[next];
        /* A step off one side lands on the other, which is walked already or closed. */
        const int neighbours[] = {at - 1, at + 1, at - width, at + width};
        for (size_t i = 0; i < FV_COUNT(neighbours); i++) {
            int to = neighbours[i];
            if (to < 0 || to >= width * height || !open[to] || hand->reach[to]) continue;
            hand->reach[to] = hand->reach[at] + 1;
            hand->queue[count++] = to;
        }
    }
    return count;
}

static bool is_skin(const fv_backdrop *backdrop, const fv_image *picture, int x, int y,
                    tone_range range) {
    if (!(fv_image_row(&backdrop->flags, y)[x] & FV_PIXEL_FOREGROUND)) return false;
    const uint8_t *pixel = fv_image_row(picture, y) + 3 * x;
    tone seen = tone_of(pixel);
    if (pixel[0] >= GLARE) range.low.saturation = ANY_SKIN.low.saturation;
    if (pixel[0] >= CLIPPED) range.high.hue = ANY_SKIN.high.hue;
    return within(seen, range);
}

/* Leaves only skin in the queue, in the same order, and gives its new length. */
static int keep_skin(fv_hand *hand, int count, const fv_backdrop *backdrop,
                     const fv_image *picture) {
    int kept = 0;
    for (int i = 0; i < count; i++) {
        int at = hand->queue[i];
        if (is_skin(backdrop, picture, at % picture->width, at / picture->width, ANY_SKIN))
            hand->queue[kept++] = at;
    }
    return kept;
}

static int queue_whole_mask(fv_hand *hand) {
    int count = 0;
    for (int at = 0, area = hand->mask.width * hand->mask.height; at < area; at++)
        if (hand->mask.pixels[at]) hand->queue[count++] = at;
    return count;
}

static float reach_of(float *values, size_t count, float least) {
    return fmaxf(SPREAD * (fv_quantile(values, count, 0.75f) - fv_quantile(values, count, 0.25f)),
                 least);
}

static tone_range range_of(const int32_t *pixels, int count, const fv_image *picture) {
    float hues[TONE_SAMPLES], saturations[TONE_SAMPLES];
    for (int i = 0; i < TONE_SAMPLES; i++) {
        tone seen = tone_of(picture->pixels + 3 * pixels[i * count / TONE_SAMPLES]);
        hues[i] = seen.hue;
        saturations[i] = seen.saturation;
    }
    tone middle = {fv_quantile(hues, TONE_SAMPLES, 0.5f),
                   fv_quantile(saturations, TONE_SAMPLES, 0.5f)};
    tone reach = {reach_of(hues, TONE_SAMPLES, LEAST_SPREAD.hue),
                  reach_of(saturations, TONE_SAMPLES, LEAST_SPREAD.saturation)};
    return (tone_range){{middle.hue - reach.hue, middle.saturation - reach.saturation},
                        {middle.hue + reach.hue, middle.saturation + reach.saturation}};
}

static fv_status allocate(fv_hand *hand, const fv_image *picture, fv_error *err) {
    fv_hand_free(hand);
    hand->reach = fv_alloc(fv_image_area(picture), sizeof *hand->reach);
    hand->queue = fv_alloc(fv_image_area(picture), sizeof *hand->queue);
    if (!hand->reach || !hand->queue) return fv_out_of_memory(err);
    return fv_image_alloc(picture->width, picture->height, 1, &hand->mask, err);
}

static fv_status mask_thick_parts(fv_hand *hand, const fv_backdrop *backdrop, fv_error *err) {
    fv_backdrop_mask(backdrop, FV_PIXEL_FOREGROUND | FV_PIXEL_SHADOW, &hand->mask);
    FV_TRY(fv_mask_dilate(&hand->mask, 1, err));
    FV_TRY(fv_mask_erode(&hand->mask, 1 + ARM_RADIUS, err));
    return fv_mask_dilate(&hand->mask, ARM_RADIUS + GAP_RADIUS, err);
}

static fv_status drop_small_patches(const fv_image *mask, fv_error *err) {
    FV_SCOPED(fv_components_free) fv_components patches = {0};
    FV_TRY(fv_mask_components(mask, &patches, err));
    size_t largest = 0;
    for (size_t i = 0; i < patches.count; i++) largest = FV_MAX(largest, patches.items[i].area);
    size_t least = (size_t)(LEAST_PATCH_SHARE * (float)largest);
    for (size_t i = 0, area = fv_image_area(mask); i < area; i++)
        if (mask->pixels[i] && patches.items[patches.labels[i]].area < least) mask->pixels[i] = 0;
    return FV_OK;
}

static fv_status mask_skin(fv_hand *hand, const fv_backdrop *backdrop, const fv_image *picture,
                           tone_range own, fv_error *err) {
    own.low.saturation = fmaxf(own.low.saturation, ANY_SKIN.low.saturation);
    for (int y = 0; y < picture->height; y++) {
        uint8_t *mask = fv_image_row(&hand->mask, y);
        for (int x = 0; x < picture->width; x++)
            mask[x] = is_skin(backdrop, picture, x, y, own) ? UINT8_MAX : 0;
    }
    FV_TRY(fv_mask_erode(&hand->mask, 1, err));
    /* One pixel more than it lost: the blurred rim, and the creases between fingers. */
    FV_TRY(fv_mask_dilate(&hand->mask, 2, err));
    return drop_small_patches(&hand->mask, err);
}

static bool is_brown(const fv_hand *hand, int skin, const fv_image *picture, tone palest) {
    tone middle = middle_of(range_of(hand->queue, skin, picture));
    return middle.hue > palest.hue && middle.saturation > palest.saturation;
}

/* Queues the skin of a hand that no solid arm joins to the edge, as when the sleeve matches the
 * background. `ordered` tells whether at least the sleeve's outline showed the way. */
static fv_status queue_lone_hand(fv_hand *hand, const fv_backdrop *backdrop,
                                 const fv_image *picture, int *skin, bool *ordered, fv_error *err) {
    fv_backdrop_mask(backdrop, FV_PIXEL_FOREGROUND | FV_PIXEL_SHADOW, &hand->mask);
    *skin = keep_skin(hand, queue_whole_mask(hand), backdrop, picture);
    if (*skin && is_brown(hand, *skin, picture, PALEST_BROWN)) {
        if (*skin >= LEAST_SKIN_PIXELS && hand->brown_frames < SURELY_BROWN) hand->brown_frames++;
        *skin = 0;
    }
    if (*skin < LEAST_SKIN_PIXELS) return FV_OK;
    FV_TRY(fv_mask_dilate(&hand->mask, GAP_RADIUS, err));
    int reached = keep_skin(hand, walk_from_edge(hand), backdrop, picture);
    *ordered = 2 * reached > *skin;
    *skin = *ordered ? reached : keep_skin(hand, queue_whole_mask(hand), backdrop, picture);
    return FV_OK;
}

fv_status fv_hand_find(fv_hand *hand, const fv_backdrop *backdrop, const fv_image *picture,
                       fv_error *err) {
    if (!hand->mask.pixels) FV_TRY(allocate(hand, picture, err));
    FV_TRY(mask_thick_parts(hand, backdrop, err));
    int skin = keep_skin(hand, walk_from_edge(hand), backdrop, picture);
    bool ordered =
        skin >= LEAST_SKIN_PIXELS && (hand->reach[hand->queue[skin - 1]] >= SHORTEST_ARM ||
                                      !is_brown(hand, skin, picture, PALEST_BROWN));
    if (ordered) hand->brown_frames = 0;
    if (!ordered) FV_TRY(queue_lone_hand(hand, backdrop, picture, &skin, &ordered, err));
    hand->fingertips = 0;
    hand->in_view = skin >= LEAST_SKIN_PIXELS;
    hand->doubtful = hand->in_view && !ordered && hand->brown_frames == SURELY_BROWN &&
                     is_brown(hand, skin, picture, STILL_BROWN);
    if (!hand->in_view) {
        memset(hand->mask.pixels, 0, fv_image_area(&hand->mask));
        return FV_OK;
    }
    int sampled = ordered ? (int)((float)skin * SAMPLED_SHARE) : skin;
    FV_TRY(mask_skin(hand, backdrop, picture, range_of(hand->queue, sampled, picture), err));
    for (int i = 0; i < skin && ordered; i++)
        if (hand->mask.pixels[hand->queue[i]]) hand->fingertips = hand->reach[hand->queue[i]];
    return FV_OK;
}

void fv_hand_free(fv_hand *hand) {
    fv_image_free(&hand->mask);
    fv_free(hand->reach);
    fv_free(hand->queue);
    *hand = (fv_hand){0};
}
