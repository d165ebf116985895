/* Paper A, II-C and II-D: dominance weights, and the novelty threshold. */
#include "recognition/paper/model.h"

#include "base/maths.h"
#include "recognition/custom/gains.h"

enum { MOST_OBJECTS_COMPARED = 64 };

static unsigned modality_of(int dimension) {
    if (dimension < FV_HISTOGRAM_COLOUR) return FV_MODALITY_COLOUR;
    return dimension < FV_HISTOGRAM_COLOUR + FV_HISTOGRAM_TEXTURE ? FV_MODALITY_TEXTURE
                                                                  : FV_MODALITY_EDGES;
}

static float column_gain(const fv_paper_model *model, int column, bool weighting) {
    fv_moments sums = {0};
    double most = 0;
    for (size_t i = 0; i < model->view_count; i++) {
        double value = fv_description_look(model->views[i].description)->histogram.values[column];
        most = FV_MAX(most, value);
        fv_moments_add(&sums, value);
    }
    return fv_dominance(sums, most, weighting);
}

fv_histogram fv_paper_weigh(const fv_paper_model *model, const fv_histogram *histogram) {
    fv_histogram weighted;
    for (int j = 0; j < FV_HISTOGRAM_DIMENSIONS; j++)
        weighted.values[j] = histogram->values[j] * model->gains.values[j];
    return weighted;
}

fv_status fv_paper_measure(const fv_recognizer *recognizer, const fv_paper_model *model,
                           const fv_histogram *weighted, const fv_features *features,
                           const fv_vectors *vectors, const fv_paper_view *view, float *measure,
                           fv_error *err) {
    *measure = 0;
    if (!model->by_keypoints) {
        for (int j = 0; j < FV_HISTOGRAM_DIMENSIONS; j++)
            *measure += fabsf(weighted->values[j] - view->weighted.values[j]);
        *measure += fv_metric_distance(&recognizer->metric, vectors, &view->description->vectors);
        return FV_OK;
    }
    fv_features taught = fv_description_features(view->description, false);
    FV_SCOPED(fv_matches_free) fv_matches matches = {0};
    FV_TRY(fv_match_features(features, &taught, recognizer->options.ratio, &matches, err));
    *measure = (float)matches.count;
    return FV_OK;
}

/* From one view to the other views of its object, or to a sample of all other objects' views. */
static fv_status mean_measure(const fv_recognizer *recognizer, const fv_paper_model *model,
                              const fv_paper_view *from, size_t first, size_t end, bool own_object,
                              float *mean, fv_error *err) {
    fv_features features = fv_description_features(from->description, false);
    size_t step = own_object ? 1 : fv_divide_up(end - first, MOST_OBJECTS_COMPARED);
    float total = 0, count = 0, measure;
    for (size_t i = first; i < end; i += step) {
        const fv_paper_view *to = &model->views[i];
        if (to == from || (to->object == from->object) != own_object) continue;
        FV_TRY(fv_paper_measure(recognizer, model, &from->weighted, &features,
                                &from->description->vectors, to, &measure, err));
        total += measure;
        count++;
    }
    *mean = count > 0 ? total / count : NAN;
    return FV_OK;
}

typedef struct {
    float count, total, squares;
} moments;

static void tally(moments *sums, float value) {
    if (isnan(value)) return;
    *sums = (moments){sums->count + 1, sums->total + value, sums->squares + value * value};
}

static fv_status learn_limit(const fv_recognizer *recognizer, fv_paper_model *model,
                             fv_error *err) {
    moments within = {0}, between = {0};
    fv_shortlist objects = recognizer->gallery.all;
    for (size_t i = 0, first = 0; i < objects.count; first += objects.objects[i++]->view_count) {
        size_t end = first + objects.objects[i]->view_count;
        const fv_paper_view *last = &model->views[end - 1];
        float own, others;
        FV_TRY(mean_measure(recognizer, model, last, first, end, true, &own, err));
        FV_TRY(mean_measure(recognizer, model, last, 0, model->view_count, false, &others, err));
        tally(&within, own);
        tally(&between, others);
    }
    float apart = between.total / FV_MAX(between.count, 1);
    if (model->by_keypoints) {
        model->limit = apart / 4; /* III-C. */
    } else if (within.count > 0) {
        float mean = within.total / within.count; /* Eq. 11. */
        model->limit = mean + sqrtf(FV_MAX(within.squares / within.count - mean * mean, 0));
    } else {
        model->limit = apart / 2; /* III-A prints 10 times, which would call nothing novel. */
    }
    return FV_OK;
}

static fv_status learn(const fv_recognizer *recognizer, fv_paper_model *model, fv_error *err) {
    const fv_recognition_options *options = &recognizer->options;
    fv_shortlist objects = recognizer->gallery.all;
    model->views = fv_alloc_zero(recognizer->gallery.catalogue.view_count, sizeof *model->views);
    if (!model->views) return fv_out_of_memory(err);
    model->by_keypoints = options->features == FV_FEATURE_SIFT;
    /* The paper has M views of everything. With more votes than views, others would get some. */
    model->votes = (size_t)options->votes;
    for (size_t i = 0; i < objects.count; i++) {
        const fv_known *known = objects.objects[i];
        model->votes = FV_MIN(model->votes, known->view_count);
        for (size_t v = 0; v < known->view_count; v++)
            model->views[model->view_count++] =
                (fv_paper_view){.object = i, .description = &known->views[v]};
    }
    unsigned modalities = options->features & FV_FEATURE_HISTOGRAM ? options->modalities : 0;
    for (int j = 0; j < FV_HISTOGRAM_DIMENSIONS; j++)
        if (modalities & modality_of(j))
            model->gains.values[j] = column_gain(model, j, options->weighting);
    for (fv_paper_view *view = model->views; view < model->views + model->view_count; view++) {
        view->weighted = fv_paper_weigh(model, &fv_description_look(view->description)->histogram);
        fv_features features = fv_description_features(view->description, false);
        view->backgrounds = fv_alloc(features.count, sizeof *view->backgrounds);
        if (!view->backgrounds) return fv_out_of_memory(err);
        if (recognizer->background)
            fv_nearest(recognizer->background, features.descriptors, features.count, 1,
                       view->backgrounds);
    }
    return learn_limit(recognizer, model, err);
}

fv_status fv_paper_model_create(const fv_recognizer *recognizer, fv_paper_model **made,
                                fv_error *err) {
    fv_paper_model *model = fv_alloc_zero(1, sizeof *model);
    if (!model) return fv_out_of_memory(err);
    fv_status status = learn(recognizer, model, err);
    if (status == FV_OK)
        *made = model;
    else
        fv_paper_model_destroy(model);
    return status;
}

void fv_paper_model_destroy(fv_paper_model *model) {
    if (!model) return;
    for (size_t i = 0; i < model->view_count; i++) fv_free(model->views[i].backgrounds);
    fv_free(model->views);
    fv_free(model);
}
