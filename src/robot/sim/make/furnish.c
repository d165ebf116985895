/* Furniture, pictures and walkers for a new world, and a place for each object. */
#include "robot/sim/make/stages.h"

#include "base/alloc.h"
#include "mapping/pose.h"
#include "robot/sim/make/lot.h"
#include "robot/sim/simulation.h"

enum { MAX_FURNITURE = 80, SPOT_TRIES = 60, ROUNDS = 12, SIGHT_LINES = 5 };

static const double floor_for_each_piece = 5, object_gap = 0.12;
static const float highest_spot = 0.95f;

typedef struct {
    fv_form shape;
    fv_point3 smallest, largest;
    bool needs_wall;
} design;

static const design furniture[] = {
    {FV_FORM_TABLE, {1.0f, 0.65f, 0.7f}, {1.5f, 0.85f, 0.78f}, false},
    {FV_FORM_SHELF, {0.7f, 0.3f, 0.9f}, {1.1f, 0.38f, 1.75f}, true},
    {FV_FORM_TABLE, {0.6f, 0.45f, 0.38f}, {1.0f, 0.6f, 0.5f}, false},
    {FV_FORM_BOX, {0.6f, 0.38f, 0.5f}, {1.2f, 0.5f, 0.85f}, true},
    {FV_FORM_TABLE, {0.9f, 0.5f, 0.72f}, {1.3f, 0.65f, 0.76f}, true},
    {FV_FORM_SHELF, {0.5f, 0.34f, 0.48f}, {0.9f, 0.42f, 0.62f}, true}};
static const design stairwell = {FV_FORM_DROP, {1.2f, 0.8f, 0.9f}, {1.6f, 0.9f, 1.2f}, true};
static const design picture = {FV_FORM_BOX, {0.45f, 0.015f, 0.4f}, {0.8f, 0.015f, 0.6f}, true};

typedef struct {
    fv_world *world;
    fv_lot lot;
    size_t furniture_count, first_object;
} furnishing;

static float draw(const furnishing *job, float low, float high) {
    return fv_random_uniform(job->lot.random, low, high);
}

static fv_thing build(const furnishing *job, const design *plan) {
    static const fv_point3 woods[] = {{0.76f, 0.6f, 0.42f},  {0.5f, 0.34f, 0.22f},
                                      {0.93f, 0.92f, 0.88f}, {0.33f, 0.27f, 0.24f},
                                      {0.62f, 0.66f, 0.68f}, {0.86f, 0.74f, 0.56f}};
    fv_thing thing = {.shape = plan->shape};
    thing.size.x = draw(job, plan->smallest.x, plan->largest.x);
    thing.size.y = draw(job, plan->smallest.y, plan->largest.y);
    thing.size.z = draw(job, plan->smallest.z, plan->largest.z);
    thing.colour = woods[fv_random_below(job->lot.random, FV_COUNT(woods))];
    return thing;
}

static bool is_apart(const fv_world *world, size_t first, const fv_thing *thing, double gap) {
    for (size_t i = first; i < world->thing_count; i++) {
        const fv_thing *other = &world->things[i];
        bool level = other->above < thing->above + thing->size.z &&
                     thing->above < other->above + other->size.z;
        if (other != thing && level &&
            fv_thing_distance(other, fv_pose2_position(thing->pose)) <
                hypotf(thing->size.x, thing->size.y) / 2 + gap)
            return false;
    }
    return true;
}

static fv_status add_furniture(furnishing *job, bool with_stairs, fv_error *err) {
    fv_world *world = job->world;
    fv_thing thing = build(job, &stairwell);
    if (with_stairs && fv_lot_against_wall(&job->lot, &thing))
        FV_TRY(fv_world_add(world, thing, err));
    size_t wanted = (size_t)FV_CLAMP(job->lot.area / floor_for_each_piece, 3, MAX_FURNITURE);
    for (size_t i = 0; i < wanted; i++) {
        const design *plan = &furniture[i % FV_COUNT(furniture)];
        thing = build(job, plan);
        if ((!plan->needs_wall && fv_lot_in_the_open(&job->lot, &thing)) ||
            fv_lot_against_wall(&job->lot, &thing))
            FV_TRY(fv_world_add(world, thing, err));
    }
    job->furniture_count = world->thing_count;
    for (size_t i = 0; i < wanted / 2; i++) {
        thing = build(job, &picture);
        thing.above = draw(job, 1.2f, 1.45f);
        thing.colour = fv_random_colour(job->lot.random, 0.35f, 0.8f);
        thing.print = 1000000 + (uint32_t)fv_random_below(job->lot.random, 1000000);
        if (fv_lot_on_wall(&job->lot, &thing) && is_apart(world, 0, &thing, object_gap))
            FV_TRY(fv_world_add(world, thing, err));
    }
    job->first_object = world->thing_count;
    return FV_OK;
}

