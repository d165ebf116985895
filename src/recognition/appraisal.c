#include "recognition/appraisal.h"

#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"
#include "image/resize.h"
#include "recognition/custom/opinion.h"
#include "recognition/index/look_alikes.h"
#include "recognition/sighting.h"
#include "recognition/verdict.h"
#include "segment/segment.h"

#include <string.h>

/* A region is brought to between these mean sides, in pixels. */
static const float LEAST_SIDE = 100, QUICK_SIDE = 128, CLOSE_SIDE = 400;
/* Kept round it, as a share of that side. */
static const float SURROUND = 0.5f, WIDE_SURROUND = 1.3f;

static void add_once(size_t *numbers, size_t *count, size_t number) {
    for (size_t i = 0; i < *count; i++)
        if (numbers[i] == number) return;
    numbers[(*count)++] = number;
}

/* A big memory is not read whole. With no names at all, its first object stands for it. */
static fv_status borrow_with_look_alikes(fv_panel *panel, fv_error *err) {
    const fv_gallery *gallery = &panel->recognizer->gallery;
    FV_OWNED size_t *numbers = fv_alloc_zero(gallery->catalogue.object_count, sizeof *numbers);
    FV_OWNED fv_look_alikes *alike = fv_alloc(panel->count, sizeof *alike);
    if (!numbers || !alike) return fv_out_of_memory(err);
    FV_TRY(fv_index_look_alikes(gallery->index, panel->recognizer->options.features, panel->places,
                                panel->count, alike, err));
    size_t count = 0;
    for (size_t i = 0; i < panel->count; i++) {
        add_once(numbers, &count, panel->places[i]);
        for (size_t k = 0; k < alike[i].count; k++)
            add_once(numbers, &count, alike[i].items[k].object);
    }
    FV_TRY(fv_gallery_borrow(gallery, numbers, FV_MAX(count, 1), &panel->loan, err));
    panel->shortlist = panel->loan.shortlist;
    for (size_t i = 0; i < panel->count; i++) {
        const fv_known *known = &gallery->objects[panel->places[i]];
        size_t place = 0;
        while (place < panel->shortlist.count && panel->shortlist.objects[place] != known) place++;
        if (place == panel->shortlist.count)
            return fv_fail(err, FV_ERR_NOT_FOUND, "%s has just been erased from the memory",
                           known->name);
        panel->places[i] = place;
    }
    return FV_OK;
}

fv_status fv_panel_create(const fv_recognizer *recognizer, const char *const *names, size_t count,
                          fv_panel *panel, fv_error *err) {
    *panel = (fv_panel){0};
    if (!recognizer) return FV_OK;
    *panel = (fv_panel){.recognizer = recognizer,
                        .shortlist = recognizer->gallery.all,
                        .places = fv_alloc(count, sizeof *panel->places),
                        .count = count};
    if (!panel->places) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++)
        FV_TRY(fv_gallery_find(&recognizer->gallery, names[i], &panel->places[i], err));
    return panel->shortlist.count ? FV_OK : borrow_with_look_alikes(panel, err);
}

void fv_panel_free(fv_panel *panel) {
    fv_loan_end(&panel->loan);
    fv_free(panel->places);
    *panel = (fv_panel){0};
}

/* A region with its surroundings, at a size that suits the descriptors. */
typedef struct {
    fv_image image;
    fv_box window; /* In the picture. */
    fv_box box;    /* In the image, with some slack, since attention's boxes are rough. */
} cutting;

static void cutting_free(cutting *cut) {
    fv_image_free(&cut->image);
}

static fv_box into_cutting(const cutting *cut, fv_box box) {
    box = (fv_box){box.x - cut->window.x, box.y - cut->window.y, box.w, box.h};
    box = fv_box_scale(box, (float)cut->image.width / cut->window.w,
                       (float)cut->image.height / cut->window.h);
    return fv_box_clip(box, cut->image.width, cut->image.height);
}

static fv_box out_of_cutting(const cutting *cut, fv_box box) {
    box = fv_box_scale(box, cut->window.w / (float)cut->image.width,
                       cut->window.h / (float)cut->image.height);
    return (fv_box){box.x + cut->window.x, box.y + cut->window.y, box.w, box.h};
}

