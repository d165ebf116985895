#include "pursuit/album.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"
#include "base/quantile.h"
#include "image/sample.h"

#include <string.h>

enum { SHARPNESS_LINES = 24, COARSE_STEP = 3, SPARE_FACTOR = 2 };

/* Of the object's longer side. */
static const float CROP_MARGIN = 0.15f;
/* Thumbs that differ by less than this, as a share of their brightness, are one view. */
static const float LEAST_DIFFERENCE = 0.07f;
/* In levels. It keeps the noise in a black object from counting as difference. */
static const float DARKNESS = 40;
/* A view is dropped below these shares of the median, or with its area off by this factor. */
static const float LEAST_SHARPNESS = 0.75f, LEAST_SUPPORT = 0.5f, AREA_FACTOR = 2.5f;

/* So many frames vouch for a view, however long others were held. */
static const float AMPLE_SUPPORT = 5;

static size_t capacity(const fv_album *album) {
    return SPARE_FACTOR * album->wanted + 1;
}

/* Blur takes more from the differences between neighbours than from those a few pixels apart, so
 * their ratio hardly depends on what is pictured. */
static float sharpness_along(const uint8_t *start, int length, size_t step, int lines,
                             size_t line_step) {
    float fine = 0, coarse = 1;
    for (int line = 0; line < lines; line += FV_MAX(lines / SHARPNESS_LINES, 1))
        for (int i = 0; i + COARSE_STEP < length; i++) {
            const uint8_t *at = start + (size_t)line * line_step + (size_t)i * step;
            fine += fv_square((float)(at[step] - at[0]));
            coarse += fv_square((float)(at[COARSE_STEP * step] - at[0]));
        }
    return fine / coarse;
}

/* Motion blurs one direction only, so the worse one counts. */
static float sharpness_of(const fv_image *window) {
    const uint8_t *green = window->pixels + window->channels / 2;
    size_t pixel = (size_t)window->channels;
    return fminf(sharpness_along(green, window->width, pixel, window->height, window->stride),
                 sharpness_along(green, window->height, window->stride, window->width, pixel));
}

/* Colours over their mean brightness, and 0 outside the mask. */
static void make_thumb(fv_outline outline, fv_album_view *view) {
    fv_image window = fv_image_window(outline.picture, outline.box);
    fv_image mask = outline.mask ? fv_image_window(outline.mask, outline.box) : (fv_image){0};
    float counts[FV_COUNT(view->thumb)] = {0}, light = 0;
    for (int y = 0; y < window.height; y++)
        for (int x = 0; x < window.width; x++) {
            int cell = y * FV_THUMB_SIDE / window.height * FV_THUMB_SIDE +
                       x * FV_THUMB_SIDE / window.width;
            counts[cell]++;
            if (mask.pixels && !fv_image_row(&mask, y)[x]) continue;
            const uint8_t *pixel = fv_image_row(&window, y) + 3 * x;
            for (int c = 0; c < 3; c++) view->thumb[cell][c] += (float)pixel[c];
            light += (float)(pixel[0] + pixel[1] + pixel[2]);
            view->area++;
        }
    light = light / (3 * fmaxf(view->area, 1)) + DARKNESS;
    for (size_t cell = 0; cell < FV_COUNT(view->thumb); cell++)
        for (int c = 0; c < 3; c++) view->thumb[cell][c] /= light * fmaxf(counts[cell], 1);
}

static float thumb_difference(const fv_album_view *a, const fv_album_view *b) {
    float sums[3] = {0};
    for (size_t cell = 0; cell < FV_COUNT(a->thumb); cell++)
        for (int c = 0; c < 3; c++) sums[c] += fabsf(a->thumb[cell][c] - b->thumb[cell][c]);
    return (sums[0] + sums[1] + sums[2]) / (3 * FV_THUMB_SIDE * FV_THUMB_SIDE);
}

/* `earlier` is less than `later`. */
static float *difference(const fv_album *album, size_t earlier, size_t later) {
    return &album->differences[later * capacity(album) + earlier];
}

static void drop(fv_album *album, size_t index) {
    fv_image_free(&album->views[index].picture);
    fv_image_free(&album->views[index].mask);
    album->count--;
    for (size_t later = index; later < album->count; later++) {
        album->views[later] = album->views[later + 1];
        for (size_t earlier = 0; earlier < later; earlier++)
            *difference(album, earlier, later) =
                *difference(album, earlier + (earlier >= index), later + 1);
    }
}

static void thin_out(fv_album *album, size_t most) {
    while (album->count > 1) {
        size_t first = 0, second = 1;
        for (size_t later = 1; later < album->count; later++)
            for (size_t earlier = 0; earlier < later; earlier++)
                if (*difference(album, earlier, later) < *difference(album, first, second)) {
                    first = earlier;
                    second = later;
                }
        if (album->count <= most && *difference(album, first, second) >= LEAST_DIFFERENCE) return;
        bool keeps_first = album->views[first].sharpness >= album->views[second].sharpness;
        album->views[keeps_first ? first : second].support +=
            album->views[keeps_first ? second : first].support;
        drop(album, keeps_first ? second : first);
    }
}

