/* Undoing in a memory that others change too. An undone lesson is gone for good, so show the person
 * what would be taken back, and then take back only that.
 *
 *     fv_memory_last_change(memory, &change, &err);
 *     if (confirmed(change.summary)) fv_memory_undo_only(memory, change.id, &change, &err);
 */
#pragma once

#include <fovea/jobs.h>
#include <fovea/memory.h>

/** What fv_memory_undo would take back. FV_ERR_NOT_FOUND if there is nothing. */
FV_API fv_status fv_memory_last_change(fv_memory *memory, fv_change *change, fv_error *err);

/** fv_memory_undo, unless the last change has another id: then it is FV_ERR_EXISTS, and
 *  nothing is changed. An `id` of 0 stands for any. */
FV_API fv_status fv_memory_undo_only(fv_memory *memory, int64_t id, fv_change *undone,
                                     fv_error *err);

/** The same as a job, with the result of fv_job_undo. */
FV_API fv_status fv_job_undo_only(const fv_job *job, int64_t id, fv_error *err);
