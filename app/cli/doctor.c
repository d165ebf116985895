#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    const double shortest = 0.1, longest = 3600;
    fv_job job = call->job;
    job.seconds = cli_number(call, "seconds", shortest, longest, 0);
    return fv_job_doctor(&job, cli_value(call, "namespace"), err);
}

const cli_verb cli_doctor = {
    .name = "doctor",
    .usage = "[--seconds N]",
    .summary = "Say what the ROS 2 network offers and lacks",
    .details = "It lists the topics with their rates, and then what would keep Fovea from mapping, "
               "finding or searching, each with its fix. It only listens.",
    .examples = "  fovea doctor\n"
                "  ROS_DOMAIN_ID=30 fovea doctor --namespace /robot1 --json",
    .options = {{"seconds", "N", "Listen for N seconds; the default is 3"},
                {"namespace", "NAME", "Examine the robot in this namespace"}},
    .stops_gently = true,
    .run = run,
};
