#include "recognition/sighting.h"

#include "base/box.h"
#include "base/maths.h"
#include "image/mask.h"
#include "image/resize.h"
#include "recognition/outline.h"
#include "recognition/pairing.h"
#include "recognition/probe.h"
#include "recognition/weights.h"

#include <string.h>

enum { MOST_PIXELS = 800 * 600, MOST_FEATURES = 500 };

/* Features are found as if the picture's mean side had this many pixels. */
static const float FEATURE_DETAIL = 560;
/* From this support on, a fit says where the object is better than its colours did. */
static const float PLACING_SUPPORT = 4;

static fv_status find_features(fv_glance *glance, fv_error *err) {
    const fv_image *image = fv_picture_image(&glance->picture);
    float factor = FEATURE_DETAIL / sqrtf((float)fv_image_area(image));
    /* Grass or gravel would take the whole allowance, so only the object's neighbourhood counts. */
    FV_SCOPED(fv_image_free) fv_image near = {0};
    FV_TRY(fv_image_create(image->width, image->height, 1, &near, err));
    fv_box box = glance->look.box;
    fv_image window = fv_image_window(&near, fv_box_pad(box, 0.15f * sqrtf(fv_box_area(box))));
    for (int y = 0; y < window.height; y++)
        memset(fv_image_row(&window, y), 255, (size_t)window.width);
    return fv_picture_features(&glance->picture, factor, &near, MOST_FEATURES,
                               &glance->sighting.features, err);
}

static fv_status outline_and_describe(const fv_recognition_options *options, const fv_image *given,
                                      fv_glance *glance, fv_error *err) {
    const fv_image *image = fv_picture_image(&glance->picture);
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    FV_TRY(given ? fv_resize(given, image->width, image->height, &mask, err)
                 : fv_outline(options, &(fv_subject){.picture = image}, 1, &mask, err));
    FV_TRY(fv_look_from_mask(&glance->picture, &mask, &glance->look, err));
    FV_TRY(fv_vectors_from_mask(options->features, &glance->picture, &mask, &glance->vectors, err));
    if (!(options->features & FV_FEATURE_DINOV2)) return FV_OK;
    glance->sighting.embedding = &glance->embedding;
    return fv_embed_cut_out(options->model, image, &mask, &glance->embedding, err);
}

static fv_status attend_and_describe(const fv_recognition_options *options, const fv_image *given,
                                     fv_glance *glance, fv_error *err) {
    const fv_image *image = fv_picture_image(&glance->picture);
    fv_box box = given ? fv_box_between(fv_mask_box(given), given, image) : (fv_box){0};
    FV_TRY(fv_paper_look(&glance->picture, box, &glance->look, err));
    return fv_vectors_from_box(options->features, &glance->picture, glance->look.box,
                               &glance->vectors, err);
}

fv_status fv_glance_under_mask(const fv_recognizer *recognizer, const fv_image *image,
                               const fv_image *mask, fv_glance *glance, fv_error *err) {
    glance->sighting = (fv_sighting){
        .look = &glance->look, .vectors = &glance->vectors, .picture = &glance->picture};
    FV_TRY(fv_picture_create(image, MOST_PIXELS, &glance->picture, err));
    FV_TRY(recognizer->paper ? attend_and_describe(&recognizer->options, mask, glance, err)
                             : outline_and_describe(&recognizer->options, mask, glance, err));
    return recognizer->background ? find_features(glance, err) : FV_OK;
}

fv_status fv_glance_create(const fv_recognizer *recognizer, const fv_image *image,
                           fv_glance *glance, fv_error *err) {
    return fv_glance_under_mask(recognizer, image, NULL, glance, err);
}

void fv_glance_free(fv_glance *glance) {
    fv_features_free(&glance->sighting.features);
    fv_vectors_free(&glance->vectors);
    fv_picture_free(&glance->picture);
}

fv_sighting fv_sighting_of_view(const fv_description *view) {
    return (fv_sighting){.look = fv_description_look(view),
                         .features = fv_description_features(view, false),
                         .vectors = &view->vectors,
                         .embedding = fv_description_embedding(view, FV_PART_CUT_OUT)};
}

