/* Both papers look only where attention points: A, II-A and B, III-C. */
#include "base/box.h"
#include "base/maths.h"
#include "recognition/geometry.h"
#include "recognition/pairing.h"
#include "recognition/paper/model.h"

#include <fovea/attention.h>

#include <stdlib.h>
#include <string.h>

/* B, V-D trusts a match above a threshold on the geometric score, and does not give it. */
static const float TRUSTED_SUPPORT = 6;

static fv_status attend(const fv_picture *picture, fv_regions *regions, fv_error *err) {
    fv_attention_options options = fv_attention_defaults();
    options.method = FV_METHOD_PAPER;
    return fv_attend(fv_picture_image(picture), &options, regions, err);
}

fv_status fv_paper_look(const fv_picture *picture, fv_box box, fv_look *look, fv_error *err) {
    if (fv_box_area(box) > 0) return fv_look_from_box(picture, box, look, err);
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(attend(picture, &regions, err));
    const fv_image *image = fv_picture_image(picture);
    fv_box whole = {0, 0, (float)image->width, (float)image->height};
    return fv_look_from_box(picture, regions.count ? regions.items->box : whole, look, err);
}

static float log_odds(float share) {
    float bounded = FV_CLAMP(share, 1e-6f, 1 - 1e-6f);
    return logf(bounded / (1 - bounded));
}

static fv_status name_region(const fv_recognizer *recognizer, const fv_picture *scene, fv_box box,
                             fv_candidates *candidates, fv_error *err) {
    FV_OWNED fv_ballot *ballots = fv_alloc(recognizer->gallery.all.count, sizeof *ballots);
    if (!ballots) return fv_out_of_memory(err);
    fv_look look;
    FV_TRY(fv_look_from_box(scene, box, &look, err));
    FV_SCOPED(fv_vectors_free) fv_vectors vectors = {0};
    FV_TRY(fv_vectors_from_box(recognizer->metric.features, scene, box, &vectors, err));
    FV_TRY(fv_paper_vote(recognizer, &look, &(fv_features){0}, &vectors, ballots, err));
    fv_answer answer = fv_paper_count(recognizer, ballots, 1);
    fv_candidate candidate = {
        .box = box, .merit = log_odds(answer.score), .trusted = answer.object};
    size_t number;
    FV_TRY(fv_gallery_find(&recognizer->gallery, answer.best, &number, err));
    candidate.known = &recognizer->gallery.objects[number];
    return fv_candidates_add(candidates, &candidate, err);
}

/* The features of what the zoom camera would show of a region. */
typedef struct {
    fv_keypoint *points;
    fv_descriptor_set *set;
} close_up;

static void close_up_free(close_up *region) {
    fv_free(region->points);
    fv_descriptor_set_destroy(region->set);
}

static fv_status zoom(const fv_features *features, fv_box box, close_up *region, fv_error *err) {
    box = fv_box_pad(box, 0.25f * FV_MAX(box.w, box.h));
    FV_OWNED uint8_t *descriptors = fv_alloc(features->count, FV_SIFT_DIMENSIONS);
    region->points = fv_alloc(features->count, sizeof *region->points);
    if (!descriptors || !region->points) return fv_out_of_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < features->count; i++) {
        if (!fv_box_holds(box, features->points[i].x, features->points[i].y)) continue;
        memcpy(descriptors + count * FV_SIFT_DIMENSIONS,
               features->descriptors + i * FV_SIFT_DIMENSIONS, FV_SIFT_DIMENSIONS);
        region->points[count++] = features->points[i];
    }
    return fv_descriptor_set_create(descriptors, count, &region->set, err);
}

/* B, IV-A. `fit` is left as it was if `bag` is 0. */
static fv_status score_view(const fv_recognizer *recognizer, const fv_paper_view *view,
                            const close_up *region, float *bag, fv_fit *fit, fv_error *err) {
    fv_features taught = fv_description_features(view->description, false);
    FV_OWNED fv_neighbour *nearest = fv_alloc(taught.count, sizeof *nearest);
    FV_OWNED fv_pair *pairs = fv_alloc(taught.count, sizeof *pairs);
    if (!nearest || !pairs) return fv_out_of_memory(err);
    fv_nearest(region->set, taught.descriptors, taught.count, 1, nearest);
    size_t count = 0;
    for (size_t i = 0; i < taught.count; i++) {
        float ratio = sqrtf((float)nearest[i].distance / (float)view->backgrounds[i].distance);
        if (ratio <= recognizer->options.ratio)
            pairs[count++] =
                (fv_pair){taught.points[i], region->points[nearest[i].index], 0, ratio};
    }
    *bag = (float)count / (float)FV_MAX(taught.count, 1);
    if (count == 0) return FV_OK;
    qsort(pairs, count, sizeof *pairs, fv_pair_order);
    *fit = fv_fit_take(pairs, &count, fv_description_size(view->description), false);
    return FV_OK;
}

fv_status fv_paper_score_views(const fv_recognizer *recognizer, const fv_features *features,
                               fv_view_scores *scores, fv_error *err) {
    FV_SCOPED(close_up_free) close_up region = {0};
    FV_TRY(zoom(features, (fv_box){0, 0, FV_MAX_PIXELS, FV_MAX_PIXELS}, &region, err));
    for (size_t v = 0; v < recognizer->paper->view_count; v++) {
        const fv_paper_view *view = &recognizer->paper->views[v];
        fv_fit fit = {0};
        FV_TRY(score_view(recognizer, view, &region, &scores[v].bag, &fit, err));
        size_t taught = fv_description_features(view->description, false).count;
        scores[v].geometric = fit.support / (float)FV_MAX(taught, 1);
    }
    return FV_OK;
}

/* The bag-of-features score ranks, and the geometric score trusts. */
static fv_status match_view(const fv_recognizer *recognizer, const fv_paper_view *view,
                            const close_up *region, fv_box box, fv_candidates *candidates,
                            fv_error *err) {
    float bag;
    fv_fit fit = {0};
    FV_TRY(score_view(recognizer, view, region, &bag, &fit, err));
    if (bag == 0) return FV_OK;
    fv_candidate candidate =
        fv_candidate_at(recognizer->gallery.all.objects[view->object], view->description,
                        fv_fit_pose(fit, view->description));
    candidate.trusted = fit.support >= TRUSTED_SUPPORT;
    if (!candidate.trusted) candidate.box = box;
    candidate.merit = log_odds((bag + (float)candidate.trusted) / 2);
    return fv_candidates_add(candidates, &candidate, err);
}

fv_status fv_paper_examine(const fv_recognizer *recognizer, const fv_picture *scene,
                           const fv_features *features, fv_box box, fv_candidates *candidates,
                           fv_error *err) {
    if (!recognizer->background || recognizer->metric.features)
        return name_region(recognizer, scene, box, candidates, err);
    FV_SCOPED(close_up_free) close_up region = {0};
    FV_TRY(zoom(features, box, &region, err));
    for (size_t v = 0; v < recognizer->paper->view_count; v++)
        FV_TRY(match_view(recognizer, &recognizer->paper->views[v], &region, box, candidates, err));
    return FV_OK;
}

fv_status fv_paper_find(const fv_recognizer *recognizer, const fv_picture *scene,
                        const fv_features *features, fv_candidates *candidates, fv_error *err) {
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(attend(scene, &regions, err));
    for (size_t r = 0; r < regions.count; r++)
        FV_TRY(
            fv_paper_examine(recognizer, scene, features, regions.items[r].box, candidates, err));
    fv_candidates_thin(candidates, 0.3f, SIZE_MAX);
    return FV_OK;
}
