#include "parse.h"

#include "verbs.h"

#include <ctype.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ADDRESS_OF(name) &cli_##name,
const cli_verb *const cli_verbs[] = {CLI_VERBS(ADDRESS_OF) NULL};

enum { JSON = 256, THREADS, SEED, FEATURES, DESCRIPTOR, METHOD, SET, VERSION, FIRST_VERB_OPTION };
enum { MAX_THREADS = 256 };

const struct argp_option cli_shared_options[] = {
    {.name = "memory",
     'm',
     "FILE",
     .doc = "The memory file (default: $FOVEA_MEMORY, else ~/.local/share/fovea/memory.fovea)"},
    {.name = "json", JSON, .doc = "Print JSON Lines"},
    {.name = "quiet", 'q', .doc = "Print only results and errors"},
    {.name = "threads", THREADS, "N", .doc = "Use N threads (default: one for each CPU)"},
    {.name = "seed", SEED, "N", .doc = "Seed for whatever is random (default: 0)"},
    {.name = "features",
     FEATURES,
     "LIST",
     .doc = "Use only these of histogram,sift,dinov2 (default: $FOVEA_FEATURES, else all)"},
    {.name = "descriptor",
     DESCRIPTOR,
     "FILE",
     .doc = "Load a descriptor of your own from a shared object, to name in --features"},
    {.name = "method", METHOD, "NAME", .doc = "`paper` runs each method as it was published"},
    {.name = "set", SET, "KEY=VALUE", .doc = "Change a parameter"},
    {.name = "version", VERSION, .doc = "Print the version"},
    {.key = 'h', .flags = OPTION_HIDDEN},
    {0},
};

static error_t append(fv_strings *list, const char *item) {
    const char **items = reallocarray((void *)list->items, list->count + 1, sizeof *items);
    if (!items) return ENOMEM;
    items[list->count++] = item;
    list->items = items;
    return 0;
}

static uint64_t whole_number(const cli_call *call, const char *option, const char *text,
                             uint64_t high) {
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value > high)
        cli_usage_error(call, "--%s takes a whole number from 0 to %ju, not \"%s\"", option,
                        (uintmax_t)high, text);
    return value;
}

static fv_method method_named(const cli_call *call, const char *name) {
    if (strcmp(name, "paper") == 0) return FV_METHOD_PAPER;
    if (strcmp(name, "default") == 0) return FV_METHOD_DEFAULT;
    cli_usage_error(call, "--method is `default` or `paper`, not \"%s\"", name);
}

static void load_descriptor(const cli_call *call, const char *file) {
    /* dlopen would look for a bare name among the system's libraries. */
    char path[PATH_MAX];
    if (!realpath(file, path)) cli_usage_error(call, "%s: %s", file, strerror(errno));
    void *plugin = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    __typeof__(fv_plugin_descriptor) *descriptor =
        plugin ? dlsym(plugin, "fv_plugin_descriptor") : NULL;
    if (!descriptor)
        cli_usage_error(call,
                        "--descriptor takes a shared object that defines fv_plugin_descriptor: %s",
                        dlerror());
    fv_error err;
    if (fv_descriptor_register(descriptor(), NULL, &err) != FV_OK)
        cli_usage_error(call, "%s: %s", file, err.message);
}

static error_t parse_shared(int key, char *value, struct argp_state *state) {
    cli_call *call = state->input;
    switch (key) {
    case 'm':
        call->job.memory = value;
        return 0;
    case JSON:
        call->json = true;
        return 0;
    case 'q':
        call->quiet = true;
        return 0;
    case THREADS:
        fv_set_threads((int)whole_number(call, "threads", value, MAX_THREADS));
        return 0;
    case SEED:
        call->job.seed = whole_number(call, "seed", value, UINT64_MAX);
        return 0;
    case FEATURES:
        call->job.features = value;
        return 0;
    case DESCRIPTOR:
        load_descriptor(call, value);
        return 0;
    case METHOD:
        call->job.method = method_named(call, value);
        return 0;
    case SET:
        return append(&call->job.settings, value);
    case VERSION:
        printf("fovea %s (%s)\n", fv_version(), fv_instruction_set());
        exit(0);
    case 'h':
        argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
        return 0;
    default:
        return ARGP_ERR_UNKNOWN;
    }
}

