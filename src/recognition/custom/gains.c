#include "recognition/custom/gains.h"

#include "base/maths.h"

/* A column's variance is pulled toward the mean of all, as if by so many views; and by this share
 * however many there are. */
static const double PRIOR_VIEWS = 4, LEAST_PULL = 0.1;
/* The gain of a fainter column could overflow a distance. */
static const double FAINTEST = 1e-12;

double fv_moments_scatter(fv_moments sums) {
    return FV_MAX(sums.squares - sums.total * fv_moments_mean(sums), 0);
}

float fv_dominance(fv_moments column, double most, bool weighting) {
    if (most == 0) return 0;
    double mean = fv_moments_mean(column) / most;
    double deviation = sqrt(FV_MAX(column.squares / column.count / (most * most) - mean * mean, 0));
    return (float)((weighting ? log2(deviation / mean + 2) / mean : 1) / most);
}

static double value_at(const fv_known *known, size_t view, int slot, size_t column) {
    return fv_vector_in(&known->views[view].vectors, slot)[column];
}

void fv_gains_by_dominance(fv_shortlist objects, int slot, bool weighting, float *gains) {
    for (size_t column = 0; column < fv_custom_descriptor(slot)->length; column++) {
        double least = 0, most = 0;
        for (size_t i = 0; i < objects.count; i++)
            for (size_t v = 0; v < objects.objects[i]->view_count; v++)
                least = fmin(least, value_at(objects.objects[i], v, slot, column));
        fv_moments sums = {0};
        for (size_t i = 0; i < objects.count; i++)
            for (size_t v = 0; v < objects.objects[i]->view_count; v++) {
                double value = value_at(objects.objects[i], v, slot, column) - least;
                fv_moments_add(&sums, value);
                most = FV_MAX(most, value);
            }
        gains[column] = fv_dominance(sums, most < FAINTEST ? 0 : most, weighting);
    }
}

static double scatter_within_objects(fv_shortlist objects, int slot, size_t column) {
    double scatter = 0;
    for (size_t i = 0; i < objects.count; i++) {
        const fv_known *known = objects.objects[i];
        fv_moments sums = {0};
        for (size_t v = 0; v < known->view_count; v++)
            fv_moments_add(&sums,
                           value_at(known, v, slot, column) - value_at(known, 0, slot, column));
        scatter += fv_moments_scatter(sums);
    }
    return scatter;
}

void fv_gains_by_steadiness(fv_shortlist objects, int slot, float *gains) {
    size_t length = fv_custom_descriptor(slot)->length;
    double freedom = 0, mean = 0;
    for (size_t i = 0; i < objects.count; i++)
        freedom += (double)objects.objects[i]->view_count - 1;
    for (size_t column = 0; column < length; column++)
        mean += scatter_within_objects(objects, slot, column) / (double)length;
    double pull = FV_MAX(PRIOR_VIEWS / (freedom + PRIOR_VIEWS), LEAST_PULL);
    for (size_t column = 0; column < length; column++) {
        double relative = mean > 0 ? scatter_within_objects(objects, slot, column) / mean : 1;
        gains[column] = (float)(1 / sqrt((1 - pull) * relative + pull));
    }
}
