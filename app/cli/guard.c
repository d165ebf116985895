#include "verbs.h"

#include <string.h>

static fv_status run(const cli_call *call, fv_error *err) {
    static const char prefix[] = "ros2:";
    const char *file = cli_value(call, "robot");
    if (file && strcmp(file, "ros2") == 0) file = NULL;
    if (file && strncmp(file, prefix, strlen(prefix)) == 0) file += strlen(prefix);
    return fv_job_guard(&call->job, file, err);
}

const cli_verb cli_guard = {
    .name = "guard",
    .usage = "[--robot ros2:ROBOT.yaml]",
    .summary = "Stop a ROS 2 robot's base when Fovea's commands stop coming",
    .details = "Run it on the robot's own computer. It relays the velocity that a search sends "
               "from a laptop, and zeroes it after 0.3 s of silence, as over a cut link. It sends "
               "nothing until a command comes.",
    .examples = "  fovea guard\n"
                "  fovea guard --robot ros2:robot.yaml",
    .options = {{"robot", "ros2:ROBOT.yaml",
                 "Take the topics and the speed limits from this file"}},
    .stops_gently = true,
    .run = run,
};