/* The outline found from the bottom up may hold clutter, or miss a part. */
static fv_status look_again(const fv_picture *picture, const fv_known *known,
                            const fv_description *view, fv_fit fit, fv_evidence *evidence,
                            fv_error *err) {
    fv_look look;
    FV_TRY(fv_look_from_pose(picture, fv_fit_pose(fit, view),
                             &fv_description_look(view)->silhouette, &look, err));
    fv_evidence placed = {0};
    fv_known_compare(known, &look, &placed);
    for (int t = 0; t <= FV_TERM_HUE_AGREES; t++)
        evidence->terms[t] = FV_MAX(evidence->terms[t], placed.terms[t]);
    return FV_OK;
}

/* A known thing at the edge of a picture of something else. */
static bool is_bystander(const fv_look *shown, const fv_description *view, fv_fit fit) {
    const float least_shared = 0.35f;
    fv_box placed =
        fv_silhouette_box(&fv_description_look(view)->silhouette, fv_fit_pose(fit, view));
    return fv_box_containment(placed, shown->box) < least_shared;
}

static fv_status weigh_keypoints(const fv_sighting *sighting, const fv_known *known, fv_pairs pairs,
                                 fv_evidence *evidence, fv_error *err) {
    const fv_description *best_view = NULL;
    fv_fit best = {.support = -1};
    for (size_t first = 0; first < pairs.count;) {
        fv_pairs run = fv_pairs_of_view(pairs, first);
        first += run.count;
        const fv_description *view = &known->views[run.items->view];
        float matches = (float)run.count, size = fv_description_size(view);
        fv_fit fit = fv_fit_take(run.items, &run.count, size, true);
        if (fit.support >= PLACING_SUPPORT && is_bystander(sighting->look, view, fit)) continue;
        fv_evidence own;
        fv_evidence_set_keypoints(&own, view, matches, fit.support);
        for (int t = FV_TERM_BAG; t <= FV_TERM_COVERAGE; t++)
            evidence->terms[t] = FV_MAX(evidence->terms[t], own.terms[t]);
        if (fit.support <= best.support) continue;
        best = fit;
        best_view = view;
    }
    if (!sighting->picture || !best_view || best.support < PLACING_SUPPORT) return FV_OK;
    return look_again(sighting->picture, known, best_view, best, evidence, err);
}

fv_status fv_sighting_examine(const fv_sighting *sighting, const fv_recognizer *recognizer,
                              fv_shortlist shortlist, fv_evidence *evidence, fv_error *err) {
    FV_OWNED float *ranks = fv_alloc(shortlist.count, sizeof *ranks);
    if (!ranks) return fv_out_of_memory(err);
    for (size_t i = 0; i < shortlist.count; i++) {
        const fv_known *known = shortlist.objects[i];
        evidence[i] = (fv_evidence){0};
        fv_known_compare(known, sighting->look, &evidence[i]);
        if (sighting->embedding && fv_description_embedding(known->views, FV_PART_CUT_OUT))
            fv_known_compare_learned(known, sighting->embedding, FV_PART_CUT_OUT, &evidence[i]);
        const fv_weights *weights =
            fv_weights_for(recognizer->options.features | FV_FEATURE_HISTOGRAM,
                           sighting->look->grey || known->grey);
        ranks[i] = fv_weigh(&weights->rank, &evidence[i]);
    }

    size_t places[FV_PROBE_PICKS];
    const fv_known *objects[FV_PROBE_PICKS];
    fv_shortlist picked = {.objects = objects};
    FV_TRY(fv_probe(shortlist, &sighting->features, ranks, places, &picked.count, err));
    for (size_t i = 0; i < picked.count; i++) objects[i] = shortlist.objects[places[i]];
    FV_SCOPED(fv_pairing_free) fv_pairing pairing = {0};
    FV_TRY(fv_pairing_create(recognizer, picked, &sighting->features, &pairing, err));
    for (size_t i = 0; i < picked.count; i++)
        FV_TRY(
            weigh_keypoints(sighting, objects[i], pairing.objects[i], &evidence[places[i]], err));
    return FV_OK;
}
