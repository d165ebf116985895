#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    fv_track_request request = {call->arguments.items[0], cli_box(call, "box"),
                                cli_value(call, "draw")};
    return fv_job_track(&job, &request, err);
}

const cli_verb cli_track = {
    .name = "track",
    .usage = "VIDEO",
    .summary = "Follow the object that is being shown",
    .details = "VIDEO is a file, a camera or a stream's URL. Without --box, Fovea follows what is "
               "moved, or what a moving camera keeps in view.",
    .examples = "  fovea track clip.mp4 --draw followed.mp4\n"
                "  fovea track /dev/video0 --box 250,160,120,140 --json",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"box", "X,Y,W,H", "Where the object is in the first frame"},
                CLI_DRAW_VIDEO_OPTION,
                CLI_VIDEO_OPTIONS},
    .stops_gently = true,
    .run = run,
};
