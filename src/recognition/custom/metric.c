/* Nothing is known of a user's descriptor beforehand, so its novelty test is fitted to the memory.
 * From each taught view, the nearest view of its own object stands for a known showing, and the
 * nearest view of another for an unknown one. The logarithms of both distances are taken as normal
 * with one variance, which makes the log-odds linear in them. Paper A, eq. 11, uses the first kind
 * alone. */
#include "recognition/custom/metric.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "recognition/custom/distance_kernels.h"
#include "recognition/custom/gains.h"

#include <float.h>

enum { MOST_SAMPLES = 128, MOST_TWIN_VIEWS = 8 };

/* Distances under this share of that between objects count as much the same. */
static const float FLOOR_SHARE = 0.1f;
/* The variance of the logarithms is pulled toward this, as if by so many samples. */
static const float USUAL_VARIANCE = 0.09f, PRIOR_SAMPLES = 4;
/* If the two kinds lie closer than this, the descriptor is trusted less. It is log(1.5). */
static const float LEAST_SEPARATION = 0.4f;
/* No descriptor is surer than this. */
static const float MOST_LOG_ODDS = 12;

static float distance(const fv_scale *scale, const float *first, const float *second) {
    return FV_KERNELS(fv_distance_kernels)->weighted_l1(first, second, scale->gains, scale->length);
}

/* A view is never compared with itself. Infinite if that leaves none. */
static float to_nearest_view(const fv_scale *scale, int slot, const fv_known *known,
                             const float *vector) {
    float least = INFINITY;
    for (size_t v = 0; v < known->view_count; v++) {
        const float *taught = fv_vector_in(&known->views[v].vectors, slot);
        if (taught != vector) least = fminf(least, distance(scale, taught, vector));
    }
    return least;
}

typedef struct {
    const fv_known *known;
    const float *vector;
    float own, other, size; /* Its distances: the last is from zero. */
} sample;

typedef struct {
    const fv_scale *scale;
    int slot;
    fv_shortlist objects;
    sample samples[MOST_SAMPLES];
    size_t count;
} fitting;

static void choose_samples(fitting *work) {
    size_t views = 0, passed = 0;
    for (size_t i = 0; i < work->objects.count; i++) views += work->objects.objects[i]->view_count;
    size_t step = fv_divide_up(views, MOST_SAMPLES);
    for (size_t i = 0; i < work->objects.count; i++) {
        const fv_known *known = work->objects.objects[i];
        for (size_t v = 0; v < known->view_count; v++)
            if (passed++ % step == 0)
                work->samples[work->count++] = (sample){
                    .known = known, .vector = fv_vector_in(&known->views[v].vectors, work->slot)};
    }
}

static void measure(void *context, size_t index) {
    fitting *work = context;
    sample *at = &work->samples[index];
    at->own = at->other = INFINITY;
    for (size_t i = 0; i < work->objects.count; i++) {
        const fv_known *known = work->objects.objects[i];
        float *least = known == at->known ? &at->own : &at->other;
        *least = fminf(*least, to_nearest_view(work->scale, work->slot, known, at->vector));
    }
    for (size_t j = 0; j < work->scale->length; j++)
        at->size += work->scale->gains[j] * fabsf(at->vector[j]);
}

/* With one object, or one view of each, the vector's own size stands in for what is missing. */
static void assume_the_rest(fitting *work) {
    bool any_own = false;
    for (size_t i = 0; i < work->count; i++) any_own = any_own || isfinite(work->samples[i].own);
    for (sample *at = work->samples; at < work->samples + work->count; at++) {
        if (isinf(at->other)) at->other = fmaxf(any_own ? 3 * at->own : 0, at->size / 2);
        if (any_own) continue;
        at->other = fmaxf(at->other, at->size / 4);
        at->own = at->other / 2;
    }
}

