#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    return fv_job_attend(&job, call->arguments, cli_value(call, "draw"), err);
}

const cli_verb cli_attend = {
    .name = "attend",
    .usage = "INPUT...",
    .summary = "Say what stands out in each picture, with nothing learned",
    .details = "In a video, each frame is pooled with those just before it.",
    .examples = "  fovea attend table.jpg --draw regions\n"
                "  fovea attend photos/ --method paper --json",
    .min_arguments = 1,
    .max_arguments = CLI_MANY,
    .options = {CLI_DRAW_OPTION, CLI_VIDEO_OPTIONS},
    .takes_video = true,
    .run = run,
};
