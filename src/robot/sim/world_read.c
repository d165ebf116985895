#include "robot/sim/world.h"

#include "base/alloc.h"
#include "base/maths.h"

#include "io/yaml/yaml.h"
#include "mapping/grid.h"
#include "robot/space.h"

#include <fovea/map_file.h>

#include <stdio.h>
#include <string.h>
#include <strings.h>

static const double farthest = 5000, room_resolution = 0.05, whole_turn = 360;

static fv_status read_choice(fv_yaml_node node, const char *const *choices, int *choice,
                             fv_error *err) {
    const char *text = NULL;
    FV_TRY(fv_yaml_text(node, &text, err));
    if (!text) return FV_OK;
    char known[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *choice = i;
            return FV_OK;
        }
        size_t used = strlen(known);
        snprintf(known + used, sizeof known - used, "%s%s", i ? ", " : "", choices[i]);
    }
    return fv_yaml_fail(node, err, "`%s` is \"%s\", but must be one of: %s", node.name, text,
                        known);
}

static fv_status read_point3(fv_yaml_node node, double low, double high, fv_point3 *point,
                             fv_error *err) {
    double values[] = {point->x, point->y, point->z};
    FV_TRY(fv_yaml_numbers(node, 3, low, high, values, err));
    *point = (fv_point3){(float)values[0], (float)values[1], (float)values[2]};
    return FV_OK;
}

/* The keys `at` and `turn`. */
static fv_status read_pose(fv_yaml_node node, fv_pose2 *pose, fv_error *err) {
    double at[2], turn = 0;
    FV_TRY(fv_yaml_numbers(fv_yaml_get(node, "at"), 2, -farthest, farthest, at, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "turn"), -whole_turn, whole_turn, &turn, err));
    *pose = (fv_pose2){at[0], at[1], turn * FV_DEGREE};
    return FV_OK;
}

static fv_status read_misfit(fv_yaml_node node, fv_misfit *misfit, fv_error *err) {
    if (!fv_yaml_exists(node)) return FV_OK;
    static const char *const keys[] = {"shift", "pan", "tilt", NULL};
    double pan = 0, tilt = 0;
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(read_point3(fv_yaml_optional(node, "shift"), -0.2, 0.2, &misfit->shift, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "pan"), -30, 30, &pan, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "tilt"), -30, 30, &tilt, err));
    misfit->pan = (float)(pan * FV_DEGREE);
    misfit->tilt = (float)(tilt * FV_DEGREE);
    return FV_OK;
}

