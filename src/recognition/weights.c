#include "recognition/weights.h"

#include <assert.h>

const fv_weights *fv_weights_for(unsigned features, bool grey) {
    features = features & FV_FEATURE_ALL ? features & FV_FEATURE_ALL : FV_FEATURE_HISTOGRAM;
    unsigned mode = features | (grey && features & FV_FEATURE_HISTOGRAM ? FV_WITHOUT_COLOUR : 0);
    size_t row = 0;
    while (row + 1 < fv_weights_count && fv_weights_table[row].mode != mode) row++;
    assert(fv_weights_table[row].mode == mode);
    return &fv_weights_table[row];
}

float fv_weigh(const fv_evidence *weights, const fv_evidence *evidence) {
    float total = 0;
    for (int t = 0; t < FV_TERM_COUNT; t++) total += weights->terms[t] * evidence->terms[t];
    return total;
}

float fv_veto_by_colour(const fv_weights *weights, const fv_evidence *evidence, float log_odds) {
    const float highest = 5, steepness = 12;
    float agreement = evidence->terms[FV_TERM_HUE_AGREES];
    bool in_colour =
        (weights->mode & (FV_FEATURE_HISTOGRAM | FV_WITHOUT_COLOUR)) == FV_FEATURE_HISTOGRAM;
    return in_colour && agreement < 0 ? fminf(log_odds, highest + steepness * agreement) : log_odds;
}
