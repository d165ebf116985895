/* One request and its answer, apart from how they travel. */
#pragma once

#include "json.h"
#include "plain/failure.h"
#include "plain/query.h"
#include "plain/upload.h"
#include "server.h"

typedef struct {
    web_server *server;
    web_query query;
    int64_t ids[WEB_MAX_IDS]; /* The numbers in the path. */
    const char *body_type;
    char *body;
    size_t body_size;

    /** The server's job, whose results and warnings go into the answer. */
    fv_job job;
    web_upload upload;

    unsigned code;    /* 0: the handler's status decides. */
    json_t *json;     /* The answer, unless it has content. */
    bool incomplete;  /* Memory ran out while that was built. */
    const char *type; /* Of the content. */
    void *content;    /* From malloc. */
    size_t size;
    bool is_page; /* The content may run the page's scripts. */
} web_exchange;

typedef fv_status (*web_handler)(web_exchange *exchange, fv_error *err);

/** The exchange must not move afterwards. */
void web_exchange_begin(web_exchange *exchange, web_server *server);

/** Leaves a code and content, from what the handler has answered and returned. */
void web_exchange_finish(web_exchange *exchange, fv_status status, const fv_error *err);

void web_exchange_free(web_exchange *exchange);

/** Parses the body into `upload`, and has the job hold its files. */
fv_status web_take_files(web_exchange *exchange, fv_error *err);

/** A frame of live video: the body's picture, or with the parameter "camera" the next from the
 *  server's. `time` gets the seconds at which it was taken, by the server's clock. Free `frame`
 * with fv_photo_free. */
fv_status web_take_frame(web_exchange *exchange, fv_photo *frame, double *time, fv_error *err);

/** Sets a field of the answer, and takes over `value`. */
void web_answer(web_exchange *exchange, const char *key, json_t *value);

/** Copies the bytes. */
fv_status web_answer_bytes(web_exchange *exchange, const char *type, const void *data, size_t size,
                           fv_error *err);

fv_status web_answer_picture(web_exchange *exchange, const fv_image *picture, fv_error *err);

/** A view as fv_view_draw shows it, at the size that the parameter "side" asks for. */
fv_status web_answer_view(web_exchange *exchange, const fv_image *picture, const fv_image *mask,
                          fv_error *err);
