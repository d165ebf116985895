#include "base/number.h"

#include <stdlib.h>

locale_t fv_use_c_locale(void) {
    /* The C locale is a static object, so this neither allocates nor fails. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void fv_restore_locale(locale_t *previous) {
    freelocale(uselocale(*previous));
}

bool fv_parse_number(const char *text, double *value) {
    FV_USE_DECIMAL_POINT;
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0';
}
