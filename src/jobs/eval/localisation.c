/* Paper A, IV-D: how well attention finds 1 to 4 objects. */
#include "base/maths.h"
#include "jobs/eval/compose.h"
#include "jobs/eval/paper_a.h"
#include "jobs/eval/scouting.h"

/* The paper says "almost 100%" of the first two. */
static const double PAPER_PRECISION[FV_MOST_IN_VIEW] = {100, 100, 85, 80};
static const double ALMOST_ALL = 90;

enum { TIGHT = FV_F }; /* It takes that measure's place. */

/* The last row is for scenes with more objects than the paper's. */
static fv_status fill_column(const fv_study *study, const fv_set_scenes *scenes, int column,
                             fv_table *table, fv_error *err) {
    FV_SCOPED(fv_scouting_free) fv_scouting scouting = {0};
    fv_method method = fv_column_options(study, column, false).method;
    FV_TRY(fv_scouting_create(study, scenes, method, false, &scouting, err));
    for (size_t count = 1; count <= table->row_count; count++) {
        FV_SCOPED(fv_trials_free) fv_trials loose = {0}, tight = {0};
        size_t most = count > FV_MOST_IN_VIEW ? SIZE_MAX : count;
        FV_TRY(fv_scouting_localise(study, &scouting, count, most, FV_LOOSE_OVERLAP, &loose, err));
        FV_TRY(fv_scouting_localise(study, &scouting, count, most, FV_TIGHT_OVERLAP, &tight, err));
        fv_table_row *row = &table->rows[count - 1];
        fv_paper_score(study, table, row, column, &loose);
        char condition[sizeof row->label + sizeof " tight"];
        snprintf(condition, sizeof condition, "%s tight", row->label);
        fv_trial_labels labels = {table->name, condition, table->columns[column]};
        row->values[column][TIGHT] = fv_trials_record(study, labels, &tight).precision;
    }
    return FV_OK;
}

static fv_status localise(const fv_study *study, const char *name, bool composed, fv_error *err) {
    fv_table table = fv_paper_table(name, "Localisation by attention", "objects");
    table.composed = composed;
    table.measures[TIGHT] = "tight";
    table.bars = FV_PRECISION;
    for (int i = 0; i < FV_MOST_IN_VIEW; i++)
        fv_table_add_row(&table, "%d", i + 1)->values[FV_COLUMN_PAPER][FV_PRECISION] =
            PAPER_PRECISION[i];
    if (!composed) fv_table_add_row(&table, "more");
    for (int c = FV_COLUMN_PUBLISHED; c <= FV_COLUMN_FOVEA; c++)
        FV_TRY(
            fill_column(study, composed ? &study->composed : &study->set.scenes, c, &table, err));
    double alone = table.rows[0].values[FV_COLUMN_PUBLISHED][FV_PRECISION];
    double crowded = table.rows[FV_MOST_IN_VIEW - 1].values[FV_COLUMN_PUBLISHED][FV_PRECISION];
    table.claims[0] =
        (fv_claim){"with one object, precision is almost 100, say above 90", alone, ALMOST_ALL};
    table.claims[1] =
        (fv_claim){"precision is higher with one object than with four", alone, crowded};
    table.notes[0] =
        "The n best regions of a scene with n objects are judged. One is right if its "
        "centre is on an object that has none yet; tight is the precision at an overlap of 0.5.";
    table.notes[1] = "The paper gives no such rule, and pools five frames. Its 100 stands for "
                     "\"almost 100%\".";
    if (!composed)
        table.notes[2] = "A region on something that truth.csv does not list counts as wrong.";
    return fv_table_publish(study, &table, err);
}

fv_status fv_study_localisation(fv_study *study, const char *name, fv_error *err) {
    const fv_set_scenes *own = &study->set.scenes;
    bool has_count[FV_MOST_IN_VIEW + 1] = {0}, has_all = true;
    for (size_t i = 0; i < own->count; i++)
        if (own->items[i].count <= FV_MOST_IN_VIEW) has_count[own->items[i].count] = true;
    for (int count = 1; count <= FV_MOST_IN_VIEW; count++) has_all = has_all && has_count[count];
    if (own->count) FV_TRY(localise(study, name, false, err));
    if (has_all) return FV_OK;
    FV_TRY(fv_compose_scenes(study, err));
    return localise(study, own->count ? "localisation_composed" : name, true, err);
}
