#include "segment/segment.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/mask.h"
#include "segment/figure.h"

#include <fovea/attention.h>

/* A first outline smaller than this share of the picture is drawn again from close up. */
static const float SMALL_SHARE = 0.12f;
static const float SPRAWLING_SHARE = 0.25f, SPRAWLING_FILL = 0.65f;
/* Background kept round a box, as a share of its mean side. */
static const float SURROUND = 0.25f;

typedef struct {
    const fv_subject *subjects;
    fv_figure *figures;
    fv_image *masks;
    size_t count;
    fv_palette rooted_inside, outside; /* Sums over all figures. */
} batch;

static fv_box whole_pixels(fv_box box, const fv_image *picture) {
    float left = floorf(box.x), top = floorf(box.y);
    box = (fv_box){left, top, ceilf(box.x + box.w) - left, ceilf(box.y + box.h) - top};
    return fv_box_clip(box, picture->width, picture->height);
}

static fv_box window_round(fv_box box, const fv_image *picture) {
    if (fv_box_area(box) <= 0) return (fv_box){0, 0, (float)picture->width, (float)picture->height};
    return whole_pixels(fv_box_pad(box, SURROUND * sqrtf(fv_box_area(box))), picture);
}

static fv_status outline_alone(void *context, size_t index, fv_error *err) {
    batch *work = context;
    const fv_subject *subject = &work->subjects[index];
    fv_figure *figure = &work->figures[index];
    FV_TRY(fv_figure_create(subject, window_round(subject->box, subject->picture), figure, err));
    return fv_figure_refine(figure, NULL, err);
}

/* A colour counts for the object if all the other pictures have it inside, which the mean of
 * square roots measures, and against it if they have it outside. */
static void colours_of_others(const batch *work, const fv_figure *own, fv_palette *odds) {
    const float rare = 1e-3f, limit = 2.5f, others = (float)(work->count - 1);
    for (int bin = 0; bin < FV_PALETTE_BINS; bin++) {
        float root = (work->rooted_inside.share[bin] - sqrtf(own->inside.share[bin])) / others;
        float outside = (work->outside.share[bin] - own->outside.share[bin]) / others;
        float ratio = logf((root * root + rare) / (FV_MAX(outside, 0) + rare));
        /* One other picture may show another side, or be wrong itself. */
        odds->share[bin] = FV_CLAMP(ratio, -limit, limit) * others / (others + 2);
    }
}

/* Writes the figure's outline into a mask of the whole picture. */
static fv_status paint(const fv_figure *figure, const fv_subject *subject, fv_image *mask,
                       fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_TRY(fv_figure_mask(figure, &small, err));
    return fv_mask_place(&small, figure->window, subject->picture, mask, err);
}

static fv_status look_closer(const fv_subject *subject, fv_box found, const fv_palette *shared,
                             fv_image *mask, fv_error *err) {
    fv_subject close = {.picture = subject->picture}; /* A hint is too coarse from here. */
    close.box = whole_pixels(fv_box_pad(found, 0.1f * sqrtf(fv_box_area(found))), subject->picture);
    FV_SCOPED(fv_figure_free) fv_figure figure = {0};
    FV_TRY(fv_figure_create(&close, window_round(close.box, subject->picture), &figure, err));
    FV_TRY(fv_figure_refine(&figure, shared, err));
    fv_image_free(mask);
    return paint(&figure, &close, mask, err);
}

static float covered(const fv_image *mask) {
    size_t pixels = 0;
    for (int y = 0; y < mask->height; y++)
        for (int x = 0; x < mask->width; x++) pixels += fv_image_row(mask, y)[x] != 0;
    return (float)pixels;
}

/* Its own parts are no rivals. A much larger region round it is one if it stands out nearly as
 * well, for then `best` is only a label on that. */
static bool is_rival(fv_region other, fv_region best) {
    if (fv_box_containment(other.box, best.box) < 0.5f) return other.score > 0.6f * best.score;
    return fv_box_area(other.box) > 2 * fv_box_area(best.box) && other.score > 0.8f * best.score;
}