/* On top, on a board inside a shelf, or on the floor under a table. False if it is too tall. */
static bool choose_level(const furnishing *job, const fv_thing *host, fv_thing *object) {
    const float headroom = 0.06f;
    float floor = host->size.z, ceiling = INFINITY;
    if (host->shape == FV_FORM_SHELF) {
        float tops[FV_MAX_BOARDS];
        size_t count = fv_shelf_boards(host->size.z, tops);
        size_t board = fv_random_below(job->lot.random, count);
        floor = tops[board];
        if (board + 1 < count) ceiling = tops[board + 1];
    } else if (host->shape == FV_FORM_TABLE && fv_random_below(job->lot.random, 8) == 0) {
        floor = 0;
        ceiling = host->size.z;
    }
    object->above = floor;
    return floor <= highest_spot && floor + object->size.z + headroom < ceiling;
}

static bool put_on_furniture(const furnishing *job, fv_thing *object) {
    for (int i = 0; i < SPOT_TRIES && job->furniture_count; i++) {
        const fv_thing *host =
            &job->world->things[fv_random_below(job->lot.random, job->furniture_count)];
        if (host->shape == FV_FORM_DROP || !choose_level(job, host, object)) continue;
        float legs = object->above > 0 ? FV_BOARD : 3 * FV_BOARD;
        float edge = hypotf(object->size.x, object->size.y) / 2 + legs;
        float across = host->size.x / 2 - edge, deep = host->size.y / 2 - edge;
        if (across < 0 || deep < 0) continue;
        fv_pose2 spot = {.x = draw(job, -across, across)};
        spot.y = draw(job, -deep, deep);
        spot.yaw = draw(job, -FV_PI, FV_PI);
        object->pose = fv_pose2_compose(host->pose, spot);
        if (is_apart(job->world, job->first_object, object, object_gap)) return true;
    }
    return false;
}

static bool put_on_floor(furnishing *job, fv_thing *object) {
    /* Its floor is found as a square that it can be turned in. */
    float width = hypotf(object->size.x, object->size.y);
    fv_thing square = {.size = {width, width, object->size.z}};
    bool found = (fv_random_below(job->lot.random, 2) && fv_lot_in_the_open(&job->lot, &square)) ||
                 fv_lot_against_wall(&job->lot, &square) || fv_lot_in_the_open(&job->lot, &square);
    object->pose = (fv_pose2){square.pose.x, square.pose.y, draw(job, -FV_PI, FV_PI)};
    object->above = 0;
    return found;
}

static bool put(furnishing *job, fv_thing *object) {
    bool floor_first = fv_random_below(job->lot.random, 10) < 3;
    return (floor_first && put_on_floor(job, object)) || put_on_furniture(job, object) ||
           put_on_floor(job, object);
}

/* Whether its middle, its top and both of its sides are in sight from `eye`. */
static bool is_in_sight(const fv_scene *scene, const fv_thing *object, fv_point3 eye) {
    fv_point3 middle = fv_thing_centre(object), sight = fv_subtract3(middle, eye);
    fv_point3 side = fv_scale3(fv_unit3((fv_point3){-sight.y, sight.x, 0}),
                               fminf(object->size.x, object->size.y) / 2);
    fv_point3 up = {0, 0, object->size.z / 3};
    const fv_point3 targets[SIGHT_LINES] = {sight, fv_add3(sight, side), fv_subtract3(sight, side),
                                            fv_add3(sight, up), fv_subtract3(sight, up)};
    fv_ray rays[SIGHT_LINES];
    fv_hit hits[SIGHT_LINES];
    for (int i = 0; i < SIGHT_LINES; i++) rays[i] = (fv_ray){eye, targets[i], 1};
    scene->stage.rays->trace(scene->stage.tracer, rays, SIGHT_LINES, hits);
    for (int i = 0; i < SIGHT_LINES; i++) {
        fv_point3 end = fv_advance3(eye, targets[i], fminf(hits[i].distance, 1));
        if (fv_thing_distance(object, (fv_point2){end.x, end.y}) > 1e-3 ||
            fabsf(end.z - middle.z) > object->size.z / 2 + 1e-3f)
            return false;
    }
    return true;
}

/* It must be in sight from a patch of floor, not from one point, and at a tilt that a fixed
 * camera takes in as well: so either rig gets the same world from a seed. */
