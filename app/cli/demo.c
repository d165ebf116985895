#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    const char *output = cli_value(call, "output");
    return fv_job_demo(&call->job, output ? output : "fovea-demo", err);
}

const cli_verb cli_demo = {
    .name = "demo",
    .summary = "Teach a few objects, and send a simulated robot to find them",
    .details = "It generates the flat and the objects, and does not touch your memory.",
    .examples = "  fovea demo\n"
                "  fovea demo --output other-flat --seed 7",
    .options = {{"output", "DIR", "Where the flat and the report go (default: fovea-demo)"}},
    .stops_gently = true,
    .runs_other_verbs = true,
    .run = run,
};
