#include "base/maths.h"
#include "io/file.h"
#include "io/yaml/yaml.h"
#include "jobs/job_gaze.h"
#include "jobs/reply.h"
#include "jobs/robot_link.h"

#include <fovea/calibrate_job.h>

#include <unistd.h>

enum { PROGRESS_STEPS = 100 };

static const double degree = FV_PI / 180;

static bool proceed(void *context, float done) {
    const fv_job *job = context;
    fv_job_progress(job, (size_t)(done * PROGRESS_STEPS), PROGRESS_STEPS);
    return !fv_job_should_stop(job);
}

/* A file that the user names may be the robot's own description, by a slip. */
static fv_status refuse_other_file(const char *path, fv_error *err) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    if (access(path, F_OK) != 0 || (fv_yaml_open(path, &file, &root, NULL) == FV_OK &&
                                    fv_yaml_exists(fv_yaml_get(root, "fovea_gaze"))))
        return FV_OK;
    return fv_fail(err, FV_ERR_EXISTS,
                   "%s: it exists, and is not a calibration; choose another name", path);
}

static fv_status choose_output(const fv_calibrate_request *request, char **path, fv_error *err) {
    if (!request->output) return fv_job_gaze_path(request->robot, path, err);
    *path = fv_duplicate_text(request->output);
    return *path ? refuse_other_file(*path, err) : fv_out_of_memory(err);
}

static void warn(const fv_job *job, const fv_gaze *gaze, const fv_gaze_report *report) {
    if (report->miss > degree)
        fv_job_message(
            job, FV_WARNING,
            "saccades still miss by %.1f°; the head may have play, or its lenses distortion",
            report->miss / degree);
    if (report->measured_steps < gaze->step_count)
        fv_job_message(job, FV_WARNING,
                       "too little showed past zoom %.1f, so later scales are estimated; put "
                       "something with fine print in view",
                       gaze->steps[report->measured_steps - 1].zoom);
}

static fv_status describe(const fv_job *job, const char *path, const fv_gaze *gaze,
                          const fv_gaze_report *report, fv_error *err) {
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_reply_set(&reply, "event", json_string(report->stopped ? "stopped" : "done"));
    fv_reply_set(&reply, "time", fv_json_number(report->time, 1));
    fv_reply_set(&reply, "saccades", fv_json_count(report->saccades));
    if (report->stopped) {
        fv_reply_say(&reply, "Stopped; nothing was saved.");
        return fv_reply_send(job, &reply, err);
    }
    fv_reply_set(&reply, "matches", fv_json_count(report->matches));
    fv_reply_set(&reply, "miss", fv_json_number(report->miss / degree, 3));
    fv_reply_set(&reply, "miss_before", fv_json_number(report->nominal_miss / degree, 3));
    fv_reply_set(&reply, "levelled", json_boolean(report->levelled));
    fv_reply_set(&reply, "aligned", json_boolean(report->aligned));
    fv_reply_set(&reply, "steps", json_array());
    fv_reply_set(&reply, "output", fv_json_text(path));
    fv_reply_say(&reply, "Learned the head from %zu movements and %zu matches, in %.0f s.",
                 report->saccades, report->matches, report->time);
    fv_reply_say(&reply, "\n  saccades   miss by %.2f°, against %.2f° before",
                 report->miss / degree, report->nominal_miss / degree);
    fv_reply_say(&reply, "\n  neck       %slevelled by the floor, %saligned with the laser",
                 report->levelled ? "" : "not ", report->aligned ? "" : "not ");
    fv_reply_say(&reply, "\n  scales    ");
    for (size_t i = 0; i < gaze->step_count; i++) {
        fv_zoom_step step = gaze->steps[i];
        fv_reply_append(&reply, "steps",
                        json_pack("{sososb}", "zoom", fv_json_number(step.zoom, 3), "scale",
                                  fv_json_number(step.scale, 3), "measured",
                                  i < report->measured_steps));
        fv_reply_say(&reply, " %.2f", step.scale);
    }
    fv_reply_say(&reply, "\n  saved in   %s", path);
    return fv_reply_send(job, &reply, err);
}

static fv_status calibrate(const fv_job *job, const fv_calibrate_request *request, fv_error *err) {
    FV_OWNED char *path = NULL;
    FV_SCOPED(fv_robot_link_close) fv_robot_link link = {0};
    FV_TRY(choose_output(request, &path, err));
    FV_TRY(fv_job_reach_robot(job, request->robot, request->driver, &link, err));
    FV_TRY(fv_make_parent_folders(path, err));
    fv_gaze gaze;
    fv_gaze_report report;
    fv_gaze_options options = {proceed, (void *)job};
    FV_TRY(fv_gaze_calibrate(link.robot, &options, &gaze, &report, err));
    fv_job_progress(job, PROGRESS_STEPS, PROGRESS_STEPS);
    if (!report.stopped) {
        FV_TRY(fv_gaze_save(path, &gaze, err));
        warn(job, &gaze, &report);
    }
    return describe(job, path, &gaze, &report, err);
}

fv_status fv_job_calibrate(const fv_job *job, const fv_calibrate_request *request, fv_error *err) {
    if (!request->robot == !request->driver ||
        (request->output ? !*request->output : !request->robot))
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "calibrating needs a robot, or else a driver and an output file");
    fv_error cause;
    fv_status status = calibrate(job, request, &cause);
    const char *input = request->robot ? request->robot : "robot";
    return status == FV_OK ? FV_OK : fv_job_fail_input(job, input, status, &cause, err);
}
