#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    double numbers[3] = {0};
    bool has_start = cli_numbers(call, "start", "X,Y,YAW in metres and radians", 3, numbers);
    fv_pose2 start = {numbers[0], numbers[1], numbers[2]};
    fv_map_request request = {.input = call->arguments.items[0],
                              .output = cli_value(call, "output"),
                              .saved_map = cli_value(call, "map"),
                              .start = has_start ? &start : NULL,
                              .trajectory = cli_value(call, "trajectory"),
                              .picture = cli_value(call, "picture")};
    if (fv_map_request_check(&request, err) != FV_OK) cli_usage_error(call, "%s", err->message);
    fv_job job = call->job;
    job.seconds = cli_number(call, "seconds", 0.01, 1e9, 0);
    return fv_job_map(&job, &request, err);
}

const cli_verb cli_map = {
    .name = "map",
    .usage = "LOG --output MAP.yaml\n"
             "LOG --map SAVED.yaml [--start X,Y,YAW]",
    .summary = "Map a building from a laser, or follow it in a saved map",
    .details = "LOG is a CARMEN log, plain or gzip; a ROS 2 bag; or ros2, to map live as a node. "
               "After a bag or ros2, :/scan or :/scan,/odom names the topics. Beside MAP.yaml go "
               "MAP.pgm, the trajectory "
               "MAP.tum, and MAP.path.png, a picture of both. Ctrl-C saves what is mapped so far, "
               "unless that would cut a recording's earlier map short.",
    .examples = "  fovea map office.clf.gz --output office.yaml\n"
                "  fovea map ros2 --output home.yaml\n"
                "  fovea map my_bag:/front/scan --output home.yaml\n"
                "  fovea map today.clf --map office.yaml --trajectory today.tum",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"output", "MAP.yaml", "Write a ROS map"},
                {"trajectory", "FILE", "Write a TUM pose for every scan"},
                {"picture", "FILE", "Draw the path on the map, as .png or .jpg"},
                {"map", "SAVED.yaml", "Localise in this ROS map instead of making one"},
                {"start", "X,Y,YAW", "A guess of the first pose in it, in metres and radians"},
                {"seconds", "N", "Stop after N seconds of the log"}},
    .stops_gently = true,
    .run = run,
};
