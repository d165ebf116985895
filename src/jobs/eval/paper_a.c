#include "jobs/eval/paper_a.h"

#include "recognition/custom/registry.h"

fv_table fv_paper_table(const char *name, const char *title, const char *row_heading) {
    return (fv_table){.name = name,
                      .title = title,
                      .row_heading = row_heading,
                      .columns = {"paper", "published", "fovea"},
                      .measures = {"precision", "recall", "f"},
                      .bars = FV_F};
}

fv_recognition_options fv_column_options(const fv_study *study, int column, bool sift) {
    fv_recognition_options options = study->settings.recognition;
    options.method = column == FV_COLUMN_FOVEA ? FV_METHOD_DEFAULT : FV_METHOD_PAPER;
    if (column != FV_COLUMN_FOVEA)
        options.features = options.features & FV_CUSTOM_FEATURES
                               ? options.features & (FV_CUSTOM_FEATURES | FV_FEATURE_HISTOGRAM)
                               : FV_FEATURE_HISTOGRAM;
    if (sift) options.features = FV_FEATURE_SIFT;
    return options;
}

void fv_paper_score(const fv_study *study, const fv_table *table, fv_table_row *row, int column,
                    const fv_trials *trials) {
    fv_trial_labels labels = {table->name, row->label, table->columns[column]};
    fv_score score = fv_trials_record(study, labels, trials);
    double *cell = row->values[column];
    row->trials = score.trials;
    /* A table with one measure is about unknown objects. */
    cell[0] = table->measures[FV_RECALL] ? score.precision : score.rejected;
    cell[FV_RECALL] = score.recall;
    cell[FV_F] = score.f;
}

void fv_pupils_free(fv_pupils *pupils) {
    for (int i = 0; i < FV_MOST_PUPILS; i++) fv_recognizer_destroy(pupils->items[i]);
    *pupils = (fv_pupils){0};
}
