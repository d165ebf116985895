/* The lines that matter, each of which ends in `ipc_timestamp hostname logger_timestamp`:
 *
 *     PARAM name value
 *     FLASER n range*n laser_pose*3 robot_pose*3
 *     ROBOTLASER1 type start_angle field_of_view angle_step max_range accuracy remission_mode
 *                 n range*n m remission*m laser_pose*3 robot_pose*3 speeds*2 margins*2 turn_axis
 *
 * Early logs lack turn_axis. */
#include "io/maps/carmen.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "base/number.h"
#include "io/maps/lines.h"
#include "mapping/pose.h"

#include <string.h>

enum { POSE_WORDS = 3, STAMP_WORDS = 3, MOTION_WORDS = 4 };
enum { START_WORD = 2, STEP_WORD = 4, MAX_RANGE_WORD = 5, BEAMS_WORD = 8 };

/* SICK lasers report 81.83 or 81.91 when nothing returns. */
#define DEFAULT_MAX_RANGE 80.0
/* A laser pose farther than this from the robot's was corrected by some mapper. */
#define FARTHEST_MOUNT 1.5

typedef enum { KIND_OTHER, KIND_FLASER, KIND_ROBOTLASER } line_kind;

struct fv_carmen {
    fv_lines lines;
    line_kind kind; /* of the first scan */
    fv_pose2 mount;
    double max_range, step_degrees, view_degrees; /* from PARAM lines; 0 degrees if not given */
    float *ranges;
    size_t capacity;
};

fv_status fv_carmen_open(const char *path, fv_carmen **log, fv_error *err) {
    *log = fv_alloc_zero(1, sizeof **log);
    if (!*log) return fv_out_of_memory(err);
    (*log)->max_range = DEFAULT_MAX_RANGE;
    fv_status status = fv_lines_open(path, &(*log)->lines, err);
    if (status != FV_OK) fv_carmen_close(log);
    return status;
}

void fv_carmen_close(fv_carmen **log) {
    if (!*log) return;
    fv_lines_close(&(*log)->lines);
    fv_free((*log)->ranges);
    fv_free(*log);
    *log = NULL;
}

double fv_carmen_progress(const fv_carmen *log) {
    return fv_lines_progress(&log->lines);
}

static fv_status refuse(const fv_lines *line, size_t word, const char *expected, fv_error *err) {
    if (word >= line->count)
        return fv_lines_fail(line, err, "%s ends after %zu fields; mend or remove the line",
                             line->words[0], line->count);
    return fv_lines_fail(line, err, "field %zu of %s should be %s, not '%.40s'", word + 1,
                         line->words[0], expected, line->words[word]);
}

static fv_status read_finite(const fv_lines *line, size_t word, double *value, fv_error *err) {
    const double largest = 1e12;
    if (word < line->count && fv_parse_number(line->words[word], value) && fabs(*value) < largest)
        return FV_OK;
    return refuse(line, word, "a number", err);
}

static fv_status read_positive(const fv_lines *line, size_t word, double *value, fv_error *err) {
    FV_TRY(read_finite(line, word, value, err));
    return (float)*value > 0 ? FV_OK : refuse(line, word, "above 0", err);
}

static fv_status read_count(const fv_lines *line, size_t word, size_t *count, fv_error *err) {
    double value;
    FV_TRY(read_finite(line, word, &value, err));
    if (value < 0 || value > FV_MAX_BEAMS || value != floor(value))
        return refuse(line, word, "a count of beams, up to 65536", err);
    *count = (size_t)value;
    return FV_OK;
}

static fv_status read_pose(const fv_lines *line, size_t word, fv_pose2 *pose, fv_error *err) {
    FV_TRY(read_finite(line, word, &pose->x, err));
    FV_TRY(read_finite(line, word + 1, &pose->y, err));
    return read_finite(line, word + 2, &pose->yaw, err);
}

static fv_status read_parameter(fv_carmen *log, fv_error *err) {
    const fv_lines *line = &log->lines;
    const char *name = line->count > 1 ? line->words[1] : "";
    if (!strcmp(name, "robot_frontlaser_offset") && log->kind == KIND_OTHER)
        return read_finite(line, 2, &log->mount.x, err);
    if (!strcmp(name, "robot_front_laser_max")) return read_positive(line, 2, &log->max_range, err);
    if (!strcmp(name, "laser_front_laser_resolution"))
        return read_positive(line, 2, &log->step_degrees, err);
    if (!strcmp(name, "laser_front_laser_fov"))
        return read_positive(line, 2, &log->view_degrees, err);
    return FV_OK;
}

