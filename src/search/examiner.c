#include "search/examiner.h"

#include "base/thread.h"

static void *examine(void *context) {
    fv_examiner *examiner = context;
    examiner->status = fv_exam_run(examiner->exam, &examiner->error);
    examiner->done = true;
    return NULL;
}

fv_status fv_examiner_start(fv_examiner *examiner, fv_exam *exam, fv_error *err) {
    examiner->exam = exam;
    examiner->done = false;
    if (fv_thread_start(&examiner->thread, examine, examiner)) return FV_OK;
    examiner->exam = NULL;
    return fv_fail(err, FV_ERR_MEMORY, "the system has no room for another thread");
}

fv_status fv_examiner_finish(fv_examiner *examiner, fv_error *err) {
    if (!examiner->exam) return FV_OK;
    pthread_join(examiner->thread, NULL);
    examiner->exam = NULL;
    if (examiner->status == FV_OK) return FV_OK;
    return fv_fail(err, examiner->status, "%s", examiner->error.message);
}
