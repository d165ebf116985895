/* Saccades before and after calibration, and stereo, against the simulator's truth.
 *
 *     build/bench-gaze flat/world.yaml...
 *
 * In each world the head and the zoom camera are both put 3 degrees and 2 cm off, in directions
 * that differ from world to world. The depth camera is hidden, so calibration goes by stereo. */
#include "base/alloc.h"
#include "sim/gaze_truth.h"

#include <fovea/stereo.h>

#include <stdio.h>

static fv_misfit random_misfit(fv_random *random) {
    const float angle = 3 * (float)FV_DEGREE, distance = 0.02f;
    float heading = fv_random_uniform(random, -FV_PI, FV_PI);
    fv_point3 shift;
    shift.x = fv_random_normal(random);
    shift.y = fv_random_normal(random);
    shift.z = fv_random_normal(random);
    return (fv_misfit){fv_scale3(fv_unit3(shift), distance), angle * cosf(heading),
                       angle * sinf(heading)};
}

/* Of the pixels that the depth camera reads: how many stereo reads, and of those, how many are more
 * than a tenth off. */
static fv_status print_stereo(const fv_robot *robot, fv_error *err) {
    const float tolerance = 0.1f;
    fv_shot left, right, truth;
    FV_TRY(robot->capture(robot->self, FV_CAMERA_MAIN, 1, &left, err));
    FV_TRY(robot->capture(robot->self, FV_CAMERA_RIGHT, 1, &right, err));
    FV_TRY(robot->capture(robot->self, FV_CAMERA_DEPTH, 1, &truth, err));
    size_t count = (size_t)left.width * (size_t)left.height;
    FV_OWNED float *depth = fv_alloc(count, sizeof *depth);
    if (!depth) return fv_out_of_memory(err);
    fv_stereo_options options = fv_stereo_defaults();
    FV_TRY(fv_stereo_depth(&left, &right, &options, depth, err));
    double known = 0, read = 0, wrong = 0;
    for (size_t i = 0; i < count; i++) {
        if (truth.depth[i] <= 0) continue;
        known++;
        read += depth[i] > 0;
        wrong += depth[i] > 0 && fabsf(depth[i] / truth.depth[i] - 1) > tolerance;
    }
    printf(" %.0f%%, %.1f%% |", 100 * read / known, 100 * wrong / read);
    return FV_OK;
}

static fv_status measure(fv_sim *sim, fv_random *random, fv_error *err) {
    sim->world.robot.head_error = random_misfit(random);
    sim->world.robot.zoom_error = random_misfit(random);
    fv_robot robot = *fv_sim_robot(sim);
    FV_TRY(print_stereo(&robot, err));
    robot.body.has_camera[FV_CAMERA_DEPTH] = false;
    fv_gaze nominal, learned;
    fv_gaze_report report;
    FV_TRY(fv_gaze_nominal(&robot, &nominal, err));
    FV_TRY(fv_gaze_calibrate(&robot, &(fv_gaze_options){0}, &learned, &report, err));
    test_gaze_errors before = test_judge_gaze(sim, &nominal, FV_CAMERA_ZOOM);
    test_gaze_errors after = test_judge_gaze(sim, &learned, FV_CAMERA_ZOOM);
    printf(" %.2f, %.2f | %.2f, %.2f | %.2f | %.2f | %.2f%% | %.0f |\n", before.median,
           before.worst, after.median, after.worst, before.worst_toward, after.worst_toward,
           100 * after.worst_scale, report.time);
    return FV_OK;
}

int main(int argc, char **argv) {
    puts("Misses are in degrees: the median and the worst, or the worst alone.\n\n"
         "| world | stereo reads, wrong | saccade, believed | learned | to a point, believed | "
         "learned | worst scale | robot s |\n|---|---|---|---|---|---|---|---|");
    for (int i = 1; i < argc; i++) {
        fv_sim *sim = NULL;
        fv_error err;
        fv_random random = fv_random_seeded(0, (uint64_t)i);
        printf("| %s |", argv[i]);
        fv_status status = fv_sim_open(argv[i], 0, &sim, &err);
        if (status == FV_OK) status = measure(sim, &random, &err);
        fv_sim_close(sim);
        if (status != FV_OK) {
            fprintf(stderr, "%s\n", err.message);
            return 1;
        }
    }
    return 0;
}
