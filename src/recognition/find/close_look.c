#include "recognition/find/close_look.h"

#include "base/box.h"
#include "base/maths.h"
#include "base/parallel.h"
#include "image/resize.h"
#include "image/sample.h"

enum { MOST_VIEWS = 24, BY_APPEARANCE = 12, BY_RESEMBLANCE = 8, MOST_PLACES = 96 };

/* One crop serves every candidate that overlaps it this much. */
static const float SAME_PLACE = 0.68f;

fv_status fv_resemblance_create(const fv_survey *scene, const fv_known *known,
                                fv_plane *resemblance, fv_error *err) {
    FV_TRY(fv_plane_alloc(scene->tokens.width, scene->tokens.height, resemblance, err));
    for (size_t p = 0; p < fv_plane_area(resemblance); p++) {
        float best = 0;
        for (size_t v = 0; v < FV_MIN(known->view_count, MOST_VIEWS); v++) {
            const fv_embedding *taught =
                fv_description_embedding(&known->views[v], FV_PART_IN_PLACE);
            float cosine = fv_embedding_nearest_part(taught, &scene->tokens.patches[p]);
            best = FV_MAX(best, cosine);
        }
        resemblance->values[p] = best;
    }
    return FV_OK;
}

void fv_rate_resemblance(const fv_survey *scene, const fv_plane *resemblance,
                         fv_candidate *candidate) {
    enum { SAMPLES = 16, STEP = FV_PATCH_SIDE / 8 };
    const fv_image *picture = fv_picture_image(&scene->picture);
    const fv_silhouette *silhouette = &fv_description_look(candidate->view)->silhouette;
    fv_box to_patches = {0, 0, (float)resemblance->width / (float)picture->width,
                         (float)resemblance->height / (float)picture->height};
    fv_affine pose = fv_affine_compose(fv_affine_onto(to_patches), candidate->pose);
    float inside = 0, weight = 1e-3f, around = 0;
    for (int y = STEP / 2; y < FV_PATCH_SIDE; y += STEP)
        for (int x = STEP / 2; x < FV_PATCH_SIDE; x += STEP) {
            fv_spot at =
                fv_affine_apply(pose, (fv_spot){(float)(x - FV_PATCH_MARGIN) / FV_PATCH_BOX,
                                                (float)(y - FV_PATCH_MARGIN) / FV_PATCH_BOX});
            float cover = silhouette->cover[y * FV_PATCH_SIDE + x];
            inside += cover * fv_plane_sample(resemblance, at.x, at.y);
            weight += cover;
        }
    for (int i = 0; i < SAMPLES; i++) {
        float angle = 2 * FV_PI * (float)i / SAMPLES;
        fv_spot at = fv_affine_apply(
            pose, (fv_spot){0.5f + 0.85f * cosf(angle), 0.5f + 0.85f * sinf(angle)});
        around += fv_plane_sample(resemblance, at.x, at.y) / SAMPLES;
    }
    candidate->evidence.terms[FV_TERM_LEARNED_COARSE] = inside / weight;
    candidate->evidence.terms[FV_TERM_LEARNED_CONTRAST] = inside / weight - around;
}

typedef struct {
    const fv_survey *scene;
    fv_shortlist shortlist;
    fv_candidates *candidates;
    fv_box boxes[MOST_PLACES];
    fv_token_grid grids[MOST_PLACES];
    size_t count;
} places;

static void places_free(places *work) {
    for (size_t i = 0; i < work->count; i++) fv_token_grid_free(&work->grids[i]);
}

/* `count` if there is none. */
static size_t place_of(const places *work, fv_box box) {
    size_t best = work->count;
    float most = SAME_PLACE;
    for (size_t i = 0; i < work->count; i++) {
        float overlap = fv_box_overlap(work->boxes[i], box);
        if (overlap <= most) continue;
        most = overlap;
        best = i;
    }
    return best;
}