static bool can_be_seen(const fv_scene *scene, const fv_thing *object, const fv_point2 *places,
                        size_t count) {
    enum { ENOUGH_PLACES = 12 };
    const double nearest = 0.6, farthest = 2.5, steepest = 35 * FV_DEGREE;
    float height = fv_eye_height(&scene->world->robot);
    int seen_from = 0;
    for (size_t i = 0; i < count && seen_from < ENOUGH_PLACES; i++) {
        double range = fv_point2_distance(places[i], fv_pose2_position(object->pose));
        if (range < nearest || range > farthest || atan2(height - object->above, range) > steepest)
            continue;
        seen_from +=
            is_in_sight(scene, object, (fv_point3){(float)places[i].x, (float)places[i].y, height});
    }
    return seen_from == ENOUGH_PLACES;
}

/* Moves each object that cannot be seen, and counts them. With `give_up`, it takes them out of
 * the world instead, unless they are sought. */
static fv_status move_hidden(furnishing *job, size_t sought, bool give_up, size_t *hidden,
                             fv_error *err) {
    fv_world *world = job->world;
    FV_SCOPED(fv_scene_free) fv_scene scene = {0};
    FV_SCOPED(fv_grid_free) fv_grid reachable = {0};
    FV_OWNED fv_point2 *places = NULL;
    size_t count;
    FV_TRY(fv_scene_create(world, true, &scene, err));
    FV_TRY(fv_scene_reachable(&scene, job->lot.start, FV_SURVEY_RESOLUTION, &reachable, err));
    FV_TRY(fv_free_places(&reachable, &places, &count, err));
    *hidden = 0;
    for (size_t i = world->thing_count; i-- > job->first_object;) {
        fv_thing *object = &world->things[i];
        if (can_be_seen(&scene, object, places, count)) continue;
        ++*hidden;
        fv_pose2 pose = object->pose;
        float above = object->above;
        if (give_up && i < job->first_object + sought)
            return fv_fail(err, FV_ERR_LIMIT, "the plan has no place where the robot can see %s",
                           object->name);
        if (give_up) {
            fv_world_remove(world, i);
        } else if (!put(job, object)) {
            object->pose = pose;
            object->above = above;
        }
    }
    return FV_OK;
}

static fv_status add_objects(furnishing *job, const fv_world *stock, size_t sought, fv_error *err) {
    for (size_t i = 0; i < stock->thing_count; i++) {
        fv_thing object = stock->things[i];
        if (put(job, &object))
            FV_TRY(fv_world_add(job->world, object, err));
        else if (i < sought)
            return fv_fail(err, FV_ERR_LIMIT,
                           "the plan has room for only %zu of the %zu sought objects", i, sought);
    }
    size_t hidden = 1;
    for (int round = 1; round <= ROUNDS && hidden; round++)
        FV_TRY(move_hidden(job, sought, round == ROUNDS, &hidden, err));
    return FV_OK;
}

static fv_status add_walkers(furnishing *job, size_t count, fv_error *err) {
    const double elbow_room = 0.1, apart = 1;
    fv_world *world = job->world;
    if (count == 0) return FV_OK;
    FV_SCOPED(fv_scene_free) fv_scene scene = {0};
    FV_TRY(fv_scene_create(world, true, &scene, err));
    for (size_t i = 0; i < count * SPOT_TRIES && world->walker_count < count; i++) {
        fv_point2 place = fv_lot_any_place(&job->lot);
        bool fits = fv_scene_has_room(&scene, place, FV_PERSON_RADIUS + elbow_room) &&
                    fv_grid_occupancy(&job->lot.floor, place) == FV_FREE &&
                    fv_point2_distance(place, job->lot.start) > apart;
        for (size_t k = 0; k < world->walker_count; k++)
            fits &= fv_point2_distance(place, world->walkers[k].start) > apart;
        if (fits)
            world->walkers[world->walker_count++] =
                (fv_walker_plan){.start = place, .speed = FV_WALKING_SPEED * draw(job, 0.7f, 1.4f)};
    }
    if (world->walker_count < count)
        return fv_fail(err, FV_ERR_LIMIT, "the plan has room for only %zu of the %zu walkers",
                       world->walker_count, count);
    return FV_OK;
}

static fv_status furnish(furnishing *job, const fv_world_options *options, const fv_world *stock,
                         fv_error *err) {
    job->world->robot.start =
        (fv_pose2){job->lot.start.x, job->lot.start.y, draw(job, -FV_PI, FV_PI)};
    FV_TRY(add_furniture(job, !options->plan && fv_random_below(job->lot.random, 2), err));
    FV_TRY(add_objects(job, stock, (size_t)options->sought, err));
    return add_walkers(job, (size_t)options->walkers, err);
}

fv_status fv_furnish(const fv_world_options *options, const fv_world *stock, fv_random *random,
                     fv_world *world, fv_error *err) {
    furnishing job = {.world = world};
    fv_status status = fv_lot_survey(world, random, &job.lot, err);
    if (status == FV_OK) status = furnish(&job, options, stock, err);
    fv_lot_free(&job.lot);
    return status;
}
