#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    return fv_job_recognize(&call->job, call->arguments, err);
}

const cli_verb cli_recognize = {
    .name = "recognize",
    .usage = "INPUT...",
    .summary = "Name the one object that each input shows",
    .details =
        "The answer is `unknown` if it was never taught. A folder is one showing, from many views.",
    .examples = "  fovea recognize photo.jpg\n"
                "  fovea recognize shots/*.jpg --json\n"
                "  fovea recognize all-round/ --set threshold=0.8",
    .min_arguments = 1,
    .max_arguments = CLI_MANY,
    .run = run,
};
