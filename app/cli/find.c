#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    fv_find_request request = {.inputs = call->arguments,
                               .only = cli_values(call, "only"),
                               .all = cli_flag(call, "all"),
                               .draw = cli_value(call, "draw")};
    return fv_job_find(&job, &request, err);
}

const cli_verb cli_find = {
    .name = "find",
    .usage = "INPUT...",
    .summary = "Locate every known object in each picture",
    .details = "A folder's photos are searched one by one. In a video, a camera or a stream, "
               "objects are followed from one search to the next, and each keeps an id. "
               "INPUT may also be a ROS 2 bag, or ros2:/TOPIC, which runs a node that publishes "
               "what it finds.",
    .examples = "  fovea find kitchen.jpg --draw found\n"
                "  fovea find photos/ --only mug --only \"car keys\" --json\n"
                "  fovea find ros2:/camera/image_raw",
    .min_arguments = 1,
    .max_arguments = CLI_MANY,
    .options = {{"only", "NAME", "Report just this object; may be repeated"},
                {"all", NULL, "Add the candidates that are not trusted"},
                CLI_DRAW_OPTION,
                CLI_VIDEO_OPTIONS},
    .takes_video = true,
    .run = run,
};
