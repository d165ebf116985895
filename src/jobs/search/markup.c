#include "jobs/search/markup.h"

#include "memory/name.h"

#include <string.h>

/* XML has no way to write these. */
static bool is_forbidden(const char *text) {
    return (uint8_t)*text < ' ' || strncmp(text, "\xEF\xBF\xBE", 3) == 0 ||
           strncmp(text, "\xEF\xBF\xBF", 3) == 0;
}

void fv_markup_text(FILE *out, const char *text) {
    while (*text) {
        size_t length = fv_utf8_length(text);
        if (!length || is_forbidden(text))
            fputs("\uFFFD", out);
        else if (strchr("&<>\"'", *text))
            fprintf(out, "&#%d;", *text);
        else
            fwrite(text, 1, length, out);
        text += length ? length : 1;
    }
}

/* Base 64, as in RFC 4648, section 4. */
void fv_markup_jpeg(FILE *out, const fv_bytes *jpeg) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    fputs("data:image/jpeg;base64,", out);
    for (size_t at = 0; at < jpeg->size; at += 3) {
        size_t left = jpeg->size - at;
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++) bits = bits << 8 | (i < left ? jpeg->data[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putc(i <= left ? digits[bits >> (18 - 6 * i) & 63] : '=', out);
    }
}
