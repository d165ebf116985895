#include "recognition/options.h"

#include "base/error.h"
#include "recognition/custom/registry.h"

fv_recognition_options fv_recognition_defaults(void) {
    return (fv_recognition_options){.features = FV_FEATURE_ALL,
                                    .ratio = 0.8f,
                                    .threshold = 0.5f,
                                    .trust = 0.65f,
                                    .shortlist = 16,
                                    .vetting = true,
                                    .votes = 10,
                                    .modalities = FV_MODALITY_ALL,
                                    .weighting = true};
}

static fv_status check_share(const char *name, float value, fv_error *err) {
    if (value >= 0 && value <= 1) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT, "%s is %g, expected from 0 to 1", name, value);
}

static fv_status check_bits(const char *name, unsigned bits, unsigned all, fv_error *err) {
    if (bits && !(bits & ~all)) return FV_OK;
    return fv_fail(err, FV_ERR_ARGUMENT, "%s is %u, expected some of the bits of %u", name, bits,
                   all);
}

unsigned fv_recognition_features(const fv_recognition_options *options) {
    bool learned = options->model && options->method != FV_METHOD_PAPER;
    return learned ? options->features : options->features & ~(unsigned)FV_FEATURE_DINOV2;
}

fv_status fv_recognition_options_accept(const fv_recognition_options *options,
                                        fv_recognition_options *accepted, fv_error *err) {
    unsigned built_in = options->features & ~(unsigned)FV_CUSTOM_FEATURES;
    if (built_in || !options->features)
        FV_TRY(check_bits("features", built_in, FV_FEATURE_ALL, err));
    FV_TRY(check_bits("modalities", options->modalities, FV_MODALITY_ALL, err));
    FV_TRY(check_share("ratio", options->ratio, err));
    if (options->ratio == 0) return fv_fail(err, FV_ERR_ARGUMENT, "ratio is 0, expected more");
    if (options->method > FV_METHOD_PAPER)
        return fv_fail(err, FV_ERR_ARGUMENT, "method is %u, which is none", options->method);
    FV_TRY(check_share("threshold", options->threshold, err));
    FV_TRY(check_share("trust", options->trust, err));
    if (options->shortlist < 0)
        return fv_fail(err, FV_ERR_ARGUMENT, "shortlist is %d, expected 0 or more",
                       options->shortlist);
    if (options->votes < 1)
        return fv_fail(err, FV_ERR_ARGUMENT, "votes is %d, expected 1 or more", options->votes);
    *accepted = *options;
    accepted->features = fv_recognition_features(options);
    if (!accepted->features)
        return fv_fail(err, FV_ERR_ARGUMENT, "dinov2 is the only feature asked for, and %s",
                       options->method == FV_METHOD_PAPER ? "the papers do not use it"
                                                          : "its model is not open");
    return FV_OK;
}