static fv_status cut_out(const fv_image *picture, fv_box box, float surround, float largest,
                         cutting *cut, fv_error *err) {
    const float slack = 0.1f, slack_pixels = 1.5f;
    float side = sqrtf(fv_box_area(box));
    fv_box window = fv_box_clip(fv_box_pad(box, surround * side + 2 * slack_pixels), picture->width,
                                picture->height);
    fv_image part = fv_image_window(picture, window);
    cut->window =
        (fv_box){floorf(window.x), floorf(window.y), (float)part.width, (float)part.height};
    FV_TRY(fv_resize_by(&part, FV_CLAMP(side, LEAST_SIDE, largest) / side, &cut->image, err));
    cut->box = into_cutting(cut, fv_box_pad(box, slack * side + slack_pixels));
    return FV_OK;
}

/* A mask for the whole cutting, from a shape that is stretched over a box of the picture. */
static fv_status lay_shape(const cutting *cut, const fv_image *shape, fv_box box, fv_image *mask,
                           fv_error *err) {
    return fv_mask_place(shape, into_cutting(cut, box), &cut->image, mask, err);
}

/* The others get the first one's odds, less what they rank below it. A close call speaks for
 * neither. */
static fv_status score(const fv_panel *panel, unsigned features, const fv_sighting *sighting,
                       const fv_evidence *evidence, fv_appraisal *appraisal, fv_error *err) {
    bool grey = sighting->look->grey;
    FV_OWNED float *opinions = fv_alloc(panel->shortlist.count, sizeof *opinions);
    if (!opinions) return fv_out_of_memory(err);
    fv_custom_opinions(&panel->recognizer->metric, panel->shortlist, sighting->vectors, opinions);
    fv_verdict verdict;
    FV_TRY(fv_joint_verdict(features, grey, panel->shortlist, evidence, opinions, &verdict, err));
    float first = fv_joint_rank(features, grey, &evidence[verdict.best], opinions[verdict.best]);
    appraisal->likeness = verdict.log_odds;
    for (size_t i = 0; i < panel->count; i++) {
        float odds = verdict.log_odds;
        size_t place = panel->places[i];
        if (place != verdict.best)
            odds = FV_MIN(odds, 0) -
                   fabsf(first - fv_joint_rank(features, grey, &evidence[place], opinions[place]));
        else if (verdict.rival)
            odds = FV_MIN(odds, 0);
        appraisal->scores[i] = FV_MAX(odds, FV_LEAST_SCORE);
    }
    return FV_OK;
}

static fv_status score_look(const fv_panel *panel, fv_picture *picture, const fv_image *mask,
                            const fv_look *look, fv_appraisal *appraisal, fv_error *err) {
    FV_OWNED fv_evidence *evidence = fv_alloc_zero(panel->shortlist.count, sizeof *evidence);
    if (!evidence) return fv_out_of_memory(err);
    for (size_t i = 0; i < panel->shortlist.count; i++)
        fv_known_compare(panel->shortlist.objects[i], look, &evidence[i]);
    const fv_metric *metric = &panel->recognizer->metric;
    FV_SCOPED(fv_vectors_free) fv_vectors vectors = {0};
    FV_TRY(fv_vectors_from_mask(metric->features, picture, mask, &vectors, err));
    return score(panel, metric->features | (metric->alone ? 0 : FV_FEATURE_HISTOGRAM),
                 &(fv_sighting){.look = look, .vectors = &vectors}, evidence, appraisal, err);
}

fv_status fv_appraise_quickly(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err) {
    FV_SCOPED(cutting_free) cutting cut = {0};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_SCOPED(fv_picture_free) fv_picture ready = {0};
    fv_look look;
    FV_TRY(cut_out(picture, box, SURROUND, QUICK_SIDE, &cut, err));
    FV_TRY(appraisal->mask.pixels
               ? lay_shape(&cut, &appraisal->mask, box, &mask, err)
               : fv_segment(&(fv_subject){.picture = &cut.image, .box = cut.box}, 1, &mask, err));
    fv_image_free(&appraisal->mask);
    FV_TRY(fv_picture_create(&cut.image, SIZE_MAX, &ready, err));
    FV_TRY(fv_look_from_mask(&ready, &mask, &look, err));
    appraisal->likeness = FV_LEAST_SCORE;
    if (panel->recognizer) FV_TRY(score_look(panel, &ready, &mask, &look, appraisal, err));
    appraisal->outline = look.outline;
    appraisal->appearance = look.appearance;
    appraisal->box = out_of_cutting(&cut, look.box);
    fv_image tight = fv_image_window(&mask, look.box);
    return fv_image_copy(&tight, &appraisal->mask, err);
}

