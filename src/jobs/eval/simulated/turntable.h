/* Paper B, IV-B: views from all round an object, each scored against test pictures of that object
 * and of others. */
#pragma once

#include "jobs/eval/simulated/paper_b.h"

enum {
    FV_TEST_OBJECTS = 10,
    FV_TEST_VIEWS = 10, /**< Of each. */
    FV_TESTS = FV_TEST_OBJECTS * FV_TEST_VIEWS,
    FV_SUBJECTS = 3,
    FV_CURVE_OUTLIERS = 4,
};

enum { FV_SCORE_BAG, FV_SCORE_GEOMETRIC, FV_SCORE_FUSED, FV_SCORE_KINDS };

/** Which views are taught together, from each first one. */
typedef enum { FV_GROUP_ALONE, FV_GROUP_IN_A_ROW, FV_GROUP_SPREAD, FV_GROUPINGS } fv_grouping;

/** An object that went on the turntable. Test picture t shows object t / FV_TEST_VIEWS. */
typedef struct {
    size_t object;
    /** From 0 to 1. With one view alone, only the first subject is scored, on the first picture
     *  of each object. */
    float scores[FV_GROUPINGS][FV_TURNTABLE_VIEWS][FV_SCORE_KINDS][FV_TESTS];
} fv_subject_scores;

typedef struct fv_turntable {
    size_t views, objects, subject_count;
    char names[FV_TEST_OBJECTS][64];
    /** The objects with the most, the median and the fewest SIFT features. */
    fv_subject_scores subjects[FV_SUBJECTS];
} fv_turntable;

static inline size_t fv_group_count(const fv_turntable *table, fv_grouping grouping) {
    return grouping == FV_GROUP_SPREAD ? table->views / FV_GROUP_VIEWS : table->views;
}

/** Makes `study->turntable`, unless it is there. It stays NULL if the job is told to stop. */
fv_status fv_turntable_measure(fv_study *study, fv_error *err);
