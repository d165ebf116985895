#include "verbs.h"

static fv_status run(const cli_call *call, fv_error *err) {
    return fv_job_match(&call->job, call->arguments.items[0], cli_arguments_from(call, 1),
                        cli_value(call, "draw"), err);
}

const cli_verb cli_match = {
    .name = "match",
    .usage = "FIRST OTHER...",
    .summary = "Match one photo's SIFT features in others",
    .details = "The matches have passed the ratio test, and no check of their geometry.",
    .examples = "  fovea match cover.jpg shelf.jpg --draw matches\n"
                "  fovea match first.png later/ --set ratio=0.7 --json",
    .min_arguments = 2,
    .max_arguments = CLI_MANY,
    .options = {CLI_DRAW_OPTION},
    .run = run,
};
