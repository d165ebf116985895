/* Paper A tests a distance against the spread of distances within taught objects (eq. 11). That
 * spread is one input here. The others are the closeness itself, which is all that one view of one
 * object offers, and the lead over the next object, which grows surer as objects are added. */
#include "recognition/verdict.h"

#include "base/maths.h"

enum { MOST_TWIN_VIEWS = 8 };

/* In units of rank, which are log-odds between objects. */
static const float CLOSE_CALL = 1, MOST_LEAD = 12, MOST_SHORTFALL = 12;
/* In grey, a look-alike of another colour passes unseen, and the fit had no examples of that. */
static const float COLOUR_BLIND = 0.4f;

/* The mean rank of one object's views as sightings of another. */
static float likeness(const fv_weights *weights, const fv_known *shown, const fv_known *taught) {
    size_t count = FV_MIN(shown->view_count, MOST_TWIN_VIEWS);
    float total = 0;
    for (size_t v = 0; v < count; v++) {
        fv_evidence evidence = fv_known_compare_view(taught, &shown->views[v]);
        total += fv_weigh(&weights->rank, &evidence);
    }
    return total / (float)count;
}

static float rank_of_good_match(const fv_weights *weights) {
    fv_evidence good = fv_evidence_of_good_match();
    return fv_weigh(&weights->rank, &good);
}

float fv_twin_leeway(const fv_weights *weights) {
    return 0.2f * rank_of_good_match(weights);
}

static bool passes_for(const fv_weights *weights, const fv_known *shown, const fv_known *taught) {
    /* The bar is what two good photos of one thing reach, or less if its own views reach less. */
    float bar = rank_of_good_match(weights);
    if (shown->view_count > 1) {
        float own = fv_weigh(&weights->rank, &shown->spread) - CLOSE_CALL;
        bar = FV_CLAMP(own, bar - fv_twin_leeway(weights), 1.15f * bar);
    }
    return likeness(weights, shown, taught) >= bar;
}

bool fv_are_twins(const fv_weights *weights, const fv_known *first, const fv_known *second) {
    return passes_for(weights, first, second) || passes_for(weights, second, first);
}

static size_t next_best(const fv_weights *weights, size_t count, const fv_evidence *evidence,
                        size_t skipped, size_t also_skipped) {
    size_t best = count;
    float most = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        float rank = fv_weigh(&weights->rank, &evidence[i]);
        if (i == skipped || i == also_skipped || (best < count && rank <= most)) continue;
        best = i;
        most = rank;
    }
    return best;
}

/* The object's own spread, pulled toward the others' while it has few views. */
static void compare_with_spread(const fv_weights *weights, fv_shortlist shortlist,
                                const fv_evidence *evidence, fv_verdict *verdict) {
    float pooled = 0, objects = 0;
    for (size_t i = 0; i < shortlist.count; i++) {
        if (shortlist.objects[i]->view_count < 2) continue;
        pooled += fv_weigh(&weights->rank, &shortlist.objects[i]->spread);
        objects++;
    }
    verdict->doubts[FV_DOUBT_NO_SPREAD] = 1;
    if (objects == 0) return;
    const fv_known *known = shortlist.objects[verdict->best];
    float own_share = 1 - 3 / (float)(known->view_count + 2);
    float expected =
        own_share * fv_weigh(&weights->rank, &known->spread) + (1 - own_share) * pooled / objects;
    fv_evidence appearance = *evidence;
    for (int t = FV_TERM_BAG; t <= FV_TERM_COVERAGE; t++) appearance.terms[t] = 0;
    float shortfall = fv_weigh(&weights->rank, &appearance) - expected;
    verdict->doubts[FV_DOUBT_SHORTFALL] = FV_CLAMP(shortfall, -MOST_SHORTFALL, MOST_SHORTFALL / 4);
    verdict->doubts[FV_DOUBT_NO_SPREAD] = 0;
}

fv_verdict fv_verdict_reach(const fv_weights *weights, fv_shortlist shortlist,
                            const fv_evidence *evidence) {
    size_t none = shortlist.count, best = next_best(weights, none, evidence, none, none);
    size_t second = next_best(weights, none, evidence, best, none);
    size_t rivals = shortlist.count + shortlist.left_out - 1;
    fv_verdict verdict = {.best = best, .doubts[FV_DOUBT_BIAS] = 1};
    float rank = fv_weigh(&weights->rank, &evidence[best]);
    if (second != none) {
        bool twins = fv_are_twins(weights, shortlist.objects[best], shortlist.objects[second]);
        float lead = rank - fv_weigh(&weights->rank, &evidence[second]);
        if (lead < CLOSE_CALL * (twins ? 4.0f : 1)) verdict.rival = shortlist.objects[second];
        /* A twin is no reason to think that the thing is unknown. */
        if (twins) {
            second = next_best(weights, none, evidence, best, second);
            rivals--;
        }
    }
    verdict.doubts[FV_DOUBT_NO_RIVAL] = 1 / sqrtf((float)rivals + 1);
    if (second != none) {
        float lead = rank - fv_weigh(&weights->rank, &evidence[second]);
        verdict.doubts[FV_DOUBT_LEAD] =
            FV_MIN(lead, MOST_LEAD) * (1 - verdict.doubts[FV_DOUBT_NO_RIVAL]);
        verdict.doubts[FV_DOUBT_CROWDED] = logf((float)rivals) * FV_MIN(lead / MOST_LEAD - 1, 0);
    }
    compare_with_spread(weights, shortlist, &evidence[best], &verdict);

    verdict.log_odds = fv_weigh(&weights->name, &evidence[best]);
    for (int d = 0; d < FV_DOUBT_COUNT; d++)
        verdict.log_odds += weights->doubts[d] * verdict.doubts[d];
    if (weights->mode & FV_WITHOUT_COLOUR) verdict.log_odds -= COLOUR_BLIND;
    verdict.log_odds = fv_veto_by_colour(weights, &evidence[best], verdict.log_odds);
    return verdict;
}

fv_verdict fv_verdict_for(unsigned features, bool grey, fv_shortlist shortlist,
                          const fv_evidence *evidence) {
    bool any_grey = false, any_kind = false;
    for (size_t i = 0; i < shortlist.count; i++) {
        any_grey = any_grey || shortlist.objects[i]->grey;
        any_kind = any_kind || shortlist.objects[i]->is_kind;
    }
    fv_verdict verdict = fv_verdict_reach(fv_weights_for(features, grey), shortlist, evidence);
    /* An object that was taught in grey gets its chance with colour left out. */
    if (any_grey && !grey) {
        fv_verdict other = fv_verdict_reach(fv_weights_for(features, true), shortlist, evidence);
        if (shortlist.objects[other.best]->grey && other.log_odds > verdict.log_odds)
            verdict = other;
    }
    if (!any_kind || !(features & FV_FEATURE_DINOV2)) return verdict;
    /* A kind gets its chance with colour and print left out, unless an individual is recognised. */
    fv_verdict other =
        fv_verdict_reach(fv_weights_for(FV_FEATURE_DINOV2, false), shortlist, evidence);
    bool free = verdict.log_odds < 0 || verdict.best == other.best;
    return free && shortlist.objects[other.best]->is_kind && other.log_odds > verdict.log_odds
               ? other
               : verdict;
}