static fv_status read_robot(fv_yaml_node node, fv_robot_plan *robot, fv_error *err) {
    const struct {
        const char *key;
        double *value, low, high, unit;
    } numbers[] = {{"radius", &robot->radius, 0.05, 0.6, 1},
                   {"height", &robot->height, 0.3, 1.9, 1},
                   {"speed", &robot->speed, 0.01, 1.5, 1},
                   {"turn_speed", &robot->turn_speed, 5, 360, FV_DEGREE},
                   {"acceleration", &robot->acceleration, 0.1, 10, 1},
                   {"turn_acceleration", &robot->turn_acceleration, 10, 3600, FV_DEGREE},
                   {"odometry_error", &robot->odometry_error, 0, 0.5, 1},
                   {"laser_height", &robot->laser_height, 0.03, 1.9, 1},
                   {"laser_range", &robot->laser_range, 1, 100, 1},
                   {"laser_min_range", &robot->laser_min_range, 0, 0.9, 1},
                   {"laser_noise", &robot->laser_noise, 0, 0.2, 1},
                   {"laser_beams", &robot->laser_beams, 30, 4096, 1},
                   {"laser_rate", &robot->laser_rate, 2, 50, 1},
                   {"laser_view", &robot->laser_view, 90, 360, FV_DEGREE},
                   {"camera_width", &robot->camera_width, 64, 4096, 1},
                   {"camera_view", &robot->camera_view, 20, 120, FV_DEGREE},
                   {"camera_noise", &robot->camera_noise, 0, 50, 1},
                   {"camera_tilt", &robot->camera_tilt, -60, 45, FV_DEGREE},
                   {"baseline", &robot->baseline, 0.02, 0.4, 1},
                   {"head_speed", &robot->head_speed, 5, 1000, FV_DEGREE},
                   {"max_zoom", &robot->max_zoom, 1, 30, 1}};
    enum { OTHER_KEYS = 6 };
    const char *keys[OTHER_KEYS + FV_COUNT(numbers) + 1] = {
        "at", "turn", "rig", "floor_camera", "head_error", "zoom_error"};
    for (size_t i = 0; i < FV_COUNT(numbers); i++) keys[OTHER_KEYS + i] = numbers[i].key;
    FV_TRY(fv_yaml_mapping(node, keys, err));

    for (size_t i = 0; i < FV_COUNT(numbers); i++) {
        fv_yaml_node number = fv_yaml_optional(node, numbers[i].key);
        FV_TRY(fv_yaml_number(number, numbers[i].low, numbers[i].high, numbers[i].value, err));
        if (fv_yaml_exists(number)) *numbers[i].value *= numbers[i].unit;
    }
    int rig = FV_RIG_FOVEAL;
    FV_TRY(read_choice(fv_yaml_optional(node, "rig"), fv_rig_names, &rig, err));
    robot->rig = (fv_rig)rig;
    robot->line = fv_yaml_get(node, "at").line;
    FV_TRY(fv_yaml_flag(fv_yaml_optional(node, "floor_camera"), &robot->floor_camera, err));
    FV_TRY(read_misfit(fv_yaml_optional(node, "head_error"), &robot->head_error, err));
    FV_TRY(read_misfit(fv_yaml_optional(node, "zoom_error"), &robot->zoom_error, err));
    return read_pose(node, &robot->start, err);
}

static fv_status read_mesh(fv_yaml_node node, fv_thing *thing, fv_error *err) {
    static const char *const keys[] = {"name", "at", "turn", "above", "mesh", "up", NULL};
    static const char *const axes[] = {"y", "z", NULL};
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(fv_yaml_path(fv_yaml_get(node, "mesh"), &thing->mesh, err));
    int axis = fv_mesh_is_z_up(thing->mesh);
    FV_TRY(read_choice(fv_yaml_optional(node, "up"), axes, &axis, err));
    thing->shape = FV_FORM_MESH;
    thing->z_up = axis == 1;
    return FV_OK;
}

static fv_status read_shape(fv_yaml_node node, fv_thing *thing, fv_error *err) {
    static const char *const keys[] = {"name", "at",     "turn",  "above", "shape",
                                       "size", "colour", "print", NULL};
    int shape = 0;
    double print = 0;
    fv_point3 colour = {220, 212, 195};
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(read_choice(fv_yaml_get(node, "shape"), fv_form_names, &shape, err));
    if (shape == FV_FORM_MESH)
        return fv_yaml_fail(node, err, "give `mesh: FILE` in place of `shape: mesh`");
    FV_TRY(read_point3(fv_yaml_get(node, "size"), 0.001, 100, &thing->size, err));
    FV_TRY(read_point3(fv_yaml_optional(node, "colour"), 0, 255, &colour, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "print"), 0, UINT32_MAX, &print, err));
    thing->shape = (fv_form)shape;
    thing->colour = fv_scale3(colour, 1 / 255.0f);
    thing->print = (uint32_t)print;
    return FV_OK;
}

static fv_status read_thing(fv_yaml_node node, fv_world *world, fv_error *err) {
    fv_thing thing = {.line = node.line};
    bool is_mesh = fv_yaml_exists(fv_yaml_optional(node, "mesh"));
    fv_status status = is_mesh ? read_mesh(node, &thing, err) : read_shape(node, &thing, err);
    FV_OWNED char *mesh = thing.mesh;
    FV_TRY(status);

    const char *name = NULL;
    double above = 0;
    FV_TRY(read_pose(node, &thing.pose, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "above"), 0, 10, &above, err));
    FV_TRY(fv_yaml_text(fv_yaml_optional(node, "name"), &name, err));
    if (thing.shape == FV_FORM_DROP && fabs(remainder(thing.pose.yaw, M_PI / 2)) > 1e-6)
        return fv_yaml_fail(node, err, "a drop can only be turned by a multiple of 90 degrees");
    thing.above = (float)above;
    thing.name = (char *)name;
    thing.mesh = mesh;
    status = fv_world_add(world, thing, err);
    if (status != FV_OK) fv_yaml_blame(node, err);
    return status;
}

