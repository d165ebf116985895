#include "search/exam.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/colour.h"
#include "search/periphery.h"
#include "search/wholeness.h"

#include <fovea/attention.h>
#include <fovea/stereo.h>

#include <string.h>

enum { MOST_CROPS = 3, MOST_GROWTHS = 2, MOST_ZOOMED_REGIONS = 8 };

/* A quick score below this is not worth the time of a close look at a crop. */
static const float WORTH_A_CROP = -3;

fv_status fv_exam_keep_shot(const fv_shot *shot, fv_shot *kept, fv_error *err) {
    FV_TRY(fv_image_check_shape(shot->width, shot->height, 1, err));
    if (!(shot->focal > 0))
        return fv_fail(err, FV_ERR_ARGUMENT, "a camera's focal length must be above 0");
    *kept = *shot;
    kept->colour = (fv_image){0};
    kept->depth = NULL;
    if (shot->depth) {
        kept->depth =
            fv_duplicate(shot->depth, (size_t)shot->width * (size_t)shot->height, sizeof(float));
        return kept->depth ? FV_OK : fv_out_of_memory(err);
    }
    FV_TRY(fv_image_check(&shot->colour, err));
    if (shot->colour.width != shot->width || shot->colour.height != shot->height)
        return fv_fail(err, FV_ERR_ARGUMENT, "a shot's size differs from that of its picture");
    return fv_to_rgb(&shot->colour, &kept->colour, err);
}

static void forget_shot(fv_shot *shot) {
    fv_image_free(&shot->colour);
    fv_free((void *)shot->depth);
    *shot = (fv_shot){0};
}

void fv_exam_clear(fv_exam *exam) {
    forget_shot(&exam->shot);
    forget_shot(&exam->right);
    forget_shot(&exam->depth);
    for (size_t i = 0; i < exam->count; i++) fv_image_free(&exam->glimpses[i].appraisal.mask);
    exam->count = exam->expected_count = 0;
}

static float best_wanted(const fv_exam *exam, const fv_glimpse *glimpse) {
    float best = FV_LEAST_SCORE;
    for (size_t i = 0; i < exam->panel->count; i++)
        if (exam->wanted[i]) best = FV_MAX(best, glimpse->appraisal.scores[i]);
    return best;
}

static fv_status match_pair(fv_exam *exam, fv_error *err) {
    float *values = fv_alloc(fv_image_area(&exam->shot.colour), sizeof *values);
    if (!values) return fv_out_of_memory(err);
    exam->depth = exam->shot;
    exam->depth.colour = (fv_image){0};
    exam->depth.depth = values;
    fv_stereo_options options = fv_stereo_defaults();
    return fv_stereo_depth(&exam->shot, &exam->right, &options, values, err);
}

/* The copy has its own `scores`, and shares the mask. */
static fv_appraisal copy_appraisal(const fv_exam *exam, const fv_appraisal *from, float *scores) {
    fv_appraisal copy = *from;
    copy.scores = memcpy(scores, from->scores, exam->panel->count * sizeof *scores);
    return copy;
}

/* From a part of a thing to the whole. If that is as plainly outlined but far less like an object,
 * the part may be a can's lid that looks like a ball, or an object that touches another. A faint
 * outline runs on into anything, so that is no sign. */
static fv_status grow(const fv_exam *exam, fv_glimpse *glimpse, fv_error *err) {
    const float as_plain = 0.85f, fully_as_plain = 0.92f, worth_growing = -5,
                handicap_of_a_part = 0.7f, faint = 0.55f;
    const fv_image *picture = &exam->shot.colour;
    fv_appraisal *appraisal = &glimpse->appraisal;
    for (int i = 0; i < MOST_GROWTHS && appraisal->likeness > worth_growing; i++) {
        float scores[FV_SEARCH_MAX_NAMES];
        fv_appraisal larger = {.scores = scores};
        FV_TRY(fv_appraise_quickly(exam->panel, picture, fv_room_to_run_on(appraisal->box, picture),
                                   &larger, err));
        bool ran_on = fv_has_run_on(appraisal->box, larger.box);
        bool better = ran_on && larger.likeness > appraisal->likeness - handicap_of_a_part &&
                      larger.outline > as_plain * appraisal->outline;
        glimpse->part = exam->zoomed && ran_on && !better &&
                        fv_box_area(larger.box) > fv_box_area(appraisal->box) &&
                        larger.outline > fmaxf(fully_as_plain * appraisal->outline, faint);
        fv_image_free(better ? &appraisal->mask : &larger.mask);
        if (!better) break;
        *appraisal = copy_appraisal(exam, &larger, appraisal->scores);
    }
    return FV_OK;
}

