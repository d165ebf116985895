/* Paper B's Fig. 4 and Fig. 5, from the turntable's scores. */
#include "base/maths.h"
#include "io/file.h"
#include "jobs/eval/simulated/turntable.h"
#include "jobs/eval/table.h"

enum { OTHERS_MEAN, OTHERS_BEST, OWN };
enum { MEAN, BEST };
_Static_assert((int)FV_TURNTABLE_VIEWS <= (int)FV_TABLE_ROWS, "each view has a row");

static void fill_angle(const fv_turntable *table, const float *scores, int kind,
                       fv_table_row *row) {
    size_t own = table->subjects->object, others = FV_MIN(table->objects - 1, FV_CURVE_OUTLIERS);
    double sum = 0, best = 0;
    for (size_t i = 1; i <= others; i++) {
        double score = 100.0 * scores[(own + i) % table->objects * FV_TEST_VIEWS];
        sum += score;
        best = fmax(best, score);
    }
    row->trials = others + 1;
    row->values[OTHERS_MEAN][kind] = sum / (double)others;
    row->values[OTHERS_BEST][kind] = best;
    row->values[OWN][kind] = 100.0 * scores[own * FV_TEST_VIEWS];
}

/* The percentage of the angles at which the object beats all others. */
static double share_ahead(const fv_table *table, int kind) {
    double ahead = 0;
    for (const fv_table_row *row = table->rows; row < table->rows + table->row_count; row++)
        ahead += row->values[OWN][kind] > row->values[OTHERS_BEST][kind];
    return 100 * ahead / (double)table->row_count;
}

fv_status fv_study_angles(fv_study *study, const char *name, fv_error *err) {
    FV_TRY(fv_turntable_measure(study, err));
    const fv_turntable *measured = study->turntable;
    if (!measured) return FV_OK;
    fv_table table = {.name = name,
                      .title = "Fig. 4: score against the taught view's angle (rendered)",
                      .columns = {"others, mean", "others, best", "the object"},
                      .measures = {"bag", "geometric", "fused"},
                      .row_heading = "degrees",
                      .curves = true,
                      .faint = true};
    for (size_t view = 0; view < measured->views; view++) {
        fv_table_row *row =
            fv_table_add_row(&table, "%.0f", 360 * (double)view / (double)measured->views);
        for (int kind = 0; kind < FV_SCORE_KINDS; kind++)
            fill_angle(measured, measured->subjects->scores[FV_GROUP_ALONE][view][kind], kind, row);
    }
    table.claims[0] =
        (fv_claim){"the bag of features puts the object first at more angles than geometry",
                   share_ahead(&table, FV_SCORE_BAG), share_ahead(&table, FV_SCORE_GEOMETRIC)};
    table.claims_rest_on = table.row_count;
    FV_OWNED char *note =
        fv_format("One view of %s is taught at a time. The fused score puts it first at %.1f%% of "
                  "the angles.",
                  measured->names[measured->subjects->object], share_ahead(&table, FV_SCORE_FUSED));
    if (!note) return fv_out_of_memory(err);
    table.notes[0] = note;
    return fv_table_publish(study, &table, err);
}

/* The object's pictures that score above every other picture. A tie counts against it. */
static int leading_inliers(const float *scores, size_t objects, size_t own) {
    float best_other = 0;
    for (size_t t = 0; t < objects * FV_TEST_VIEWS; t++)
        if (t / FV_TEST_VIEWS != own) best_other = fmaxf(best_other, scores[t]);
    int count = 0;
    for (size_t v = 0; v < FV_TEST_VIEWS; v++)
        count += scores[own * FV_TEST_VIEWS + v] > best_other;
    return count;
}

static void fill_ranking(const fv_turntable *table, const fv_subject_scores *subject,
                         fv_grouping how, fv_table_row *row) {
    row->trials = fv_group_count(table, how);
    for (int kind = 0; kind < FV_SCORE_KINDS; kind++) {
        double sum = 0, best = 0;
        for (size_t first = 0; first < row->trials; first++) {
            int count =
                leading_inliers(subject->scores[how][first][kind], table->objects, subject->object);
            sum += count;
            best = fmax(best, count);
        }
        row->values[kind][MEAN] = sum / (double)row->trials;
        row->values[kind][BEST] = best;
    }
}

fv_status fv_study_ranking(fv_study *study, const char *name, fv_error *err) {
    static const char *const kinds[FV_SUBJECTS] = {"rich", "middle", "plain"};
    static const double printed[][2] = {
        [FV_SCORE_BAG] = {4.02, 8}, [FV_SCORE_GEOMETRIC] = {2.73, 6}};
    FV_TRY(fv_turntable_measure(study, err));
    const fv_turntable *measured = study->turntable;
    if (!measured) return FV_OK;
    fv_table table = {.name = name,
                      .title = "Fig. 5: ranking from four taught views (rendered)",
                      .columns = {"bag", "geometric", "fused"},
                      .measures = {"mean", "best"},
                      .row_heading = "object, views",
                      .unit = "Leading inliers",
                      .most = FV_TEST_VIEWS};
    fv_table_row *paper = fv_table_add_row(&table, "paper, near");
    paper->trials = FV_TURNTABLE_VIEWS;
    for (size_t kind = 0; kind < FV_COUNT(printed); kind++)
        for (int m = MEAN; m <= BEST; m++) paper->values[kind][m] = printed[kind][m];
    char notes[FV_SUBJECTS][2 * sizeof *measured->names];
    for (size_t s = 0; s < measured->subject_count; s++) {
        const fv_subject_scores *subject = &measured->subjects[s];
        fill_ranking(measured, subject, FV_GROUP_IN_A_ROW,
                     fv_table_add_row(&table, "%s, near", kinds[s]));
        fill_ranking(measured, subject, FV_GROUP_SPREAD,
                     fv_table_add_row(&table, "%s, spread", kinds[s]));
        snprintf(notes[s], sizeof notes[s], "The %s object is %s.", kinds[s],
                 measured->names[subject->object]);
        table.notes[s + 1] = notes[s];
    }
    table.notes[0] =
        "Near views are neighbours on the turntable; spread ones are a quarter turn apart.";
    const fv_table_row *rich = &table.rows[1];
    table.claims[0] =
        (fv_claim){"the bag of features leads with more inliers than geometry, for a rich object",
                   rich->values[FV_SCORE_BAG][MEAN], rich->values[FV_SCORE_GEOMETRIC][MEAN]};
    table.claims_rest_on = rich->trials;
    return fv_table_publish(study, &table, err);
}