static const struct argp shared_parser = {.options = cli_shared_options, .parser = parse_shared};
static const struct argp_child shared[] = {
    {&shared_parser, .header = "For every verb:", .group = 1}, {0}};

bool cli_lists_word(const char *list, const char *word) {
    size_t length = strlen(word);
    for (const char *at = strstr(list, word); at; at = strstr(at + 1, word))
        if ((at == list || at[-1] == ' ') && (at[length] == ' ' || !at[length])) return true;
    return false;
}

static void write_verb_help(FILE *out, const cli_verb *verb) {
    const char *heading = "Parameters for --set, with their defaults:\n";
    fv_parameter parameter;
    for (size_t i = 0; fv_job_parameter(i, &parameter); i++) {
        if (!cli_lists_word(parameter.verbs, verb->name)) continue;
        fprintf(out, "%s  %s=%g (from %.9g to %.9g)\n      %s\n", heading, parameter.key,
                parameter.default_value, parameter.low, parameter.high, parameter.meaning);
        heading = "";
    }
    fprintf(out, "%sExamples:\n%s", *heading ? "" : "\n", verb->examples);
}

static void write_verb_list(FILE *out) {
    fputs(CLI_PURPOSE "\n\nVerbs:", out);
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        fprintf(out, "\n  %-11s %s", (*verb)->name, (*verb)->summary);
}

/* argp frees what this returns, unless it is `text`. */
static char *write_help(int key, const char *text, void *input) {
    const cli_call *call = input;
    bool opening = key == ARGP_KEY_HELP_PRE_DOC && call;
    bool closing = key == ARGP_KEY_HELP_POST_DOC && call && call->verb;
    char *written;
    size_t size;
    FILE *out = opening || closing ? open_memstream(&written, &size) : NULL;
    if (!out) return (char *)text;
    if (closing)
        write_verb_help(out, call->verb);
    else if (call->verb)
        fprintf(out, "%s. %s", call->verb->summary, call->verb->details ? call->verb->details : "");
    else
        write_verb_list(out);
    return fclose(out) == 0 ? written : NULL;
}

static error_t parse_verb_word(int key, char *value, struct argp_state *state) {
    cli_call *call = state->input;
    if (key == ARGP_KEY_INIT) state->child_inputs[0] = call;
    if (key == ARGP_KEY_ARG) return append(&call->arguments, value);
    if (key < FIRST_VERB_OPTION || key >= FIRST_VERB_OPTION + CLI_MAX_OPTIONS)
        return ARGP_ERR_UNKNOWN;
    return append(&call->values[key - FIRST_VERB_OPTION], value);
}

/* `argv[0]` is the last word of the verb's name. */
static error_t parse_verb(int argc, char **argv, cli_call *call) {
    const cli_verb *verb = call->verb;
    struct argp_option options[CLI_MAX_OPTIONS + 1] = {{0}};
    for (int i = 0; i < CLI_MAX_OPTIONS && verb->options[i].name; i++)
        options[i] = (struct argp_option){verb->options[i].name, FIRST_VERB_OPTION + i,
                                          verb->options[i].value, .doc = verb->options[i].help};
    static char title[64];
    snprintf(title, sizeof title, "fovea %s", verb->name);
    argv[0] = title;
    /* Given an empty list of options, argp leaks while it prints the help. */
    const struct argp parser = {options[0].name ? options : NULL, parse_verb_word, verb->usage,
                                .children = shared, .help_filter = write_help};
    return argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, call);
}

int cli_words_in_name(const cli_verb *verb, char *const *words) {
    size_t length = strcspn(verb->name, " ");
    if (strlen(words[0]) != length || strncmp(words[0], verb->name, length) != 0) return 0;
    if (!verb->name[length]) return 1;
    return words[1] && strcmp(words[1], verb->name + length + 1) == 0 ? 2 : 0;
}

static _Noreturn void refuse_verb(const cli_call *call, const char *word) {
    char names[sizeof(fv_error)] = "";
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        size_t used = strlen(names);
        snprintf(names + used, sizeof names - used, "%s%s", used ? ", " : "", (*verb)->name);
    }
    cli_usage_error(call, "there is no verb \"%s\"; the verbs are %s", word, names);
}

