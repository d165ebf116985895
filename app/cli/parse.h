/* Reading the command line. */
#pragma once

#include "verb.h"

/** Fills in a zeroed `call`, which lasts until the program ends. Exits after --help or --version,
 *  and on wrong usage. */
void cli_parse(int argc, char **argv, cli_call *call);
