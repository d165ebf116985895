#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    const char *tree = cli_value(call, "tree");
    if (tree &&
        (call->arguments.count || cli_flag(call, "box") || cli_values(call, "tree").count > 1))
        cli_usage_error(call, "--tree takes one folder, and no name, input or --box");
    if (tree) return fv_job_learn_tree(&job, tree, err);
    if (call->arguments.count < 2) cli_usage_error(call, "expected NAME INPUT..., or --tree DIR");
    return fv_job_learn(&job, cli_name(call, 0), cli_arguments_from(call, 1), cli_box(call, "box"),
                        err);
}

const cli_verb cli_learn = {
    .name = "learn",
    .usage = "NAME INPUT...\n--tree DIR",
    .summary = "Learn an object, or add views to it",
    .details = "An INPUT is a photo or a folder of photos. Fovea finds the object in each, unless "
               "--box, a transparent background or a PHOTO.mask.png beside the photo says where it "
               "is. An INPUT may also be a video, a camera or a stream's URL: hold the object up "
               "and turn it, or move the camera round it.",
    .examples = "  fovea learn mug front.jpg side.jpg\n"
                "  fovea learn \"car keys\" desk.jpg --box 410,220,160,90\n"
                "  fovea learn teapot /dev/video0\n"
                "  fovea learn --tree objects/",
    .max_arguments = CLI_MANY,
    .options = {{"box", "X,Y,W,H",
                 "Where the object is, in pixels of the upright photo or first frame"},
                {"tree", "DIR", "Learn one object from each subfolder, under its name"},
                CLI_VIDEO_OPTIONS},
    .takes_video = true,
    .finishes_unread = true,
    .run = run,
};
