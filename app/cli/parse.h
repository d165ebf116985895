/* Reading the command line. */
#pragma once

#include "verb.h"

#include <argp.h>

#define CLI_PURPOSE "Show Fovea an object once, and it knows it again and finds it in clutter."

/** Both end in zeros. */
extern const cli_verb *const cli_verbs[];
extern const struct argp_option cli_shared_options[];

/** How many of the words spell the verb's name; 0 if they do not. */
int cli_words_in_name(const cli_verb *verb, char *const *words);

/** The list has spaces between its words. */
bool cli_lists_word(const char *list, const char *word);

/** Fills in a zeroed `call`, which lasts until the program ends. Exits after --help or --version,
 *  and on wrong usage. */
void cli_parse(int argc, char **argv, cli_call *call);

/** Warns of each --set that belongs to other verbs, as `threshold` does where `find` needs `trust`.
 *  The job's callbacks must be set. */
void cli_warn_of_stray_settings(const cli_call *call);
