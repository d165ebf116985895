#include "recognition/find/votes.h"

#include "base/box.h"
#include "base/maths.h"

enum { MOST_WEAK_PER_VIEW = 2, MOST_FITS = 200, MOST_WEAK = 16 };

/* A fit with less support may be chance, so only a few are tried. */
static const float STRONG = 4, LEAST_SUPPORT = 1.3f;

static bool is_plausible(fv_box box, const fv_image *picture) {
    const float smallest_side = 12, least_in_view = 0.3f;
    float seen = fv_box_area(fv_box_clip(box, picture->width, picture->height));
    return seen > fv_square(smallest_side) && seen > least_in_view * fv_box_area(box);
}

fv_status fv_propose_fits(const fv_known *known, fv_pairs pairs, const fv_image *picture,
                          fv_candidates *fits, fv_error *err) {
    for (size_t first = 0; first < pairs.count;) {
        fv_pairs run = fv_pairs_of_view(pairs, first);
        first += run.count;
        const fv_description *view = &known->views[run.items->view];
        float size = fv_description_size(view);
        for (int weak = 0; run.count > 1 && weak < MOST_WEAK_PER_VIEW;) {
            fv_fit fit = fv_fit_take(run.items, &run.count, size, true);
            if (fit.support < LEAST_SUPPORT) break;
            weak += fit.support < STRONG;
            fv_candidate candidate = fv_candidate_at(known, view, fv_fit_pose(fit, view));
            candidate.merit = fit.support;
            if (is_plausible(candidate.box, picture))
                FV_TRY(fv_candidates_add(fits, &candidate, err));
        }
    }
    fv_candidates_thin(fits, 0.85f, MOST_FITS);
    while (fits->count > MOST_WEAK && fits->items[fits->count - 1].merit < STRONG) fits->count--;
    return FV_OK;
}

/* One pair gives only a rough centre and size, but pairs from all views can be pooled. */
static bool points_at(const fv_pair *pair, const fv_candidate *candidate) {
    const float most_growth = 1.6f, most_offset = 0.3f;
    fv_box box = candidate->box;
    if (!fv_box_holds(box, pair->seen.x, pair->seen.y)) return false;
    fv_box taught = fv_description_look(&candidate->known->views[pair->view])->box;
    float size = sqrtf(fabsf(fv_affine_determinant(candidate->pose)));
    float growth = sqrtf(fv_box_area(taught)) * pair->seen.scale / pair->taught.scale / size;
    if (growth > most_growth || growth < 1 / most_growth) return false;
    fv_spot centre = fv_affine_apply(fv_pair_similarity(pair),
                                     (fv_spot){taught.x + taught.w / 2, taught.y + taught.h / 2});
    return hypotf(centre.x - box.x - box.w / 2, centre.y - box.y - box.h / 2) < most_offset * size;
}

void fv_count_votes(fv_pairs pairs, const fv_candidates *fits, fv_candidate *candidate) {
    float matches = 0, support = 0;
    for (size_t i = 0; i < pairs.count; i++)
        matches += (float)points_at(&pairs.items[i], candidate);
    for (size_t i = 0; i < fits->count; i++) {
        float overlap = fv_box_overlap(fits->items[i].box, candidate->box);
        float share = FV_CLAMP((overlap - 0.4f) / 0.5f, 0, 1);
        support = FV_MAX(support, fits->items[i].merit * share);
    }
    fv_evidence_set_keypoints(&candidate->evidence, candidate->view, matches, support);
}