static fv_status appraise_as_published(const fv_panel *panel, const fv_glance *glance, fv_box box,
                                       fv_appraisal *appraisal, fv_error *err) {
    FV_SCOPED(fv_candidates_free) fv_candidates candidates = {0};
    FV_TRY(fv_paper_examine(panel->recognizer, &glance->picture, &glance->sighting.features, box,
                            &candidates, err));
    appraisal->likeness = FV_LEAST_SCORE;
    for (size_t i = 0; i < panel->count; i++) appraisal->scores[i] = FV_LEAST_SCORE;
    for (size_t c = 0; c < candidates.count; c++) {
        const fv_candidate *candidate = &candidates.items[c];
        appraisal->likeness = FV_MAX(appraisal->likeness, candidate->merit);
        for (size_t i = 0; i < panel->count; i++)
            if (panel->shortlist.objects[panel->places[i]] == candidate->known)
                appraisal->scores[i] = FV_MAX(appraisal->scores[i], candidate->merit);
    }
    return FV_OK;
}

fv_status fv_appraise_closely(const fv_panel *panel, const fv_image *picture, fv_box box,
                              fv_appraisal *appraisal, fv_error *err) {
    const fv_recognizer *recognizer = panel->recognizer;
    if (!recognizer) return FV_OK;
    FV_SCOPED(cutting_free) cutting cut = {0};
    FV_SCOPED(fv_glance_free) fv_glance glance = {0};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    const fv_image full = {&(uint8_t){255}, 1, 1, 1, 1};
    if (!recognizer->paper) box = appraisal->box;
    FV_TRY(cut_out(picture, box, SURROUND, CLOSE_SIDE, &cut, err));
    FV_TRY(lay_shape(&cut, recognizer->paper ? &full : &appraisal->mask, box, &mask, err));
    FV_TRY(fv_glance_under_mask(recognizer, &cut.image, &mask, &glance, err));
    if (recognizer->paper)
        return appraise_as_published(panel, &glance, glance.look.box, appraisal, err);
    FV_OWNED fv_evidence *evidence = fv_alloc(panel->shortlist.count, sizeof *evidence);
    if (!evidence) return fv_out_of_memory(err);
    FV_TRY(fv_sighting_examine(&glance.sighting, recognizer, panel->shortlist, evidence, err));
    return score(panel, recognizer->options.features, &glance.sighting, evidence, appraisal, err);
}

fv_status fv_appraise_by_finding(const fv_panel *panel, const fv_image *picture,
                                 fv_appraisal *appraisal, fv_error *err) {
    const float same_thing = 0.6f, most_area_ratio = 10, surest = 8;
    FV_SCOPED(cutting_free) cutting cut = {0};
    FV_SCOPED(fv_detections_free) fv_detections found = {0};
    fv_box asked = appraisal->box;
    FV_TRY(cut_out(picture, asked, WIDE_SURROUND, QUICK_SIDE, &cut, err));
    FV_TRY(
        fv_find(panel->recognizer, &cut.image, &(fv_find_options){.untrusted = true}, &found, err));
    for (const fv_detection *at = found.items; at < found.items + found.count; at++) {
        fv_box box = out_of_cutting(&cut, at->box);
        float ratio = fv_box_area(box) / fv_box_area(asked);
        if (at->rival || fv_box_containment(box, asked) < same_thing ||
            FV_MAX(ratio, 1 / ratio) > most_area_ratio)
            continue;
        float odds = fminf(logf(at->score / (1 - at->score)), surest);
        for (size_t i = 0; i < panel->count; i++)
            if (strcmp(panel->shortlist.objects[panel->places[i]]->name, at->object) == 0)
                appraisal->scores[i] = FV_MAX(appraisal->scores[i], odds);
        if (odds > FV_MAX(appraisal->likeness, 0)) appraisal->box = box;
        appraisal->likeness = FV_MAX(appraisal->likeness, odds);
    }
    return FV_OK;
}
