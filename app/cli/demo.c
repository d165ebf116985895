#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    const char *output = cli_value(call, "output");
    return fv_job_demo(&call->job, output ? output : "fovea-demo", err);
}

const cli_verb cli_demo = {
    .name = "demo",
    .summary = "Learn a few drawn objects, then find them in clutter",
    .details = "It needs no photos, and does not touch your memory.",
    .examples = "  fovea demo\n"
                "  fovea demo --output other-scenes --seed 7",
    .options = {{"output", "DIR", "Where the pictures go (default: fovea-demo)"}},
    .run = run,
};
