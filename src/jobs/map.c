#include "base/clock.h"
#include "io/bag/bag.h"
#include "io/feed/address.h"
#include "io/file.h"
#include "io/maps/carmen.h"
#include "io/maps/ros_map.h"
#include "jobs/job_memory.h"
#include "jobs/map_picture.h"
#include "jobs/map_ros.h"
#include "jobs/reply.h"
#include "jobs/settings.h"
#include "mapping/pose.h"
#include "mapping/scan.h"

#include <fovea/map_file.h>
#include <fovea/photo.h>

#include <string.h>

/* The YAML file and its PGM come first. A path is NULL if that file is not wanted. */
enum { OUT_MAP, OUT_CELLS, OUT_TRAJECTORY, OUT_PICTURE, OUTPUTS };

/* Either `slam` or `localiser` is set. */
typedef struct {
    char *outputs[OUTPUTS];
    fv_slam *slam;
    fv_localiser *localiser;
    fv_grid saved_map;
    fv_timed_pose *path;
    size_t scans, sure_scans;
    double last_time, recorded_seconds;
    fv_pose2 last_odometry;
    size_t leaps;
    fv_ros_laser *ros; /* Unless the input is a CARMEN log. */
} mapping;

static void mapping_free(mapping *run) {
    for (int i = 0; i < OUTPUTS; i++) fv_free(run->outputs[i]);
    fv_slam_destroy(run->slam);
    fv_localiser_destroy(run->localiser);
    fv_grid_free(&run->saved_map);
    fv_free(run->path);
    fv_ros_laser_close(run->ros);
}

fv_status fv_map_request_check(const fv_map_request *request, fv_error *err) {
    if (!request->input || !request->output == !request->saved_map)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "give either --output, to make a map, or --map, to localise in one");
    if (request->start && !request->saved_map)
        return fv_fail(err, FV_ERR_ARGUMENT,
                       "--start is a pose in a saved map; give that with --map");
    if (request->output && !fv_path_ends_with(request->output, ".yaml") &&
        !fv_path_ends_with(request->output, ".yml"))
        return fv_fail(err, FV_ERR_ARGUMENT, "%s: a map's name must end in .yaml", request->output);
    return request->picture ? fv_photo_check_name(request->picture, err) : FV_OK;
}

static bool same_file(const char *first, const char *second) {
    return first && second && (strcmp(first, second) == 0 || fv_are_one_file(first, second));
}

/* Settles every name before the work, so that a slip costs neither time nor a file. */
static fv_status name_outputs(const fv_job *job, const fv_map_request *request, char **outputs,
                              fv_error *err) {
    const char *given[OUTPUTS] = {request->output, NULL, request->trajectory, request->picture};
    static const char *const endings[OUTPUTS] = {NULL, ".pgm", ".tum", ".path.png"};
    FV_OWNED char *saved_cells = NULL;
    if (request->saved_map) FV_TRY(fv_map_image_path(request->saved_map, &saved_cells, err));
    for (int i = 0; i < OUTPUTS; i++) {
        if (!given[i] && !request->output) continue;
        outputs[i] = given[i] ? fv_duplicate_text(given[i])
                              : fv_format("%.*s%s", fv_path_stem_length(request->output),
                                          request->output, endings[i]);
        if (!outputs[i]) return fv_out_of_memory(err);
        /* A path may lead to an input only once its folders are there. */
        FV_TRY(fv_make_parent_folders(outputs[i], err));
        FV_TRY(fv_job_spare_memory(job, outputs[i], err));
        bool taken = same_file(outputs[i], request->input) ||
                     same_file(outputs[i], request->saved_map) ||
                     same_file(outputs[i], saved_cells) || fv_belongs_to_bag(outputs[i]);
        for (int other = 0; other < i; other++) taken |= same_file(outputs[i], outputs[other]);
        if (taken)
            return fv_fail(err, FV_ERR_ARGUMENT,
                           "%s: this call reads or writes that file already; choose another name",
                           outputs[i]);
        if (request->output && (i == OUT_MAP || !given[i]))
            FV_TRY(fv_map_spare_file(request->output, outputs[i], err));
    }
    return FV_OK;
}

