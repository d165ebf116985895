/* Results on stdout; messages and the progress bar on stderr. */
#pragma once

#include "verb.h"

/** Sets the callbacks of the call's job. */
void cli_terminal_attach(cli_call *call);

/** Clears the progress bar, and says how the job failed if it did. Returns the exit status. */
int cli_terminal_finish(fv_status status, const fv_error *err);
