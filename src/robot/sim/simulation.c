/* The simulator behind the robot interface. */
#include "robot/sim/simulation.h"

#include "base/alloc.h"
#include "mapping/pose.h"

static fv_status sense(void *self, fv_robot_state *state, fv_error *err) {
    fv_sim *sim = self;
    sim->truth.time = (double)++sim->cycles * sim->cycle;
    fv_sim_move_robot(sim);
    FV_TRY(fv_sim_move_walkers(sim, err));
    *state = (fv_robot_state){.time = sim->truth.time,
                              .scan = fv_sim_scan(sim),
                              .odometry = sim->odometry,
                              .velocity = sim->velocity,
                              .head = sim->head,
                              .head_moving = fv_sim_head_is_moving(sim),
                              .bumper = sim->touching,
                              .contact_bearing = (float)sim->contact_bearing};
    state->cliff = fv_sim_senses_cliff(sim, &state->contact_bearing);
    return FV_OK;
}

static fv_status drive(void *self, fv_velocity velocity, fv_error *err) {
    fv_sim *sim = self;
    fv_velocity most = sim->robot.body.max_speed;
    sim->command = (fv_velocity){0};
    if (isnan(velocity.forward) || isnan(velocity.turn))
        return fv_fail(err, FV_ERR_ARGUMENT, "a velocity is not a number, so the base has stopped");
    sim->command = (fv_velocity){FV_CLAMP(velocity.forward, -most.forward, most.forward),
                                 FV_CLAMP(velocity.turn, -most.turn, most.turn)};
    return FV_OK;
}

static fv_status aim(void *self, fv_head target, fv_error *err) {
    fv_sim *sim = self;
    fv_head low = sim->robot.body.head_min, high = sim->robot.body.head_max;
    if (!sim->robot.body.has_head)
        return fv_fail(err, FV_ERR_UNSUPPORTED, "this robot's camera is fixed; turn the base");
    if (isnan(target.pan) || isnan(target.tilt) || isnan(target.zoom))
        return fv_fail(err, FV_ERR_ARGUMENT, "the head's target is not a number");
    sim->head_target = (fv_head){FV_CLAMP(target.pan, low.pan, high.pan),
                                 FV_CLAMP(target.tilt, low.tilt, high.tilt),
                                 FV_CLAMP(target.zoom, low.zoom, high.zoom)};
    return FV_OK;
}

static fv_robot_body describe(const fv_robot_plan *plan, fv_head rest) {
    const float degree = (float)FV_DEGREE;
    bool foveal = plan->rig == FV_RIG_FOVEAL;
    return (fv_robot_body){
        .radius = (float)plan->radius,
        .height = (float)plan->height,
        .step_height = FV_STEP_HEIGHT,
        .max_speed = {(float)plan->speed, (float)plan->turn_speed},
        .max_acceleration = {(float)plan->acceleration, (float)plan->turn_acceleration},
        .has_camera = {[FV_CAMERA_MAIN] = true,
                       [FV_CAMERA_RIGHT] = foveal,
                       [FV_CAMERA_ZOOM] = foveal,
                       [FV_CAMERA_DEPTH] = foveal,
                       [FV_CAMERA_FLOOR] = plan->floor_camera},
        .has_head = foveal,
        .head_min = foveal ? (fv_head){-160 * degree, -60 * degree, 1} : rest,
        .head_max = foveal ? (fv_head){160 * degree, 45 * degree, (float)plan->max_zoom} : rest};
}

