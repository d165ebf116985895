#include "exchange.h"

#include "clock.h"

#include <fovea/fovea.h>

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { JPEG_QUALITY = 85, USUAL_SIDE = 256, LEAST_SIDE = 16, UNPROCESSABLE = 422, TOO_LARGE = 413 };

static const unsigned codes[] = {
    [FV_OK] = MHD_HTTP_OK,
    [FV_ERR_ARGUMENT] = MHD_HTTP_BAD_REQUEST,
    [FV_ERR_MEMORY] = MHD_HTTP_SERVICE_UNAVAILABLE,
    [FV_ERR_IO] = MHD_HTTP_INTERNAL_SERVER_ERROR,
    [FV_ERR_FORMAT] = UNPROCESSABLE,
    [FV_ERR_LIMIT] = TOO_LARGE,
    [FV_ERR_NOT_FOUND] = MHD_HTTP_NOT_FOUND,
    [FV_ERR_EXISTS] = MHD_HTTP_CONFLICT,
    [FV_ERR_UNSUPPORTED] = UNPROCESSABLE,
};

void web_answer(web_exchange *exchange, const char *key, json_t *value) {
    exchange->incomplete |= json_object_set_new(exchange->json, key, value) != 0;
}

static void append(web_exchange *exchange, const char *key, json_t *value) {
    if (!json_object_get(exchange->json, key)) web_answer(exchange, key, json_array());
    exchange->incomplete |= json_array_append_new(json_object_get(exchange->json, key), value) != 0;
}

static void keep_result(void *exchange, const char *json, const char *text) {
    (void)text;
    append(exchange, "results", json_loads(json, 0, NULL));
}

static void keep_warning(void *exchange, fv_severity severity, const char *text) {
    if (severity == FV_WARNING) append(exchange, "warnings", web_json_text(text));
}

static bool is_stopping(void *exchange) {
    return ((web_exchange *)exchange)->server->stopping;
}

void web_exchange_begin(web_exchange *exchange, web_server *server) {
    *exchange = (web_exchange){.server = server, .job = server->job, .json = json_object()};
    exchange->job.on_result = keep_result;
    exchange->job.on_message = keep_warning;
    exchange->job.should_stop = is_stopping;
    exchange->job.user = exchange;
}

/* A server has one memory, and where that lies is its own business. */
static const char *without_memory(const web_exchange *exchange, const char *message) {
    size_t length = strlen(exchange->job.memory);
    bool names_it = strncmp(message, exchange->job.memory, length) == 0 &&
                    strncmp(message + length, ": ", 2) == 0;
    return names_it ? message + length + 2 : message;
}

void web_exchange_finish(web_exchange *exchange, fv_status status, const fv_error *err) {
    if (!exchange->code) exchange->code = codes[status];
    if (exchange->content) return;
    if (status != FV_OK)
        web_answer(exchange, "error", web_json_text(without_memory(exchange, err->message)));
    exchange->type = "application/json";
    exchange->content = exchange->incomplete ? NULL : web_json_dump(exchange->json);
    exchange->size = exchange->content ? strlen(exchange->content) : 0;
    if (!exchange->content) exchange->code = codes[FV_ERR_MEMORY];
}

void web_exchange_free(web_exchange *exchange) {
    web_upload_free(&exchange->upload);
    json_decref(exchange->json);
    free(exchange->content);
    free(exchange->body);
}

fv_status web_take_files(web_exchange *exchange, fv_error *err) {
    WEB_TRY(web_upload_parse(exchange->body_type, exchange->body, exchange->body_size,
                             &exchange->upload, err));
    exchange->job.held = exchange->upload.held;
    return FV_OK;
}

fv_status web_take_frame(web_exchange *exchange, fv_photo *frame, double *time, fv_error *err) {
    bool from_camera;
    *frame = (fv_photo){0};
    WEB_TRY(web_query_flag(&exchange->query, "camera", &from_camera, err));
    if (from_camera) return web_camera_next(exchange->server->camera, &frame->picture, time, err);
    *time = web_now();
    WEB_TRY(web_take_files(exchange, err));
    const fv_input *file = exchange->upload.held.items;
    WEB_TRY(fv_photo_decode(file->data, file->size, FV_RECOGNITION_MAX_SIDE, frame, err));
    if (frame->picture.width == frame->full_width && frame->picture.height == frame->full_height)
        return FV_OK;
    fv_photo_free(frame);
    return web_fail(err, FV_ERR_LIMIT, "a live frame may have at most %d pixels a side; shrink it",
                    FV_RECOGNITION_MAX_SIDE);
}

fv_status web_answer_bytes(web_exchange *exchange, const char *type, const void *data, size_t size,
                           fv_error *err) {
    exchange->content = malloc(size + 1);
    if (!exchange->content) return web_out_of_memory(err);
    memcpy(exchange->content, data, size);
    exchange->type = type;
    exchange->size = size;
    return FV_OK;
}

fv_status web_answer_picture(web_exchange *exchange, const fv_image *picture, fv_error *err) {
    WEB_SCOPED(fv_jpeg_free) fv_jpeg jpeg = {0};
    WEB_TRY(fv_photo_encode(picture, JPEG_QUALITY, &jpeg, err));
    return web_answer_bytes(exchange, "image/jpeg", jpeg.data, jpeg.size, err);
}

fv_status web_answer_view(web_exchange *exchange, const fv_image *picture, const fv_image *mask,
                          fv_error *err) {
    double side = USUAL_SIDE;
    WEB_SCOPED(fv_image_free) fv_image drawn = {0};
    WEB_TRY(web_query_number(&exchange->query, "side", LEAST_SIDE, FV_RECOGNITION_MAX_SIDE, &side,
                             err));
    WEB_TRY(fv_view_draw(picture, mask, (int)side, &drawn, err));
    return web_answer_picture(exchange, &drawn, err);
}
