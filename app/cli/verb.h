/* A verb of the command: its help, its options, and a call to its job. To add one, define a
 * `const cli_verb cli_NAME` in a file of its own, and add it to the list in verbs.h. */
#pragma once

#include <fovea/fovea.h>

enum { CLI_MAX_OPTIONS = 16 };

#define CLI_MANY SIZE_MAX

typedef struct {
    const char *name;  /* Without the dashes. */
    const char *value; /* What the help calls its value; NULL for a flag. */
    const char *help;
} cli_option;

typedef struct cli_call cli_call;

typedef struct {
    const char *name;     /* One word, or two as in "sim new". */
    const char *usage;    /* The arguments; other forms go on further lines. */
    const char *summary;  /* One short line, with no full stop. */
    const char *details;  /* May be NULL. */
    const char *examples; /* Lines of at most 78 characters, each indented by two spaces. */
    size_t min_arguments, max_arguments;
    cli_option options[CLI_MAX_OPTIONS];
    bool stops_gently; /* The first Ctrl-C goes to the job's should_stop, and does not kill it. */
    bool takes_video;  /* Then it does so if an argument is one. */
    bool finishes_unread;  /* Its product is files, so a closed pipe does not end it. */
    bool answers_at_once;  /* Its lines need not be flushed one by one. */
    bool runs_other_verbs; /* So any verb's parameter may be set. */
    fv_status (*run)(const cli_call *call, fv_error *err);
} cli_verb;

/** What the command line said. */
struct cli_call {
    const cli_verb *verb;
    fv_job job;
    fv_strings arguments;
    fv_strings values[CLI_MAX_OPTIONS];
    bool json, quiet;
};

/** Every value that was given for one of the verb's options. */
fv_strings cli_values(const cli_call *call, const char *option);
/** The last of them, or NULL. */
const char *cli_value(const cli_call *call, const char *option);
bool cli_flag(const cli_call *call, const char *option);

/* These exit with a usage error if the value is wrong. */

/** `fallback` if the option is absent. */
double cli_number(const cli_call *call, const char *option, double low, double high,
                  double fallback);
/** `count` numbers with commas between, which the error calls `form`. False if it is absent. */
bool cli_numbers(const cli_call *call, const char *option, const char *form, int count,
                 double *numbers);
/** X,Y,W,H, or all zeros if the option is absent. */
fv_box cli_box(const cli_call *call, const char *option);
/** The argument at `index`, which is to be an object's name. */
const char *cli_name(const cli_call *call, size_t index);

/** The call's job, with what CLI_VIDEO_OPTIONS said. */
fv_job cli_video_job(const cli_call *call);

/** The arguments from `first` on. */
fv_strings cli_arguments_from(const cli_call *call, size_t first);

/** Says what is wrong and where the help is, and exits with status 2. */
_Noreturn void cli_usage_error(const cli_call *call, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

#define CLI_DRAW_OPTION                                                                            \
    { "draw", "DIR", "Write each picture into DIR with the answer drawn on it" }
#define CLI_DRAW_VIDEO_OPTION                                                                      \
    { "draw", "FILE", "Write the annotated video, as .mp4, .mkv or .avi" }
// clang-format off
#define CLI_VIDEO_OPTIONS \
    {"seconds", "N", "Stop after N seconds of a video, camera or stream"}, \
    {"size", "WxH", "The picture size to ask of a camera"}, \
    {"fps", "N", "The frame rate to ask of a camera"}
// clang-format on
