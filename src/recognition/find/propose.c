#include "recognition/find/propose.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/mask.h"
#include "recognition/find/close_look.h"
#include "recognition/find/votes.h"
#include "recognition/find/windows.h"

#include <fovea/attention.h>

enum { MOST_LEADS_PER_OBJECT = 6, MOST_SALIENT = 12, MOST_WEAK_FITS_TRIED = 6 };

typedef struct {
    fv_candidates fits, candidates;
} findings;

typedef struct {
    fv_shortlist shortlist;
    const fv_survey *scene;
    fv_pairing pairing;
    fv_boxes leads; /* Worth trying for any object; in the coarse picture. */
    findings *objects;
} hunt;

static void hunt_free(hunt *work) {
    for (size_t i = 0; work->objects && i < work->shortlist.count; i++) {
        fv_candidates_free(&work->objects[i].fits);
        fv_candidates_free(&work->objects[i].candidates);
    }
    fv_free(work->objects);
    fv_boxes_free(&work->leads);
    fv_pairing_free(&work->pairing);
}

static fv_status fit_object(void *context, size_t index, fv_error *err) {
    const hunt *work = context;
    return fv_propose_fits(work->shortlist.objects[index], work->pairing.objects[index],
                           fv_picture_image(&work->scene->picture), &work->objects[index].fits,
                           err);
}

/* What stands out, what the picture is mainly of, and wherever any object's features fit: they may
 * have found its look-alike. */
static fv_status gather_leads(hunt *work, fv_error *err) {
    const fv_picture *coarse = &work->scene->coarse;
    fv_attention_options options = fv_attention_defaults();
    FV_SCOPED(fv_regions_free) fv_regions regions = {0};
    FV_TRY(fv_attend(fv_picture_image(coarse), &options, &regions, err));
    for (size_t i = 0; i < FV_MIN(regions.count, MOST_SALIENT); i++)
        FV_TRY(fv_boxes_add(&work->leads, regions.items[i].box, err));
    FV_TRY(fv_boxes_add(&work->leads, fv_mask_box(&work->scene->outline), err));
    for (size_t i = 0; i < work->shortlist.count; i++) {
        const fv_candidates *fits = &work->objects[i].fits;
        for (size_t f = 0; f < FV_MIN(fits->count, MOST_LEADS_PER_OBJECT); f++)
            FV_TRY(fv_boxes_add(&work->leads, fv_survey_to_coarse(work->scene, fits->items[f].box),
                                err));
    }
    return FV_OK;
}

/* The best that another object's colours do on the same pixels. */
static float rival_colour(fv_shortlist shortlist, const fv_known *own, const fv_look *look) {
    float best = 0;
    for (size_t i = 0; i < shortlist.count; i++) {
        if (shortlist.objects[i] == own) continue;
        float closeness = fv_known_closeness(shortlist.objects[i], look, FV_CUE_TRIM);
        best = FV_MAX(best, closeness);
    }
    return best;
}

static fv_status compare_appearance(const hunt *work, fv_candidate *candidate, fv_error *err) {
    fv_look look;
    FV_TRY(fv_look_from_pose(&work->scene->picture, candidate->pose,
                             &fv_description_look(candidate->view)->silhouette, &look, err));
    float *terms = candidate->evidence.terms;
    fv_known_compare(candidate->known, &look, &candidate->evidence);
    terms[FV_TERM_OUTLINE] = look.outline;
    float rival = rival_colour(work->shortlist, candidate->known, &look);
    terms[FV_TERM_COLOUR_LEAD] = FV_MIN(terms[FV_CUE_TRIM] - rival, 0);
    fv_spot down = candidate->pose.down;
    terms[FV_TERM_UPRIGHT] = fv_square(FV_MAX(down.y, 0) / hypotf(down.x, down.y));
    terms[FV_TERM_SIZE] = fv_size_term(fv_survey_to_coarse(work->scene, candidate->box));
    return FV_OK;
}

static fv_status propose_by_resemblance(const hunt *work, const fv_known *known,
                                        fv_plane *resemblance, fv_candidates *candidates,
                                        fv_error *err) {
    FV_SCOPED(fv_heat_free) fv_heat heat = {0};
    FV_TRY(fv_resemblance_create(work->scene, known, resemblance, err));
    FV_TRY(fv_heat_from_resemblance(work->scene, resemblance, &heat, err));
    return fv_propose_windows(work->scene, known, &heat, &work->leads, candidates, err);
}

/* Those that were proposed in other ways are rated by colour first, so that all compare. */
static fv_status propose_by_colour(const hunt *work, const fv_known *known,
                                   fv_candidates *candidates, fv_error *err) {
    FV_SCOPED(fv_heat_free) fv_heat heat = {0};
    FV_TRY(fv_heat_create(work->scene, known, &heat, err));
    for (size_t i = 0; i < candidates->count; i++)
        fv_rate_window(work->scene, &heat, &candidates->items[i]);
    return fv_propose_windows(work->scene, known, &heat, &work->leads, candidates, err);
}

static fv_status hunt_object(void *context, size_t index, fv_error *err) {
    const float weak = 3;
    const hunt *work = context;
    const fv_survey *scene = work->scene;
    const fv_known *known = work->shortlist.objects[index];
    const fv_candidates *fits = &work->objects[index].fits;
    fv_candidates *candidates = &work->objects[index].candidates;
    for (size_t i = 0; i < fits->count && (i < MOST_WEAK_FITS_TRIED || fits->items[i].merit > weak);
         i++)
        FV_TRY(fv_candidates_add(candidates, &fits->items[i], err));
    FV_SCOPED(fv_plane_free) fv_plane resemblance = {0};
    if (scene->tokens.patches)
        FV_TRY(propose_by_resemblance(work, known, &resemblance, candidates, err));
    if (scene->edge_levels) FV_TRY(propose_by_colour(work, known, candidates, err));
    for (size_t i = 0; i < candidates->count; i++) {
        fv_count_votes(work->pairing.objects[index], fits, &candidates->items[i]);
        if (resemblance.values) fv_rate_resemblance(scene, &resemblance, &candidates->items[i]);
        FV_TRY(compare_appearance(work, &candidates->items[i], err));
    }
    return FV_OK;
}

fv_status fv_propose(const fv_recognizer *recognizer, fv_shortlist shortlist,
                     const fv_survey *scene, fv_candidates *candidates, fv_error *err) {
    FV_SCOPED(hunt_free) hunt work = {.shortlist = shortlist, .scene = scene};
    work.objects = fv_alloc_zero(shortlist.count, sizeof *work.objects);
    if (!work.objects) return fv_out_of_memory(err);
    FV_TRY(fv_pairing_create(recognizer, shortlist, &scene->features, &work.pairing, err));
    FV_TRY(fv_parallel_try(shortlist.count, fit_object, &work, err));
    if (scene->edge_levels) FV_TRY(gather_leads(&work, err));
    FV_TRY(fv_parallel_try(shortlist.count, hunt_object, &work, err));
    for (size_t i = 0; i < shortlist.count; i++)
        for (size_t c = 0; c < work.objects[i].candidates.count; c++)
            FV_TRY(fv_candidates_add(candidates, &work.objects[i].candidates.items[c], err));
    if (!scene->tokens.patches || candidates->count == 0) return FV_OK;
    return fv_look_closely(recognizer->options.model, scene, shortlist, candidates, err);
}
