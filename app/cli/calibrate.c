#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    fv_calibrate_request request = {.robot = cli_value(call, "robot"),
                                    .output = cli_value(call, "output")};
    if (!request.robot) cli_usage_error(call, "expected --robot ADDRESS");
    if (fv_robot_address_check(request.robot, err) != FV_OK)
        cli_usage_error(call, "%s", err->message);
    return fv_job_calibrate(&call->job, &request, err);
}

const cli_verb cli_calibrate = {
    .name = "calibrate",
    .usage = "--robot ADDRESS [--output FILE]",
    .summary = "Learn a pan-tilt head's saccades and zoom scales",
    .details =
        "The robot stands still and looks about for about 20 seconds. It needs no chart: any "
        "still, furnished room will do. A later search on that robot uses the result by "
        "itself. Ctrl-C stops it, and leaves an earlier calibration as it was.",
    .examples = "  fovea calibrate --robot sim:flat/world.yaml\n"
                "  fovea calibrate --robot ros2:robot.yaml --output head.yaml",
    .options = {{"robot", "ADDRESS", "sim:WORLD.yaml, or ros2[:ROBOT.yaml]"},
                {"output", "FILE", "Write here, and not where a search looks by itself"}},
    .stops_gently = true,
    .run = run,
};
