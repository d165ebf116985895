/* Paper A, Tables I to IV: incremental or passive learning (IL, PL), with active or passive
 * recognition (AR, PR), for the combined descriptor and for SIFT. */
#include "base/maths.h"
#include "jobs/eval/compose.h"
#include "jobs/eval/paper_a.h"
#include "jobs/eval/scouting.h"

#include <string.h>

/* A row is a sum of these. */
enum { IL_AR = 0, PR = 1, PL = 2, SIFT = 4, ROWS = 8 };

/* fv_find tries every object everywhere, which is slow with many of them. */
enum { MOST_COMPOSED_FINDS = 12 };

/* Two methods, with two descriptors each. */
enum { PUPILS = 4 };

typedef double printed[ROWS][FV_TABLE_MEASURES];

// clang-format off
static const printed TABLE_I = {
    {98.00, 100, 98.99}, {100, 100, 100}, {85.71, 97.67, 91.33}, {68.75, 94.29, 79.50},
    {81.25, 97.50, 88.64}, {68.33, 93.33, 78.90}, {64.86, 64.86, 64.86}, {68.57, 61.54, 64.87}};
static const printed TABLE_II = {{92}, {66}, {46}, {44}, {82}, {78}, {58}, {40}};
static const printed TABLE_III = {
    {90.00, 100, 94.73}, {80.00, 97.50, 87.64}, {66.00, 97.50, 78.57}, {56.00, 100, 71.57},
    {68.00, 100, 80.95}, {53.33, 82.76, 64.86}, {59.46, 62.86, 61.11}, {48.94, 88.46, 63.01}};
static const printed TABLE_IV = {
    {97.44, 80.28, 88.03}, {80.58, 66.40, 72.81}, {78.72, 59.20, 67.58}, {73.40, 57.50, 64.49},
    {81.36, 78.05, 79.67}, {68.32, 61.06, 64.49}, {60.19, 59.62, 59.90}, {59.41, 57.69, 58.48}};
// clang-format on

typedef struct {
    fv_trials trials[FV_TABLE_COLUMNS][2]; /* For AR, and for PR. */
    fv_scouting scoutings[FV_TABLE_COLUMNS];
} questions;

static void questions_free(questions *asked) {
    for (int c = 0; c < FV_TABLE_COLUMNS; c++) {
        fv_trials_free(&asked->trials[c][IL_AR]);
        fv_trials_free(&asked->trials[c][PR]);
        fv_scouting_free(&asked->scoutings[c]);
    }
}

static fv_table begin_table(const char *name, const char *title, const printed paper) {
    fv_table table = fv_paper_table(name, title, "approach");
    for (int i = 0; i < ROWS; i++) {
        fv_table_row *row = fv_table_add_row(&table, "%s %s-%s", i & SIFT ? "SIFT" : "combined",
                                             i & PL ? "PL" : "IL", i & PR ? "PR" : "AR");
        memcpy(row->values[FV_COLUMN_PAPER], paper[i], sizeof paper[i]);
    }
    return table;
}

/* The rows of one kind of learning. */
static fv_status fill_rows(const fv_study *study, int learning, questions *asked, fv_table *table,
                           fv_error *err) {
    const int columns[] = {FV_COLUMN_PUBLISHED, FV_COLUMN_FOVEA};
    fv_recognition_options options[PUPILS];
    for (int i = 0; i < PUPILS; i++) options[i] = fv_column_options(study, columns[i % 2], i / 2);
    FV_SCOPED(fv_pupils_free) fv_pupils pupils = {0};
    FV_TRY(fv_study_teach(study, learning == PL ? 1 : FV_OBSERVATIONS, options, PUPILS,
                          pupils.items, err));
    for (int i = 0; i < PUPILS; i++)
        for (int recognition = IL_AR; recognition <= PR; recognition++) {
            fv_trials *trials = &asked->trials[columns[i % 2]][recognition];
            fv_table_row *row = &table->rows[i / 2 * SIFT + learning + recognition];
            FV_TRY(fv_trials_ask(trials, pupils.items[i], err));
            fv_paper_score(study, table, row, columns[i % 2], trials);
        }
    return FV_OK;
}

static fv_status fill_table(const fv_study *study, questions *asked, fv_table *table,
                            fv_error *err) {
    FV_TRY(fill_rows(study, IL_AR, asked, table, err));
    return fill_rows(study, PL, asked, table, err);
}

static fv_status show_alone(const fv_study *study, fv_shown_kind kind, fv_table *table,
                            fv_error *err) {
    FV_SCOPED(questions_free) questions asked = {0};
    for (int c = FV_COLUMN_PUBLISHED; c <= FV_COLUMN_FOVEA; c++) {
        FV_TRY(fv_trials_of_showings(study, kind, FV_OBSERVATIONS, &asked.trials[c][IL_AR], err));
        FV_TRY(fv_trials_of_showings(study, kind, 1, &asked.trials[c][PR], err));
    }
    return fill_table(study, &asked, table, err);
}

/* That the method as published does better in one row than in another. */
static fv_claim claim(const fv_table *table, const char *text, int measure, int better, int worse) {
    return (fv_claim){text, table->rows[better].values[FV_COLUMN_PUBLISHED][measure],
                      table->rows[worse].values[FV_COLUMN_PUBLISHED][measure]};
}

static fv_claim combined_beats_sift(const fv_table *table) {
    return claim(table, "the combined descriptor beats SIFT in F, under IL-AR", FV_F, IL_AR, SIFT);
}

