/* A gaze, judged by where the simulator's cameras really are. */
#pragma once

#include "base/quantile.h"
#include "base/random.h"
#include "robot/sim/simulation.h"
#include "robot/sim/stage.h"
#include "robot/space.h"

#include <fovea/gaze.h>

typedef struct {
    float median, worst; /**< Degrees between a target and the fovea's axis, after one saccade. */
    float worst_toward;  /**< The same, for a target that is given in the base frame. */
    float worst_scale;   /**< The error of a zoom step's scale, as a share. */
} test_gaze_errors;

static inline fv_pose3 test_true_mount(fv_sim *sim, fv_camera camera, fv_head head) {
    fv_head own = sim->head;
    sim->head = head;
    fv_pose3 mount = fv_sim_true_mount(sim, camera);
    sim->head = own;
    return mount;
}

static inline float test_miss(fv_sim *sim, fv_camera fovea, fv_head aim, fv_point3 target) {
    fv_pose3 mount = test_true_mount(sim, fovea, aim);
    fv_point3 seen = fv_pose3_to_local(&mount, target);
    return atan2f(hypotf(seen.x, seen.y), seen.z) / (float)FV_DEGREE;
}

/** Over targets anywhere in the picture, from 0.5 to 8 m off, and from any pose that leaves the
 *  head room to reach them. */
static inline test_gaze_errors test_judge_gaze(fv_sim *sim, const fv_gaze *gaze, fv_camera fovea) {
    enum { TARGETS = 2000 };
    const float nearest = 0.5f, farthest = 8, pan_room = 1, tilt_room = 0.6f;
    fv_shot lens =
        fv_lens(gaze->main.width, gaze->main.height, (float)sim->world.robot.camera_view, 1);
    fv_head low = sim->robot.body.head_min, high = sim->robot.body.head_max;
    fv_random random = fv_random_seeded(1, 0);
    test_gaze_errors errors = {0};
    float misses[TARGETS];
    for (int i = 0; i < TARGETS; i++) {
        fv_head head = {.pan = fv_random_uniform(&random, low.pan + pan_room, high.pan - pan_room)};
        head.tilt = fv_random_uniform(&random, low.tilt + tilt_room, high.tilt - tilt_room);
        float x = fv_random_uniform(&random, 0, (float)lens.width);
        float y = fv_random_uniform(&random, 0, (float)lens.height);
        float depth = 1 / fv_random_uniform(&random, 1 / farthest, 1 / nearest);
        fv_pose3 main = test_true_mount(sim, FV_CAMERA_MAIN, head);
        fv_point3 target = fv_pose3_to_world(&main, fv_scale3(fv_shot_ray(&lens, x, y), depth));
        misses[i] = test_miss(sim, fovea, fv_gaze_saccade(gaze, head, x, y, depth), target);
        errors.worst_toward =
            fmaxf(errors.worst_toward, test_miss(sim, fovea, fv_gaze_toward(gaze, target), target));
    }
    errors.median = fv_quantile(misses, TARGETS, 0.5f);
    errors.worst = fv_quantile(misses, TARGETS, 1);
    for (size_t i = 0; i < gaze->step_count; i++)
        errors.worst_scale =
            fmaxf(errors.worst_scale, fabsf(gaze->steps[i].scale / gaze->steps[i].zoom - 1));
    return errors;
}
