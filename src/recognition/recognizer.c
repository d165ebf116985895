#include "recognition/recognizer.h"

#include "recognition/background.h"
#include "recognition/options.h"

static fv_status load(fv_recognizer *recognizer, fv_memory *memory, fv_error *err) {
    const fv_recognition_options *options = &recognizer->options;
    FV_TRY(fv_gallery_load(memory, options, &recognizer->gallery, err));
    FV_TRY(fv_metric_learn(options, recognizer->gallery.all, &recognizer->metric, err));
    if (options->features & FV_FEATURE_SIFT)
        FV_TRY(fv_background_create(&recognizer->background, err));
    if (options->method == FV_METHOD_PAPER)
        FV_TRY(fv_paper_model_create(recognizer, &recognizer->paper, err));
    return FV_OK;
}

fv_status fv_recognizer_create(fv_memory *memory, const fv_recognition_options *options,
                               fv_recognizer **made, fv_error *err) {
    *made = NULL;
    fv_recognition_options accepted;
    FV_TRY(fv_recognition_options_accept(options, &accepted, err));
    FV_TRY(fv_custom_hold(accepted.features, err));
    fv_recognizer *recognizer = fv_alloc_zero(1, sizeof *recognizer);
    if (!recognizer) {
        fv_custom_release(accepted.features);
        return fv_out_of_memory(err);
    }
    recognizer->options = accepted;
    fv_status status = load(recognizer, memory, err);
    if (status == FV_OK)
        *made = recognizer;
    else
        fv_recognizer_destroy(recognizer);
    return status;
}

fv_recognizer *fv_recognizer_share(fv_recognizer *recognizer) {
    recognizer->other_owners++;
    return recognizer;
}

void fv_recognizer_destroy(fv_recognizer *recognizer) {
    if (!recognizer || recognizer->other_owners-- > 0) return;
    fv_paper_model_destroy(recognizer->paper);
    fv_descriptor_set_destroy(recognizer->background);
    fv_gallery_free(&recognizer->gallery);
    fv_metric_free(&recognizer->metric);
    fv_custom_release(recognizer->options.features);
    fv_free(recognizer);
}
