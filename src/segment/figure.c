/* People put what they show near the middle, with background round it. So the first guess is what
 * is walled off from the rim and unlike it in colour; then colour models and cuts alternate. */
#include "segment/figure.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"
#include "image/resize.h"
#include "image/sample.h"
#include "segment/barrier.h"
#include "segment/sheet.h"

#include <string.h>

enum { WORKING_SIDE = 112, ROUNDS = 3 };

static const float RIM = 0.03f;  /* Of each side. */
static const float RARE = 2e-4f; /* A colour's share that says nothing. */
static const float CERTAIN = 20; /* Log-odds that no other evidence outweighs. */
static const float HINT_LIMIT = 3;
static const float COLOUR_LIMIT = 3; /* The most log-odds that colour may give. */

/* From 1 in the middle of `box` to 0 on the ellipse that touches its sides, and below 0 past it. */
static float centrality(fv_box box, int x, int y) {
    return 1 - fv_square(((float)x + 0.5f - box.x) / box.w * 2 - 1) -
           fv_square(((float)y + 0.5f - box.y) / box.h * 2 - 1);
}

static bool holds(fv_box box, int x, int y) {
    return (float)x + 1 > box.x && (float)x < box.x + box.w && (float)y + 1 > box.y &&
           (float)y < box.y + box.h;
}

/* Marks the ground, and weighs the middle into `middle`. */
static void mark_ground(fv_figure *figure, fv_box box, float *middle) {
    int width = figure->lab.l.width, height = figure->lab.l.height;
    float rim_x = ceilf(RIM * (float)width), rim_y = ceilf(RIM * (float)height);
    fv_box within = {rim_x, rim_y, (float)width - 2 * rim_x, (float)height - 2 * rim_y};
    within = fv_box_intersection(within, box);
    for (int y = 0, p = 0; y < height; y++)
        for (int x = 0; x < width; x++, p++) {
            float central = centrality(box, x, y);
            figure->ground[p] = !holds(within, x, y);
            middle[p] = central > 0 ? central * central : 0;
            figure->prior[p] = holds(box, x, y) ? central : -CERTAIN;
        }
}

/* Where the object runs off the picture, the rim shows colours that belong to the middle. */
static void release_ground(fv_figure *figure, size_t count) {
    const float belongs_to_middle = 2.5f;
    size_t kept = 0;
    for (int apply = 0; apply < 2 && (!apply || kept); apply++)
        for (size_t p = 0; p < count; p++) {
            if (figure->ground[p] == 0) continue;
            uint16_t bin = figure->bins[p];
            bool object =
                figure->prior[p] > -CERTAIN &&
                figure->inside.share[bin] > belongs_to_middle * figure->outside.share[bin];
            kept += !object;
            if (apply && object) figure->ground[p] = 0;
        }
}

/* Against a plain sheet, whatever else reaches the rim is the object, and the sheet's very colour
 * is background even where the object encloses it. */
static void use_sheet(fv_figure *figure, const fv_sheet *sheet, float *rates) {
    const float noise = 2.5f, unmistakable = 20;
    for (size_t p = 0; p < fv_plane_area(&figure->lab.l); p++) {
        float distance = fv_sheet_distance(sheet, &figure->lab, p);
        if (distance > unmistakable && figure->prior[p] > -CERTAIN) figure->ground[p] = 0;
        rates[p] = FV_CLAMP(distance / noise - 1, 0, 1);
    }
}

static float colour_odds(const fv_figure *figure, int bin) {
    float odds = (figure->inside.share[bin] + RARE) / (figure->outside.share[bin] + RARE);
    return FV_CLAMP(logf(odds), -COLOUR_LIMIT, COLOUR_LIMIT);
}

/* The level that splits the values into the two tightest groups (Otsu, 1979). */
static float split_level(const float *values, size_t count) {
    enum { LEVELS = 128 };
    float tally[LEVELS] = {0}, top = 1e-3f, total = 0;
    for (size_t p = 0; p < count; p++) top = FV_MAX(top, values[p]);
    for (size_t p = 0; p < count; p++) tally[(int)(values[p] / top * (LEVELS - 1))]++;
    for (int level = 0; level < LEVELS; level++) total += tally[level] * (float)level;
    float below = 0, sum = 0, best = 0, best_level = 1;
    for (int level = 0; level < LEVELS - 1; level++) {
        below += tally[level];
        sum += tally[level] * (float)level;
        float above = (float)count - below;
        if (below == 0 || above == 0) continue;
        float separation = below * above * fv_square(sum / below - (total - sum) / above);
        if (separation > best) {
            best = separation;
            best_level = (float)level + 1;
        }
    }
    return best_level / (LEVELS - 1) * top;
}

