/* From teaching pictures to stored views. */
#include "recognition/lesson.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/mask.h"
#include "image/resize.h"
#include "recognition/options.h"
#include "recognition/outline.h"
#include "recognition/vetting.h"

#include <fovea/views.h>

#include <pthread.h>
#include <stdlib.h>
#include <xxhash.h>

enum { SMALLEST_SIDE = 8, SMALLEST_OBJECT = 4 };

/* Surroundings kept on each side, as a share of the object's mean side. */
static const float PADDING = 0.3f;

typedef struct {
    const fv_example *examples;
    const fv_recognition_options *options;
    const fv_image **masks;
    fv_lesson *lesson;
    pthread_mutex_t lock;
    size_t done;
} preparation;

static bool is_blank(const fv_image *picture) {
    const int noise = 6;
    const uint8_t *first = picture->pixels;
    for (int y = 0; y < picture->height; y++)
        for (int i = 0; i < picture->width * picture->channels; i++)
            if (abs(fv_image_row(picture, y)[i] - first[i % picture->channels]) > noise)
                return false;
    return true;
}

static fv_status check_mask(const fv_image *mask, const fv_image *picture, fv_error *err) {
    FV_TRY(fv_image_check(mask, err));
    if (mask->channels != 1 || mask->width != picture->width || mask->height != picture->height)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the mask is %d x %d with %d channels, expected %d x %d with one",
                       mask->width, mask->height, mask->channels, picture->width, picture->height);
    if (fv_box_area(fv_mask_box(mask)) <= 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "the mask is empty: paint the object white");
    return FV_OK;
}

fv_status fv_example_check(const fv_example *example, fv_error *err) {
    const fv_image *picture = example->picture;
    FV_TRY(fv_image_check(picture, err));
    if (FV_MIN(picture->width, picture->height) < SMALLEST_SIDE)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "it is %d x %d, too small to learn from: each side needs %d pixels",
                       picture->width, picture->height, SMALLEST_SIDE);
    if (example->mask) return check_mask(example->mask, picture, err);
    fv_box box = example->box, seen = fv_box_clip(box, picture->width, picture->height);
    bool boxed = box.x != 0 || box.y != 0 || box.w != 0 || box.h != 0;
    if (boxed && !(isfinite(box.x + box.y + box.w + box.h) && FV_MIN(seen.w, seen.h) >= 2))
        return fv_fail(err, FV_ERR_ARGUMENT, "the box is empty or lies outside the picture");
    if (is_blank(picture))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "it is one flat colour, so there is nothing to learn: show the whole "
                       "object, with some background round it");
    return FV_OK;
}

/* A picture that is little more than the padded object stays whole, so that a view which was
 * exported comes back as it was. */
static fv_box crop_round(fv_box object, const fv_image *picture) {
    fv_box crop = fv_box_clip(fv_box_pad(object, PADDING * sqrtf(fv_box_area(object)) + 2),
                              picture->width, picture->height);
    if (fv_box_area(crop) < 0.9f * (float)fv_image_area(picture)) return crop;
    return (fv_box){0, 0, (float)picture->width, (float)picture->height};
}

static fv_status cut_out(const fv_image *picture, const fv_image *mask, fv_box object,
                         fv_view *view, fv_error *err) {
    fv_box crop = crop_round(object, picture);
    fv_image part = fv_image_window(picture, crop), mask_part = fv_image_window(mask, crop);
    float factor = FV_MIN(1, FV_VIEW_MAX_SIDE / (float)FV_MAX(part.width, part.height));
    FV_SCOPED(fv_image_free) fv_image small = {0};
    FV_TRY(fv_resize_by(&part, factor, &small, err));
    FV_TRY(fv_to_rgb(&small, &view->picture, err));
    FV_TRY(fv_resize_by(&mask_part, factor, &view->mask, err));
    fv_mask_harden(&view->mask);
    return FV_OK;
}

