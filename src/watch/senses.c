#include "watch/senses.h"

#include "attention/blobs.h"
#include "base/box.h"
#include "base/error.h"
#include "base/maths.h"

#include <string.h>

/* Shares of a box's pixels: for it to be moving, and for something to be there. */
static const float MOVING_SHARE = 0.08f, PRESENT_SHARE = 0.3f;
/* Two boxes are of one thing if this share of the smaller lies in the other. */
static const float SAME_THING = 0.4f;
/* A thing that attention passes over keeps this much weight, since plain objects do not stand out.
 */
static const float PLAIN_WEIGHT = 0.3f;
/* A cut, a knock or a switch of the light is over sooner than this. */
static const float JOLT_SECONDS = 1.5f * FV_MOTION_SECONDS;
/* Whoever films an object keeps it about this near to the middle, and between these sizes, all as
 * shares of the picture. */
static const float AIM_SPREAD = 0.18f, SMALLEST_FILMED = 0.005f, LARGEST_FILMED = 0.6f;

static float share_of_smaller(fv_box a, fv_box b) {
    float smaller = fminf(fv_box_area(a), fv_box_area(b));
    return smaller > 0 ? fv_box_area(fv_box_intersection(a, b)) / smaller : 0;
}

static bool is_loose(const fv_thing *thing, fv_box followed) {
    return thing->moving >= MOVING_SHARE && share_of_smaller(thing->box, followed) < SAME_THING;
}

static fv_box whole_picture(const fv_senses *senses) {
    return (fv_box){0, 0, (float)senses->recent->width, (float)senses->recent->height};
}

/* Such a thing is part of the backdrop, so only its motion shows it. */
static fv_status find_turning(fv_senses *senses, float seconds, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image moving = {0};
    FV_TRY(fv_image_alloc(senses->recent->width, senses->recent->height, 1, &moving, err));
    fv_backdrop_mask(&senses->backdrop, FV_PIXEL_MOVING, &moving);
    fv_box box = fv_mask_box(&moving);
    bool turns = fv_box_area(box) >= SMALLEST_FILMED * (float)fv_image_area(&moving) &&
                 !fv_box_touches_edge(box, &moving) &&
                 fv_mask_share(&moving, box, UINT8_MAX) >= 2 * MOVING_SHARE &&
                 !senses->things.hand.in_view;
    senses->turning = turns ? box : (fv_box){0};
    senses->turning_seconds = turns ? senses->turning_seconds + seconds : 0;
    return FV_OK;
}

static fv_box find_stirring(const fv_senses *senses, fv_box followed) {
    if (senses->method == FV_METHOD_PAPER)
        return share_of_smaller(senses->history.box, followed) < SAME_THING ? senses->history.box
                                                                            : (fv_box){0};
    if (senses->backdrop.camera_moves)
        return senses->backdrop.moving_seconds > JOLT_SECONDS ? whole_picture(senses) : (fv_box){0};
    /* What such a hand seems to hold is only the rest of the brown thing. */
    if (senses->things.hand.in_view && senses->things.hand.doubtful) return (fv_box){0};
    const fv_thing *most = NULL;
    for (size_t i = 0; i < senses->things.count; i++) {
        const fv_thing *thing = &senses->things.items[i];
        if (!is_loose(thing, followed)) continue;
        if (share_of_smaller(thing->box, senses->stirring) >= SAME_THING) return thing->box;
        if (!most || thing->area * thing->moving > most->area * most->moving) most = thing;
    }
    if (senses->turning_seconds > JOLT_SECONDS) return senses->turning;
    return most ? most->box : (fv_box){0};
}

fv_status fv_senses_add(fv_senses *senses, const fv_image *frame, float seconds, fv_box followed,
                        fv_error *err) {
    fv_image small;
    FV_TRY(fv_shrink_for_motion(frame, &small, err));
    fv_image_free(&senses->recent[senses->span - 1]);
    memmove(senses->recent + 1, senses->recent, (size_t)(senses->span - 1) * sizeof small);
    senses->recent[0] = small;
    bool camera_moved = senses->backdrop.camera_moves;
    if (senses->method == FV_METHOD_PAPER) {
        FV_TRY(fv_motion_history_add(&senses->history, &small, err));
    } else {
        FV_TRY(fv_backdrop_add(&senses->backdrop, &small, seconds, followed, err));
        FV_TRY(fv_things_find(&senses->things, &senses->backdrop, &small, err));
        if (senses->in_place) FV_TRY(find_turning(senses, seconds, err));
    }
    fv_box stirring = find_stirring(senses, followed);
    bool goes_on = camera_moved == senses->backdrop.camera_moves &&
                   share_of_smaller(stirring, senses->stirring) >= SAME_THING;
    senses->stirring_frames =
        goes_on ? FV_MIN(senses->stirring_frames + 1, senses->span) : fv_box_area(stirring) > 0;
    senses->stirring = stirring;
    return FV_OK;
}

