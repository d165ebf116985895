/* Each zoom step's scale. Few features survive from the main camera to a long zoom, so each step is
 * measured against the one before it. */
#include "search/gaze/lessons.h"

#include "base/alloc.h"
#include "base/quantile.h"
#include "search/gaze/regression.h"

enum { GROWTH, SHIFT_X, SHIFT_Y, UNKNOWNS, LEAST_AGREEING = 8 };

/* As shares of the picture's width. */
static const float noise = 0.0012f, first_miss = 0.1f;
/* Below this growth, the fixed point of a zoom is lost in the noise. */
static const float least_telling_growth = 1.5f;

typedef struct {
    const fv_fixation *wider, *narrower;
    fv_matches matches;
    fv_spot middle;
    float width, guess;
} evidence;

static fv_zoom_rung rung_of(const evidence *known, const float *values) {
    float growth = known->guess * expf(values[GROWTH]);
    return (fv_zoom_rung){
        .growth = growth,
        .shift = {known->middle.x * (1 - growth) + values[SHIFT_X] * known->width,
                  known->middle.y * (1 - growth) + values[SHIFT_Y] * known->width}};
}

static void match_errors(const void *context, const float *values, float *errors) {
    const evidence *known = context;
    fv_zoom_rung rung = rung_of(known, values);
    for (size_t i = 0; i < known->matches.count; i++) {
        fv_spot from = fv_fixation_spot(known->wider, known->matches.items[i].first);
        fv_spot to = fv_fixation_spot(known->narrower, known->matches.items[i].second);
        errors[2 * i] = (rung.growth * from.x + rung.shift.x - to.x) / (noise * known->width);
        errors[2 * i + 1] = (rung.growth * from.y + rung.shift.y - to.y) / (noise * known->width);
    }
}

fv_status fv_zoom_rung_measure(const fv_gaze_camera *fovea, const fv_fixation *wider,
                               const fv_fixation *narrower, fv_zoom_rung *rung, fv_error *err) {
    static const float spreads[UNKNOWNS] = {0.1f, 0.03f, 0.03f};
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    FV_TRY(fv_match_features(&wider->features, &narrower->features, FV_GAZE_MATCH_RATIO, &matches,
                             err));
    if (matches.count < LEAST_AGREEING) return FV_OK;
    FV_OWNED float *growths = fv_alloc(matches.count, sizeof *growths);
    if (!growths) return fv_out_of_memory(err);
    for (size_t i = 0; i < matches.count; i++)
        growths[i] = narrower->features.points[matches.items[i].second].scale /
                     wider->features.points[matches.items[i].first].scale;

    evidence known = {wider,
                      narrower,
                      matches,
                      {0.5f * (float)fovea->width, 0.5f * (float)fovea->height},
                      (float)fovea->width,
                      fv_quantile(growths, matches.count, 0.5f)};
    fv_regression fit = {UNKNOWNS,     spreads, matches.count,     2,
                         match_errors, &known,  first_miss / noise};
    float values[UNKNOWNS];
    size_t agreeing;
    FV_TRY(fv_regression_solve(&fit, values, &agreeing, err));
    if (agreeing > rung->agreeing) {
        *rung = rung_of(&known, values);
        rung->agreeing = agreeing;
    }
    return FV_OK;
}

size_t fv_zoom_steps_measured(const fv_gaze *gaze, const fv_zoom_rung *rungs) {
    size_t count = 1;
    while (count < gaze->step_count && rungs[count - 1].agreeing >= LEAST_AGREEING) count++;
    return count;
}

void fv_gaze_learn_zoom(fv_gaze *gaze, const fv_zoom_rung *rungs) {
    size_t measured = fv_zoom_steps_measured(gaze, rungs);
    fv_zoom_rung whole = {.growth = 1};
    for (size_t i = 1; i < gaze->step_count; i++) {
        const fv_zoom_rung *rung = &rungs[i - 1];
        fv_zoom_step *step = &gaze->steps[i];
        step->scale = step[-1].scale * (i < measured ? rung->growth : step->zoom / step[-1].zoom);
        if (i >= measured) continue;
        whole.growth *= rung->growth;
        whole.shift = (fv_spot){rung->growth * whole.shift.x + rung->shift.x,
                                rung->growth * whole.shift.y + rung->shift.y};
    }
    if (whole.growth < least_telling_growth) return;
    gaze->fovea.centre_x = whole.shift.x / (1 - whole.growth);
    gaze->fovea.centre_y = whole.shift.y / (1 - whole.growth);
}
