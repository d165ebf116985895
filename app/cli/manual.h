/* Help for `man` and for shells, made from the tables that the command parses by. */
#pragma once

/** Prints the man page, in roff. */
void cli_print_manual(void);

/** Prints what the last of the words might become: a line each, perhaps with a tab and its meaning.
 *  With no line, the shell should offer files. The words are those after `fovea`. */
void cli_print_completions(int count, char **words);
