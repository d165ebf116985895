#include "plain/upload.h"

#include "plain/failure.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_BOUNDARY = 70, LONGEST_HEADERS = 4096, NUMBER_BYTES = 16 };

typedef struct {
    fv_input inputs[WEB_MAX_FILES];
    const char *names[WEB_MAX_FILES];
    char labels[WEB_MAX_FILES][WEB_FILE_NAME_BYTES];
    bool renamed; /* Two files came with one name. */
} storage;

typedef struct {
    const char *start, *end;
} span;

static const char *find(span text, const char *wanted) {
    return memmem(text.start, (size_t)(text.end - text.start), wanted, strlen(wanted));
}

static bool starts_with(span text, const char *wanted) {
    return (size_t)(text.end - text.start) >= strlen(wanted) &&
           memcmp(text.start, wanted, strlen(wanted)) == 0;
}

/* The value of `key`, which ends in "=", among a header's parameters; empty if it is absent. */
static span parameter(const char *header, const char *key) {
    const char *at = strcasestr(header, key);
    if (!at) return (span){header, header};
    at += strlen(key);
    bool quoted = *at == '"';
    at += quoted;
    return (span){at, at + strcspn(at, quoted ? "\"\r" : "; \t\r")};
}

static bool is_taken(const storage *room, size_t index) {
    for (size_t i = 0; i < index; i++)
        if (strcmp(room->labels[i], room->labels[index]) == 0) return true;
    return false;
}

static bool has_mask(const storage *room, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (strcasestr(room->labels[i], ".mask.png")) return true;
    return false;
}

static fv_status add_file(web_upload *upload, span name, span content, fv_error *err) {
    storage *room = upload->storage;
    size_t index = upload->names.count;
    if (index == WEB_MAX_FILES)
        return web_fail(err, FV_ERR_LIMIT, "a request may hold at most %d files", WEB_MAX_FILES);
    char *label = room->labels[index];
    int most = WEB_FILE_NAME_BYTES - NUMBER_BYTES;
    int length = name.end - name.start < most ? (int)(name.end - name.start) : most;
    length = length ? sprintf(label, "%.*s", length, name.start) : sprintf(label, "upload");
    room->renamed = room->renamed || is_taken(room, index);
    if (room->renamed && has_mask(room, index + 1))
        return web_fail(
            err, FV_ERR_ARGUMENT,
            "a mask goes with a photo by its name, so each file needs a name of its own");
    for (size_t number = index + 1; is_taken(room, index); number++)
        snprintf(label + length, NUMBER_BYTES, " (%u)", (unsigned)number);
    room->names[index] = label;
    room->inputs[index] =
        (fv_input){label, .data = content.start, .size = (size_t)(content.end - content.start)};
    upload->held.count = ++upload->names.count;
    return FV_OK;
}

static fv_status malformed(fv_error *err) {
    return web_fail(err, FV_ERR_ARGUMENT, "the multipart body is malformed or cut short");
}

/* `part` starts with the end of its boundary's line. */
static fv_status add_part(web_upload *upload, span part, fv_error *err) {
    static const char blank_line[] = "\r\n\r\n";
    const char *gap = find(part, blank_line);
    if (!gap || gap - part.start >= LONGEST_HEADERS) return malformed(err);
    char headers[LONGEST_HEADERS];
    *(char *)mempcpy(headers, part.start, (size_t)(gap - part.start)) = '\0';
    if (!strcasestr(headers, "filename"))
        return web_fail(err, FV_ERR_ARGUMENT,
                        "each part of the body must be a file; parameters go in the URL");
    return add_file(upload, parameter(headers, "filename="),
                    (span){gap + strlen(blank_line), part.end}, err);
}

static fv_status split(const char *type, span rest, web_upload *upload, fv_error *err) {
    span boundary = parameter(type, "boundary=");
    if (boundary.end == boundary.start || boundary.end - boundary.start > LONGEST_BOUNDARY)
        return web_fail(err, FV_ERR_ARGUMENT, "the multipart body has no proper boundary");
    char delimiter[LONGEST_BOUNDARY + sizeof "\r\n--"];
    sprintf(delimiter, "\r\n--%.*s", (int)(boundary.end - boundary.start), boundary.start);
    const char *opening = delimiter + strlen("\r\n"), *first = find(rest, opening);
    if (!first) return malformed(err);
    for (rest.start = first + strlen(opening); !starts_with(rest, "--");) {
        const char *end = find(rest, delimiter);
        if (!end) return malformed(err);
        WEB_TRY(add_part(upload, (span){rest.start, end}, err));
        rest.start = end + strlen(delimiter);
    }
    return FV_OK;
}

fv_status web_upload_parse(const char *type, const char *body, size_t size, web_upload *upload,
                           fv_error *err) {
    static const char multipart[] = "multipart/form-data";
    storage *room = malloc(sizeof *room);
    *upload = (web_upload){.storage = room};
    if (!room) return web_out_of_memory(err);
    room->renamed = false;
    upload->held.items = room->inputs;
    upload->names.items = room->names;
    if (size && type && strncasecmp(type, multipart, strlen(multipart)) == 0)
        WEB_TRY(split(type, (span){body, body + size}, upload, err));
    else if (size)
        WEB_TRY(add_file(upload, (span){body, body}, (span){body, body + size}, err));
    if (upload->names.count) return FV_OK;
    return web_fail(err, FV_ERR_ARGUMENT, "the body holds no file; send a photo or a video");
}

void web_upload_free(web_upload *upload) {
    free(upload->storage);
    *upload = (web_upload){0};
}