/* A speck, or a piece of bare wall, would be found everywhere. */
static fv_status check_view(const fv_view *view, fv_error *err) {
    fv_box object = fv_mask_box(&view->mask);
    if (FV_MAX(object.w, object.h) < SMALLEST_OBJECT)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the object is under %d pixels across, too small to learn: show it from "
                       "closer, or check its box or mask",
                       SMALLEST_OBJECT);
    if (is_blank(&view->picture))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "the object and all round it are one flat colour: check its box or mask");
    return FV_OK;
}

static fv_status blame_example(fv_status status, size_t index, size_t count, fv_error *err) {
    if (status != FV_OK && count > 1) fv_error_prefix(err, "example %zu", index + 1);
    return status;
}

static uint64_t digest_of_pixels(const fv_image *image, uint64_t digest) {
    for (int y = 0; image && y < image->height; y++)
        digest = XXH3_64bits_withSeed(fv_image_row(image, y),
                                      (size_t)image->width * (size_t)image->channels, digest);
    return digest;
}

/* Outlines are found together, so a picture that is taught again among others gives other bytes. */
static uint64_t digest_of_example(const fv_example *example) {
    uint64_t digest = XXH3_64bits(&example->box, sizeof example->box);
    return digest_of_pixels(example->mask, digest_of_pixels(example->picture, digest));
}

/* It is described from its stored bytes, so that rebuilding a cache changes no answer. */
static fv_status prepare_view(void *context, size_t index, fv_error *err) {
    preparation *work = context;
    fv_lesson *lesson = work->lesson;
    FV_SCOPED(fv_view_free) fv_view view = {0};
    fv_fate *fate = &lesson->fates[index];
    fate->box = fv_mask_box(work->masks[index]);
    FV_TRY(cut_out(work->examples[index].picture, work->masks[index], fate->box, &view, err));
    FV_TRY(blame_example(check_view(&view, err), index, lesson->count, err));
    lesson->sources[index] = digest_of_example(&work->examples[index]);
    fate->flatness = fv_flatness(&view);
    FV_TRY(fv_view_encode(&view, &lesson->views[index], err));
    FV_TRY(fv_description_complete(&lesson->descriptions[index], &lesson->views[index],
                                   work->options, err));
    if (!work->options->on_progress) return FV_OK;
    pthread_mutex_lock(&work->lock);
    work->options->on_progress(work->options->user, ++work->done, lesson->count);
    pthread_mutex_unlock(&work->lock);
    return FV_OK;
}

static fv_status prepare(const fv_example *examples, const fv_recognition_options *options,
                         fv_lesson *lesson, fv_error *err) {
    FV_OWNED fv_subject *subjects = fv_alloc(lesson->count, sizeof *subjects);
    FV_OWNED fv_image *found = fv_alloc(lesson->count, sizeof *found);
    FV_OWNED const fv_image **masks = fv_alloc(lesson->count, sizeof(const fv_image *));
    if (!subjects || !found || !masks) return fv_out_of_memory(err);
    size_t unmasked = 0;
    for (size_t i = 0; i < lesson->count; i++) {
        const fv_image *picture = examples[i].picture;
        masks[i] = examples[i].mask ? examples[i].mask : &found[unmasked];
        if (!examples[i].mask)
            subjects[unmasked++] =
                (fv_subject){.picture = picture,
                             .box = fv_box_clip(examples[i].box, picture->width, picture->height)};
    }
    FV_TRY(fv_outline(options, subjects, unmasked, found, err));
    preparation work = {examples, options, masks, lesson, PTHREAD_MUTEX_INITIALIZER, 0};
    fv_status status = fv_parallel_try(lesson->count, prepare_view, &work, err);
    for (size_t i = 0; i < unmasked; i++) fv_image_free(&found[i]);
    if (status != FV_OK || !options->vetting) return status;
    FV_TRY(fv_vet(lesson, examples, err));
    for (size_t i = lesson->example_count; i-- > 0;)
        if (lesson->fates[i].set_aside) fv_lesson_remove(lesson, i);
    return FV_OK;
}