fv_status fv_study_recognition(fv_study *study, const char *name, fv_error *err) {
    fv_table table = begin_table(name, "Table I: taught objects in the same light", TABLE_I);
    FV_TRY(show_alone(study, FV_SHOW_TAUGHT, &table, err));
    table.claims[0] =
        claim(&table, "IL is more precise than PL, under PR", FV_PRECISION, PR, PL + PR);
    table.claims[1] = claim(&table, "AR raises SIFT's F, under IL", FV_F, SIFT, SIFT + PR);
    table.claims[2] = combined_beats_sift(&table);
    table.notes[0] = "A wrong name counts against precision, and \"unknown\" against recall.";
    return fv_table_publish(study, &table, err);
}

fv_status fv_study_novelty(fv_study *study, const char *name, fv_error *err) {
    fv_table table = begin_table(name, "Table II: unknown objects", TABLE_II);
    table.measures[0] = "rejected";
    table.measures[1] = NULL;
    table.bars = 0;
    FV_TRY(show_alone(study, FV_SHOW_UNKNOWN, &table, err));
    table.claims[0] = claim(&table, "IL's learned threshold rejects more than PL's", 0, IL_AR, PL);
    table.claims[1] = claim(&table, "AR rejects more than PR, under IL", 0, IL_AR, PR);
    table.notes[0] = "Read it with Table I's recall: calling everything unknown scores 100 here.";
    table.notes[1] = "PL's limit is half the distance between objects. The paper prints 10 times, "
                     "which rejects nothing.";
    table.notes[2] = "SIFT's limit is a quarter of the mean matches between objects, as printed. "
                     "The best few matches seldom fall below it.";
    return fv_table_publish(study, &table, err);
}

fv_status fv_study_light(fv_study *study, const char *name, fv_error *err) {
    fv_table table = begin_table(name, "Table III: changed light", TABLE_III);
    table.composed = true;
    FV_TRY(show_alone(study, FV_SHOW_RELIT, &table, err));
    table.claims[0] = claim(&table, "IL-AR has a higher F than PL-PR", FV_F, IL_AR, PL + PR);
    table.claims[1] = combined_beats_sift(&table);
    table.notes[0] = "The paper changed real lamps. Here each showing is tinted and shaded as "
                     "cloudy, mixed, halogen or sunny, so no shadow or highlight moves.";
    return fv_table_publish(study, &table, err);
}

static fv_status add_find_row(const fv_study *study, const fv_set_scenes *scenes, fv_table *table,
                              fv_error *err) {
    fv_recognition_options options = fv_column_options(study, FV_COLUMN_FOVEA, false);
    FV_SCOPED(fv_pupils_free) fv_pupils pupils = {0};
    FV_SCOPED(fv_trials_free) fv_trials trials = {0};
    FV_TRY(fv_study_teach(study, FV_OBSERVATIONS, &options, 1, pupils.items, err));
    FV_TRY(fv_scouting_find(study, scenes, table->composed ? MOST_COMPOSED_FINDS : SIZE_MAX,
                            pupils.items[0], &trials, err));
    fv_paper_score(study, table, fv_table_add_row(table, "find IL-PR"), FV_COLUMN_FOVEA, &trials);
    return FV_OK;
}

static bool has_clutter(const fv_set_scenes *scenes) {
    for (size_t i = 0; i < scenes->count; i++)
        if (scenes->items[i].count > 1) return true;
    return false;
}

fv_status fv_study_clutter(fv_study *study, const char *name, fv_error *err) {
    fv_table table = begin_table(name, "Table IV: taught and unknown objects in clutter", TABLE_IV);
    table.composed = !has_clutter(&study->set.scenes);
    if (table.composed) FV_TRY(fv_compose_scenes(study, err));
    const fv_set_scenes *scenes = table.composed ? &study->composed : &study->set.scenes;
    FV_SCOPED(questions_free) questions asked = {0};
    for (int c = FV_COLUMN_PUBLISHED; c <= FV_COLUMN_FOVEA; c++) {
        fv_scouting *scouting = &asked.scoutings[c];
        fv_method method = fv_column_options(study, c, false).method;
        FV_TRY(fv_scouting_create(study, scenes, method, true, scouting, err));
        FV_TRY(fv_scouting_show(study, scouting, FV_OBSERVATIONS, &asked.trials[c][IL_AR], err));
        FV_TRY(fv_scouting_show(study, scouting, 1, &asked.trials[c][PR], err));
    }
    FV_TRY(fill_table(study, &asked, &table, err));
    FV_TRY(add_find_row(study, scenes, &table, err));
    const double *best = table.rows[IL_AR].values[FV_COLUMN_PUBLISHED];
    table.claims[0] = claim(&table, "IL has a higher F than PL, under AR", FV_F, IL_AR, PL);
    table.claims[1] = combined_beats_sift(&table);
    table.claims[2] =
        (fv_claim){"precision is above recall, under IL-AR", best[FV_PRECISION], best[FV_RECALL]};
    table.notes[0] = "An object that attention misses is lost to every row but the last, which "
                     "searches from the top down as `fovea find` does.";
    table.notes[1] =
        "AR adds other test views of the object to its region, as if it were picked up.";
    if (table.composed)
        table.notes[2] = "Objects are pasted on a plain table along the outlines that Fovea found, "
                         "and do not touch, which is easier than real clutter.";
    return fv_table_publish(study, &table, err);
}
