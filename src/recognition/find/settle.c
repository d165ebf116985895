#include "recognition/find/settle.h"

#include "base/box.h"
#include "base/maths.h"

/* Two boxes are one thing of one object, or a claim of two objects on one thing, past these. */
static const float SAME_INSTANCE = 0.35f, SAME_THING = 0.55f;
/* Or when this much of the smaller lies in the larger. */
static const float CONTAINED = 0.7f;
static const float CLOSE_CALL = 0.7f, HOPELESS = -7;

static void yield_to(fv_candidate *weaker, fv_candidate *stronger) {
    bool same_thing = fv_box_overlap(weaker->box, stronger->box) > SAME_THING;
    bool nested = fv_box_containment(weaker->box, stronger->box) > CONTAINED;
    if (weaker->known == stronger->known) {
        if (nested) weaker->merit = -INFINITY;
        return;
    }
    if (same_thing && !stronger->rival && stronger->merit - weaker->merit < CLOSE_CALL)
        stronger->rival = weaker->known;
    /* Its odds are now against "nothing, or the stronger one". A small thing may well stand before
     * a large one, so nesting counts only against what is doubtful anyway. */
    if (same_thing || (nested && weaker->merit < 0))
        weaker->merit -= log1pf(expf(FV_MIN(stronger->merit, 50))) * (same_thing ? 1 : 0.4f);
}

void fv_settle(fv_candidates *candidates) {
    fv_candidates_thin(candidates, SAME_INSTANCE, SIZE_MAX);
    fv_candidate *items = candidates->items;
    for (size_t i = 1; i < candidates->count; i++)
        for (size_t j = 0; j < i && items[i].merit > HOPELESS; j++)
            if (items[j].merit >= items[i].merit) yield_to(&items[i], &items[j]);
    fv_candidates_thin(candidates, 1, SIZE_MAX);
    while (candidates->count && !(items[candidates->count - 1].merit > HOPELESS))
        candidates->count--;
}