/* It is in the outline, with background beside it. What the outline surrounds is a label. */
static bool stands_free(const fv_image *mask, fv_box box) {
    const float ring_width = 0.15f, surrounded = 0.75f;
    fv_image inner = fv_image_window(mask, box);
    fv_image outer = fv_image_window(mask, fv_box_pad(box, ring_width * sqrtf(fv_box_area(box))));
    float ring = (float)(fv_image_area(&outer) - fv_image_area(&inner));
    return covered(&inner) > fv_box_area(box) / 2 &&
           covered(&outer) - covered(&inner) < surrounded * ring;
}

/* An outline that sprawls over the picture may have taken in clutter. If one thing near the middle
 * and inside it stands out from all the rest, `found` becomes that thing. */
static fv_status pick_from_clutter(const fv_image *picture, const fv_image *mask, fv_box *found,
                                   fv_error *err) {
    const float least_score = 0.8f, least_area = 0.02f, most_area = 0.35f;
    fv_attention_options options = fv_attention_defaults();
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(picture, &options, &regions, err));
    if (regions.count == 0) return FV_OK;
    fv_region best = regions.items[0];
    float share = fv_box_area(best.box) / fv_box_area(*found);
    bool alone = best.score > least_score && share > least_area && share < most_area &&
                 fv_box_holds(best.box, (float)picture->width / 2, (float)picture->height / 2);
    for (size_t i = 1; alone && i < regions.count; i++) alone = !is_rival(regions.items[i], best);
    if (alone && stands_free(mask, best.box)) *found = best.box;
    return FV_OK;
}

static fv_status outline_together(void *context, size_t index, fv_error *err) {
    batch *work = context;
    const fv_subject *subject = &work->subjects[index];
    fv_figure *figure = &work->figures[index];
    fv_image *mask = &work->masks[index];
    fv_palette odds, *shared = work->count > 1 ? &odds : NULL;
    if (shared) {
        colours_of_others(work, figure, shared);
        FV_TRY(fv_figure_refine(figure, shared, err));
    }
    FV_TRY(paint(figure, subject, mask, err));
    if (fv_box_area(subject->box) > 0) return FV_OK;
    fv_box first = fv_mask_box(mask), found = first;
    float area = (float)fv_image_area(mask);
    if (fv_box_area(first) > SPRAWLING_SHARE * area &&
        covered(mask) < SPRAWLING_FILL * fv_box_area(first))
        FV_TRY(pick_from_clutter(subject->picture, mask, &found, err));
    bool settled = fv_box_area(found) >= FV_MAX(SMALL_SHARE * area, fv_box_area(first));
    return settled ? FV_OK : look_closer(subject, found, shared, mask, err);
}

static fv_status outline_all(batch *work, fv_error *err) {
    FV_TRY(fv_parallel_try(work->count, outline_alone, work, err));
    for (int bin = 0; work->count > 1 && bin < FV_PALETTE_BINS; bin++) {
        double rooted_inside = 0, outside = 0; /* Wide, so that the pictures' order is no matter. */
        for (size_t i = 0; i < work->count; i++) {
            rooted_inside += sqrtf(work->figures[i].inside.share[bin]);
            outside += work->figures[i].outside.share[bin];
        }
        work->rooted_inside.share[bin] = (float)rooted_inside;
        work->outside.share[bin] = (float)outside;
    }
    return fv_parallel_try(work->count, outline_together, work, err);
}

fv_status fv_segment(const fv_subject *subjects, size_t count, fv_image *masks, fv_error *err) {
    FV_OWNED fv_figure *figures = fv_alloc_zero(count, sizeof *figures);
    if (!figures) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) masks[i] = (fv_image){0};
    batch work = {.subjects = subjects, .figures = figures, .masks = masks, .count = count};
    fv_status status = outline_all(&work, err);
    for (size_t i = 0; i < count; i++) {
        fv_figure_free(&figures[i]);
        if (status != FV_OK) fv_image_free(&masks[i]);
    }
    return status;
}
