#include "manual.h"

#include "parse.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

static const char *const variables[][2] = {
    {"FOVEA_MEMORY", "The memory file. The default is fovea/memory.fovea under $XDG_DATA_HOME."},
    {"FOVEA_FEATURES", "The default for --features."},
    {"FOVEA_MODEL", "A folder with DINOv2-small's model.safetensors. Without it, the model is "
                    "downloaded once into fovea/ under $XDG_CACHE_HOME."},
    {"HF_HUB_OFFLINE", "Forbids that download."},
    {"HF_ENDPOINT", "A mirror to download it from."},
    {"SSL_CERT_FILE", "The certificates to trust, for that download and for cameras."},
    {"FOVEA_TOKEN", "The token that `fovea serve` asks for, on loopback too."},
    {"ROS_DOMAIN_ID", "The ROS 2 domain to join. ROS_AUTOMATIC_DISCOVERY_RANGE and "
                      "ROS_STATIC_PEERS say where its nodes are sought."},
    {"FOVEA_CPU", "Caps the instruction set, as in FOVEA_CPU=avx2."},
    {"NO_COLOR", "Turns off colour and progress bars."},
};

/* Every line starts with a character of no width, so that none is taken for a request. */
static void print_span(const char *text, size_t length) {
    for (size_t i = 0; i < length; i++) {
        if (i == 0 || text[i - 1] == '\n') fputs("\\&", stdout);
        const char *special = "\\-'`", *escapes[] = {"\\e", "\\-", "\\(aq", "\\(ga"};
        const char *found = strchr(special, text[i]);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(text[i]);
    }
}

static void print_text(const char *before, const char *text, const char *after) {
    fputs(before, stdout);
    print_span(text, strlen(text));
    fputs(after, stdout);
}

static void print_option(int letter, const char *name, const char *value, const char *help) {
    puts(".TP");
    if (letter) printf("\\fB\\-%c\\fR, ", letter);
    print_text("\\fB\\-\\-", name, "\\fR");
    if (value) print_text(" \\fI", value, "\\fR");
    print_text("\n", help, "\n");
}

static void print_forms(const cli_verb *verb) {
    const char *form = verb->usage ? verb->usage : "";
    do {
        size_t length = strcspn(form, "\n");
        printf("\\fBfovea %s\\fR ", verb->name);
        print_span(form, length);
        puts("\n.br");
        form += length;
    } while (*form++);
}

static void print_verb(const cli_verb *verb) {
    printf(".SS %s\n", verb->name);
    print_forms(verb);
    print_text(".sp\n", verb->summary, ".\n");
    if (verb->details) print_text("", verb->details, "\n");
    for (int i = 0; i < CLI_MAX_OPTIONS && verb->options[i].name; i++)
        print_option(0, verb->options[i].name, verb->options[i].value, verb->options[i].help);
    print_text(".PP\n.EX\n", verb->examples, "\n.EE\n");
}

void cli_print_manual(void) {
    printf(".TH FOVEA 1 \"\" \"fovea %s\"\n.nh\n.ad l\n", fv_version());
    puts(".SH NAME\nfovea \\- learn an object from one showing, and find it again\n"
         ".SH SYNOPSIS\n\\fBfovea\\fR \\fIVERB\\fR [\\fIOPTION\\fR...] [\\fIARGUMENT\\fR...]\n"
         ".SH DESCRIPTION\n" CLI_PURPOSE "\n"
         "An INPUT is a photo, a folder of photos, a video, a camera, a stream, a ROS 2 bag, or "
         "ros2:/TOPIC.\n.SH OPTIONS");
    for (const struct argp_option *option = cli_shared_options; option->name; option++)
        print_option(option->key < 128 && isalpha(option->key) ? option->key : 0, option->name,
                     option->arg, option->doc);
    puts(".SH VERBS");
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) print_verb(*verb);
    puts(".SH PARAMETERS\nFor \\fB\\-\\-set\\fR, with their defaults.");
    fv_parameter parameter;
    for (size_t i = 0; fv_job_parameter(i, &parameter); i++) {
        printf(".TP\n\\fB%s\\fR=%g\n", parameter.key, parameter.default_value);
        print_text("", parameter.meaning, ".\n");
        printf("From %.9g to %.9g. For: %s.\n", parameter.low, parameter.high, parameter.verbs);
    }
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        printf(".TP\n.B %s\n", variables[i][0]);
        print_text("", variables[i][1], "\n");
    }
    puts(".SH EXIT STATUS\n.TP\n0\nThe job ran, even if it found nothing.\n"
         ".TP\n1\nIt failed, or some input did.\n.TP\n2\nWrong usage.\n"
         ".SH SEE ALSO\nThe full manual starts at share/doc/fovea/README.md, under the prefix that "
         "holds bin/fovea.");
}
