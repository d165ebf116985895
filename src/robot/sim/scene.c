#include "robot/sim/scene.h"

#include "base/alloc.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

enum { LAMP_STREAM = 1, PEOPLE_STREAM };

static bool is_lit(const fv_stage *stage, fv_point3 place, float spacing) {
    for (size_t i = stage->lamp_count; i-- > 0;) {
        fv_ray ray = {place, fv_subtract3(stage->lamps[i].position, place), 1};
        if (fv_dot3(ray.direction, ray.direction) > spacing * spacing) continue;
        bool blocked;
        stage->rays->block(stage->tracer, &ray, 1, &blocked);
        /* Among many pillars, a lamp in every nook would outshine the room. */
        if (!blocked || fv_length3(ray.direction) < spacing / 2) return true;
    }
    return false;
}

/* The widest spaces get a lamp first; then any narrower one that no lamp sees. */
static fv_status hang_lamps(fv_scene *scene, fv_error *err) {
    static const double widths[] = {1.2, 0.8, 0.45};
    const float spacing = 3.2f, reach = 3.8f, cord = 0.3f;
    const fv_grid *plan = &scene->world->plan;
    fv_random random = fv_random_seeded(scene->world->seed, LAMP_STREAM);
    int step = FV_MAX((int)(0.3 / plan->resolution), 1);
    scene->stage.ambient = (fv_point3){0.4f, 0.4f, 0.41f};
    for (size_t i = 0; i < FV_COUNT(widths); i++)
        for (fv_cell cell = {0, 0}; cell.y < plan->height; cell.y += step)
            for (cell.x = 0; cell.x < plan->width; cell.x += step) {
                fv_point2 at = fv_grid_centre(plan, cell);
                fv_point3 place = {(float)at.x, (float)at.y,
                                   (float)scene->world->wall_height - cord};
                if (fv_grid_at(plan, cell) != FV_FREE ||
                    fv_outline_distance(&scene->outline, at, widths[i], NULL) < widths[i] ||
                    is_lit(&scene->stage, place, spacing))
                    continue;
                float power = fv_random_uniform(&random, 0.6f, 0.8f);
                fv_lamp lamp = {place, reach, fv_scale3((fv_point3){1, 0.96f, 0.88f}, power)};
                FV_TRY(fv_stage_add_lamp(&scene->stage, lamp, err));
            }
    return FV_OK;
}

static fv_status add_things(const fv_world *world, fv_solid *solid, fv_error *err) {
    for (size_t i = 0; i < world->thing_count; i++) {
        fv_thing thing = world->things[i];
        if (solid->bare && thing.shape == FV_FORM_MESH) thing.shape = FV_FORM_BOX;
        fv_solid_thing(solid, &thing);
        if (fv_solid_check(solid, err) == FV_OK) continue;
        if (world->path) fv_error_prefix(err, "%s:%zu", world->path, thing.line);
        return solid->status;
    }
    return fv_solid_check(solid, err);
}

fv_status fv_scene_create(const fv_world *world, bool sketch, fv_scene *scene, fv_error *err) {
    *scene = (fv_scene){.world = world, .stage.solid = fv_solid_empty(world->seed, sketch)};
    fv_solid *solid = &scene->stage.solid;
    fv_solid_building(solid, world);
    FV_TRY(add_things(world, solid, err));
    fv_status status =
        fv_outline_create(solid, FV_STEP_HEIGHT, (float)world->robot.height, &scene->outline, err);
    if (status != FV_OK && world->path) fv_error_prefix(err, "%s", world->path);
    FV_TRY(status);

    size_t still_triangles = solid->triangle_count;
    fv_random random = fv_random_seeded(world->seed, PEOPLE_STREAM);
    scene->still_points = solid->point_count;
    for (size_t i = 0; i < world->walker_count && !sketch; i++) {
        size_t before = solid->point_count;
        fv_point2 start = world->walkers[i].start;
        solid->frame = fv_pose3_lifted((fv_pose2){start.x, start.y, 0}, 0);
        fv_solid_person(solid, &random);
        scene->person_points = solid->point_count - before;
    }
    FV_TRY(fv_stage_open(&scene->stage, scene->still_points, still_triangles, err));
    return sketch ? FV_OK : hang_lamps(scene, err);
}

void fv_scene_free(fv_scene *scene) {
    fv_stage_free(&scene->stage);
    fv_outline_free(&scene->outline);
}

double fv_scene_room(const fv_scene *scene, fv_point2 point, double reach) {
    return fmin(fv_outline_distance(&scene->outline, point, reach, NULL),
                fv_world_drop_distance(scene->world, point));
}

bool fv_scene_has_room(const fv_scene *scene, fv_point2 point, double radius) {
    const fv_world *world = scene->world;
    if (fv_grid_occupancy(&world->plan, point) != FV_FREE) return false;
    /* Deep inside a large box, its outline is far away. */
    for (size_t i = 0; i < world->thing_count; i++) {
        const fv_thing *thing = &world->things[i];
        if (thing->shape == FV_FORM_BOX && thing->above < world->robot.height &&
            thing->above + thing->size.z > FV_STEP_HEIGHT && fv_thing_distance(thing, point) == 0)
            return false;
    }
    return fv_scene_room(scene, point, radius) >= radius;
}
