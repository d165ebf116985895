#include "manual.h"
#include "parse.h"
#include "verbs.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

/* What the words before the one being completed have said. */
typedef struct {
    const char *start; /* Of that word. */
    const cli_verb *verb;
    const char *first_word; /* Of a verb whose second is missing. */
    const char *memory;
    const char *option, *value; /* Of an option that waits for its value. */
    size_t arguments;
} line;

static bool starts_with(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0;
}

static void offer(const line *so_far, const char *before, const char *word, const char *after,
                  const char *meaning) {
    char whole[FV_NAME_MAX + 1];
    snprintf(whole, sizeof whole, "%s%s%s", before, word, after);
    if (starts_with(whole, so_far->start))
        printf("%s%s%.*s\n", whole, *meaning ? "\t" : "", (int)strcspn(meaning, "\n"), meaning);
}

static void note_option(line *so_far, const char *word) {
    const char *name = word + strspn(word, "-");
    for (const struct argp_option *option = cli_shared_options; option->name; option++)
        if (strcmp(name, option->name) == 0 || (*name == option->key && !name[1])) {
            so_far->option = option->name;
            so_far->value = option->arg;
        }
    const cli_option *options = so_far->verb ? so_far->verb->options : NULL;
    for (int i = 0; options && i < CLI_MAX_OPTIONS && options[i].name; i++)
        if (strcmp(name, options[i].name) == 0) {
            so_far->option = options[i].name;
            so_far->value = options[i].value;
        }
}

static void note_verb(line *so_far, char *word) {
    char *words[] = {so_far->first_word ? (char *)so_far->first_word : word,
                     so_far->first_word ? word : NULL};
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++)
        if (cli_words_in_name(*verb, words)) so_far->verb = *verb;
    so_far->first_word = word;
}

static void note_word(line *so_far, char *word) {
    if (so_far->value) {
        if (strcmp(word, "=") == 0) return; /* Bash makes three words of --memory=FILE. */
        if (strcmp(so_far->option, "memory") == 0) so_far->memory = word;
        so_far->value = NULL;
    } else if (*word == '-') {
        note_option(so_far, word);
    } else if (so_far->verb) {
        so_far->arguments++;
    } else {
        note_verb(so_far, word);
    }
}

static void offer_verbs(const line *so_far) {
    for (const cli_verb *const *verb = cli_verbs; *verb; verb++) {
        char first[32];
        int length = (int)strcspn((*verb)->name, " ");
        snprintf(first, sizeof first, "%.*s", length, (*verb)->name);
        const char *second = (*verb)->name[length] ? (*verb)->name + length + 1 : NULL;
        if (!so_far->first_word)
            offer(so_far, "", first, "", second ? "" : (*verb)->summary);
        else if (second && strcmp(first, so_far->first_word) == 0)
            offer(so_far, "", second, "", (*verb)->summary);
    }
}

static void offer_options(const line *so_far) {
    const cli_option *options = so_far->verb ? so_far->verb->options : NULL;
    for (int i = 0; options && i < CLI_MAX_OPTIONS && options[i].name; i++)
        offer(so_far, "--", options[i].name, "", options[i].help);
    for (const struct argp_option *option = cli_shared_options; option->name; option++)
        offer(so_far, "--", option->name, "", option->doc);
    offer(so_far, "--", "help", "", "Tell more");
}

static void offer_object(void *user, const char *json, const char *text) {
    (void)text;
    json_t *result = json_loads(json, 0, NULL);
    const char *name = json_string_value(json_object_get(result, "object"));
    if (name) offer(user, "", name, "", "");
    json_decref(result);
}

static void offer_objects(line *so_far) {
    fv_job_list(&(fv_job){.memory = so_far->memory, .on_result = offer_object, .user = so_far},
                NULL);
}

static void offer_values(line *so_far) {
    if (strcmp(so_far->option, "method") == 0) {
        offer(so_far, "", "default", "", "");
        offer(so_far, "", "paper", "", "");
    } else if (strcmp(so_far->option, "rig") == 0) {
        offer(so_far, "", "foveal", "", "");
        offer(so_far, "", "fixed", "", "");
    } else if (strcmp(so_far->option, "set") == 0) {
        fv_parameter parameter;
        for (size_t i = 0; fv_job_parameter(i, &parameter); i++)
            if (!so_far->verb || so_far->verb->runs_other_verbs ||
                cli_lists_word(parameter.verbs, so_far->verb->name))
                offer(so_far, "", parameter.key, "=", parameter.meaning);
    } else if (strcmp(so_far->option, "only") == 0 && so_far->verb == &cli_find) {
        offer_objects(so_far);
    }
}

/* By the verb's usage, such as "NAME INTO" or "NAME...". */
static bool wants_object(const line *so_far) {
    const char *usage = so_far->verb->usage ? so_far->verb->usage : "";
    return starts_with(usage, "NAME...") ||
           (so_far->arguments == 0 && starts_with(usage, "NAME")) ||
           (so_far->arguments == 1 && starts_with(usage, "NAME INTO"));
}

void cli_print_completions(int count, char **words) {
    line so_far = {.start = count ? words[count - 1] : ""};
    for (int i = 0; i < count - 1; i++) note_word(&so_far, words[i]);
    if (so_far.value)
        offer_values(&so_far);
    else if (*so_far.start == '-')
        offer_options(&so_far);
    else if (!so_far.verb)
        offer_verbs(&so_far);
    else if (wants_object(&so_far))
        offer_objects(&so_far);
}
