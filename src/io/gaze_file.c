/* A gaze as YAML, in metres, degrees and pixels. */
#include "base/number.h"
#include "io/file.h"
#include "io/yaml/yaml.h"
#include "robot/space.h"

#include <fovea/gaze.h>

#include <stdio.h>
#include <stdlib.h>

enum { FORMAT = 1, LONGEST_SIDE = 65536 };

static const float degree = FV_PI / 180;
static const double farthest = 10, longest_focal = 1e6, most_zoom = 1000;

static void write_point(FILE *out, const char *key, fv_point3 point) {
    fprintf(out, "  %s: [%.6f, %.6f, %.6f]\n", key, point.x, point.y, point.z);
}

static void write_pose(FILE *out, fv_pose3 pose) {
    write_point(out, "origin", pose.origin);
    write_point(out, "x_axis", pose.x);
    write_point(out, "z_axis", pose.z);
}

static void write_camera(FILE *out, const char *key, const fv_gaze_camera *camera) {
    fprintf(out, "%s:\n  size: [%d, %d]\n  focal: %.3f\n  centre: [%.3f, %.3f]\n", key,
            camera->width, camera->height, camera->focal, camera->centre_x, camera->centre_y);
    write_pose(out, camera->pose);
}

static void write_gaze(FILE *out, const fv_gaze *gaze) {
    FV_USE_DECIMAL_POINT;
    fv_head low = gaze->head_min, high = gaze->head_max;
    fprintf(out,
            "# A robot's head, from `fovea calibrate`, in metres, degrees and pixels.\n"
            "fovea_gaze: %d\nlearned: %s\nreported_focal: %.3f\n",
            FORMAT, gaze->learned ? "true" : "false", gaze->reported_focal);
    fprintf(out, "pan: [%.4f, %.4f]\ntilt: [%.4f, %.4f]\ngains: [%.6f, %.6f]\nneck:\n",
            low.pan / degree, high.pan / degree, low.tilt / degree, high.tilt / degree,
            gaze->pan_gain, gaze->tilt_gain);
    write_pose(out, gaze->neck);
    write_camera(out, "main", &gaze->main);
    write_camera(out, "fovea", &gaze->fovea);
    fputs("steps: # zoom, scale\n", out);
    for (size_t i = 0; i < gaze->step_count; i++)
        fprintf(out, "  - [%.5f, %.5f]\n", gaze->steps[i].zoom, gaze->steps[i].scale);
}

fv_status fv_gaze_save(const char *path, const fv_gaze *gaze, fv_error *err) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return fv_out_of_memory(err);
    write_gaze(out, gaze);
    fv_status status = fclose(out) == 0
                           ? fv_file_write(path, &(fv_bytes){(uint8_t *)text, size}, err)
                           : fv_out_of_memory(err);
    free(text);
    return status;
}

static fv_status read_point(fv_yaml_node node, fv_point3 *point, fv_error *err) {
    double values[3];
    FV_TRY(fv_yaml_numbers(node, 3, -farthest, farthest, values, err));
    *point = (fv_point3){(float)values[0], (float)values[1], (float)values[2]};
    return FV_OK;
}

static fv_status read_pair(fv_yaml_node node, double low, double high, float *first, float *second,
                           fv_error *err) {
    double values[2];
    FV_TRY(fv_yaml_numbers(node, 2, low, high, values, err));
    *first = (float)values[0], *second = (float)values[1];
    return FV_OK;
}

static fv_status read_focal(fv_yaml_node node, float *focal, fv_error *err) {
    double value;
    FV_TRY(fv_yaml_number(node, 1, longest_focal, &value, err));
    *focal = (float)value;
    return FV_OK;
}

static fv_status read_pose(fv_yaml_node node, fv_pose3 *pose, fv_error *err) {
    const float tolerance = 0.01f;
    FV_TRY(read_point(fv_yaml_get(node, "origin"), &pose->origin, err));
    FV_TRY(read_point(fv_yaml_get(node, "x_axis"), &pose->x, err));
    FV_TRY(read_point(fv_yaml_get(node, "z_axis"), &pose->z, err));
    pose->y = fv_cross3(pose->z, pose->x);
    if (fabsf(fv_length3(pose->x) - 1) + fabsf(fv_length3(pose->z) - 1) +
            fabsf(fv_dot3(pose->x, pose->z)) >
        tolerance)
        return fv_yaml_fail(node, err, "the axes of %s must be of length 1, and at right angles",
                            node.name);
    return FV_OK;
}

