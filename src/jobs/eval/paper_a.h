/* The experiments of Rudinac et al., section IV. Each publishes its table under `name`. */
#pragma once

#include "jobs/eval/table.h"
#include "jobs/eval/trials.h"

fv_status fv_study_recognition(fv_study *study, const char *name, fv_error *err);  /* Table I. */
fv_status fv_study_novelty(fv_study *study, const char *name, fv_error *err);      /* II. */
fv_status fv_study_light(fv_study *study, const char *name, fv_error *err);        /* III. */
fv_status fv_study_clutter(fv_study *study, const char *name, fv_error *err);      /* IV. */
fv_status fv_study_modalities(fv_study *study, const char *name, fv_error *err);   /* V. */
fv_status fv_study_views(fv_study *study, const char *name, fv_error *err);        /* Figs. 6, 7. */
fv_status fv_study_localisation(fv_study *study, const char *name, fv_error *err); /* IV-D. */

/* What they share. */

enum { FV_COLUMN_PAPER, FV_COLUMN_PUBLISHED, FV_COLUMN_FOVEA };
enum { FV_PRECISION, FV_RECALL, FV_F };

/** With those columns and measures. */
fv_table fv_paper_table(const char *name, const char *title, const char *row_heading);

/** The study's options for a column's method, with SIFT alone or else the combined descriptor.
 *  A user's descriptors among the features join that, or take its place. */
fv_recognition_options fv_column_options(const fv_study *study, int column, bool sift);

/** Records answered trials, and puts their score in a cell. */
void fv_paper_score(const fv_study *study, const fv_table *table, fv_table_row *row, int column,
                    const fv_trials *trials);

enum { FV_MOST_PUPILS = 5 };

/** Recognisers from one fv_study_teach. */
typedef struct {
    fv_recognizer *items[FV_MOST_PUPILS];
} fv_pupils;

void fv_pupils_free(fv_pupils *pupils);
