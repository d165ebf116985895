#pragma once

#include <fovea/session.h>

/** As fv_recognizer_create, for options that were made from `job`; but if the job's session has
 *  one for this memory as it is now, that is shared. */
fv_status fv_session_recognizer(const fv_job *job, fv_memory *memory,
                                const fv_recognition_options *options, fv_recognizer **recognizer,
                                fv_error *err);
