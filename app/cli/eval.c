#include "verbs.h"

enum { MOST_COUNTED = 1000000 };

static size_t count_of(const cli_call *call, const char *option) {
    double count = cli_number(call, option, 1, MOST_COUNTED, 0);
    if (count != (int)count) cli_usage_error(call, "--%s takes a whole number", option);
    return (size_t)count;
}

static fv_status run(const cli_call *call, fv_error *err) {
    const char *output = cli_value(call, "output");
    fv_eval_request request = {.data = call->arguments.count ? call->arguments.items[0] : NULL,
                               .output = output ? output : "fovea-eval",
                               .only = cli_values(call, "only"),
                               .objects = count_of(call, "objects"),
                               .simulate = cli_flag(call, "simulate"),
                               .meshes = cli_value(call, "meshes"),
                               .views = count_of(call, "views"),
                               .rooms = count_of(call, "rooms"),
                               .time_limit = cli_number(call, "time-limit", 1, MOST_COUNTED, 0)};
    if (fv_eval_request_check(&request, err) != FV_OK) cli_usage_error(call, "%s", err->message);
    return fv_job_eval(&call->job, &request, err);
}

const cli_verb cli_eval = {
    .name = "eval",
    .usage = "DATA [--output DIR]\n--simulate [--meshes DIR] [--output DIR]",
    .summary = "Run the papers' experiments, as tables and plots",
    .details = "DATA has teach/OBJECT/, and either test/OBJECT/ or scenes/ with truth.csv "
               "(image,object,x,y,w,h). Both methods are run, and your memory is not touched. "
               "The experiments are recognition, novelty, light, clutter, modalities, views and "
               "localisation. Those on searching need no data: angles, ranking, attention and "
               "looking-back.",
    .examples = "  fovea eval coil100 --output results\n"
                "  fovea eval coil100 --only novelty --only views --objects 50\n"
                "  fovea eval --only ranking --meshes scans",
    .max_arguments = 1,
    .options = {{"output", "DIR", "Write the report, plots and trials here (default: fovea-eval)"},
                {"only", "NAME", "Run just this experiment; may be repeated"},
                {"objects", "N",
                 "Teach the first N objects, and show N unknown ones (default: 20)"},
                {"simulate", NULL, "Run the simulated experiments on searching"},
                {"meshes", "DIR", "Simulate these objects, and not generated ones"},
                {"views", "N", "Render N views round an object (default: 64)"},
                {"rooms", "N", "Search N simulated rooms (default: 1)"},
                {"time-limit", "SECONDS", "Of each simulated search (default: 300)"}},
    .runs_other_verbs = true,
    .finishes_unread = true,
    .run = run,
};
