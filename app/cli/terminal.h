/* Results on stdout; messages and the progress bar on stderr. */
#pragma once

#include "verb.h"

/** Sets the callbacks of the call's job. */
void cli_terminal_attach(cli_call *call);

/** Shows the question, unless it is the last thing shown. Other output starts a new line. */
void cli_terminal_ask_name(const char *object);
/** The person has ended the question's line. */
void cli_terminal_answered(void);

/** Clears the progress bar, and says how the job failed if it did. Returns the exit status. */
int cli_terminal_finish(fv_status status, const fv_error *err);