fv_status fv_lesson_create(const fv_example *examples, size_t count,
                           const fv_recognition_options *options, fv_lesson **made, fv_error *err) {
    *made = NULL;
    fv_recognition_options accepted;
    FV_TRY(fv_recognition_options_accept(options, &accepted, err));
    if (count == 0) return fv_fail(err, FV_ERR_ARGUMENT, "a lesson needs at least one picture");
    for (size_t i = 0; i < count; i++)
        FV_TRY(blame_example(fv_example_check(&examples[i], err), i, count, err));
    FV_TRY(fv_custom_hold(accepted.features, err));
    fv_lesson *lesson = fv_alloc_zero(1, sizeof *lesson);
    if (!lesson) {
        fv_custom_release(accepted.features);
        return fv_out_of_memory(err);
    }
    lesson->features = accepted.features;
    lesson->views = fv_alloc_zero(count, sizeof *lesson->views);
    lesson->descriptions = fv_alloc_zero(count, sizeof *lesson->descriptions);
    lesson->fates = fv_alloc_zero(count, sizeof *lesson->fates);
    lesson->sources = fv_alloc(count, sizeof *lesson->sources);
    bool allocated = lesson->views && lesson->sources && lesson->descriptions && lesson->fates;
    lesson->count = lesson->example_count = allocated ? count : 0;
    fv_status status =
        allocated ? prepare(examples, &accepted, lesson, err) : fv_out_of_memory(err);
    if (status == FV_OK)
        *made = lesson;
    else
        fv_lesson_destroy(lesson);
    return status;
}

fv_box fv_lesson_box(const fv_lesson *lesson, size_t index) {
    return index < lesson->example_count ? lesson->fates[index].box : (fv_box){0};
}

const char *fv_lesson_set_aside(const fv_lesson *lesson, size_t index) {
    return index < lesson->example_count ? lesson->fates[index].set_aside : NULL;
}

fv_status fv_lesson_view(const fv_lesson *lesson, size_t index, fv_image *picture, fv_image *mask,
                         fv_error *err) {
    fv_view view = {0};
    fv_status status = index < lesson->count ? fv_view_decode(&lesson->views[index], &view, err)
                                             : fv_fail(err, FV_ERR_NOT_FOUND,
                                                       "the lesson has no view %zu; it has %zu",
                                                       index, lesson->count);
    *picture = view.picture;
    *mask = view.mask;
    return status;
}

fv_status fv_lesson_teach(const fv_lesson *lesson, fv_memory *memory, const char *name,
                          size_t *views, fv_error *err) {
    _Static_assert(sizeof(fv_description) == FV_CACHE_COUNT * sizeof(fv_bytes), "only caches");
    fv_cache_tag tags[FV_CACHE_COUNT] = {0};
    for (int cache = 0; cache < FV_CACHE_COUNT && lesson->count; cache++)
        if (fv_description_cache(lesson->descriptions, cache)->data)
            tags[cache] = fv_tag_of_cache(cache);
    return fv_memory_add_views(memory, name, lesson->views, lesson->sources, lesson->count, tags,
                               FV_CACHE_COUNT, (const fv_bytes *)lesson->descriptions, views, err);
}

void fv_lesson_remove(fv_lesson *lesson, size_t index) {
    fv_stored_view_free(&lesson->views[index]);
    fv_description_free(&lesson->descriptions[index]);
    for (lesson->count--; index < lesson->count; index++) {
        lesson->views[index] = lesson->views[index + 1];
        lesson->sources[index] = lesson->sources[index + 1];
        lesson->descriptions[index] = lesson->descriptions[index + 1];
    }
}

void fv_lesson_destroy(fv_lesson *lesson) {
    if (!lesson) return;
    for (size_t i = 0; i < lesson->count; i++) {
        fv_stored_view_free(&lesson->views[i]);
        fv_description_free(&lesson->descriptions[i]);
    }
    fv_free(lesson->views);
    fv_free(lesson->descriptions);
    fv_free(lesson->sources);
    fv_free(lesson->fates);
    fv_custom_release(lesson->features);
    fv_free(lesson);
}
