/* Paper A, IV-E and IV-F: what the views, the weighting and each modality are worth. */
#include "base/maths.h"
#include "jobs/eval/paper_a.h"
#include "recognition/custom/registry.h"

#include <string.h>

static const char one_view_at_a_time[] = "Each test view is a trial of its own (PR).";

/* Teaches `views` views to pupils with these options, and scores each in its own cell. */
typedef struct {
    fv_recognition_options options[FV_MOST_PUPILS];
    fv_table_row *rows[FV_MOST_PUPILS];
    int columns[FV_MOST_PUPILS];
    size_t count;
} class_list;

static fv_recognition_options *enrol(const fv_study *study, class_list *class, fv_table_row *row,
                                     int column) {
    class->rows[class->count] = row;
    class->columns[class->count] = column;
    class->options[class->count] = fv_column_options(study, column, false);
    return &class->options[class->count++];
}

static fv_status examine(const fv_study *study, const fv_table *table, size_t views,
                         const class_list *class, fv_error *err) {
    FV_SCOPED(fv_pupils_free) fv_pupils pupils = {0};
    FV_SCOPED(fv_trials_free) fv_trials trials = {0};
    FV_TRY(fv_study_teach(study, views, class->options, class->count, pupils.items, err));
    FV_TRY(fv_trials_of_showings(study, FV_SHOW_TAUGHT, 1, &trials, err));
    for (size_t i = 0; i < class->count; i++) {
        FV_TRY(fv_trials_ask(&trials, pupils.items[i], err));
        fv_paper_score(study, table, class->rows[i], class->columns[i], &trials);
    }
    return FV_OK;
}

/* Each of the user's descriptors alone. */
static fv_status add_custom_rows(const fv_study *study, fv_table *table, fv_error *err) {
    FV_EACH_CUSTOM (slot, study->settings.recognition.features) {
        fv_table_row *row =
            fv_table_add_row(table, "%s", fv_name_of_feature(fv_custom_bit(slot)).text);
        class_list class = {0};
        enrol(study, &class, row, FV_COLUMN_PUBLISHED)->features = fv_custom_bit(slot);
        enrol(study, &class, row, FV_COLUMN_FOVEA)->features = fv_custom_bit(slot);
        FV_TRY(examine(study, table, FV_OBSERVATIONS, &class, err));
    }
    return FV_OK;
}

fv_status fv_study_modalities(fv_study *study, const char *name, fv_error *err) {
    enum { COLOUR, TEXTURE, EDGES, COMBINED, ROWS };
    static const struct {
        const char *label;
        unsigned modalities;
        double paper[FV_TABLE_MEASURES];
    } parts[ROWS] = {{"colour", FV_MODALITY_COLOUR, {94.44, 89.47, 91.89}},
                     {"texture", FV_MODALITY_TEXTURE, {41.67, 76.92, 54.05}},
                     {"edges", FV_MODALITY_EDGES, {57.14, 100, 72.73}},
                     {"combined", FV_MODALITY_ALL, {95, 100, 97.44}}};
    fv_table table = fv_paper_table(name, "Table V: each modality alone", "descriptor");
    class_list class = {0};
    const double *got[ROWS];
    for (int i = 0; i < ROWS; i++) {
        fv_table_row *row = fv_table_add_row(&table, "%s", parts[i].label);
        memcpy(row->values[FV_COLUMN_PAPER], parts[i].paper, sizeof parts[i].paper);
        fv_recognition_options *options = enrol(study, &class, row, FV_COLUMN_PUBLISHED);
        options->modalities = parts[i].modalities;
        if (i != COMBINED) options->features = FV_FEATURE_HISTOGRAM;
        got[i] = row->values[FV_COLUMN_PUBLISHED];
    }
    enrol(study, &class, &table.rows[COMBINED], FV_COLUMN_FOVEA);
    FV_TRY(examine(study, &table, FV_OBSERVATIONS, &class, err));
    FV_TRY(add_custom_rows(study, &table, err));
    table.claims[0] = (fv_claim){"colour is the most precise modality", got[COLOUR][FV_PRECISION],
                                 fmax(got[TEXTURE][FV_PRECISION], got[EDGES][FV_PRECISION])};
    table.claims[1] = (fv_claim){"edges are more precise than texture", got[EDGES][FV_PRECISION],
                                 got[TEXTURE][FV_PRECISION]};
    table.claims[2] =
        (fv_claim){"combining them beats the best one in F", got[COMBINED][FV_F],
                   fmax(got[COLOUR][FV_F], fmax(got[TEXTURE][FV_F], got[EDGES][FV_F]))};
    table.notes[0] = one_view_at_a_time;
    table.notes[1] = "The paper prints a recall of \"1\" for edges and combined; its F says 100.";
    return fv_table_publish(study, &table, err);
}

static double mean(const fv_table *table, int column, int measure) {
    double total = 0;
    for (size_t i = 0; i < table->row_count; i++) total += table->rows[i].values[column][measure];
    return total / (double)table->row_count;
}

fv_status fv_study_views(fv_study *study, const char *name, fv_error *err) {
    enum { UNWEIGHTED = FV_COLUMN_PAPER, WEIGHTED = FV_COLUMN_PUBLISHED };
    fv_table table = fv_paper_table(name, "Figs. 6 and 7: views taught, and weighting", "views");
    table.columns[UNWEIGHTED] = "unweighted";
    table.curves = true;
    for (size_t views = 1; views <= study->most_views; views++) {
        fv_table_row *row = fv_table_add_row(&table, "%zu", views);
        class_list class = {0};
        enrol(study, &class, row, UNWEIGHTED)->weighting = false;
        enrol(study, &class, row, WEIGHTED);
        enrol(study, &class, row, FV_COLUMN_FOVEA);
        FV_TRY(examine(study, &table, views, &class, err));
    }
    double first = table.rows[0].values[WEIGHTED][FV_F];
    double last = table.rows[table.row_count - 1].values[WEIGHTED][FV_F];
    double tenth = table.row_count > FV_OBSERVATIONS
                       ? table.rows[FV_OBSERVATIONS - 1].values[WEIGHTED][FV_F]
                       : NAN;
    table.claims[0] =
        (fv_claim){"all views give a higher F than one", last, table.row_count > 1 ? first : NAN};
    table.claims[1] =
        (fv_claim){"weighting raises the mean precision", mean(&table, WEIGHTED, FV_PRECISION),
                   mean(&table, UNWEIGHTED, FV_PRECISION)};
    table.claims[2] =
        (fv_claim){"weighting raises the mean recall", mean(&table, WEIGHTED, FV_RECALL),
                   mean(&table, UNWEIGHTED, FV_RECALL)};
    table.claims[3] =
        (fv_claim){"with weighting, 10 views reach 95% of the F of all", tenth, 0.95 * last};
    table.notes[0] = one_view_at_a_time;
    table.notes[1] = "The paper gives these as curves without figures, so it has no column.";
    if (study->most_views < FV_MOST_TAUGHT)
        table.notes[2] = "The paper goes on to 20 views; this set has no more to teach.";
    return fv_table_publish(study, &table, err);
}
