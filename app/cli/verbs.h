/* Every verb, in the order of the help. */
#pragma once

#include "verb.h"

// clang-format off
#define CLI_VERBS(VERB) \
    VERB(demo) \
    VERB(learn) \
    VERB(recognize) \
    VERB(find) \
    VERB(watch) \
    VERB(serve) \
    VERB(search) \
    VERB(list) \
    VERB(show) \
    VERB(rename) \
    VERB(merge) \
    VERB(forget) \
    VERB(undo) \
    VERB(export) \
    VERB(attend) \
    VERB(track) \
    VERB(match) \
    VERB(eval) \
    VERB(map) \
    VERB(doctor) \
    VERB(sim_new) \
    VERB(sim_run) \
    VERB(guard) \
    VERB(calibrate) \
    VERB(explore)
// clang-format on

#define CLI_DECLARE(name) extern const cli_verb cli_##name;
CLI_VERBS(CLI_DECLARE)