static fv_status read_walker(fv_yaml_node node, fv_world *world, fv_error *err) {
    static const char *const keys[] = {"at", "speed", NULL};
    fv_walker_plan walker = {.speed = FV_WALKING_SPEED, .line = node.line};
    fv_pose2 pose;
    FV_TRY(fv_yaml_mapping(node, keys, err));
    FV_TRY(read_pose(node, &pose, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(node, "speed"), 0, 2, &walker.speed, err));
    walker.start = (fv_point2){pose.x, pose.y};
    world->walkers[world->walker_count++] = walker;
    return FV_OK;
}

static fv_status read_each(fv_yaml_node list, size_t most,
                           fv_status (*read)(fv_yaml_node, fv_world *, fv_error *), fv_world *world,
                           fv_error *err) {
    size_t count = 0;
    FV_TRY(fv_yaml_list(list, &count, err));
    if (count > most)
        return fv_yaml_fail(list, err, "`%s` has %zu entries; the limit is %zu", list.name, count,
                            most);
    for (size_t i = 0; i < count; i++) FV_TRY(read(fv_yaml_item(list, i), world, err));
    return FV_OK;
}

static fv_status read_walls(fv_yaml_node root, fv_world *world, fv_error *err) {
    fv_yaml_node plan = fv_yaml_optional(root, "plan"), room = fv_yaml_optional(root, "room");
    if (fv_yaml_exists(plan) == fv_yaml_exists(room))
        return fv_yaml_fail(root, err, "a world needs either `plan: MAP.yaml` or `room: [X, Y]`");
    if (fv_yaml_exists(room)) {
        double size[2];
        FV_TRY(fv_yaml_numbers(room, 2, 0.5, 100, size, err));
        FV_TRY(fv_grid_create((int)lround(size[0] / room_resolution),
                              (int)lround(size[1] / room_resolution), room_resolution,
                              (fv_pose2){0}, &world->plan, err));
        memset(world->plan.cells, 0, fv_grid_area(&world->plan));
        return FV_OK;
    }
    FV_OWNED char *path = NULL;
    FV_TRY(fv_yaml_path(plan, &path, err));
    fv_status status = fv_map_load(path, &world->plan, &world->warning, err);
    if (status != FV_OK) fv_yaml_blame(plan, err);
    return status;
}

static fv_status read_world(fv_yaml_node root, fv_world *world, fv_error *err) {
    static const char *const keys[] = {"seed",  "plan",   "room",    "wall_height",
                                       "robot", "things", "walkers", NULL};
    double seed = 0;
    FV_TRY(fv_yaml_mapping(root, keys, err));
    FV_TRY(fv_yaml_number(fv_yaml_optional(root, "seed"), 0, UINT32_MAX, &seed, err));
    world->seed = (uint32_t)seed;
    FV_TRY(fv_yaml_number(fv_yaml_optional(root, "wall_height"), 2, 10, &world->wall_height, err));
    FV_TRY(read_robot(fv_yaml_get(root, "robot"), &world->robot, err));
    FV_TRY(read_each(fv_yaml_optional(root, "things"), FV_MAX_THINGS, read_thing, world, err));
    FV_TRY(
        read_each(fv_yaml_optional(root, "walkers"), FV_SIM_MAX_WALKERS, read_walker, world, err));
    return read_walls(root, world, err);
}

fv_status fv_world_read(const char *path, fv_world *world, fv_error *err) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    FV_TRY(fv_yaml_open(path, &file, &root, err));
    *world = fv_world_empty();
    world->path = path;
    fv_status status = read_world(root, world, err);
    if (status != FV_OK) fv_world_free(world);
    return status;
}
