#include "pursuit/things.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "pursuit/ghosts.h"

#include <string.h>

/* In pixels of the small picture: half of a string's width, half of
 * the finger that may cut a thing in two, and how far fingers may reach past what they hold. */
enum { THREAD_RADIUS = 2, FINGER_RADIUS = 4, FINGERTIP_SLACK = 12 };

/* Across a thing's outline there is this much more contrast than in the
 * background. A patch of light adds next to none. */
static const float LEAST_OUTLINE_GAIN = 1.15f;
/* Ends that are thinner than this share of the widest part are string, or stray shadow. */
static const float THINNEST_END = 0.35f;

/* Shares of the picture. Anything smaller cannot be learned, and anything taller is a person. */
static const float LEAST_AREA = 0.003f, MOST_HEIGHT = 0.9f;
/* A thing fills this much of its box, unlike the scraps along a moving edge. */
static const float LEAST_FILL = 0.25f;

static fv_status close_gaps(fv_image *mask, int radius, fv_error *err) {
    FV_TRY(fv_mask_dilate(mask, radius, err));
    return fv_mask_erode(mask, radius, err);
}

static fv_status label(fv_things *things, fv_error *err) {
    fv_components_free(&things->parts);
    return fv_mask_components(&things->mask, &things->parts, err);
}

/* And threads and specks. */
static fv_status take_out_hand(fv_things *things, fv_error *err) {
    FV_TRY(close_gaps(&things->mask, 1, err));
    uint8_t *mask = things->mask.pixels;
    const uint8_t *hand = things->hand.mask.pixels;
    for (size_t i = 0, area = fv_image_area(&things->mask); i < area; i++)
        mask[i] &= (uint8_t)~hand[i];
    FV_TRY(fv_mask_erode(&things->mask, THREAD_RADIUS, err));
    return fv_mask_dilate(&things->mask, THREAD_RADIUS, err);
}

/* Sleeves and bodies. */
static void drop_parts_at_edge(fv_things *things) {
    for (size_t i = 0, area = fv_image_area(&things->mask); i < area; i++)
        if (things->mask.pixels[i] &&
            fv_box_touches_edge(things->parts.items[things->parts.labels[i]].box, &things->mask))
            things->mask.pixels[i] = 0;
}

/* False for a watch or a cuff, which the hand reaches past. */
static bool measure(const fv_things *things, const fv_backdrop *backdrop, fv_thing *thing) {
    int reach = 0, moving = 0, width = things->mask.width;
    fv_box box = thing->box;
    for (int y = (int)box.y; y < (int)(box.y + box.h); y++)
        for (int x = (int)box.x; x < (int)(box.x + box.w); x++) {
            if (things->parts.labels[y * width + x] != thing->label) continue;
            reach = FV_MAX(reach, things->hand.reach[y * width + x]);
            moving += (fv_image_row(&backdrop->flags, y)[x] & FV_PIXEL_MOVING) != 0;
        }
    thing->moving = (float)moving / thing->area;
    return reach == 0 || reach + FINGERTIP_SLACK >= things->hand.fingertips;
}

static bool has_own_outline(const fv_things *things, const fv_backdrop *backdrop,
                            const fv_image *picture, const fv_thing *thing) {
    fv_outline_contrast outline =
        fv_measure_outline(backdrop, picture, &things->parts, thing->label, &things->hand.mask);
    return outline.seen >= LEAST_OUTLINE_GAIN * outline.remembered;
}

static int count_label(const int32_t *labels, int32_t label, int count, int step) {
    int found = 0;
    for (int i = 0; i < count; i++) found += labels[i * step] == label;
    return found;
}

/* How many of the first lines are, together, much thinner than `widest`. */
static int count_thin_lines(const int32_t *first, int32_t label, int lines, int line_step,
                            int length, int step, int widest) {
    float least = THINNEST_END * (float)widest;
    int thin = 0, total = 0;
    for (int line = 0; line < lines; line++) {
        int width = count_label(first + line * line_step, label, length, step);
        if (width == widest) break;
        total += width;
        if ((float)width < least && (float)total < least * (float)(line + 1)) thin = line + 1;
    }
    return thin;
}

/* Shortens a box, whose lines lie `line_step` apart, from both ends. */
static void trim(const int32_t *corner, int32_t label, int line_step, int length, int step,
                 float *start, float *size) {
    int lines = (int)*size, widest = 0;
    for (int line = 0; line < lines; line++) {
        int width = count_label(corner + line * line_step, label, length, step);
        widest = FV_MAX(widest, width);
    }
    int head = count_thin_lines(corner, label, lines, line_step, length, step, widest);
    int tail = count_thin_lines(corner + (lines - 1) * line_step, label, lines, -line_step, length,
                                step, widest);
    *start += (float)head;
    *size -= (float)(head + tail);
}

