#include "attention/detectors.h"
#include "attention/overlap.h"
#include "attention/parzen.h"
#include "base/alloc.h"
#include "base/maths.h"

#include <stdlib.h>

enum {
    DEFAULT_DETAIL = 160,
    PAPER_DETAIL = 64,    /* Hou and Zhang's. */
    MIN_SHRUNK_SIDE = 16, /* A strip is not shrunk to a line. */
};

fv_attention_options fv_attention_defaults(void) {
    return (fv_attention_options){.max_regions = 50, .min_score = 0.03f};
}

static fv_status check_options(const fv_attention_options *options, fv_error *err) {
    if (options->method != FV_METHOD_DEFAULT && options->method != FV_METHOD_PAPER)
        return fv_fail(err, FV_ERR_ARGUMENT, "attention has no method %d", (int)options->method);
    if (!(options->min_score >= 0 && options->min_score <= 1))
        return fv_fail(err, FV_ERR_ARGUMENT, "attention's min_score is %g, expected 0 to 1",
                       options->min_score);
    int detail = options->detail;
    if (detail != 0 && (detail < FV_MIN_ATTENTION_DETAIL || detail > FV_MAX_ATTENTION_DETAIL))
        return fv_fail(err, FV_ERR_ARGUMENT, "attention's detail is %d, expected %d to %d pixels",
                       detail, FV_MIN_ATTENTION_DETAIL, FV_MAX_ATTENTION_DETAIL);
    return FV_OK;
}

static int shrunk_side(int side, float resolution) {
    return FV_MAX(fv_round((float)side / resolution), FV_MIN(side, MIN_SHRUNK_SIDE));
}

fv_status fv_blobs_add(const fv_image *picture, const fv_attention_options *options,
                       fv_blobs *blobs, fv_error *err) {
    FV_TRY(fv_image_check(picture, err));
    FV_TRY(check_options(options, err));
    bool paper = options->method == FV_METHOD_PAPER;
    int detail = options->detail ? options->detail : paper ? PAPER_DETAIL : DEFAULT_DETAIL;
    float resolution = fmaxf((float)FV_MAX(picture->width, picture->height) / (float)detail, 1);
    size_t before = blobs->count;
    fv_status status = (paper ? fv_detect_salient_blobs : fv_detect_object_blobs)(
        picture, shrunk_side(picture->width, resolution), shrunk_side(picture->height, resolution),
        blobs, err);
    if (status != FV_OK) {
        blobs->count = before;
        return status;
    }
    blobs->pictures++;
    blobs->resolution = resolution;
    return FV_OK;
}

static int best_first(const void *a, const void *b) {
    const fv_region *first = a, *second = b;
    if (first->score != second->score) return FV_ORDER(second->score, first->score);
    if (first->box.y != second->box.y) return FV_ORDER(first->box.y, second->box.y);
    return FV_ORDER(first->box.x, second->box.x);
}

fv_status fv_blobs_cluster(const fv_blobs *blobs, const fv_attention_options *options,
                           fv_regions *regions, fv_error *err) {
    bool paper = options->method == FV_METHOD_PAPER;
    FV_TRY(paper ? fv_parzen_cluster(blobs, regions, err)
                 : fv_overlap_cluster(blobs, options->min_score, regions, err));
    qsort(regions->items, regions->count, sizeof *regions->items, best_first);
    if (options->max_regions) regions->count = FV_MIN(regions->count, options->max_regions);
    while (regions->count && regions->items[regions->count - 1].score < options->min_score)
        regions->count--;
    return FV_OK;
}

fv_status fv_attend(const fv_image *picture, const fv_attention_options *options,
                    fv_regions *regions, fv_error *err) {
    *regions = (fv_regions){0};
    fv_attention_options chosen = options ? *options : fv_attention_defaults();
    FV_SCOPED(fv_blobs_free) fv_blobs blobs = {0};
    FV_TRY(fv_blobs_add(picture, &chosen, &blobs, err));
    return fv_blobs_cluster(&blobs, &chosen, regions, err);
}

void fv_regions_free(fv_regions *regions) {
    fv_free(regions->items);
    *regions = (fv_regions){0};
}
