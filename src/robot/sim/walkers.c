/* People who stroll about. They cut across the robot's path and stand in doorways, and leave it to
 * the robot to stop; but they do not walk into it. */
#include "robot/sim/simulation.h"

#include "mapping/pose.h"

enum { HEADINGS_TRIED = 6 };
static const double wall_gap = 0.03, robot_gap = 0.2, longest_way = 8, longest_pause = 2;

static fv_point2 ahead(fv_point2 from, double heading, double distance) {
    return (fv_point2){from.x + distance * cos(heading), from.y + distance * sin(heading)};
}

static bool closes_in(fv_point2 from, fv_point2 to, fv_point2 other, double least) {
    double distance = fv_point2_distance(to, other);
    return distance < least && distance < fv_point2_distance(from, other);
}

static bool may_step(const fv_sim *sim, const fv_walker *walker, fv_point2 from, fv_point2 to) {
    double room = FV_PERSON_RADIUS + wall_gap;
    if (fv_scene_room(&sim->scene, to, room) < fv_scene_room(&sim->scene, from, room)) return false;
    for (size_t i = 0; i < sim->world.walker_count; i++)
        if (&sim->walkers[i] != walker &&
            closes_in(from, to, sim->walkers[i].position, room + FV_PERSON_RADIUS))
            return false;
    return !closes_in(from, to, fv_pose2_position(sim->truth.pose),
                      FV_PERSON_RADIUS + sim->world.robot.radius + robot_gap);
}

/* The longest of a few straight ways, which often leads through a door. */
static void choose_way(fv_sim *sim, fv_walker *walker) {
    const double pace = 0.1;
    walker->way_left = 0;
    for (int i = 0; i < HEADINGS_TRIED; i++) {
        double heading = fv_random_uniform(&sim->whims, -FV_PI, FV_PI), way = 0;
        while (way < longest_way && may_step(sim, walker, ahead(walker->position, heading, way),
                                             ahead(walker->position, heading, way + pace)))
            way += pace;
        if (way <= walker->way_left) continue;
        walker->heading = heading;
        walker->way_left = way;
    }
    walker->way_left *= fv_random_uniform(&sim->whims, 0.6f, 1);
    walker->pause = fv_random_uniform(&sim->whims, 0, (float)longest_pause);
}

static void walk(fv_sim *sim, fv_walker *walker, double speed) {
    double stride = speed * sim->cycle;
    fv_point2 next = ahead(walker->position, walker->heading, stride);
    if (walker->pause > 0) {
        walker->pause -= sim->cycle;
    } else if (walker->way_left > 0 && may_step(sim, walker, walker->position, next)) {
        walker->position = next;
        walker->way_left -= stride;
    } else {
        choose_way(sim, walker);
    }
}

fv_status fv_sim_place_walkers(fv_sim *sim, fv_error *err) {
    if (sim->world.walker_count == 0) return FV_OK;
    fv_stage *stage = &sim->scene.stage;
    fv_point3 *people = stage->solid.points + sim->scene.still_points;
    for (size_t i = 0; i < sim->world.walker_count; i++) {
        const fv_walker *walker = &sim->walkers[i];
        /* A person's first point is on the floor, in the middle. */
        fv_point3 *points = people + i * sim->scene.person_points;
        fv_point3 place = {(float)walker->position.x, (float)walker->position.y, 0};
        fv_point3 step = fv_subtract3(place, points[0]);
        for (size_t k = 0; k < sim->scene.person_points; k++) points[k] = fv_add3(points[k], step);
    }
    return stage->rays->move(stage->tracer, people, err);
}

fv_status fv_sim_move_walkers(fv_sim *sim, fv_error *err) {
    for (size_t i = 0; i < sim->world.walker_count; i++)
        walk(sim, &sim->walkers[i], sim->world.walkers[i].speed);
    return fv_sim_place_walkers(sim, err);
}
