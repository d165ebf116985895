#include "recognition/outline.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/parallel.h"
#include "segment/hint.h"

enum { PATCHES = 144 };

typedef struct {
    const fv_model *model;
    fv_subject *subjects;
    size_t *unboxed, count; /* A box says more than a hint could. */
    fv_token_grid *grids;
    fv_plane *hints;
} hinting;

static void hinting_free(hinting *work) {
    for (size_t i = 0; i < work->count; i++) {
        fv_token_grid_free(&work->grids[i]);
        fv_plane_free(&work->hints[i]);
    }
    fv_free(work->subjects);
    fv_free(work->unboxed);
    fv_free(work->grids);
    fv_free(work->hints);
}

static fv_status describe(void *context, size_t index, fv_error *err) {
    const hinting *work = context;
    return fv_token_grids_create(work->model, work->subjects[work->unboxed[index]].picture, 1,
                                 PATCHES, &work->grids[index], err);
}

fv_status fv_outline(const fv_recognition_options *options, const fv_subject *subjects,
                     size_t count, fv_image *masks, fv_error *err) {
    if (!(options->features & FV_FEATURE_DINOV2)) return fv_segment(subjects, count, masks, err);
    FV_SCOPED(hinting_free)
    hinting work = {.model = options->model,
                    .subjects = fv_duplicate(subjects, count, sizeof *subjects),
                    .unboxed = fv_alloc(count, sizeof(size_t)),
                    .grids = fv_alloc_zero(count, sizeof(fv_token_grid)),
                    .hints = fv_alloc_zero(count, sizeof(fv_plane))};
    if (!work.subjects || !work.unboxed || !work.grids || !work.hints) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        if (fv_box_area(subjects[i].box) > 0) continue;
        work.subjects[i].hint = &work.hints[work.count];
        work.unboxed[work.count++] = i;
    }
    FV_TRY(fv_parallel_try(work.count, describe, &work, err));
    FV_TRY(fv_hints_create(work.grids, work.count, work.hints, err));
    return fv_segment(work.subjects, count, masks, err);
}
