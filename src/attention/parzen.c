#include "attention/parzen.h"

#include "base/alloc.h"
#include "base/box.h"
#include "base/maths.h"

enum { MAX_SIGMA_STEPS = 50, MAX_SHIFTS = 200 };

/* As shares of sigma. */
static const float SETTLED = 1e-3f, SAME_PEAK = 0.5f;
/* Equal densities must not be told apart by rounding. */
static const double LOG_DENSITY_SLACK = 1e-4;

typedef struct {
    float x, y;
} point;

static point centre(const fv_blob *blob) {
    return (point){blob->x, blob->y};
}

static float squared_distance(point a, point b) {
    return fv_square(a.x - b.x) + fv_square(a.y - b.y);
}

static float kernel(float squared, float sigma) {
    return expf(squared * (-0.5f / fv_square(sigma)));
}

/* The mean squared distance from blob `self` to the others, weighted by the kernel. Weights are
 * relative to the nearest one's, so that they cannot all underflow. */
static float spread_around(const fv_blob *blobs, size_t count, size_t self, float sigma) {
    point from = centre(&blobs[self]);
    float nearest = INFINITY, total = 0, spread = 0;
    for (size_t i = 0; i < count; i++)
        if (i != self) nearest = fminf(nearest, squared_distance(from, centre(&blobs[i])));
    for (size_t i = 0; i < count; i++) {
        if (i == self) continue;
        float squared = squared_distance(from, centre(&blobs[i]));
        float weight = kernel(squared - nearest, sigma);
        total += weight;
        spread += weight * squared;
    }
    return spread / total;
}

/* The leave-one-out likelihood is stationary where 2 sigma^2 is the mean of spread_around.
 * Iterating that is expectation-maximisation, so each step raises the likelihood. */
float fv_parzen_sigma(const fv_blob *blobs, size_t count, float least) {
    float sigma = least;
    for (int step = 0; step < MAX_SIGMA_STEPS && count > 1; step++) {
        float spread = 0, before = sigma;
        for (size_t i = 0; i < count; i++) spread += spread_around(blobs, count, i, sigma);
        sigma = fmaxf(sqrtf(spread / (2 * (float)count)), least);
        if (fabsf(sigma - before) < SETTLED * sigma) break;
    }
    return sigma;
}

/* Eq. 1 without its constant factor, which cancels in eq. 2. `mean` is the mean shift's target. */
static float density_at(point at, const fv_blob *blobs, size_t count, float sigma, point *mean) {
    float total = 0;
    point shift = {0, 0};
    for (size_t i = 0; i < count; i++) {
        float weight = kernel(squared_distance(at, centre(&blobs[i])), sigma);
        total += weight;
        shift.x += weight * (blobs[i].x - at.x);
        shift.y += weight * (blobs[i].y - at.y);
    }
    *mean = (point){at.x + shift.x / total, at.y + shift.y / total};
    return total;
}

fv_status fv_parzen_outliers(const fv_blob *blobs, size_t count, float sigma, bool *outlier,
                             fv_error *err) {
    FV_OWNED double *logs = fv_alloc(count, sizeof *logs);
    if (!logs) return fv_out_of_memory(err);
    double n = (double)count, mean = 0, variance = 0;
    for (size_t i = 0; i < count; i++) {
        logs[i] = logf(density_at(centre(&blobs[i]), blobs, count, sigma, &(point){0}));
        mean += logs[i] / n;
    }
    for (size_t i = 0; i < count; i++) variance += (logs[i] - mean) * (logs[i] - mean) / n;
    for (size_t i = 0; i < count; i++)
        outlier[i] = logs[i] < mean - 3 * variance / n - LOG_DENSITY_SLACK;
    return FV_OK;
}

static point climb(point at, const fv_blob *blobs, size_t count, float sigma) {
    for (int step = 0; step < MAX_SHIFTS; step++) {
        point before = at;
        density_at(before, blobs, count, sigma, &at);
        if (squared_distance(at, before) < fv_square(SETTLED * sigma)) break;
    }
    return at;
}

fv_status fv_parzen_cluster(const fv_blobs *blobs, fv_regions *regions, fv_error *err) {
    *regions = (fv_regions){0};
    FV_OWNED bool *outlier = fv_alloc(blobs->count, sizeof *outlier);
    FV_OWNED fv_blob *kept = fv_alloc(blobs->count, sizeof *kept);
    FV_OWNED point *peaks = fv_alloc(blobs->count, sizeof *peaks);
    if (!outlier || !kept || !peaks) return fv_out_of_memory(err);
    /* Nested blobs share a centre, which would drive the likeliest sigma to 0. */
    float sigma = fv_parzen_sigma(blobs->items, blobs->count, blobs->resolution);
    FV_TRY(fv_parzen_outliers(blobs->items, blobs->count, sigma, outlier, err));
    size_t count = 0, found = 0;
    for (size_t i = 0; i < blobs->count; i++)
        if (!outlier[i]) kept[count++] = blobs->items[i];

    fv_region *items = fv_alloc(count, sizeof *items);
    if (!items) return fv_out_of_memory(err);
    for (size_t i = 0; i < count; i++) {
        point peak = climb(centre(&kept[i]), kept, count, sigma);
        size_t k = 0;
        while (k < found && squared_distance(peak, peaks[k]) > fv_square(SAME_PEAK * sigma)) k++;
        if (k == found) {
            peaks[found++] = peak;
            items[k] = (fv_region){kept[i].box, kept[i].score};
        }
        items[k].box = fv_box_union(items[k].box, kept[i].box);
        items[k].score = fmaxf(items[k].score, kept[i].score);
    }
    *regions = (fv_regions){items, found};
    return FV_OK;
}
