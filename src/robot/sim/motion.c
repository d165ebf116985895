/* How the simulated base and head move, and what the wheels make of it. */
#include "robot/sim/simulation.h"

#include "mapping/pose.h"

enum { SUBSTEPS = 5 };

/* The bumper lets go, and a new collision can count, only this far from what was hit. */
static const double bumper_travel = 0.005;

static float approach(float value, float target, double step) {
    return value + FV_CLAMP(target - value, (float)-step, (float)step);
}

static fv_pose2 arc(double distance, double turn) {
    return (fv_pose2){distance * cos(turn / 2), distance * sin(turn / 2), turn};
}

/* From the robot's rim to the nearest solid or person, as far as a little past the bumper. */
static double gap_at(const fv_sim *sim, fv_pose2 pose, fv_point2 *nearest) {
    fv_point2 centre = fv_pose2_position(pose);
    double radius = sim->world.robot.radius;
    double distance =
        fv_outline_distance(&sim->scene.outline, centre, radius + 2 * bumper_travel, nearest);
    for (size_t i = 0; i < sim->world.walker_count; i++) {
        double to_person = fv_point2_distance(centre, sim->walkers[i].position) - FV_PERSON_RADIUS;
        if (to_person >= distance) continue;
        distance = to_person;
        *nearest = sim->walkers[i].position;
    }
    return distance - radius;
}

/* A share e of error is a steady one of about e / 2, drawn once, and a random walk that reaches
 * e after one metre or one radian. Driving straight bends the heading as well. */
static void count_wheels(fv_sim *sim, double distance, double turn) {
    double error = sim->world.robot.odometry_error;
    double slip = error * sqrt(fabs(distance)) * fv_random_normal(&sim->wheel_noise);
    double skid = error * sqrt(fabs(turn) + fabs(distance)) * fv_random_normal(&sim->wheel_noise);
    sim->odometry = fv_pose2_compose(
        sim->odometry, arc(distance * sim->distance_gain + slip, turn * sim->turn_gain + skid));
}

static void touch(fv_sim *sim, fv_point2 place) {
    fv_point2 local = fv_pose2_to_local(sim->truth.pose, place);
    sim->truth.collisions += !sim->touching;
    sim->touching = true;
    sim->contact_bearing = atan2(local.y, local.x);
    sim->velocity.forward = 0;
}

static void roll(fv_sim *sim, double seconds) {
    const fv_robot_plan *plan = &sim->world.robot;
    fv_velocity *velocity = &sim->velocity;
    velocity->forward =
        approach(velocity->forward, sim->command.forward, plan->acceleration * seconds);
    velocity->turn = approach(velocity->turn, sim->command.turn, plan->turn_acceleration * seconds);
    double distance = velocity->forward * seconds, turn = velocity->turn * seconds;
    fv_point2 nearest = {0};
    double gap = gap_at(sim, fv_pose2_compose(sim->truth.pose, arc(distance, turn)), &nearest);
    if (gap < 0) {
        touch(sim, nearest);
        distance = 0;
    } else if (gap > bumper_travel) {
        sim->touching = false;
    }
    sim->truth.pose = fv_pose2_compose(sim->truth.pose, arc(distance, turn));
    sim->truth.distance += fabs(distance);
    count_wheels(sim, distance, turn);

    /* The wheels stand well inside the rim. */
    if (fv_world_drop_distance(&sim->world, fv_pose2_position(sim->truth.pose)) <
        plan->radius / 3) {
        sim->fallen = true;
        sim->truth.collisions++;
        *velocity = (fv_velocity){0};
    }
}

void fv_sim_move_robot(fv_sim *sim) {
    const double zoom_speed = 1.2; /* In e-folds a second: from 1 to 6 takes 1.5 s. */
    for (int i = 0; i < SUBSTEPS && !sim->fallen; i++) roll(sim, sim->cycle / SUBSTEPS);

    fv_head *head = &sim->head, target = sim->head_target;
    float sweep = (float)(sim->world.robot.head_speed * sim->cycle);
    float growth = (float)exp(zoom_speed * sim->cycle);
    head->pan = FV_CLAMP(target.pan, head->pan - sweep, head->pan + sweep);
    head->tilt = FV_CLAMP(target.tilt, head->tilt - sweep, head->tilt + sweep);
    head->zoom = FV_CLAMP(target.zoom, head->zoom / growth, head->zoom * growth);
}

bool fv_sim_head_is_moving(const fv_sim *sim) {
    return sim->head.pan != sim->head_target.pan || sim->head.tilt != sim->head_target.tilt ||
           sim->head.zoom != sim->head_target.zoom;
}

bool fv_sim_senses_cliff(const fv_sim *sim, float *bearing) {
    static const float sensors[] = {0, 0.55f, -0.55f, 1.1f, -1.1f};
    double radius = sim->world.robot.radius;
    for (size_t i = 0; i < FV_COUNT(sensors); i++) {
        fv_point2 local = {radius * cosf(sensors[i]), radius * sinf(sensors[i])};
        if (fv_world_drop_distance(&sim->world, fv_pose2_to_world(sim->truth.pose, local)) > 0)
            continue;
        *bearing = sensors[i];
        return true;
    }
    return false;
}