/* FLASER gives no angles. Its sweep is centred, and is half a turn unless the PARAMs say more. */
static void assume_angles(const fv_carmen *log, fv_scan *scan) {
    const double narrowest_view = 100;
    size_t beams_to_centre = FV_MAX(scan->count / 2, 1);
    double view = 2 * (double)beams_to_centre * log->step_degrees;
    if (view < narrowest_view || view > 360) view = log->view_degrees;
    if (view < narrowest_view || view > 360) view = 180;
    scan->angle_min = (float)(-view / 2 * FV_DEGREE);
    scan->angle_step = -scan->angle_min / (float)beams_to_centre;
    scan->range_max = (float)log->max_range;
}

static fv_status read_angles(const fv_lines *line, fv_scan *scan, fv_error *err) {
    double start, step, max_range;
    FV_TRY(read_finite(line, START_WORD, &start, err));
    FV_TRY(read_finite(line, STEP_WORD, &step, err));
    if ((float)step == 0) return refuse(line, STEP_WORD, "the angle between beams", err);
    FV_TRY(read_positive(line, MAX_RANGE_WORD, &max_range, err));
    scan->angle_min = (float)start;
    scan->angle_step = (float)step;
    scan->range_max = (float)max_range;
    return FV_OK;
}

static fv_status read_ranges(fv_carmen *log, size_t first, fv_scan *scan, fv_error *err) {
    if (!FV_RESERVE(log->ranges, log->capacity, scan->count)) return fv_out_of_memory(err);
    for (size_t i = 0; i < scan->count; i++) {
        double range;
        if (!fv_parse_number(log->lines.words[first + i], &range))
            return refuse(&log->lines, first + i, "a range", err);
        /* CARMEN writes the limit, or more, where nothing returned. */
        log->ranges[i] = (float)range >= scan->range_max ? INFINITY : (float)range;
    }
    scan->ranges = log->ranges;
    return FV_OK;
}

static fv_status read_scan(fv_carmen *log, line_kind kind, fv_scan *scan, fv_pose2 *odometry,
                           fv_error *err) {
    const fv_lines *line = &log->lines;
    *scan = (fv_scan){0};
    size_t first_range = (kind == KIND_FLASER ? 1 : BEAMS_WORD) + 1;
    FV_TRY(read_count(line, first_range - 1, &scan->count, err));
    size_t poses = first_range + scan->count, after_poses = STAMP_WORDS;
    if (kind == KIND_FLASER) {
        assume_angles(log, scan);
    } else {
        size_t remissions;
        FV_TRY(read_angles(line, scan, err));
        FV_TRY(read_count(line, poses, &remissions, err));
        poses += 1 + remissions;
        after_poses += MOTION_WORDS;
    }
    size_t expected = poses + 2 * POSE_WORDS + after_poses;
    bool has_turn_axis = kind == KIND_ROBOTLASER && line->count == expected + 1;
    if (line->count != expected && !has_turn_axis)
        return fv_lines_fail(line, err,
                             "%s with %zu beams should have %zu fields, not %zu; mend or remove "
                             "the line",
                             line->words[0], scan->count, expected, line->count);

    fv_pose2 laser, robot;
    FV_TRY(read_ranges(log, first_range, scan, err));
    FV_TRY(read_pose(line, poses, &laser, err));
    FV_TRY(read_pose(line, poses + POSE_WORDS, &robot, err));
    FV_TRY(read_finite(line, line->count - STAMP_WORDS, &scan->time, err));
    if (log->kind == KIND_OTHER && fv_pose2_distance(robot, laser) < FARTHEST_MOUNT)
        log->mount = fv_pose2_between(robot, laser);
    log->kind = kind;
    scan->mount = log->mount;
    /* The laser's pose is the one that was brought to the time of the scan. */
    *odometry = fv_pose2_compose(laser, fv_pose2_inverse(log->mount));
    return FV_OK;
}

static line_kind kind_of(const char *name) {
    if (!strcmp(name, "FLASER")) return KIND_FLASER;
    return strcmp(name, "ROBOTLASER1") ? KIND_OTHER : KIND_ROBOTLASER;
}

fv_status fv_carmen_next(fv_carmen *log, fv_scan *scan, fv_pose2 *odometry, bool *got,
                         fv_error *err) {
    for (;;) {
        FV_TRY(fv_lines_next(&log->lines, err));
        *got = log->lines.count > 0;
        if (!*got) break;
        if (!strcmp(log->lines.words[0], "PARAM")) FV_TRY(read_parameter(log, err));
        line_kind kind = kind_of(log->lines.words[0]);
        if (kind == KIND_OTHER || (log->kind != KIND_OTHER && kind != log->kind)) continue;
        log->lines.idle_lines = log->lines.idle_bytes = 0;
        return read_scan(log, kind, scan, odometry, err);
    }
    if (log->kind == KIND_OTHER)
        return fv_fail(err, FV_ERR_FORMAT,
                       "%s: no scans; expected a CARMEN log with FLASER or ROBOTLASER1 lines",
                       log->lines.path);
    return FV_OK;
}