static fv_status enlarge_mask(const fv_image *frame, fv_outline outline, fv_box crop,
                              fv_album_view *view, fv_error *err) {
    FV_TRY(fv_image_create(view->picture.width, view->picture.height, 1, &view->mask, err));
    fv_box unit = fv_box_between((fv_box){0, 0, 1, 1}, frame, outline.picture), box = view->box;
    for (int y = (int)box.y; y < FV_MIN((int)(box.y + box.h), view->mask.height); y++) {
        fv_taps down = fv_taps_at((crop.y + (float)y + 0.5f) * unit.h, outline.mask->height);
        const uint8_t *upper = fv_image_row(outline.mask, down.first);
        const uint8_t *lower = fv_image_row(outline.mask, down.second);
        for (int x = (int)box.x; x < FV_MIN((int)(box.x + box.w), view->mask.width); x++) {
            fv_taps on = fv_taps_at((crop.x + (float)x + 0.5f) * unit.w, outline.mask->width);
            float top = upper[on.first] * (1 - on.weight) + upper[on.second] * on.weight;
            float bottom = lower[on.first] * (1 - on.weight) + lower[on.second] * on.weight;
            bool inside = 2 * (top + (bottom - top) * down.weight) > UINT8_MAX;
            fv_image_row(&view->mask, y)[x] = inside ? UINT8_MAX : 0;
        }
    }
    return FV_OK;
}

static fv_status cut_out(const fv_image *frame, fv_outline outline, fv_album_view *view,
                         fv_error *err) {
    fv_box box = view->in_frame;
    fv_box crop = fv_box_clip(fv_box_pad(box, CROP_MARGIN * fmaxf(box.w, box.h)), frame->width,
                              frame->height);
    fv_image window = fv_image_window(frame, crop);
    crop.x = floorf(crop.x);
    crop.y = floorf(crop.y);
    view->box = (fv_box){box.x - crop.x, box.y - crop.y, box.w, box.h};
    FV_TRY(fv_image_copy(&window, &view->picture, err));
    return outline.mask ? enlarge_mask(frame, outline, crop, view, err) : FV_OK;
}

fv_status fv_album_offer(fv_album *album, const fv_image *frame, int64_t index, fv_outline outline,
                         fv_error *err) {
    if (!album->views) album->views = fv_alloc(capacity(album), sizeof *album->views);
    if (!album->differences)
        album->differences = fv_alloc(capacity(album) * capacity(album), sizeof(float));
    if (!album->views || !album->differences) return fv_out_of_memory(err);
    fv_box box = fv_box_clip(fv_box_between(outline.box, outline.picture, frame), frame->width,
                             frame->height);
    if (box.w < 1 || box.h < 1) return FV_OK;

    size_t last = album->count++;
    fv_album_view *view = &album->views[last];
    fv_image window = fv_image_window(frame, box);
    *view = (fv_album_view){
        .in_frame = box, .frame = index, .sharpness = sharpness_of(&window), .support = 1};
    make_thumb(outline, view);
    album->offered++;
    for (size_t i = 0; i < last; i++)
        *difference(album, i, last) = thumb_difference(&album->views[i], view);
    thin_out(album, capacity(album) - 1);

    /* Only a view that has stayed is worth its pixels. */
    view = &album->views[album->count - 1];
    fv_status status = view->picture.pixels ? FV_OK : cut_out(frame, outline, view, err);
    if (status != FV_OK) drop(album, album->count - 1);
    return status;
}

enum { SHARPNESS, SUPPORT, AREA, TRAITS };

static float trait_of(const fv_album *album, size_t index, int trait) {
    const fv_album_view *view = &album->views[index];
    if (trait == SUPPORT) return fminf(view->support, AMPLE_SUPPORT);
    return trait == AREA ? view->area : view->sharpness;
}

void fv_album_choose(fv_album *album) {
    const float lows[TRAITS] = {LEAST_SHARPNESS, LEAST_SUPPORT, 1 / AREA_FACTOR};
    for (int trait = 0; trait < TRAITS && album->count; trait++) {
        /* The first view has no earlier ones, so its row of differences is free. */
        float *values = album->differences;
        for (size_t i = 0; i < album->count; i++) values[i] = trait_of(album, i, trait);
        float median = fv_quantile(values, album->count, 0.5f);
        for (size_t i = album->count; i-- > 0;) {
            float value = trait_of(album, i, trait);
            if (value < median * lows[trait] || (trait == AREA && value > median * AREA_FACTOR))
                drop(album, i);
        }
    }
    thin_out(album, album->wanted);
}

void fv_album_free(fv_album *album) {
    while (album->count) drop(album, album->count - 1);
    fv_free(album->views);
    fv_free(album->differences);
    *album = (fv_album){.wanted = album->wanted};
}
