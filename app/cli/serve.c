#include "../web/serve.h"
#include "site.h"
#include "verbs.h"

#include <stdlib.h>
#include <unistd.h>

static const double MEGABYTE = 1e6, USUAL_UPLOAD = 256, LEAST_UPLOAD = 0.01, MOST_UPLOAD = 2000;

static fv_status run(const cli_call *call, fv_error *err) {
    const char *token = getenv("FOVEA_TOKEN");
    double megabytes = cli_number(call, "max-upload", LEAST_UPLOAD, MOST_UPLOAD, USUAL_UPLOAD);
    fv_point2 corners[FV_MAX_AREA_CORNERS];
    fv_job job = cli_video_job(call);
    web_options options = {.listen = cli_value(call, "listen"),
                           .hosts = cli_values(call, "host"),
                           .token = token && *token ? token : NULL,
                           .tls = cli_flag(call, "tls"),
                           .certificate = cli_value(call, "cert"),
                           .key = cli_value(call, "key"),
                           .upload_limit = (size_t)(megabytes * MEGABYTE),
                           .camera = cli_value(call, "camera"),
                           .search = {.robot = cli_value(call, "robot"),
                                      .site = cli_site(call, corners),
                                      .calibration = cli_value(call, "calibration")},
                           .output = cli_value(call, "output"),
                           .show_code = isatty(STDERR_FILENO)};
    const void *table;
    fv_status status = fv_module_load("web", "fv_web_table", &table, err);
    if (status != FV_OK) {
        job.on_message(job.user, FV_NOTE, "`serve` needs libmicrohttpd and -DFOVEA_WEB=ON");
        return status;
    }
    const web_module *web = table;
    if (web->check(&options, err) != FV_OK) cli_usage_error(call, "%s", err->message);
    return web->serve(&job, &options, err);
}

const cli_verb cli_serve = {
    .name = "serve",
    .usage = "",
    .summary = "Teach, find and search from a web page, or through its HTTP API",
    .details = "Only this machine can connect, unless --listen says otherwise. Then a token is "
               "needed: it is in the URL that is printed, and $FOVEA_TOKEN fixes it. Ctrl-C stops "
               "the robot and the server.",
    .examples = "  fovea serve\n"
                "  fovea serve --listen 0.0.0.0 --tls    # for a phone\n"
                "  fovea serve --camera /dev/video0 --robot ros2 --output searches",
    .options = {{"listen", "ADDRESS:PORT", "Listen here (default: 127.0.0.1:8765)"},
                {"host", "NAME", "Also answer to this name, with a token"},
                {"tls", NULL, "Serve HTTPS, with a certificate that signs itself"},
                {"cert", "FILE", "Serve HTTPS with this PEM certificate"},
                {"key", "FILE", "The certificate's key"},
                {"max-upload", "MB", "The most that one request may hold (default: 256)"},
                {"camera", "INPUT", "Offer this camera, stream or looped video"},
                {"size", "WxH", "The picture size to ask of the camera"},
                {"fps", "N", "The frame rate to ask of the camera"},
                {"robot", "ADDRESS", "Offer this robot: sim:WORLD.yaml or ros2[:ROBOT.yaml]"},
                {"calibration", "FILE", "Aim its head as `fovea calibrate` learned to"},
                CLI_SITE_OPTIONS,
                {"output", "DIR", "Keep each search's report and map in a folder under DIR"}},
    .stops_gently = true,
    .runs_other_verbs = true,
    .run = run,
};
