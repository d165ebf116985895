#include "verbs.h"

enum { MOST_OBJECTS = 1000000 };

static fv_status run(const cli_call *call, fv_error *err) {
    const char *output = cli_value(call, "output");
    double objects = cli_number(call, "objects", 1, MOST_OBJECTS, 0);
    if (objects != (int)objects) cli_usage_error(call, "--objects takes a whole number");
    fv_eval_request request = {.data = call->arguments.items[0],
                               .output = output ? output : "fovea-eval",
                               .only = cli_values(call, "only"),
                               .objects = (size_t)objects};
    if (fv_eval_request_check(&request, err) != FV_OK) cli_usage_error(call, "%s", err->message);
    return fv_job_eval(&call->job, &request, err);
}

const cli_verb cli_eval = {
    .name = "eval",
    .usage = "DATA [--output DIR]",
    .summary = "Run the papers' experiments on a data set, as tables and plots",
    .details = "DATA has teach/OBJECT/, and either test/OBJECT/ or scenes/ with truth.csv\n"
               "(image,object,x,y,w,h). Both methods are run, and your memory is not touched.\n"
               "The experiments are recognition, novelty, light, clutter, modalities, views and\n"
               "localisation.",
    .examples = "  fovea eval coil100 --output results\n"
                "  fovea eval coil100 --only novelty --only views --objects 50",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"output", "DIR", "Write the report, plots and trials here (default: fovea-eval)"},
                {"only", "NAME", "Run just this experiment; may be repeated"},
                {"objects", "N",
                 "Teach the first N objects, and show N unknown ones (default: 20)"}},
    .run = run,
};