static fv_status begin(const fv_job *job, const fv_map_request *request, mapping *run,
                       fv_error *err) {
    FV_TRY(fv_job_check(job, err));
    if (!request->saved_map) {
        fv_slam_options options;
        FV_TRY(fv_job_slam_options(job, &options, err));
        return fv_slam_create(&options, &run->slam, err);
    }
    fv_error warning;
    FV_TRY(fv_map_load(request->saved_map, &run->saved_map, &warning, err));
    if (*warning.message) fv_job_message(job, FV_WARNING, "%s", warning.message);
    fv_status status = fv_localiser_create(&run->saved_map, request->start, &run->localiser, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", request->saved_map);
    return status;
}

static void note_time(const fv_job *job, const char *input, mapping *run, double time) {
    double step = run->scans > 0 ? time - run->last_time : 0;
    run->last_time = time;
    if (step > -FV_CLOCK_JUMP)
        run->recorded_seconds += step;
    else
        fv_job_message(job, FV_WARNING,
                       "%s: the clock jumps back by %.1f s at scan %zu; carrying on", input, -step,
                       run->scans + 1);
}

static void note_odometry(const fv_job *job, const char *input, mapping *run, fv_pose2 odometry) {
    double step = run->scans > 0 ? fv_pose2_distance(run->last_odometry, odometry) : 0;
    run->last_odometry = odometry;
    if (step > FV_LONGEST_STEP && run->leaps++ == 0)
        fv_job_message(job, FV_WARNING,
                       "%s: the odometry leaps %.0f m at scan %zu; a step of over %.0f m is taken "
                       "for a reset, so check that it is in metres",
                       input, step, run->scans + 1, FV_LONGEST_STEP);
}

static fv_status take_scan(const fv_job *job, const char *input, mapping *run, const fv_scan *scan,
                           fv_pose2 odometry, fv_error *err) {
    FV_TRY(run->slam ? fv_slam_add_scan(run->slam, scan, odometry, err)
                     : fv_localiser_add_scan(run->localiser, scan, odometry, err));
    note_time(job, input, run, scan->time);
    note_odometry(job, input, run, odometry);
    run->scans++;
    run->sure_scans += run->localiser && fv_localiser_is_sure(run->localiser);
    return FV_OK;
}

/* A file or a bag can be read again, unlike a pipe. */
static fv_status accept_stop(const fv_job *job, const char *input, const mapping *run,
                             fv_error *err) {
    bool is_recording = run->ros || fv_file_has_content(input);
    if (is_recording && run->slam && fv_file_has_content(run->outputs[OUT_MAP]))
        return fv_fail(err, FV_ERR_EXISTS,
                       "%s: the mapping was stopped, so this earlier map is left as it was",
                       run->outputs[OUT_MAP]);
    fv_job_message(job, FV_WARNING, "%s: stopped after %zu scan%s", input, run->scans,
                   fv_plural(run->scans));
    return FV_OK;
}

static fv_status read_log(const fv_job *job, const char *input, mapping *run, fv_error *err) {
    FV_SCOPED(fv_carmen_close) fv_carmen *log = NULL;
    FV_TRY(fv_carmen_open(input, &log, err));
    do {
        fv_scan scan;
        fv_pose2 odometry;
        bool got;
        FV_TRY(fv_carmen_next(log, &scan, &odometry, &got, err));
        if (!got) return FV_OK;
        fv_status status = take_scan(job, input, run, &scan, odometry, err);
        if (status != FV_OK) {
            fv_error_prefix(err, "%s: scan %zu", input, run->scans + 1);
            return status;
        }
        if (job->seconds > 0 && run->recorded_seconds >= job->seconds) return FV_OK;
        double share = job->on_progress ? fv_carmen_progress(log) : 0;
        fv_job_progress(job, run->scans, share > 0 ? (size_t)((double)run->scans / share) : 0);
    } while (!fv_job_should_stop(job));
    return accept_stop(job, input, run, err);
}

/* Brings `path` up to date, and gives the map as it stands. */
static fv_status take_stock(mapping *run, const fv_grid **map, fv_error *err) {
    *map = &run->saved_map;
    if (run->slam) FV_TRY(fv_slam_map(run->slam, map, err));
    fv_free(run->path);
    run->path = fv_alloc(run->scans, sizeof *run->path);
    if (!run->path) return fv_out_of_memory(err);
    for (size_t i = 0; i < run->scans; i++)
        run->path[i] =
            run->slam ? fv_slam_scan_pose(run->slam, i) : fv_localiser_scan_pose(run->localiser, i);
    return FV_OK;
}

static fv_status tell_network(mapping *run, fv_error *err) {
    FV_TRY(fv_ros_laser_tell_pose(
        run->ros, run->slam ? fv_slam_pose(run->slam) : fv_localiser_pose(run->localiser), err));
    if (!fv_ros_laser_map_is_due(run->ros)) return FV_OK;
    const fv_grid *map;
    FV_TRY(take_stock(run, &map, err));
    return fv_ros_laser_tell_map(run->ros, map, run->path, run->scans, err);
}

static fv_status follow_laser(const fv_job *job, const char *input, mapping *run, fv_error *err) {
    FV_TRY(fv_ros_laser_open(job, input, &run->ros, err));
    for (;;) {
        const fv_placed_scan *next;
        FV_TRY(fv_ros_laser_next(run->ros, &next, err));
        if (!next) break;
        fv_status status = take_scan(job, input, run, &next->scan, next->odometry, err);
        if (status == FV_ERR_ARGUMENT)
            fv_ros_laser_drop(run->ros, err->message);
        else
            FV_TRY(status == FV_OK ? tell_network(run, err) : status);
    }
    if (run->scans == 0) return fv_ros_laser_explain(run->ros, err);
    if (!fv_job_should_stop(job) || fv_ros_laser_is_live(run->ros)) return FV_OK;
    return accept_stop(job, input, run, err);
}

static fv_status read_input(const fv_job *job, const char *input, mapping *run, fv_error *err) {
    if (!fv_is_ros_input(input) && !fv_is_folder(input)) return read_log(job, input, run, err);
    fv_status status = follow_laser(job, input, run, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", input);
    return status;
}

static fv_status finish(const char *input, mapping *run, fv_error *err) {
    const fv_grid *map;
    fv_status status = run->slam ? fv_slam_refine(run->slam, err) : FV_OK;
    if (status == FV_OK) status = take_stock(run, &map, err);
    if (status != FV_OK) fv_error_prefix(err, "%s", input);
    FV_TRY(status);
    if (run->slam) FV_TRY(fv_map_save(run->outputs[OUT_MAP], map, err));
    if (run->outputs[OUT_TRAJECTORY])
        FV_TRY(fv_trajectory_save(run->outputs[OUT_TRAJECTORY], run->path, run->scans, err));
    if (!run->outputs[OUT_PICTURE]) return FV_OK;
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_TRY(fv_map_picture(map, run->path, run->scans, &picture, err));
    return fv_photo_write(run->outputs[OUT_PICTURE], &picture, err);
}

static fv_status report(const fv_job *job, const char *input, const mapping *run, double seconds,
                        fv_error *err) {
    static const char *const keys[OUTPUTS] = {"map", NULL, "trajectory", "drawing"};
    FV_SCOPED(fv_reply_free) fv_reply reply = {0};
    fv_pose2 end = run->path[run->scans - 1].pose;
    fv_reply_set(&reply, "input", fv_json_text(input));
    fv_reply_set(&reply, "scans", fv_json_count(run->scans));
    fv_reply_set(&reply, "seconds", fv_json_number(seconds, 3));
    fv_reply_set(&reply, "recorded_seconds", fv_json_number(run->recorded_seconds, 3));
    fv_reply_set(&reply, "pose",
                 json_pack("[ooo]", fv_json_number(end.x, 3), fv_json_number(end.y, 3),
                           fv_json_number(end.yaw, 4)));
    fv_reply_say(&reply, "%s: %zu scan%s in %.1f s, ending at %.2f,%.2f,%.2f", input, run->scans,
                 fv_plural(run->scans), seconds, end.x, end.y, end.yaw);
    if (run->ros) fv_ros_laser_report(run->ros, &reply);
    if (run->localiser) {
        bool sure = fv_localiser_is_sure(run->localiser);
        fv_reply_set(&reply, "sure", json_boolean(sure));
        fv_reply_set(&reply, "sure_scans", fv_json_count(run->sure_scans));
        fv_reply_say(&reply, "\n  sure of its place at %zu of them", run->sure_scans);
        if (!sure)
            fv_job_message(job, FV_WARNING,
                           "%s: the robot's last place is a guess; check that this is its map, or "
                           "give a first pose",
                           input);
    }
    for (int i = 0; i < OUTPUTS; i++) {
        if (!keys[i] || !run->outputs[i]) continue;
        fv_reply_set(&reply, keys[i], fv_json_text(run->outputs[i]));
        fv_reply_say(&reply, "\n  %-10s %s", keys[i], run->outputs[i]);
    }
    return fv_reply_send(job, &reply, err);
}

fv_status fv_job_map(const fv_job *job, const fv_map_request *request, fv_error *err) {
    double started = fv_steady_time();
    FV_SCOPED(mapping_free) mapping run = {0};
    FV_TRY(fv_map_request_check(request, err));
    fv_error cause;
    fv_status status = begin(job, request, &run, &cause);
    if (status == FV_OK) status = name_outputs(job, request, run.outputs, &cause);
    if (status == FV_OK) status = read_input(job, request->input, &run, &cause);
    if (status == FV_OK) status = finish(request->input, &run, &cause);
    if (status != FV_OK) return fv_job_fail_input(job, request->input, status, &cause, err);
    FV_TRY(report(job, request->input, &run, fv_steady_time() - started, err));
    if (!run.ros || fv_ros_laser_damage(run.ros, &cause) == FV_OK) return FV_OK;
    fv_error_prefix(&cause, "%s: only %zu scan%s could be read", request->input, run.scans,
                    fv_plural(run.scans));
    return fv_job_fail_input(job, request->input, FV_ERR_FORMAT, &cause, err);
}
