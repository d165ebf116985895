#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    const double day = 86400;
    fv_sim_run_request request = {.world = call->arguments.items[0],
                                  .space = cli_value(call, "namespace"),
                                  .speed = cli_number(call, "speed", 0.1, 10, 1),
                                  .time_limit = cli_number(call, "time-limit", 0.1, day, 0),
                                  .stamped = cli_flag(call, "stamped")};
    return fv_job_sim_run(&call->job, &request, err);
}

const cli_verb cli_sim_run = {
    .name = "sim run",
    .usage = "WORLD.yaml",
    .summary = "Run the simulated robot as a ROS 2 node",
    .details = "Like many a real base, it holds its last command. Cameras are rendered only while "
               "someone listens. Ctrl-C ends it, and it says how far it drove and what it hit.",
    .examples = "  fovea sim run flat/world.yaml &\n"
                "  fovea explore --robot ros2 --output flat/run",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"speed", "N", "Simulated seconds to each real one, on /clock (default: 1)"},
                {"time-limit", "SECONDS", "End after this much simulated time"},
                {"namespace", "NAME", "Put the node and its topics in this namespace"},
                {"stamped", NULL, "Take TwistStamped on cmd_vel, not Twist"}},
    .stops_gently = true,
    .run = run,
};
