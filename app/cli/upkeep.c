/* The verbs that look after the memory. */
#include "verbs.h"

static fv_status run_list(const cli_call *call, fv_error *err) {
    return fv_job_list(&call->job, err);
}

const cli_verb cli_list = {
    .name = "list",
    .summary = "List the objects that have been learned",
    .examples = "  fovea list\n"
                "  fovea list -m workshop.fovea --json",
    .answers_at_once = true,
    .run = run_list,
};

static fv_status run_show(const cli_call *call, fv_error *err) {
    if (cli_flag(call, "output") && cli_flag(call, "draw"))
        cli_usage_error(call, "give --output or --draw, not both");
    return fv_job_show(&call->job, call->arguments.items[0], cli_value(call, "output"),
                       cli_value(call, "draw"), err);
}

const cli_verb cli_show = {
    .name = "show",
    .usage = "NAME",
    .summary = "Draw an object's views on one sheet",
    .details = "What Fovea took to be the object is outlined, and the rest is dimmed.",
    .examples = "  fovea show mug\n"
                "  fovea show mug --output sheet.jpg",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"output", "FILE", "Write the sheet here (default: NAME.show.png)"},
                {"draw", "DIR", "Write NAME.show.png into DIR"}},
    .run = run_show,
};

static fv_status run_rename(const cli_call *call, fv_error *err) {
    return fv_job_rename(&call->job, call->arguments.items[0], cli_name(call, 1), err);
}

const cli_verb cli_rename = {
    .name = "rename",
    .usage = "NAME NEW_NAME",
    .summary = "Give an object another name",
    .examples = "  fovea rename mug \"blue mug\"",
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run_rename,
};

static fv_status run_merge(const cli_call *call, fv_error *err) {
    return fv_job_merge(&call->job, call->arguments.items[0], call->arguments.items[1], err);
}

const cli_verb cli_merge = {
    .name = "merge",
    .usage = "NAME INTO",
    .summary = "Join two objects that are really one",
    .details = "The views of NAME go to INTO, and NAME is gone.",
    .examples = "  fovea merge cup mug",
    .min_arguments = 2,
    .max_arguments = 2,
    .run = run_merge,
};

static fv_status run_forget(const cli_call *call, fv_error *err) {
    return fv_job_forget(&call->job, call->arguments, cli_flag(call, "purge"), err);
}

const cli_verb cli_forget = {
    .name = "forget",
    .usage = "NAME...",
    .summary = "Forget an object",
    .details = "Its pictures stay in the file for as long as `fovea undo` can bring it back.",
    .examples = "  fovea forget mug\n"
                "  fovea forget passport --purge",
    .min_arguments = 1,
    .max_arguments = CLI_MANY,
    .options = {{"purge", NULL,
                 "Erase the pictures for good, even of an object forgotten earlier"}},
    .run = run_forget,
};

static fv_status run_undo(const cli_call *call, fv_error *err) {
    return fv_job_undo(&call->job, err);
}

const cli_verb cli_undo = {
    .name = "undo",
    .summary = "Take back the last change to the memory",
    .details = "One command is one change. Repeat it to go further back.",
    .examples = "  fovea undo",
    .run = run_undo,
};

static fv_status run_export(const cli_call *call, fv_error *err) {
    return fv_job_export(&call->job, call->arguments.items[0], err);
}

const cli_verb cli_export = {
    .name = "export",
    .usage = "DIR",
    .summary = "Write every view and its mask as ordinary files",
    .details = "DIR must be new or empty. `fovea learn --tree` reads it back.",
    .examples = "  fovea export views\n"
                "  fovea learn --tree views -m copy.fovea",
    .min_arguments = 1,
    .max_arguments = 1,
    .finishes_unread = true,
    .run = run_export,
};