/* The best `wanted` new places by merit, and every further one whose merit is above `sure`. */
static void choose_places(places *work, size_t wanted, float sure) {
    const float same_instance = 0.45f;
    const fv_image *picture = fv_picture_image(&work->scene->picture);
    fv_candidates_thin(work->candidates, 1, SIZE_MAX);
    const fv_candidate *items = work->candidates->items;
    for (size_t i = 0, end = work->count + wanted; i < work->candidates->count; i++) {
        if (work->count == MOST_PLACES || (work->count >= end && items[i].merit < sure)) return;
        bool repeated = place_of(work, items[i].box) < work->count ||
                        fv_box_area(fv_box_clip(items[i].box, picture->width, picture->height)) < 1;
        for (size_t j = 0; j < i && !repeated; j++)
            repeated = items[j].known == items[i].known &&
                       fv_box_overlap(items[j].box, items[i].box) > same_instance;
        if (!repeated) work->boxes[work->count++] = items[i].box;
    }
}

static fv_status embed_candidate(const places *work, size_t place, const fv_candidate *candidate,
                                 fv_embedding *embedding, fv_error *err) {
    enum { FINE = 4 };
    const fv_token_grid *grid = &work->grids[place];
    fv_box crop = fv_embedding_crop(work->boxes[place], fv_picture_image(&work->scene->picture));
    FV_SCOPED(fv_image_free) fv_image mask = {0}, cover = {0};
    FV_TRY(fv_image_alloc(grid->width * FINE, grid->height * FINE, 1, &mask, err));
    fv_affine to_mask =
        fv_affine_compose(fv_affine_onto((fv_box){0, 0, (float)mask.width, (float)mask.height}),
                          fv_affine_invert(fv_affine_onto(crop)));
    fv_silhouette_paint(&fv_description_look(candidate->view)->silhouette,
                        fv_affine_compose(to_mask, candidate->pose), &mask);
    FV_TRY(fv_resize(&mask, grid->width, grid->height, &cover, err));
    fv_embedding_pool(grid, &cover, embedding);
    return FV_OK;
}

static fv_status examine(void *context, size_t index, fv_error *err) {
    const places *work = context;
    fv_candidate *candidate = &work->candidates->items[index];
    fv_embedding embedding;
    FV_TRY(embed_candidate(work, place_of(work, candidate->box), candidate, &embedding, err));
    fv_known_compare_learned(candidate->known, &embedding, FV_PART_IN_PLACE, &candidate->evidence);
    float own = fv_known_likeness(candidate->known, &embedding, FV_PART_IN_PLACE), rival = own;
    for (size_t i = 0; i < work->shortlist.count; i++) {
        float likeness =
            fv_known_likeness(work->shortlist.objects[i], &embedding, FV_PART_IN_PLACE);
        rival = FV_MAX(rival, likeness);
    }
    candidate->evidence.terms[FV_TERM_LEARNED_LEAD] = own - rival;
    return FV_OK;
}

fv_status fv_look_closely(const fv_model *model, const fv_survey *scene, fv_shortlist shortlist,
                          fv_candidates *candidates, fv_error *err) {
    FV_SCOPED(places_free)
    places work = {.scene = scene, .shortlist = shortlist, .candidates = candidates};
    fv_candidate *end = candidates->items + candidates->count;
    for (fv_candidate *at = candidates->items; at < end; at++)
        at->merit =
            fv_candidate_log_odds(at, FV_FEATURE_HISTOGRAM | FV_FEATURE_SIFT, scene->picture.grey);
    choose_places(&work, BY_APPEARANCE, -1);
    for (fv_candidate *at = candidates->items; at < end; at++) {
        const float *terms = at->evidence.terms;
        at->merit =
            terms[FV_TERM_LEARNED_COARSE] + terms[FV_TERM_LEARNED_CONTRAST] + at->merit / 100;
    }
    choose_places(&work, BY_RESEMBLANCE, INFINITY);

    fv_image crops[MOST_PLACES];
    const fv_image *picture = fv_picture_image(&scene->picture);
    for (size_t i = 0; i < work.count; i++)
        crops[i] = fv_image_window(picture, fv_embedding_crop(work.boxes[i], picture));
    FV_TRY(fv_token_grids_create(model, crops, work.count, FV_IN_PLACE_PATCHES, work.grids, err));
    candidates->count = 0;
    for (fv_candidate *at = candidates->items; at < end; at++)
        if (place_of(&work, at->box) < work.count) candidates->items[candidates->count++] = *at;
    return fv_parallel_try(candidates->count, examine, &work, err);
}