static void add_hint(fv_figure *figure, const fv_subject *subject) {
    const fv_plane *hint = subject->hint;
    int width = figure->lab.l.width, height = figure->lab.l.height;
    fv_box window =
        fv_box_scale(figure->window, (float)hint->width / (float)subject->picture->width,
                     (float)hint->height / (float)subject->picture->height);
    for (int y = 0, p = 0; y < height; y++)
        for (int x = 0; x < width; x++, p++) {
            if (figure->prior[p] <= -CERTAIN) continue;
            float u = window.x + ((float)x + 0.5f) / (float)width * window.w;
            float v = window.y + ((float)y + 0.5f) / (float)height * window.h;
            float odds = 1.4f * (fv_plane_sample(hint, u, v) - 0.3f);
            figure->prior[p] =
                0.45f * figure->prior[p] + FV_CLAMP(odds, -HINT_LIMIT, 0.8f * HINT_LIMIT);
        }
}

static fv_status guess(fv_figure *figure, fv_box box, bool boxed, fv_error *err) {
    size_t count = fv_plane_area(&figure->lab.l);
    FV_OWNED float *standing = fv_alloc(count, sizeof *standing);
    FV_OWNED float *unlike_sheet = fv_alloc(count, sizeof *unlike_sheet);
    if (!standing || !unlike_sheet) return fv_out_of_memory(err);
    mark_ground(figure, box, standing);
    fv_sheet sheet;
    bool plain = fv_sheet_find(&figure->lab, figure->ground, &sheet);
    if (plain) use_sheet(figure, &sheet, unlike_sheet);
    fv_palette_fit(&figure->inside, figure->bins, standing, count);
    /* An object that fills the picture touches its sides, and seldom its corners. */
    for (size_t p = 0; p < count; p++)
        standing[p] = figure->ground[p] * (0.03f + fv_square(FV_CLAMP(-figure->prior[p], 0, 1)));
    fv_palette_fit(&figure->outside, figure->bins, standing, count);
    release_ground(figure, count);
    fv_palette_fit(&figure->outside, figure->bins, figure->ground, count);
    FV_TRY(fv_barrier_distance(&figure->lab, figure->ground, standing, err));

    for (size_t p = 0; p < count; p++) {
        uint16_t bin = figure->bins[p];
        float inside = figure->inside.share[bin], outside = figure->outside.share[bin];
        float unlike_rim = (inside + RARE) / (inside + outside + 2 * RARE);
        if (plain) unlike_rim *= unlike_sheet[p];
        float central = FV_MAX(figure->prior[p] + 1.3f, 0);
        standing[p] = sqrtf(FV_MIN(standing[p], 200) * unlike_rim * central);
    }
    float level = split_level(standing, count);
    for (size_t p = 0; p < count; p++) {
        if (figure->prior[p] <= -CERTAIN) continue;
        float odds = FV_CLAMP(3 * (standing[p] / level - 1), -2, 1.5f);
        figure->prior[p] = odds + (boxed ? 1 : 0.6f) * figure->prior[p] + (boxed ? 0.7f : 0.1f);
    }
    return FV_OK;
}

fv_status fv_figure_create(const fv_subject *subject, fv_box window, fv_figure *figure,
                           fv_error *err) {
    fv_image part = fv_image_window(subject->picture, window);
    FV_SCOPED(fv_image_free) fv_image small = {0};
    float factor = WORKING_SIDE / sqrtf((float)fv_image_area(&part));
    FV_TRY(fv_resize_by(&part, FV_MIN(factor, 2), &small, err));
    size_t count = fv_image_area(&small);
    figure->window = window;
    figure->bins = fv_alloc(count, sizeof *figure->bins);
    figure->prior = fv_alloc(count, sizeof *figure->prior);
    figure->ground = fv_alloc(count, sizeof *figure->ground);
    if (!figure->bins || !figure->prior || !figure->ground) return fv_out_of_memory(err);
    FV_TRY(fv_to_lab(&small, &figure->lab, err));
    FV_TRY(fv_cut_create(&figure->lab, &figure->cut, err));
    fv_palette_bins(&figure->lab, figure->bins);

    bool boxed = fv_box_area(subject->box) > 0;
    fv_box box = boxed ? subject->box : window;
    box = fv_box_scale((fv_box){box.x - window.x, box.y - window.y, box.w, box.h},
                       (float)small.width / window.w, (float)small.height / window.h);
    FV_TRY(guess(figure, box, boxed, err));
    if (subject->hint) add_hint(figure, subject);
    for (size_t p = 0; p < count; p++)
        figure->cut.grid.inside[p] = figure->cut.grid.ahead[p] = figure->prior[p] > 0;
    return FV_OK;
}

