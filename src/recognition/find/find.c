#include "base/box.h"
#include "memory/spelling.h"
#include "recognition/custom/opinion.h"
#include "recognition/find/portrait.h"
#include "recognition/find/propose.h"
#include "recognition/find/settle.h"
#include "recognition/index/shortlist.h"
#include "recognition/weights.h"

static fv_status rate_candidates(const fv_recognizer *recognizer, fv_shortlist shortlist,
                                 const fv_survey *scene, fv_candidates *candidates, fv_error *err) {
    if (recognizer->paper)
        return fv_paper_find(recognizer, &scene->picture, &scene->features, candidates, err);
    FV_TRY(fv_propose(recognizer, shortlist, scene, candidates, err));
    unsigned features = fv_placing_features(recognizer->options.features);
    for (size_t i = 0; i < candidates->count; i++) {
        fv_candidate *candidate = &candidates->items[i];
        candidate->merit = fv_candidate_log_odds(candidate, features, scene->picture.grey);
    }
    FV_TRY(fv_propose_portrait(recognizer, shortlist, scene, candidates, err));
    FV_TRY(fv_custom_rate(recognizer, shortlist, &scene->picture, candidates, err));
    fv_settle(candidates);
    for (size_t i = 0; i < candidates->count; i++)
        candidates->items[i].trusted =
            fv_probability(candidates->items[i].merit) >= recognizer->options.trust;
    return FV_OK;
}

static bool is_wanted(const fv_find_options *options, const char *name) {
    for (size_t i = 0; i < options->only_count; i++)
        if (fv_name_same(options->only[i], name)) return true;
    return options->only_count == 0;
}

/* Every object takes part even if only some are wanted, or a look-alike would get their name. */
fv_status fv_find(const fv_recognizer *recognizer, const fv_image *image,
                  const fv_find_options *options, fv_detections *detections, fv_error *err) {
    static const fv_find_options everything = {0};
    if (!options) options = &everything;
    *detections = (fv_detections){0};
    if (recognizer->options.naming_only)
        return fv_fail(err, FV_ERR_ARGUMENT, "a recogniser made with naming_only cannot find");
    for (size_t i = 0, number; i < options->only_count; i++)
        FV_TRY(fv_gallery_find(&recognizer->gallery, options->only[i], &number, err));

    FV_SCOPED(fv_survey_free) fv_survey scene = {0};
    FV_SCOPED(fv_candidates_free) fv_candidates candidates = {0};
    FV_SCOPED(fv_loan_end) fv_loan loan = {0};
    FV_TRY(fv_survey_create(recognizer, image, &scene, err));
    FV_TRY(fv_shortlist_for_scene(recognizer, &scene, options, &loan, err));
    FV_TRY(rate_candidates(recognizer, loan.shortlist, &scene, &candidates, err));

    detections->items = fv_alloc(candidates.count, sizeof *detections->items);
    if (!detections->items) return fv_out_of_memory(err);
    for (size_t i = 0; i < candidates.count; i++) {
        const fv_candidate *candidate = &candidates.items[i];
        fv_detection detection = {.object = candidate->known->name,
                                  .rival = candidate->rival ? candidate->rival->name : NULL,
                                  .box = fv_picture_box_to_caller(&scene.picture, candidate->box),
                                  .score = fv_probability(candidate->merit),
                                  .trusted = candidate->trusted};
        if ((detection.trusted || options->untrusted) && is_wanted(options, detection.object) &&
            fv_box_area(detection.box) > 0)
            detections->items[detections->count++] = detection;
    }
    return FV_OK;
}

void fv_detections_free(fv_detections *detections) {
    fv_free(detections->items);
    *detections = (fv_detections){0};
}