static fv_status check_starts(const fv_sim *sim, fv_error *err) {
    const fv_world *world = &sim->world;
    fv_point2 start = fv_pose2_position(world->robot.start);
    if (!fv_scene_has_room(&sim->scene, start, world->robot.radius))
        return fv_fail(err, FV_ERR_FORMAT,
                       "%s:%zu: the robot does not fit at [%g, %g]; put it on free floor, %g m "
                       "from anything",
                       world->path, world->robot.line, start.x, start.y, world->robot.radius);
    for (size_t i = 0; i < world->walker_count; i++) {
        const fv_walker_plan *walker = &world->walkers[i];
        if (!fv_scene_has_room(&sim->scene, walker->start, FV_PERSON_RADIUS) ||
            fv_point2_distance(walker->start, start) < FV_PERSON_RADIUS + world->robot.radius)
            return fv_fail(err, FV_ERR_FORMAT,
                           "%s:%zu: this walker does not fit at [%g, %g]; put it on free floor, "
                           "%g m from anything",
                           world->path, walker->line, walker->start.x, walker->start.y,
                           FV_PERSON_RADIUS);
    }
    return FV_OK;
}

static fv_status start(fv_sim *sim, const char *path, uint64_t seed, fv_error *err) {
    FV_TRY(fv_world_read(path, &sim->world, err));
    FV_TRY(fv_scene_create(&sim->world, false, &sim->scene, err));
    FV_TRY(check_starts(sim, err));
    sim->world.path = NULL;

    const fv_robot_plan *plan = &sim->world.robot;
    sim->cycle = 1 / plan->laser_rate;
    size_t beams = (size_t)plan->laser_beams;
    sim->beams = fv_alloc(beams, sizeof *sim->beams);
    sim->returns = fv_alloc(beams, sizeof *sim->returns);
    sim->ranges = fv_alloc(beams, sizeof *sim->ranges);
    if (!sim->beams || !sim->returns || !sim->ranges) return fv_out_of_memory(err);

    fv_random random = fv_random_seeded(seed, sim->world.seed);
    sim->seed = fv_random_bits(&random);
    sim->wheel_noise = (fv_random){fv_random_bits(&random)};
    sim->laser_noise = (fv_random){fv_random_bits(&random)};
    sim->whims = (fv_random){fv_random_bits(&random)};
    sim->distance_gain = 1 + plan->odometry_error / 2 * fv_random_normal(&random);
    sim->turn_gain = 1 + plan->odometry_error / 2 * fv_random_normal(&random);

    sim->odometry = sim->truth.pose = plan->start;
    sim->head_target = sim->head = (fv_head){.tilt = (float)plan->camera_tilt, .zoom = 1};
    for (size_t i = 0; i < sim->world.walker_count; i++)
        sim->walkers[i].position = sim->world.walkers[i].start;
    sim->robot = (fv_robot){.self = sim,
                            .body = describe(plan, sim->head),
                            .sense = sense,
                            .drive = drive,
                            .aim = aim,
                            .capture = fv_sim_capture,
                            .lockstep = true};
    return FV_OK;
}

fv_status fv_sim_open(const char *world_path, uint64_t seed, fv_sim **sim, fv_error *err) {
    fv_sim *made = fv_alloc_zero(1, sizeof *made);
    if (!made) return fv_out_of_memory(err);
    fv_status status = start(made, world_path, seed, err);
    if (status == FV_OK)
        *sim = made;
    else
        fv_sim_close(made);
    return status;
}

void fv_sim_close(fv_sim *sim) {
    if (!sim) return;
    for (int i = 0; i < FV_CAMERA_COUNT; i++) fv_free(sim->films[i].bytes);
    fv_free(sim->beams);
    fv_free(sim->returns);
    fv_free(sim->ranges);
    fv_scene_free(&sim->scene);
    fv_world_free(&sim->world);
    fv_free(sim);
}

const char *fv_sim_warning(const fv_sim *sim) {
    return sim->world.warning.message;
}

const fv_robot *fv_sim_robot(const fv_sim *sim) {
    return &sim->robot;
}

fv_truth fv_sim_truth(const fv_sim *sim) {
    return sim->truth;
}

fv_status fv_sim_mapped_share(const fv_sim *sim, const fv_grid *map, double tolerance,
                              double *share, fv_error *err) {
    return fv_scene_mapped_share(&sim->scene, map, tolerance, share, err);
}
