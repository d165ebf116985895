/* Numbers in files have a decimal point, whatever locale the host program has set. */
#pragma once

#include "base/error.h"

#include <locale.h>
#include <stdbool.h>

/** Whether the whole of `text` is a number. "inf" and "nan" count. */
bool fv_parse_number(const char *text, double *value);

/** Makes this thread's printf write decimal points, until the end of the scope. */
#define FV_USE_DECIMAL_POINT                                                                       \
    FV_SCOPED(fv_restore_locale) __attribute__((unused)) locale_t host_locale = fv_use_c_locale()
locale_t fv_use_c_locale(void);
void fv_restore_locale(locale_t *previous);
