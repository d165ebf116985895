/* What a job's input is: a path or URL, or something that the job holds in RAM. */
#pragma once

#include <fovea/jobs.h>

/** NULL if the job holds nothing, so that `input` is a path. A name that it lacks gives an empty
 *  file. */
const fv_input *fv_job_held(const fv_job *job, const char *input);

/** As fv_is_video. */
bool fv_job_is_video(const fv_job *job, const char *input);

/** How many of the inputs, from the first on, are not videos. */
size_t fv_count_leading_photos(const fv_job *job, fv_strings inputs);