void fv_figure_free(fv_figure *figure) {
    fv_lab_free(&figure->lab);
    fv_cut_free(&figure->cut);
    fv_free(figure->bins);
    fv_free(figure->prior);
    fv_free(figure->ground);
}

fv_status fv_figure_refine(fv_figure *figure, const fv_palette *shared, fv_error *err) {
    const fv_cut_grid *grid = &figure->cut.grid;
    FV_OWNED float *outside = fv_alloc(grid->count, sizeof *outside);
    if (!outside) return fv_out_of_memory(err);
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t p = 0; p < grid->count; p++) outside[p] = 1 - grid->inside[p];
        fv_palette_fit(&figure->inside, figure->bins, grid->inside, grid->count);
        fv_palette_fit(&figure->outside, figure->bins, outside, grid->count);
        fv_palette odds;
        for (int bin = 0; bin < FV_PALETTE_BINS; bin++) {
            bool seen = figure->inside.share[bin] + figure->outside.share[bin] > 0;
            odds.share[bin] = seen ? colour_odds(figure, bin) : 0;
            if (shared) odds.share[bin] = 0.6f * odds.share[bin] + shared->share[bin];
        }
        for (size_t p = 0; p < grid->count; p++)
            grid->gain[p] = 0.7f * odds.share[figure->bins[p]] + figure->prior[p];
        fv_cut_solve(&figure->cut);
    }
    return FV_OK;
}

/* Keeps the weightiest part, and those that are near it and not much smaller. */
static fv_status keep_main_parts(const fv_figure *figure, fv_image *mask, fv_error *err) {
    FV_SCOPED(fv_components_free) fv_components parts = {0};
    FV_TRY(fv_mask_components(mask, &parts, err));
    FV_OWNED float *weights = fv_alloc_zero(parts.count, sizeof *weights);
    if (!weights) return fv_out_of_memory(err);
    size_t count = fv_image_area(mask), main = 0;
    for (size_t p = 0; p < count; p++)
        if (parts.labels[p] >= 0) weights[parts.labels[p]] += FV_MAX(figure->prior[p], 0) + 0.1f;
    for (size_t i = 1; i < parts.count; i++)
        if (weights[i] > weights[main]) main = i;
    for (size_t p = 0; p < count; p++) {
        if (parts.labels[p] < 0) continue;
        fv_box core = parts.items[main].box, part = parts.items[parts.labels[p]].box;
        fv_box reach = fv_box_pad(core, 0.1f * FV_MAX(core.w, core.h));
        bool near = fv_box_area(fv_box_intersection(reach, part)) > 0;
        if (weights[parts.labels[p]] < (near ? 0.1f : 0.6f) * weights[main]) mask->pixels[p] = 0;
    }
    return FV_OK;
}

fv_status fv_figure_mask(const fv_figure *figure, fv_image *mask, fv_error *err) {
    FV_TRY(fv_image_alloc(figure->lab.l.width, figure->lab.l.height, 1, mask, err));
    size_t count = fv_image_area(mask), inside = 0;
    for (size_t p = 0; p < count; p++) {
        mask->pixels[p] = figure->cut.grid.inside[p] > 0.5f ? 255 : 0;
        inside += mask->pixels[p] != 0;
    }
    const size_t least_pixels = 12;
    if (inside >= least_pixels) return keep_main_parts(figure, mask, err);
    /* Nothing stands apart, so the object fills the picture, or its box. */
    for (size_t p = 0; p < count; p++) mask->pixels[p] = figure->prior[p] > -CERTAIN ? 255 : 0;
    return FV_OK;
}
