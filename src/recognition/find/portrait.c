#include "recognition/find/portrait.h"

#include "base/maths.h"
#include "recognition/sighting.h"
#include "recognition/verdict.h"

/* A name's odds assume that half of all showings are known, and fewer scenes are. The cap leaves
 * the box to a template that fits well, since an outline may hold more than the object. */
static const float HANDICAP = 1.2f, SUREST = 2;

fv_status fv_propose_portrait(const fv_recognizer *recognizer, fv_shortlist shortlist,
                              const fv_survey *scene, fv_candidates *candidates, fv_error *err) {
    if (!scene->tokens.patches) return FV_OK;
    fv_look look;
    fv_embedding embedding;
    FV_OWNED fv_evidence *evidence = fv_alloc(shortlist.count, sizeof *evidence);
    if (!evidence) return fv_out_of_memory(err);
    FV_TRY(fv_look_from_mask(&scene->coarse, &scene->outline, &look, err));
    FV_TRY(fv_embed_cut_out(recognizer->options.model, fv_picture_image(&scene->coarse),
                            &scene->outline, &embedding, err));
    /* SIFT would speak for an object in any corner of the outline. */
    fv_sighting sighting = {.look = &look, .embedding = &embedding};
    FV_TRY(fv_sighting_examine(&sighting, recognizer, shortlist, evidence, err));
    fv_verdict verdict = fv_verdict_for(recognizer->options.features & ~(unsigned)FV_FEATURE_SIFT,
                                        look.grey, shortlist, evidence);
    if (verdict.log_odds < 0) return FV_OK;
    fv_candidate candidate = {.known = shortlist.objects[verdict.best],
                              .rival = verdict.rival,
                              .box = fv_picture_box_to_caller(&scene->coarse, look.box),
                              .merit = FV_MIN(verdict.log_odds - HANDICAP, SUREST)};
    return fv_candidates_add(candidates, &candidate, err);
}