static fv_status read_camera(fv_yaml_node node, fv_gaze_camera *camera, fv_error *err) {
    static const char *const keys[] = {"size",   "focal",  "centre", "origin",
                                       "x_axis", "z_axis", NULL};
    float width, height;
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(read_pair(fv_yaml_get(node, "size"), 1, LONGEST_SIDE, &width, &height, err));
    camera->width = (int)width, camera->height = (int)height;
    FV_TRY(read_focal(fv_yaml_get(node, "focal"), &camera->focal, err));
    FV_TRY(read_pair(fv_yaml_get(node, "centre"), -LONGEST_SIDE, LONGEST_SIDE, &camera->centre_x,
                     &camera->centre_y, err));
    return read_pose(node, &camera->pose, err);
}

static fv_status read_limits(fv_yaml_node node, float *low, float *high, fv_error *err) {
    const double most_degrees = 3600;
    FV_TRY(read_pair(node, -most_degrees, most_degrees, low, high, err));
    *low *= degree, *high *= degree;
    return *low <= *high
               ? FV_OK
               : fv_yaml_fail(node, err, "%s must go from its least to its most", node.name);
}

static fv_status read_steps(fv_yaml_node node, fv_gaze *gaze, fv_error *err) {
    FV_TRY(fv_yaml_list(node, &gaze->step_count, err));
    if (gaze->step_count < 1 || gaze->step_count > FV_MAX_ZOOM_STEPS)
        return fv_yaml_fail(node, err, "there are %zu steps, expected 1 to %d", gaze->step_count,
                            FV_MAX_ZOOM_STEPS);
    for (size_t i = 0; i < gaze->step_count; i++) {
        fv_yaml_node item = fv_yaml_item(node, i);
        fv_zoom_step *step = &gaze->steps[i];
        FV_TRY(read_pair(item, 1 / most_zoom, most_zoom, &step->zoom, &step->scale, err));
        if (i > 0 && step->zoom <= step[-1].zoom)
            return fv_yaml_fail(item, err, "each step must zoom further than the one before");
    }
    gaze->head_min.zoom = gaze->steps[0].zoom;
    gaze->head_max.zoom = gaze->steps[gaze->step_count - 1].zoom;
    return FV_OK;
}

fv_status fv_gaze_load(const char *path, fv_gaze *gaze, fv_error *err) {
    static const char *const keys[] = {"fovea_gaze", "learned", "reported_focal", "pan",   "tilt",
                                       "gains",      "neck",    "main",           "fovea", "steps",
                                       NULL};
    static const char *const neck_keys[] = {"origin", "x_axis", "z_axis", NULL};
    const double least_gain = 0.1, most_gain = 10;
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    FV_TRY(fv_yaml_open(path, &file, &root, err));
    double format = 0;
    FV_TRY(fv_yaml_number(fv_yaml_optional(root, "fovea_gaze"), 1, INFINITY, &format, err));
    if (format != FORMAT)
        return fv_fail(err, FV_ERR_FORMAT, "%s: %s; `fovea calibrate` makes one", path,
                       format == 0 ? "it is not a calibration"
                                   : "this calibration is from a newer Fovea");
    FV_TRY(fv_yaml_mapping(root, keys, err));
    fv_gaze read = {0};
    FV_TRY(fv_yaml_flag(fv_yaml_get(root, "learned"), &read.learned, err));
    FV_TRY(read_focal(fv_yaml_get(root, "reported_focal"), &read.reported_focal, err));
    FV_TRY(read_limits(fv_yaml_get(root, "pan"), &read.head_min.pan, &read.head_max.pan, err));
    FV_TRY(read_limits(fv_yaml_get(root, "tilt"), &read.head_min.tilt, &read.head_max.tilt, err));
    FV_TRY(read_pair(fv_yaml_get(root, "gains"), least_gain, most_gain, &read.pan_gain,
                     &read.tilt_gain, err));
    FV_TRY(fv_yaml_mapping(fv_yaml_get(root, "neck"), neck_keys, err));
    FV_TRY(read_pose(fv_yaml_get(root, "neck"), &read.neck, err));
    FV_TRY(read_camera(fv_yaml_get(root, "main"), &read.main, err));
    FV_TRY(read_camera(fv_yaml_get(root, "fovea"), &read.fovea, err));
    FV_TRY(read_steps(fv_yaml_get(root, "steps"), &read, err));
    *gaze = read;
    return FV_OK;
}