static fv_status appraise_quickly(void *context, size_t index, fv_error *err) {
    fv_exam *exam = context;
    fv_glimpse *glimpse = &exam->glimpses[index];
    fv_appraisal *appraisal = &glimpse->appraisal;
    appraisal->scores = exam->scores + index * exam->panel->count;
    bool outlined = appraisal->mask.pixels;
    FV_TRY(fv_appraise_quickly(exam->panel, &exam->shot.colour, glimpse->box, appraisal, err));
    if (!outlined && exam->method != FV_METHOD_PAPER) FV_TRY(grow(exam, glimpse, err));
    float depth = fv_periphery_depth(exam, appraisal->box, &appraisal->mask);
    if (depth > 0) glimpse->depth = depth;
    glimpse->freedom = exam->zoomed ? exam->expected->freedom : fv_freedom(exam, appraisal);
    fv_doubt_if_part(exam, glimpse);
    return FV_OK;
}

static fv_status appraise_closely(void *context, size_t index, fv_error *err) {
    fv_exam *exam = context;
    fv_glimpse *glimpse = &exam->glimpses[index];
    if (!glimpse->close) return FV_OK;
    const fv_image *picture = &exam->shot.colour;
    /* The paper matches the features of the whole zoomed picture. */
    fv_box whole = {0, 0, (float)picture->width, (float)picture->height};
    fv_box box = exam->zoomed && exam->method == FV_METHOD_PAPER ? whole : glimpse->box;
    FV_TRY(fv_appraise_closely(exam->panel, picture, box, &glimpse->appraisal, err));
    fv_doubt_if_part(exam, glimpse);
    return FV_OK;
}

static void drop_glimpse(fv_exam *exam, size_t index) {
    fv_image_free(&exam->glimpses[index].appraisal.mask);
    exam->glimpses[index] = exam->glimpses[--exam->count];
}

/* Of a thing's outline and those of its parts, the one that is most like an object stays. */
static void drop_repeats(fv_exam *exam) {
    const float same_thing = 0.3f;
    for (size_t i = exam->count; i-- > 0;)
        for (size_t k = 0; k < exam->count; k++) {
            const fv_appraisal *own = &exam->glimpses[i].appraisal;
            const fv_appraisal *other = &exam->glimpses[k].appraisal;
            if (k == i || other->likeness < own->likeness ||
                fv_box_overlap(own->box, other->box) < same_thing)
                continue;
            exam->glimpses[k].salience =
                FV_MAX(exam->glimpses[k].salience, exam->glimpses[i].salience);
            exam->glimpses[k].freedom =
                FV_MAX(exam->glimpses[k].freedom, exam->glimpses[i].freedom);
            drop_glimpse(exam, i);
            break;
        }
}

/* What was noticed before may have been only a part of the thing, such as its label. */
static bool is_at(const fv_expectation *expected, fv_box box) {
    float ratio = FV_MAX(box.w, box.h) / FV_MAX(expected->box.w, expected->box.h);
    return fv_box_containment(expected->box, box) > 0.5f && ratio > 0.5f && ratio < 3.5f;
}

/* A zoomed picture has no depth, so something far smaller than the thing may lie far behind it. */
static bool is_bystander(const fv_exam *exam, fv_box box) {
    const float least_share = 0.33f;
    fv_box expected = exam->expected->box;
    return exam->zoomed && exam->method != FV_METHOD_PAPER &&
           FV_MAX(box.w, box.h) < least_share * FV_MAX(expected.w, expected.h);
}

/* A thing that does not stand out from this side is still looked at, unless it is hidden. */
static void add_unnoticed(fv_exam *exam) {
    const float slack = 0.2f;
    for (size_t e = 0; e < exam->expected_count; e++) {
        const fv_expectation *expected = &exam->expected[e];
        bool noticed = false;
        for (size_t i = 0; i < exam->count; i++)
            noticed = noticed || is_at(expected, exam->glimpses[i].box);
        float depth = fv_periphery_depth(exam, expected->box, NULL);
        if (!noticed && (depth == 0 || fabsf(depth - expected->depth) < slack))
            exam->glimpses[exam->count++] =
                (fv_glimpse){.box = expected->box, .expected = expected->thing};
    }
}

static void choose_crops(fv_exam *exam) {
    for (size_t i = 0; i < exam->count; i++) {
        fv_glimpse *glimpse = &exam->glimpses[i];
        glimpse->close = exam->method == FV_METHOD_PAPER;
        for (size_t e = 0; e < exam->expected_count; e++)
            glimpse->close |= (exam->expected[e].must_examine || exam->expected[e].came_for) &&
                              is_at(&exam->expected[e], glimpse->box);
        float own = best_wanted(exam, glimpse);
        size_t better = 0;
        for (size_t k = 0; k < exam->count; k++)
            better += best_wanted(exam, &exam->glimpses[k]) > own;
        glimpse->close |= own > WORTH_A_CROP && better < MOST_CROPS;
    }
}

