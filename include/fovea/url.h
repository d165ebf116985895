/* A stream's URL may hold a password, and what is printed ends up in logs. */
#pragma once

#include <fovea/status.h>

/** Puts up to three stars in the place of each password in the URLs of `text`: the one before an
 *  '@', and the value of a parameter such as `password=` or `token=`. Fovea's messages, and its
 *  results for people, have been through this already. */
FV_API void fv_hide_passwords(char *text);
