/* Questions with known answers: asking them, writing them to CSV, and scoring them. */
#pragma once

#include "jobs/eval/study.h"

typedef struct {
    const char *source; /**< The file of its first view. */
    const char *object; /**< NULL if nothing is there. */
    bool sought;        /**< The right answer is `object`; else it is none. */
    const fv_light *light;
    const fv_lesson *views[FV_OBSERVATIONS]; /**< Of one view each. With none it is not asked. */
    size_t count;
    fv_answer answer;
} fv_trial;

typedef struct {
    fv_trial *items;
    size_t count, capacity;
} fv_trials;

fv_status fv_trials_add(fv_trials *trials, fv_trial trial, fv_error *err);
void fv_trials_free(fv_trials *trials);

typedef enum { FV_SHOW_TAUGHT, FV_SHOW_UNKNOWN, FV_SHOW_RELIT } fv_shown_kind;

/** Adds a trial for each run of up to `observations` views of one object. */
fv_status fv_trials_of_showings(const fv_study *study, fv_shown_kind kind, size_t observations,
                                fv_trials *trials, fv_error *err);

/** Sets the answers, whose names last as long as the recogniser. */
fv_status fv_trials_ask(fv_trials *trials, const fv_recognizer *recognizer, fv_error *err);

/** In percent, and NAN where there is nothing to count. As in paper A's tables, a wrong name
 *  counts against precision, and not against recall. */
typedef struct {
    double precision; /**< Right names among the names given. */
    double recall;    /**< Right names among those and the sought objects that got none. */
    double f;
    double rejected; /**< No name, among the objects that are not sought. */
    size_t trials;   /**< Those with an object. */
} fv_score;

/** The first columns of a CSV row. */
typedef struct {
    const char *experiment, *condition, *method;
} fv_trial_labels;

void fv_trials_write_header(FILE *csv);

/** Writes each trial to the study's CSV, and scores them. */
fv_score fv_trials_record(const fv_study *study, fv_trial_labels labels, const fv_trials *trials);
