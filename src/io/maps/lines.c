#include "io/maps/lines.h"

#include "base/maths.h"
#include "io/file.h"

#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

fv_status fv_lines_open(const char *path, fv_lines *lines, fv_error *err) {
    *lines = (fv_lines){.path = fv_duplicate_text(path), .text = fv_alloc(FV_MAX_LINE_BYTES, 1)};
    if (!lines->path || !lines->text) return fv_out_of_memory(err);
    lines->stream = gzopen(path, "rbe");
    struct stat about;
    if (!lines->stream || stat(path, &about) != 0) return fv_file_failure(path, "open it", err);
    lines->file_size = (size_t)about.st_size;
    return FV_OK;
}

void fv_lines_close(fv_lines *lines) {
    if (lines->stream) gzclose(lines->stream);
    fv_free(lines->words);
    fv_free(lines->text);
    fv_free(lines->path);
    *lines = (fv_lines){0};
}

static bool is_space(char letter) {
    return letter == ' ' || (letter >= '\t' && letter <= '\r');
}

static fv_status split_words(fv_lines *lines, size_t length, fv_error *err) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    if (!FV_RESERVE(lines->words, lines->capacity, length / 2 + 1)) return fv_out_of_memory(err);
    char *at = lines->text;
    if (!strncmp(at, byte_order_mark, strlen(byte_order_mark))) at += strlen(byte_order_mark);
    for (;;) {
        while (is_space(*at)) *at++ = '\0';
        if (*at == '\0' || *at == '#') return FV_OK;
        lines->words[lines->count++] = at;
        while (*at && !is_space(*at)) at++;
    }
}

static fv_status check_stream(const fv_lines *lines, fv_error *err) {
    int code;
    gzerror(lines->stream, &code);
    if (code == Z_OK) return FV_OK;
    if (code == Z_ERRNO) return fv_file_failure(lines->path, "read it", err);
    if (code == Z_MEM_ERROR) return fv_out_of_memory(err);
    return fv_lines_fail(lines, err, "the gzip data is damaged or cut short; copy the file again");
}

static bool has_inner_return(const char *text) {
    const char *first = strchr(text, '\r');
    return first && first[strspn(first, " \t\r\n")] != '\0';
}

static fv_status count_idle(fv_lines *lines, size_t length, fv_error *err) {
    lines->idle_bytes += length;
    if (++lines->idle_lines <= FV_MAX_IDLE_LINES && lines->idle_bytes <= FV_MAX_IDLE_BYTES)
        return FV_OK;
    return fv_fail(err, FV_ERR_LIMIT,
                   "%s:%zu: over %d lines or %d MB have passed with no scan; keep only the PARAM, "
                   "FLASER and ROBOTLASER1 lines",
                   lines->path, lines->number, FV_MAX_IDLE_LINES, FV_MAX_IDLE_BYTES >> 20);
}

fv_status fv_lines_next(fv_lines *lines, fv_error *err) {
    for (lines->count = 0; lines->count == 0;) {
        lines->number++;
        z_off_t start = gztell(lines->stream);
        bool got = gzgets(lines->stream, lines->text, FV_MAX_LINE_BYTES) != NULL;
        FV_TRY(check_stream(lines, err));
        if (!got) break;
        size_t length = strlen(lines->text);
        if ((z_off_t)length != gztell(lines->stream) - start)
            return fv_lines_fail(lines, err,
                                 "this is not UTF-8 text: it holds a zero byte; save it as UTF-8, "
                                 "or unpack it if it is compressed with anything but gzip");
        if (has_inner_return(lines->text))
            return fv_lines_fail(lines, err,
                                 "a line ends in a carriage return alone; save the file with LF "
                                 "or CRLF line ends");
        if (length == FV_MAX_LINE_BYTES - 1)
            return fv_lines_fail(lines, err,
                                 "the line is over %d MB long; check that this is a log",
                                 FV_MAX_LINE_BYTES >> 20);
        FV_TRY(count_idle(lines, length, err));
        FV_TRY(split_words(lines, length, err));
    }
    return FV_OK;
}

double fv_lines_progress(const fv_lines *lines) {
    if (lines->file_size == 0) return 0;
    double share = (double)gzoffset(lines->stream) / (double)lines->file_size;
    return FV_CLAMP(share, 0, 1);
}