/* What lies well within a plain outline is a lid or a label. */
static bool boxes_a_part(const fv_appraisal *first, const fv_appraisal *second) {
    const float plain_outline = 0.7f, within = 0.8f;
    return first->outline > plain_outline && fv_box_containment(first->box, second->box) > within &&
           fv_box_area(second->box) < fv_box_area(first->box) &&
           fv_has_run_on(second->box, first->box);
}

/* An outline is often wrong where the thing is hard to see, so a doubtful look is not the last
 * word. */
static fv_status take_second_opinion(fv_exam *exam, fv_error *err) {
    const float decisive = 4.5f;
    fv_glimpse *best = NULL;
    for (fv_glimpse *glimpse = exam->glimpses; glimpse < exam->glimpses + exam->count; glimpse++)
        for (size_t e = 0; e < exam->expected_count; e++)
            if (exam->expected[e].came_for && is_at(&exam->expected[e], glimpse->box) &&
                (!best || glimpse->appraisal.likeness > best->appraisal.likeness))
                best = glimpse;
    if (!best || best->part || exam->method == FV_METHOD_PAPER ||
        best->appraisal.likeness > decisive || !exam->panel->recognizer ||
        exam->panel->recognizer->options.naming_only)
        return FV_OK;
    float scores[FV_SEARCH_MAX_NAMES];
    fv_appraisal second = copy_appraisal(exam, &best->appraisal, scores);
    FV_TRY(fv_appraise_by_finding(exam->panel, &exam->shot.colour, &second, err));
    if (!(exam->zoomed && boxes_a_part(&best->appraisal, &second)) &&
        !is_bystander(exam, second.box))
        best->appraisal = copy_appraisal(exam, &second, best->appraisal.scores);
    return FV_OK;
}

static fv_status examine_wide(fv_exam *exam, fv_error *err) {
    if (exam->right.colour.pixels) FV_TRY(match_pair(exam, err));
    FV_TRY(fv_periphery_attend(exam, err));
    add_unnoticed(exam);
    FV_TRY(fv_parallel_try(exam->count, appraise_quickly, exam, err));
    if (exam->method != FV_METHOD_PAPER && !exam->at_random) drop_repeats(exam);
    if (exam->can_zoom) return FV_OK;
    choose_crops(exam);
    FV_TRY(fv_parallel_try(exam->count, appraise_closely, exam, err));
    return take_second_opinion(exam, err);
}

/* The thing is not quite where it was expected, so attention frames it anew. */
static fv_status frame_anew(fv_exam *exam, fv_error *err) {
    fv_attention_options options = fv_attention_defaults();
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(&exam->shot.colour, &options, &regions, err));
    for (size_t i = 0; i < regions.count && exam->count < MOST_ZOOMED_REGIONS; i++)
        if (is_at(exam->expected, regions.items[i].box))
            exam->glimpses[exam->count++] =
                (fv_glimpse){.box = regions.items[i].box, .expected = exam->expected->thing};
    return FV_OK;
}

static fv_status examine_zoomed(fv_exam *exam, fv_error *err) {
    fv_box expected = fv_box_clip(exam->expected->box, exam->shot.width, exam->shot.height);
    if (exam->expected_count == 0 || FV_MIN(expected.w, expected.h) < 1) return FV_OK;
    exam->glimpses[exam->count++] =
        (fv_glimpse){.box = expected, .expected = exam->expected->thing};
    if (exam->method != FV_METHOD_PAPER) FV_TRY(frame_anew(exam, err));
    FV_TRY(fv_parallel_try(exam->count, appraise_quickly, exam, err));
    for (size_t i = exam->count; i-- > 0;)
        if (is_bystander(exam, exam->glimpses[i].appraisal.box)) drop_glimpse(exam, i);
    if (exam->count == 0) return FV_OK;
    while (exam->count > 1) {
        size_t last = exam->count - 1;
        bool better = exam->glimpses[last].appraisal.likeness > exam->glimpses->appraisal.likeness;
        drop_glimpse(exam, better ? 0 : last);
    }
    exam->glimpses->close = true;
    FV_TRY(appraise_closely(exam, 0, err));
    return take_second_opinion(exam, err);
}

fv_status fv_exam_run(fv_exam *exam, fv_error *err) {
    return exam->zoomed ? examine_zoomed(exam, err) : examine_wide(exam, err);
}