/* Makes `help VERB` into `VERB --help`. */
static void move_help_last(struct argp_state *state) {
    static char option[] = "--help";
    char **help = state->argv + state->next - 1;
    size_t after = (size_t)(state->argc - state->next);
    if (after == 0 || *help[1] == '-') argp_state_help(state, stdout, ARGP_HELP_STD_HELP);
    memmove((void *)help, (void *)(help + 1), after * sizeof *help);
    help[after] = option;
}

static error_t parse_first_words(int key, char *value, struct argp_state *state) {
    cli_call *call = state->input;
    if (key == ARGP_KEY_INIT) state->child_inputs[0] = call;
    if (key == ARGP_KEY_NO_ARGS)
        argp_state_help(state, stderr, ARGP_HELP_STD_USAGE | ARGP_HELP_DOC);
    if (key != ARGP_KEY_ARG) return ARGP_ERR_UNKNOWN;
    if (strcmp(value, "help") == 0) move_help_last(state);
    char **first_word = state->argv + state->next - 1;
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        int words = cli_words_in_name(*verb, first_word);
        if (!words) continue;
        int last_word = state->next + words - 2;
        call->verb = *verb;
        state->next = state->argc;
        return parse_verb(state->argc - last_word, state->argv + last_word, call);
    }
    refuse_verb(call, *first_word);
}

void cli_warn_of_stray_settings(const cli_call *call) {
    const fv_strings settings = call->job.settings;
    fv_parameter parameter;
    for (size_t i = 0; !call->verb->runs_other_verbs && fv_job_parameter(i, &parameter); i++) {
        size_t length = strlen(parameter.key);
        if (cli_lists_word(parameter.verbs, call->verb->name)) continue;
        for (size_t s = 0; s < settings.count; s++) {
            const char *setting = settings.items[s];
            if (strncmp(setting, parameter.key, length) != 0 || setting[length] != '=') continue;
            fv_error warning;
            snprintf(
                warning.message, sizeof warning.message,
                "%s is meant for other verbs (%s); `fovea %s --help` lists this one's parameters",
                parameter.key, parameter.verbs, call->verb->name);
            call->job.on_message(call->job.user, FV_WARNING, warning.message);
        }
    }
}

static ssize_t write_without_passwords(void *stream, const char *text, size_t size) {
    char *line = strndup(text, size);
    if (!line) return 0;
    fv_hide_passwords(line);
    fputs(line, stream);
    free(line);
    return (ssize_t)size;
}

/* argp repeats an option that it does not know, with its value. */
static error_t parse_discreetly(const struct argp *parser, int argc, char **argv, cli_call *call) {
    FILE *plain = stderr;
    FILE *discreet =
        fopencookie(plain, "w", (cookie_io_functions_t){.write = write_without_passwords});
    if (!discreet) return ENOMEM;
    stderr = discreet;
    error_t failure = argp_parse(parser, argc, argv, ARGP_IN_ORDER, NULL, call);
    stderr = plain;
    fclose(discreet);
    return failure;
}

void cli_parse(int argc, char **argv, cli_call *call) {
    static const struct argp parser = {.parser = parse_first_words,
                                       .args_doc = "VERB [ARGUMENT...]",
                                       .doc =
                                           CLI_PURPOSE "\vExamples:\n"
                                                       "  fovea demo\n"
                                                       "  fovea learn mug mug.jpg\n"
                                                       "  fovea find kitchen.jpg --draw found\n\n"
                                                       "`fovea VERB --help` tells more about each.",
                                       .children = shared,
                                       .help_filter = write_help};
    argp_err_exit_status = 2;
    error_t failure = parse_discreetly(&parser, argc, argv, call);
    if (failure) cli_usage_error(call, "%s", strerror(failure));
    const cli_verb *verb = call->verb;
    if (call->arguments.count > verb->max_arguments)
        cli_usage_error(call, "\"%s\" is one argument too many",
                        call->arguments.items[verb->max_arguments]);
    if (call->arguments.count < verb->min_arguments)
        cli_usage_error(call, "expected %.*s", (int)strcspn(verb->usage, "\n"), verb->usage);
    fv_error err;
    if (fv_job_check(&call->job, &err) != FV_OK) cli_usage_error(call, "%s", err.message);
}
