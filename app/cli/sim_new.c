#include "verbs.h"

#include <string.h>

static int count(const cli_call *call, const char *option, int most, int fallback) {
    double value = cli_number(call, option, 0, most, fallback);
    if (value != (int)value) cli_usage_error(call, "--%s takes a whole number", option);
    return (int)value;
}

static fv_rig rig(const cli_call *call) {
    const char *name = cli_value(call, "rig");
    if (!name || strcmp(name, "foveal") == 0) return FV_RIG_FOVEAL;
    if (strcmp(name, "fixed") == 0) return FV_RIG_FIXED;
    cli_usage_error(call, "--rig is `foveal` or `fixed`, not \"%s\"", name);
}

static fv_status run(const cli_call *call, fv_error *err) {
    fv_sim_new_request request = {.output = cli_value(call, "output"),
                                  .plan = cli_value(call, "plan"),
                                  .meshes = cli_value(call, "meshes"),
                                  .sought =
                                      count(call, "sought", FV_SIM_MAX_SOUGHT, FV_SIM_USUAL_SOUGHT),
                                  .walkers = count(call, "walkers", FV_SIM_MAX_WALKERS, 0),
                                  .rig = rig(call)};
    if (!request.output) cli_usage_error(call, "expected --output DIR");
    return fv_job_sim_new(&call->job, &request, err);
}

const cli_verb cli_sim_new = {
    .name = "sim new",
    .usage = "--output DIR",
    .summary = "Furnish a simulated building, with objects to look for",
    .details = "DIR gets world.yaml, sought.txt, and four views of each sought object under "
               "teach/. The same --seed gives the same world.",
    .examples = "  fovea sim new --output flat --seed 3 --walkers 2\n"
                "  fovea sim new --output office --plan office.yaml --meshes scans --sought 8",
    .options = {{"output", "DIR", "Write the world here"},
                {"plan", "MAP.yaml",
                 "Take the walls from this ROS map (default: a generated flat)"},
                {"meshes", "DIR",
                 "Take the objects from these mesh files (default: generated ones)"},
                {"sought", "N", "How many objects are to be found (default: 6)"},
                {"rig", "NAME", "`foveal`, a head with stereo and zoom (default), or `fixed`"},
                {"walkers", "N", "How many people walk about (default: 0)"}},
    .finishes_unread = true,
    .run = run,
};
