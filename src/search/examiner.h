/* Runs one exam at a time beside the control loop, so that collision checks keep their rate. */
#pragma once

#include "search/exam.h"

#include <pthread.h>
#include <stdatomic.h>

/** Start from all zeros. */
typedef struct {
    fv_exam *exam; /**< NULL while it is idle. */
    pthread_t thread;
    atomic_bool done;
    fv_status status;
    fv_error error;
} fv_examiner;

/** Nothing else may touch the exam until fv_examiner_finish. */
fv_status fv_examiner_start(fv_examiner *examiner, fv_exam *exam, fv_error *err);

/** Waits for the exam, if there is one, and gives its status. */
fv_status fv_examiner_finish(fv_examiner *examiner, fv_error *err);