static void trim_thin_ends(const fv_things *things, fv_thing *thing) {
    int width = things->mask.width;
    fv_box whole = thing->box, *box = &thing->box;
    const int32_t *corner = things->parts.labels + (int)whole.y * width + (int)whole.x;
    trim(corner, thing->label, width, (int)whole.w, 1, &box->y, &box->h);
    corner += (int)(box->y - whole.y) * width;
    trim(corner, thing->label, 1, (int)box->h, width, &box->x, &box->w);
}

static void add_if_among_largest(fv_things *things, fv_thing thing) {
    if (things->count < FV_MAX_THINGS) {
        things->items[things->count++] = thing;
        return;
    }
    fv_thing *smallest = things->items;
    for (size_t i = 0; i < things->count; i++)
        if (things->items[i].area < smallest->area) smallest = &things->items[i];
    if (thing.area > smallest->area) *smallest = thing;
}

static bool is_hand_moving(const fv_hand *hand, const fv_backdrop *backdrop) {
    if (!hand->in_view) return false;
    int moving = 0;
    for (int y = 0; y < hand->mask.height; y++) {
        const uint8_t *skin = fv_image_row(&hand->mask, y),
                      *flags = fv_image_row(&backdrop->flags, y);
        for (int x = 0, width = hand->mask.width; x < width; x++)
            moving += (skin[x] & flags[x] & FV_PIXEL_MOVING) != 0;
    }
    return (float)moving >= LEAST_AREA * (float)fv_image_area(&hand->mask);
}

fv_status fv_things_find(fv_things *things, fv_backdrop *backdrop, const fv_image *picture,
                         fv_error *err) {
    things->count = 0;
    things->hand.in_view = false;
    fv_box whole = {0, 0, (float)picture->width, (float)picture->height};
    if (!things->mask.pixels)
        FV_TRY(fv_image_alloc(picture->width, picture->height, 1, &things->mask, err));
    fv_backdrop_mask(backdrop, FV_PIXEL_FOREGROUND, &things->mask);
    things->deserted =
        !backdrop->camera_moves && fv_mask_share(&things->mask, whole, UINT8_MAX) < LEAST_AREA;
    if (things->deserted) things->hand.brown_frames = 0;
    if (things->deserted || backdrop->camera_moves) return FV_OK;
    FV_TRY(fv_lay_ghosts(backdrop, picture, &things->mask, err));
    FV_TRY(fv_hand_find(&things->hand, backdrop, picture, err));
    FV_TRY(take_out_hand(things, err));
    FV_TRY(label(things, err));
    drop_parts_at_edge(things);
    FV_TRY(close_gaps(&things->mask, FINGER_RADIUS, err));
    FV_TRY(label(things, err));
    for (size_t i = 0; i < things->parts.count; i++) {
        fv_component part = things->parts.items[i];
        fv_thing thing = {.box = part.box, .area = (float)part.area, .label = (int32_t)i};
        if (thing.area < LEAST_AREA * fv_box_area(whole) || thing.box.h > MOST_HEIGHT * whole.h ||
            thing.area < LEAST_FILL * fv_box_area(thing.box) ||
            !measure(things, backdrop, &thing) ||
            !has_own_outline(things, backdrop, picture, &thing))
            continue;
        trim_thin_ends(things, &thing);
        add_if_among_largest(things, thing);
    }
    things->deserted = things->count == 0 && !is_hand_moving(&things->hand, backdrop);
    return FV_OK;
}

/* Adds 1 to the pixels of a line from its first one with the label to its last. */
static void mark_span(const int32_t *labels, int32_t label, uint8_t *mask, int count, int step) {
    int first = 0, last = count - 1;
    while (first < count && labels[first * step] != label) first++;
    while (last > first && labels[last * step] != label) last--;
    for (int i = first; i <= last; i++) mask[i * step]++;
}

/* Where a thing has the background's colour it shows as a hole, so whatever it encloses both along
 * a row and along a column is counted in. */
const fv_image *fv_things_mask(fv_things *things, const fv_thing *thing) {
    int width = things->mask.width, corner = (int)thing->box.y * width + (int)thing->box.x;
    int columns = (int)thing->box.w, rows = (int)thing->box.h;
    memset(things->mask.pixels, 0, fv_image_area(&things->mask));
    const int32_t *labels = things->parts.labels + corner;
    uint8_t *mask = things->mask.pixels + corner;
    const uint8_t *hand = things->hand.mask.pixels + corner;
    for (int y = 0; y < rows; y++)
        mark_span(labels + y * width, thing->label, mask + y * width, columns, 1);
    for (int x = 0; x < columns; x++) mark_span(labels + x, thing->label, mask + x, rows, width);
    for (int y = 0; y < rows; y++)
        for (int i = y * width; i < y * width + columns; i++)
            mask[i] = mask[i] == 2 && !hand[i] ? UINT8_MAX : 0;
    return &things->mask;
}

void fv_things_free(fv_things *things) {
    fv_hand_free(&things->hand);
    fv_image_free(&things->mask);
    fv_components_free(&things->parts);
}
