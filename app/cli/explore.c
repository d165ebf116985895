#include "site.h"
#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    const double day = 86400;
    fv_point2 corners[FV_MAX_AREA_CORNERS];
    fv_explore_request request = {.robot = cli_value(call, "robot"),
                                  .output = cli_value(call, "output"),
                                  .time_limit = cli_number(call, "time-limit", 0.1, day, 0),
                                  .return_home = cli_flag(call, "return-home"),
                                  .site = cli_site(call, corners)};
    if (!request.robot || !request.output)
        cli_usage_error(call, "expected --robot ADDRESS and --output DIR");
    if (fv_robot_address_check(request.robot, err) != FV_OK)
        cli_usage_error(call, "%s", err->message);
    return fv_job_explore(&call->job, &request, err);
}

const cli_verb cli_explore = {
    .name = "explore",
    .usage = "--robot ADDRESS --output DIR",
    .summary = "Drive a robot through an unknown building, and map it",
    .details = "DIR gets the map, the path, a picture of both, and a report of why the run ended "
               "and what is left. Ctrl-C stops the robot and still writes them.",
    .examples = "  fovea sim new --output flat\n"
                "  fovea explore --robot sim:flat/world.yaml --output flat/run --return-home",
    .options = {{"robot", "ADDRESS", "sim:WORLD.yaml, or ros2[:ROBOT.yaml]"},
                {"output", "DIR", "Write map.yaml, path.tum, path.png and report.json here"},
                {"time-limit", "SECONDS",
                 "Stop exploring after this much robot time (default: 7200)"},
                {"return-home", NULL, "Drive back to the start at the end"},
                CLI_SITE_OPTIONS},
    .stops_gently = true,
    .run = run,
};
