/* A data set made ready for experiments: every view is cut out and described once. */
#pragma once

#include "jobs/eval/data_set.h"
#include "jobs/eval/light.h"
#include "jobs/settings.h"

#include <stdio.h>

enum {
    FV_OBSERVATIONS = 10, /**< Paper A's M. */
    FV_MOST_TAUGHT = 20,  /**< Views of one object. */
    FV_MOST_SHOWN = 100,
};

/** One test picture, as lessons of one view. */
typedef struct {
    char *source;
    fv_lesson *plain;
    fv_lesson *relit; /**< NULL unless it is taught, and changed light is wanted. */
    const fv_light *light;
} fv_shown_view;

typedef struct {
    fv_lesson *lesson; /**< All teaching views; NULL if it is unknown. */
    fv_lesson *first;  /**< The first of them, cut out with no help from the rest. */
    fv_shown_view shown[FV_MOST_SHOWN];
    size_t shown_count;
} fv_material;

typedef struct {
    const fv_job *job;
    fv_settings settings;
    const char *output;
    bool wants_light;
    fv_data_set set;
    fv_material *material; /**< For each of the set's objects. */
    size_t most_views;     /**< That any object is taught from. */
    fv_set_scenes composed;
    FILE *trials, *report;

    const fv_eval_request *request;
    /** Paper B's experiments come in pairs that share their measurements, each in one block. */
    struct fv_turntable *turntable;
    struct fv_search_tally *searches;
} fv_study;

/** Makes `material` from `set`. */
fv_status fv_study_prepare(fv_study *study, fv_error *err);

/** Frees the set, the material and the composed scenes. */
void fv_study_free(fv_study *study);

/** A lesson that every method can read. */
fv_status fv_study_describe(const fv_study *study, const fv_example *examples, size_t count,
                            fv_lesson **lesson, fv_error *err);

/** Teaches `views` evenly spaced views of each object, or all that it has, and makes a recogniser
 *  for each of `count` options. Destroy them even if this fails. */
fv_status fv_study_teach(const fv_study *study, size_t views, const fv_recognition_options *options,
                         size_t count, fv_recognizer **recognizers, fv_error *err);

typedef fv_status (*fv_tutor)(const void *context, fv_memory *memory, fv_error *err);

/** The same for whatever `tutor` puts in an empty memory. */
fv_status fv_study_recognizers(const fv_study *study, fv_tutor tutor, const void *context,
                               const fv_recognition_options *options, size_t count,
                               fv_recognizer **recognizers, fv_error *err);