bool fv_senses_lack_backdrop(const fv_senses *senses) {
    return senses->backdrop.camera_moves || senses->turning_seconds > 0;
}

bool fv_senses_stirred(const fv_senses *senses) {
    return senses->stirring_frames >= senses->span;
}

/* As published: the part of the motion silhouette that lies in the tracker's box. */
static fv_sensed examine_silhouette(const fv_senses *senses, fv_box box) {
    float share = fv_mask_share(&senses->history.silhouette, box, UINT8_MAX);
    bool outlined = share >= PRESENT_SHARE;
    return (fv_sensed){
        .present = true,
        .moving = share >= MOVING_SHARE,
        .outlined = outlined,
        .outline = {senses->recent, outlined ? &senses->history.silhouette : NULL, box},
        .area = share * fv_box_area(box)};
}

fv_sensed fv_senses_examine(fv_senses *senses, fv_box box) {
    if (senses->method == FV_METHOD_PAPER) return examine_silhouette(senses, box);
    const fv_thing *best = NULL;
    for (size_t i = 0; i < senses->things.count; i++) {
        const fv_thing *thing = &senses->things.items[i];
        if (share_of_smaller(thing->box, box) >= SAME_THING &&
            (!best || fv_box_overlap(thing->box, box) > fv_box_overlap(best->box, box)))
            best = thing;
    }
    const fv_image *flags = &senses->backdrop.flags;
    if (best)
        return (fv_sensed){true,
                           best->moving >= MOVING_SHARE,
                           true,
                           {senses->recent, fv_things_mask(&senses->things, best), best->box},
                           best->area};
    return (fv_sensed){.present = senses->backdrop.camera_moves ||
                                  fv_mask_share(flags, box, FV_PIXEL_FOREGROUND) >= PRESENT_SHARE,
                       .moving = fv_mask_share(flags, box, FV_PIXEL_MOVING) >= MOVING_SHARE,
                       .outline = {senses->recent, NULL, box},
                       .area = fv_box_area(box)};
}

static fv_status attend(const fv_senses *senses, fv_regions *regions, fv_error *err) {
    fv_attention_options options = fv_attention_defaults();
    options.method = senses->method;
    FV_SCOPED(fv_blobs_free) fv_blobs blobs = {0};
    for (int i = 0; i < senses->span && senses->recent[i].pixels; i++)
        FV_TRY(fv_blobs_add(&senses->recent[i], &options, &blobs, err));
    return fv_blobs_cluster(&blobs, &options, regions, err);
}

static float weigh_region(const fv_senses *senses, fv_region region) {
    fv_box box = region.box, whole = whole_picture(senses);
    if (senses->method == FV_METHOD_PAPER) {
        float moved = fv_mask_share(&senses->history.silhouette, box, UINT8_MAX);
        return moved >= PRESENT_SHARE ? moved * region.score : 0;
    }
    if (!senses->backdrop.camera_moves)
        return region.score * fv_square(fv_box_overlap(box, senses->turning));
    float size = fv_box_area(box) / fv_box_area(whole);
    if (size < SMALLEST_FILMED || size > LARGEST_FILMED || fv_box_touches_edge(box, senses->recent))
        return 0;
    float off_centre =
        hypotf((box.x + box.w / 2) / whole.w - 0.5f, (box.y + box.h / 2) / whole.h - 0.5f);
    return region.score * expf(-fv_square(off_centre / AIM_SPREAD) / 2);
}

static float weigh_thing(const fv_thing *thing, const fv_regions *regions) {
    float salience = 0;
    for (size_t i = 0; i < regions->count; i++)
        salience = fmaxf(salience, regions->items[i].score *
                                       fv_box_overlap(regions->items[i].box, thing->box));
    return sqrtf(thing->area * thing->moving) * (PLAIN_WEIGHT + salience);
}

fv_status fv_senses_choose(fv_senses *senses, fv_box followed, fv_box *chosen, fv_error *err) {
    *chosen = (fv_box){0};
    senses->stirring_frames = 0;
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(attend(senses, &regions, err));
    bool by_region = senses->method == FV_METHOD_PAPER || fv_senses_lack_backdrop(senses);
    float most = 0;
    for (size_t i = 0; i < (by_region ? regions.count : senses->things.count); i++) {
        const fv_thing *thing = by_region ? NULL : &senses->things.items[i];
        if (thing && !is_loose(thing, followed)) continue;
        float weight =
            thing ? weigh_thing(thing, &regions) : weigh_region(senses, regions.items[i]);
        if (weight <= most) continue;
        most = weight;
        *chosen = thing ? thing->box : regions.items[i].box;
    }
    return FV_OK;
}

void fv_senses_free(fv_senses *senses) {
    for (int i = 0; i < senses->span; i++) fv_image_free(&senses->recent[i]);
    fv_backdrop_free(&senses->backdrop);
    fv_things_free(&senses->things);
    fv_motion_history_free(&senses->history);
}
