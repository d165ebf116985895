#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    return fv_job_recognize(&job, call->arguments, err);
}

const cli_verb cli_recognize = {
    .name = "recognize",
    .usage = "INPUT...",
    .summary = "Name the one object that each input shows",
    .details = "The answer is `unknown` if it was never taught. A folder or a video is one "
               "showing, from many views. A camera or a stream is answered once for each showing.",
    .examples = "  fovea recognize photo.jpg\n"
                "  fovea recognize shots/*.jpg --json\n"
                "  fovea recognize all-round/ --set threshold=0.8",
    .min_arguments = 1,
    .max_arguments = CLI_MANY,
    .options = {CLI_VIDEO_OPTIONS},
    .takes_video = true,
    .run = run,
};
