#include "base/number.h"

#include <stdint.h>
#include <stdlib.h>

locale_t fv_use_c_locale(void) {
    /* The C locale is a static object, so this neither allocates nor fails. */
    return uselocale(newlocale(LC_ALL_MASK, "C", (locale_t)0));
}

void fv_restore_locale(locale_t *previous) {
    freelocale(uselocale(*previous));
}

/* A laser log holds millions of short decimals. Up to 15 digits, both the digits and the power of
 * ten are exact, so one division rounds as strtod does (Clinger, 1990) in a fraction of its time.
 */
static bool parse_short_decimal(const char *text, double *value) {
    const int most_digits = 15;
    int64_t digits = 0, scale = 0;
    int count = 0;
    for (const char *at = text; *at; at++) {
        if (*at == '.' && scale == 0) {
            scale = 1;
            continue;
        }
        if (*at < '0' || *at > '9' || ++count > most_digits) return false;
        digits = 10 * digits + (*at - '0');
        scale *= 10;
    }
    *value = (double)digits / (double)(scale ? scale : 1);
    return count > 0;
}

bool fv_parse_number(const char *text, double *value) {
    if (parse_short_decimal(text, value)) return true;
    FV_USE_DECIMAL_POINT;
    char *end;
    *value = strtod(text, &end);
    return end != text && *end == '\0';
}
