/* What the server has. */
#include "api/routes.h"

#include <fovea/draft.h>

#include <string.h>

static json_t *kind_of_robot(const char *address) {
    if (!address) return json_null();
    return json_string(strncmp(address, "sim:", strlen("sim:")) == 0 ? "simulated" : "real");
}

fv_status web_status(web_exchange *exchange, fv_error *err) {
    (void)err;
    const web_server *server = exchange->server;
    web_answer(exchange, "version", json_string(fv_version()));
    web_answer(exchange, "dinov2", json_boolean(server->features & FV_FEATURE_DINOV2));
    web_answer(exchange, "upload_limit", json_integer((json_int_t)server->options->upload_limit));
    web_answer(exchange, "draft_limit", json_integer(FV_DRAFT_MAX_VIEWS));
    web_answer(exchange, "camera", json_boolean(server->camera));
    web_answer(exchange, "robot", kind_of_robot(server->options->search.robot));
    web_answer(exchange, "flat", json_boolean(web_flat_is_furnished(server->flat)));
    return FV_OK;
}

fv_status web_camera_frame(web_exchange *exchange, fv_error *err) {
    WEB_SCOPED(fv_image_free) fv_image picture = {0};
    WEB_TRY(web_camera_next(exchange->server->camera, &picture, &(double){0}, err));
    return web_answer_picture(exchange, &picture, err);
}
