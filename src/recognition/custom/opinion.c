#include "recognition/custom/opinion.h"

#include "base/maths.h"
#include "base/parallel.h"

enum { MOST_RATED = 128 };

/* In log-odds. An object that the descriptors put this far behind the best is no rival to it. */
static const float RULED_OUT = 3, CLOSE_CALL = 1;
/* A descriptor adds little to what the built-in features have judged: it may see just what they
 * saw, and some window of a scene is near any vector by chance. Where they only place a thing,
 * their doubt of the place still counts. */
static const float MOST_SUPPORT = 1;
static const float SAME_INSTANCE = 0.35f, UNLIKELY = -7;

/* SIFT alone has nothing to say of a plain thing. */
static bool judge_anything(unsigned features) {
    return features & (FV_FEATURE_HISTOGRAM | FV_FEATURE_DINOV2);
}

static size_t highest(const float *ranks, size_t count, size_t skipped) {
    size_t best = count;
    for (size_t i = 0; i < count; i++)
        if (i != skipped && (best == count || ranks[i] > ranks[best])) best = i;
    return best;
}

/* The built-in features' verdict on the best, among the objects that are still in the running. */
static fv_status second_opinion(unsigned features, bool grey, fv_shortlist all,
                                const fv_evidence *evidence, const float *opinions, size_t best,
                                float *log_odds, fv_error *err) {
    FV_OWNED const fv_known **objects = fv_alloc(all.count, sizeof(const fv_known *));
    FV_OWNED fv_evidence *kept = fv_alloc(all.count, sizeof *kept);
    if (!objects || !kept) return fv_out_of_memory(err);
    const fv_evidence *rank = &fv_weights_for(features, grey)->rank;
    fv_shortlist running = {.objects = objects, .left_out = all.left_out};
    for (size_t i = 0; i < all.count; i++) {
        bool behind = fv_weigh(rank, &evidence[i]) < fv_weigh(rank, &evidence[best]);
        bool ruled_out = opinions[i] < opinions[best] - RULED_OUT &&
                         fv_are_twins(fv_weights_for(features | FV_FEATURE_HISTOGRAM, grey),
                                      all.objects[best], all.objects[i]);
        if (i != best && (!behind || ruled_out)) continue;
        objects[running.count] = all.objects[i];
        kept[running.count++] = evidence[i];
    }
    *log_odds = fv_verdict_for(features, grey, running, kept).log_odds;
    return FV_OK;
}

void fv_custom_opinions(const fv_metric *metric, fv_shortlist shortlist, const fv_vectors *vectors,
                        float *opinions) {
    for (size_t i = 0; i < shortlist.count; i++)
        opinions[i] =
            metric->features ? fv_metric_log_odds(metric, shortlist.objects[i], vectors) : 0;
}

float fv_joint_rank(unsigned features, bool grey, const fv_evidence *evidence, float opinion) {
    if (!(features & FV_FEATURE_ALL)) return opinion;
    return opinion + fv_weigh(&fv_weights_for(features, grey)->rank, evidence);
}

fv_status fv_joint_verdict(unsigned features, bool grey, fv_shortlist shortlist,
                           const fv_evidence *evidence, const float *opinions, fv_verdict *verdict,
                           fv_error *err) {
    if (!(features & FV_CUSTOM_FEATURES)) {
        *verdict = fv_verdict_for(features, grey, shortlist, evidence);
        return FV_OK;
    }
    FV_OWNED float *ranks = fv_alloc(shortlist.count, sizeof *ranks);
    if (!ranks) return fv_out_of_memory(err);
    for (size_t i = 0; i < shortlist.count; i++)
        ranks[i] = fv_joint_rank(features, grey, &evidence[i], opinions[i]);
    size_t none = shortlist.count, best = highest(ranks, none, none);
    size_t second = highest(ranks, none, best);
    *verdict = (fv_verdict){.best = best};
    if (second != none && ranks[best] - ranks[second] < CLOSE_CALL)
        verdict->rival = shortlist.objects[second];
    if (features & FV_FEATURE_ALL)
        FV_TRY(second_opinion(features, grey, shortlist, evidence, opinions, best,
                              &verdict->log_odds, err));
    verdict->log_odds +=
        judge_anything(features) ? fminf(opinions[best], MOST_SUPPORT) : opinions[best];
    return FV_OK;
}

unsigned fv_placing_features(unsigned features) {
    return features & FV_CUSTOM_FEATURES && !judge_anything(features)
               ? features | FV_FEATURE_HISTOGRAM
               : features;
}

typedef struct {
    const fv_recognizer *recognizer;
    fv_shortlist shortlist;
    const fv_picture *scene;
    fv_candidate *candidates;
} rating;

static fv_status describe_place(const rating *work, const fv_candidate *candidate,
                                fv_vectors *vectors, fv_error *err) {
    unsigned features = work->recognizer->metric.features;
    if (!candidate->view)
        return fv_vectors_from_box(features, work->scene, candidate->box, vectors, err);
    return fv_vectors_from_pose(features, work->scene, candidate->pose,
                                &fv_description_look(candidate->view)->silhouette, vectors, err);
}

static fv_status rate(void *context, size_t index, fv_error *err) {
    const rating *work = context;
    const fv_metric *metric = &work->recognizer->metric;
    fv_candidate *candidate = &work->candidates[index];
    FV_SCOPED(fv_vectors_free) fv_vectors vectors = {0};
    FV_TRY(describe_place(work, candidate, &vectors, err));
    float own = fv_metric_log_odds(metric, candidate->known, &vectors), best = own;
    for (size_t i = 0; i < work->shortlist.count; i++)
        best = fmaxf(best, fv_metric_log_odds(metric, work->shortlist.objects[i], &vectors));

    candidate->merit = judge_anything(work->recognizer->options.features)
                           ? candidate->merit + fminf(own, MOST_SUPPORT)
                           : own + fminf(candidate->merit, 0);
    candidate->merit -= best - own;
    return FV_OK;
}

fv_status fv_custom_rate(const fv_recognizer *recognizer, fv_shortlist shortlist,
                         const fv_picture *scene, fv_candidates *candidates, fv_error *err) {
    if (!recognizer->metric.features) return FV_OK;
    fv_candidates_thin(candidates, SAME_INSTANCE, MOST_RATED);
    while (candidates->count && candidates->items[candidates->count - 1].merit < UNLIKELY)
        candidates->count--;
    return fv_parallel_try(candidates->count, rate,
                           &(rating){recognizer, shortlist, scene, candidates->items}, err);
}
