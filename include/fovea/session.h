/* For a program that stays running: many jobs on one memory, without loading it for each.
 *
 *     fv_job job = {.memory = "kitchen.fovea", .on_result = print};
 *     fv_session_create(&job.session, &err);
 *     job.held = (fv_inputs){&(fv_input){"frame", .picture = frame}, 1};
 *     fv_job_find(&job, &(fv_find_request){.inputs = {(const char *[]){"frame"}, 1}}, &err);
 *     fv_session_destroy(job.session);
 *
 * A session keeps the recogniser that its last job used. Each job checks that it still matches the
 * memory, whoever may have changed that, and the job's own options; if not, it is made anew. Any
 * number of threads may run jobs in one session at once. */
#pragma once

#include <fovea/jobs.h>
#include <fovea/memory.h>
#include <fovea/recognition.h>
#include <fovea/watch.h>

FV_API fv_status fv_session_create(fv_session **session, fv_error *err);

/** Accepts NULL. Recognisers that it has given out stay valid. */
FV_API void fv_session_destroy(fv_session *session);

/** Opens the memory that the job names. Creating it also makes the folders that lead to it. */
FV_API fv_status fv_job_open_memory(const fv_job *job, fv_memory_mode mode, fv_memory **memory,
                                    fv_error *err);

/** The options that the job's method, features and settings stand for. If they want DINOv2, it is
 *  opened, or downloaded, once for the whole process. */
FV_API fv_status fv_job_recognition_options(const fv_job *job, fv_recognition_options *options,
                                            fv_error *err);

/** Likewise for watching, and for mapping. */
FV_API fv_status fv_job_watch_options(const fv_job *job, fv_observer_options *observer,
                                      fv_watcher_options *watcher, fv_error *err);
FV_API fv_status fv_job_slam_options(const fv_job *job, fv_slam_options *options, fv_error *err);

/** The recogniser of the job's memory as it is now, from its session if it has one. Give it back
 *  with fv_recognizer_destroy. */
FV_API fv_status fv_job_recognizer(const fv_job *job, fv_recognizer **recognizer, fv_error *err);

/** fv_job_find for a video whose frames the caller has. It belongs to one thread at a time. */
typedef struct fv_finder fv_finder;

/** Borrows `request` until it is destroyed, and uses only its `only` and `all`. */
FV_API fv_status fv_finder_create(const fv_find_request *request, fv_finder **finder,
                                  fv_error *err);

/** Sends `job` one result for the next frame of the video called `input`. It starts afresh when the
 *  frames change size, and in a session when the memory changes. */
FV_API fv_status fv_finder_step(fv_finder *finder, const fv_job *job, const char *input,
                                const fv_image *frame, fv_error *err);

/** Accepts NULL. */
FV_API void fv_finder_destroy(fv_finder *finder);
