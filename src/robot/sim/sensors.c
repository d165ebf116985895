/* The simulated laser and cameras. */
#include "robot/sim/simulation.h"

#include "base/alloc.h"

static const float depth_noise = 0.002f, floor_camera_tilt = -40 * FV_PI / 180;
static const float zoom_camera_rise = 0.07f;

fv_scan fv_sim_scan(fv_sim *sim) {
    const fv_robot_plan *plan = &sim->world.robot;
    const fv_stage *stage = &sim->scene.stage;
    size_t count = (size_t)plan->laser_beams;
    fv_scan scan = {.time = sim->truth.time,
                    .ranges = sim->ranges,
                    .count = count,
                    .angle_min = (float)(-plan->laser_view / 2),
                    .angle_step = (float)(plan->laser_view / (double)count),
                    .range_min = (float)plan->laser_min_range,
                    .range_max = (float)plan->laser_range};
    fv_pose3 laser = fv_pose3_lifted(sim->truth.pose, (float)plan->laser_height);
    for (size_t i = 0; i < count; i++) {
        float angle = (float)sim->truth.pose.yaw + scan.angle_min + (float)i * scan.angle_step;
        sim->beams[i] = (fv_ray){laser.origin, {cosf(angle), sinf(angle), 0}, scan.range_max};
    }
    stage->rays->trace(stage->tracer, sim->beams, count, sim->returns);
    for (size_t i = 0; i < count; i++) {
        float range = sim->returns[i].distance +
                      (float)plan->laser_noise * fv_random_normal(&sim->laser_noise);
        sim->ranges[i] = range > scan.range_max   ? INFINITY
                         : range < scan.range_min ? -INFINITY
                                                  : range;
    }
    return scan;
}

static fv_pose3 misfitted(fv_pose3 pose, fv_misfit misfit) {
    return fv_pose3_compose(pose, fv_pose3_aimed(misfit.shift, misfit.pan, misfit.tilt));
}

/* The floor camera lies on its side at the back of the robot's top. From there its longer angle
 * takes in both the floor at the front rim and a table top two metres off. */
static fv_pose3 floor_camera_mount(const fv_robot_plan *plan) {
    fv_point3 place = {(float)(-0.8 * plan->radius), 0, (float)plan->height};
    return fv_pose3_optical(fv_pose3_aimed(place, 0, floor_camera_tilt));
}

/* A camera's optical frame in the base frame, for a head and a zoom camera that are so far off. */
static fv_pose3 camera_mount(const fv_sim *sim, fv_camera camera, fv_misfit head_error,
                             fv_misfit zoom_error) {
    const fv_robot_plan *plan = &sim->world.robot;
    if (camera == FV_CAMERA_FLOOR) return floor_camera_mount(plan);
    fv_pose3 neck = misfitted(fv_pose3_lifted((fv_pose2){0}, fv_eye_height(plan)), head_error);
    fv_pose3 head =
        fv_pose3_compose(neck, fv_pose3_aimed((fv_point3){0}, sim->head.pan, sim->head.tilt));
    if (camera == FV_CAMERA_ZOOM) {
        head.origin = fv_advance3(head.origin, head.z, zoom_camera_rise);
        head = misfitted(head, zoom_error);
    } else if (plan->rig == FV_RIG_FOVEAL) {
        float side = camera == FV_CAMERA_RIGHT ? -0.5f : 0.5f;
        head.origin = fv_advance3(head.origin, head.y, side * (float)plan->baseline);
    }
    return fv_pose3_optical(head);
}

fv_pose3 fv_sim_true_mount(const fv_sim *sim, fv_camera camera) {
    return camera_mount(sim, camera, sim->world.robot.head_error, sim->world.robot.zoom_error);
}

static fv_shot camera_lens(const fv_sim *sim, fv_camera camera, int shrink) {
    const fv_robot_plan *plan = &sim->world.robot;
    int longer = FV_MAX((int)plan->camera_width / shrink, 4), shorter = longer * 3 / 4;
    if (camera == FV_CAMERA_FLOOR) return fv_lens(shorter, longer, (float)plan->camera_view, 1);
    return fv_lens(longer, shorter, (float)plan->camera_view,
                   camera == FV_CAMERA_ZOOM ? sim->head.zoom : 1);
}

fv_shot fv_sim_camera(const fv_sim *sim, fv_camera camera, int shrink) {
    fv_shot shot = camera_lens(sim, camera, shrink);
    shot.mount = camera_mount(sim, camera, (fv_misfit){0}, (fv_misfit){0});
    shot.time = sim->truth.time;
    shot.odometry = sim->odometry;
    return shot;
}

fv_status fv_sim_capture(void *self, fv_camera camera, int shrink, fv_shot *shot, fv_error *err) {
    fv_sim *sim = self;
    const fv_robot_plan *plan = &sim->world.robot;
    if ((unsigned)camera >= FV_CAMERA_COUNT || !sim->robot.body.has_camera[camera])
        return fv_fail(err, FV_ERR_UNSUPPORTED, "this robot has no camera %d", camera);
    if (shrink < 1) return fv_fail(err, FV_ERR_ARGUMENT, "shrink is %d; it starts at 1", shrink);

    *shot = fv_sim_camera(sim, camera, shrink);
    size_t bytes = (size_t)shot->width * (size_t)shot->height * sizeof(float);
    if (!FV_RESERVE(sim->films[camera].bytes, sim->films[camera].capacity, bytes))
        return fv_out_of_memory(err);
    void *film = sim->films[camera].bytes;

    fv_random random = fv_random_seeded(sim->seed, sim->cycles * FV_CAMERA_COUNT + camera);
    fv_pose3 true_mount = fv_sim_true_mount(sim, camera);
    fv_view view = {shot, fv_pose3_compose(fv_pose3_lifted(sim->truth.pose, 0), true_mount),
                    (float)plan->camera_noise, fv_random_bits(&random)};
    if (camera == FV_CAMERA_DEPTH || camera == FV_CAMERA_FLOOR) {
        view.noise = depth_noise;
        fv_render_depth(&sim->scene.stage, &view, film);
        shot->depth = film;
        return FV_OK;
    }
    shot->colour = (fv_image){film, shot->width, shot->height, 3, 3 * (size_t)shot->width};
    return fv_render_colour(&sim->scene.stage, &view, &shot->colour, err);
}
