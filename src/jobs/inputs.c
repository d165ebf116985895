#include "jobs/inputs.h"

#include "io/frames.h"
#include "io/photo_format.h"

#include <fovea/video.h>

const fv_input *fv_job_held(const fv_job *job, const char *input) {
    static const fv_input missing;
    const fv_input *held = fv_input_named(job->held, input);
    return held || !job->held.count ? held : &missing;
}

bool fv_job_is_video(const fv_job *job, const char *input) {
    const fv_input *held = fv_job_held(job, input);
    if (!held) return fv_is_video(input);
    const fv_bytes bytes = {(uint8_t *)held->data, held->size};
    if (held->picture.pixels || !bytes.size) return false;
    if (fv_photo_format_of(&bytes) != FV_NOT_A_PHOTO) return fv_is_mjpeg_name(input);
    return !fv_is_photo_name(input) || fv_starts_like_video(&bytes);
}

size_t fv_count_leading_photos(const fv_job *job, fv_strings inputs) {
    size_t count = 0;
    while (count < inputs.count && !fv_job_is_video(job, inputs.items[count])) count++;
    return count;
}