static void fit(const fitting *work, fv_scale *scale) {
    const sample *end = work->samples + work->count;
    scale->floor = FLT_MIN;
    for (const sample *at = work->samples; at < end; at++)
        scale->floor += FLOOR_SHARE * at->other / (float)work->count;
    fv_moments own = {0}, other = {0};
    for (const sample *at = work->samples; at < end; at++) {
        if (isfinite(at->own)) fv_moments_add(&own, logf(at->own + scale->floor));
        fv_moments_add(&other, logf(at->other + scale->floor));
    }
    double scatter = fv_moments_scatter(own) + fv_moments_scatter(other);
    double variance =
        (scatter + PRIOR_SAMPLES * USUAL_VARIANCE) / (own.count + other.count + PRIOR_SAMPLES);
    scale->usual = (float)fv_moments_mean(own);
    float separation = (float)fv_moments_mean(other) - scale->usual;
    scale->reliability = FV_CLAMP(separation / LEAST_SEPARATION, 0, 1);
    separation = fmaxf(separation, LEAST_SEPARATION);
    scale->middle = scale->usual + separation / 2;
    scale->slope = separation / (float)variance;
}

static void calibrate(fv_scale *scale, int slot, fv_shortlist objects) {
    fitting work = {.scale = scale, .slot = slot, .objects = objects};
    choose_samples(&work);
    fv_parallel_for(work.count, measure, &work);
    assume_the_rest(&work);
    fit(&work, scale);
}

fv_status fv_metric_learn(const fv_recognition_options *options, fv_shortlist objects,
                          fv_metric *metric, fv_error *err) {
    *metric = (fv_metric){.features = options->features & FV_CUSTOM_FEATURES,
                          .alone = !(options->features & FV_FEATURE_ALL)};
    FV_EACH_CUSTOM (slot, metric->features) {
        fv_scale *scale = &metric->scales[slot];
        scale->length = fv_custom_descriptor(slot)->length;
        scale->gains = fv_alloc(scale->length, sizeof *scale->gains);
        if (!scale->gains) return fv_out_of_memory(err);
        if (options->method == FV_METHOD_PAPER) {
            fv_gains_by_dominance(objects, slot, options->weighting, scale->gains);
        } else {
            fv_gains_by_steadiness(objects, slot, scale->gains);
        }
        calibrate(scale, slot, objects);
    }
    return FV_OK;
}

void fv_metric_free(fv_metric *metric) {
    FV_EACH_CUSTOM (slot, metric->features) fv_free(metric->scales[slot].gains);
    *metric = (fv_metric){0};
}

float fv_metric_distance(const fv_metric *metric, const fv_vectors *first,
                         const fv_vectors *second) {
    float total = 0;
    FV_EACH_CUSTOM (slot, metric->features)
        total +=
            distance(&metric->scales[slot], fv_vector_in(first, slot), fv_vector_in(second, slot));
    return total;
}

static float log_distance(const fv_metric *metric, int slot, const fv_known *known,
                          const fv_vectors *vectors) {
    const fv_scale *scale = &metric->scales[slot];
    return logf(to_nearest_view(scale, slot, known, fv_vector_in(vectors, slot)) + scale->floor);
}

float fv_metric_log_odds(const fv_metric *metric, const fv_known *known,
                         const fv_vectors *vectors) {
    float total = 0;
    FV_EACH_CUSTOM (slot, metric->features) {
        const fv_scale *scale = &metric->scales[slot];
        float log_odds =
            scale->slope * (scale->middle - log_distance(metric, slot, known, vectors));
        /* Bounded smoothly, so that the nearer of two objects still comes first. */
        total += (metric->alone ? 1 : scale->reliability) * log_odds /
                 (1 + fabsf(log_odds) / MOST_LOG_ODDS);
    }
    return total;
}

bool fv_metric_tells_apart(const fv_metric *metric, const fv_known *first, const fv_known *second) {
    size_t count = FV_MIN(first->view_count, MOST_TWIN_VIEWS);
    FV_EACH_CUSTOM (slot, metric->features) {
        float mean = 0;
        for (size_t v = 0; v < count; v++)
            mean += log_distance(metric, slot, second, &first->views[v].vectors) / (float)count;
        if (mean > metric->scales[slot].usual + LEAST_SEPARATION) return true;
    }
    return false;
}
