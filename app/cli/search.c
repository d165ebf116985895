#include "site.h"
#include "verbs.h"

#include <string.h>

static fv_status run(const cli_call *call, fv_error *err) {
    const double day = 86400;
    const char *output = cli_value(call, "output");
    fv_point2 corners[FV_MAX_AREA_CORNERS];
    fv_search_request request = {.names = call->arguments,
                                 .list = cli_value(call, "list"),
                                 .robot = cli_value(call, "robot"),
                                 .output = output ? output : "fovea-search",
                                 .time_limit = cli_number(call, "time-limit", 0.1, day, 0),
                                 .return_home = cli_flag(call, "return-home"),
                                 .approach = cli_flag(call, "approach"),
                                 .collect = cli_flag(call, "collect"),
                                 .site = cli_site(call, corners),
                                 .calibration = cli_value(call, "calibration")};
    if (!request.robot) cli_usage_error(call, "expected --robot ADDRESS, such as sim:WORLD.yaml");
    if (cli_values(call, "list").count > 1) cli_usage_error(call, "give only one --list");
    if (cli_flag(call, "wait")) {
        if (request.names.count || request.list ||
            strncmp(request.robot, "ros2", strlen("ros2")) != 0)
            cli_usage_error(call, "--wait takes --robot ros2, and no names: other nodes give them");
        return fv_job_search_node(&call->job, &request, err);
    }
    if (fv_search_request_check(&request, err) != FV_OK) cli_usage_error(call, "%s", err->message);
    return fv_job_search(&call->job, &request, err);
}

const cli_verb cli_search = {
    .name = "search",
    .usage = "NAME... --robot ADDRESS\n--list FILE --robot ADDRESS\n--wait --robot ros2",
    .summary = "Send a robot through a building to find taught objects",
    .details = "DIR gets a photo and a position for each object, the map, and report.html. Ctrl-C "
               "stops the robot and still writes them. An earlier run there moves to "
               "DIR/earlier.",
    .examples = "  fovea sim new --output flat && fovea learn --tree flat/teach\n"
                "  fovea search --list flat/sought.txt --robot sim:flat/world.yaml\n"
                "  fovea search \"left shoe\" --robot ros2 --map fovea-search --approach",
    .max_arguments = CLI_MANY,
    .options = {{"list", "FILE", "Look for the names in this text file, one to a line"},
                {"robot", "ADDRESS", "The robot to drive: sim:WORLD.yaml or ros2[:ROBOT.yaml]"},
                {"output", "DIR", "Write the report here (default: fovea-search)"},
                {"time-limit", "SECONDS",
                 "Stop looking after this much robot time (default: 3600)"},
                {"approach", NULL, "End facing the first of the objects that was found"},
                {"return-home", NULL, "Drive back to the start at the end"},
                {"collect", NULL, "Circle the objects, and add the new views to the memory"},
                {"calibration", "FILE", "From `fovea calibrate` (default: this robot's last)"},
                {"wait", NULL, "Stay as a ROS 2 node, and search or learn when others ask"},
                CLI_SITE_OPTIONS},
    .stops_gently = true,
    .run = run,
};
