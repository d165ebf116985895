#include "robot/sim/world.h"

#include "base/alloc.h"
#include "mapping/pose.h"

#include <string.h>
#include <strings.h>

const char *const fv_form_names[] = {"box",  "table", "shelf", "drop", "can",  "bottle",
                                     "ball", "cup",   "bowl",  "shoe", "mesh", NULL};
const char *const fv_rig_names[] = {"foveal", "fixed", NULL};

fv_world fv_world_empty(void) {
    return (fv_world){.wall_height = 2.5,
                      .robot = {.radius = 0.22,
                                .height = 1.1,
                                .speed = 0.3,
                                .turn_speed = 60 * FV_DEGREE,
                                .acceleration = 0.8,
                                .turn_acceleration = 180 * FV_DEGREE,
                                .odometry_error = 0.05,
                                .laser_height = 0.2,
                                .laser_range = 12,
                                .laser_min_range = 0.12,
                                .laser_noise = 0.02,
                                .laser_beams = 360,
                                .laser_rate = 10,
                                .laser_view = 360 * FV_DEGREE,
                                .camera_width = 640,
                                .camera_view = 60 * FV_DEGREE,
                                .camera_noise = 2,
                                .camera_tilt = -15 * FV_DEGREE,
                                .baseline = 0.12,
                                .head_speed = 90 * FV_DEGREE,
                                .max_zoom = 6,
                                .floor_camera = true}};
}

void fv_world_remove(fv_world *world, size_t index) {
    fv_thing *thing = &world->things[index];
    fv_free(thing->name);
    fv_free(thing->mesh);
    memmove(thing, thing + 1, (--world->thing_count - index) * sizeof *thing);
}

void fv_world_free(fv_world *world) {
    while (world->thing_count) fv_world_remove(world, world->thing_count - 1);
    fv_free(world->things);
    fv_grid_free(&world->plan);
    *world = (fv_world){0};
}

fv_status fv_world_add(fv_world *world, fv_thing thing, fv_error *err) {
    if (!FV_RESERVE(world->things, world->thing_capacity, world->thing_count + 1))
        return fv_out_of_memory(err);
    if (thing.shape == FV_FORM_DROP) {
        if (world->drop_count == FV_MAX_DROPS)
            return fv_fail(err, FV_ERR_LIMIT, "a world holds at most %d drops", FV_MAX_DROPS);
        world->drops[world->drop_count++] = world->thing_count;
    }
    fv_thing *copy = &world->things[world->thing_count++];
    *copy = thing;
    copy->name = thing.name ? fv_duplicate_text(thing.name) : NULL;
    copy->mesh = thing.mesh ? fv_duplicate_text(thing.mesh) : NULL;
    if ((thing.name && !copy->name) || (thing.mesh && !copy->mesh)) return fv_out_of_memory(err);
    return FV_OK;
}

double fv_thing_distance(const fv_thing *thing, fv_point2 point) {
    fv_point2 local = fv_pose2_to_local(thing->pose, point);
    return hypot(fmax(fabs(local.x) - thing->size.x / 2, 0),
                 fmax(fabs(local.y) - thing->size.y / 2, 0));
}

double fv_world_drop_distance(const fv_world *world, fv_point2 point) {
    double nearest = INFINITY;
    for (size_t i = 0; i < world->drop_count; i++)
        nearest = fmin(nearest, fv_thing_distance(&world->things[world->drops[i]], point));
    return nearest;
}

bool fv_mesh_is_z_up(const char *path) {
    const char *ending = strrchr(path, '.');
    return ending && (strcasecmp(ending, ".stl") == 0 || strcasecmp(ending, ".ply") == 0);
}
