/* A new world, from its seed to its folder. */
#include "robot/sim/make/stages.h"

#include "base/maths.h"
#include "base/parallel.h"
#include "io/file.h"

#include <fovea/map_file.h>

#include <string.h>
#include <unistd.h>

enum { PLAN_STREAM, STOCK_STREAM, FURNISH_STREAM, FIRST_STUDIO_STREAM };

typedef struct {
    const char *folder;
    const fv_world *stock;
    uint64_t seed;
} photo_session;

fv_world_options fv_world_defaults(void) {
    return (fv_world_options){.sought = FV_SIM_USUAL_SOUGHT};
}

static fv_status check_options(const fv_world_options *options, fv_error *err) {
    if (options->sought < 0 || options->sought > FV_SIM_MAX_SOUGHT)
        return fv_fail(err, FV_ERR_ARGUMENT, "from 0 to %d objects can be sought, not %d",
                       FV_SIM_MAX_SOUGHT, options->sought);
    if (options->walkers < 0 || options->walkers > FV_SIM_MAX_WALKERS)
        return fv_fail(err, FV_ERR_ARGUMENT, "a world holds from 0 to %d walkers, not %d",
                       FV_SIM_MAX_WALKERS, options->walkers);
    if (options->rig != FV_RIG_FOVEAL && options->rig != FV_RIG_FIXED)
        return fv_fail(err, FV_ERR_ARGUMENT, "there is no rig %d", options->rig);
    return FV_OK;
}

static fv_status check_folder(const char *folder, fv_error *err) {
    static const char *const names[] = {"world.yaml", "plan.yaml", "plan.pgm", "sought.txt",
                                        "teach"};
    if (!*folder) return fv_fail(err, FV_ERR_ARGUMENT, "the world's folder has no name");
    for (size_t i = 0; i < FV_COUNT(names); i++) {
        FV_OWNED char *path = fv_path_join(folder, names[i]);
        if (!path) return fv_out_of_memory(err);
        if (access(path, F_OK) == 0)
            return fv_fail(err, FV_ERR_EXISTS, "%s: it exists already; choose another folder",
                           path);
    }
    return FV_OK;
}

static fv_status photograph(void *context, size_t index, fv_error *err) {
    const photo_session *session = context;
    const fv_thing *object = &session->stock->things[index];
    FV_OWNED char *folder = fv_format("%s/teach/%s", session->folder, object->name);
    if (!folder) return fv_out_of_memory(err);
    fv_random random = fv_random_seeded(session->seed, FIRST_STUDIO_STREAM + index);
    return fv_photograph(object, fv_random_bits(&random), folder, err);
}

static fv_status write_sought(const char *folder, const fv_world *stock, size_t count,
                              fv_error *err) {
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += strlen(stock->things[i].name) + 1;
    FV_OWNED char *path = fv_path_join(folder, "sought.txt");
    FV_OWNED char *text = fv_alloc(size, 1);
    if (!path || !text) return fv_out_of_memory(err);
    char *end = text;
    for (size_t i = 0; i < count; i++) {
        end = stpcpy(end, stock->things[i].name);
        *end++ = '\n';
    }
    return fv_file_write(path, &(fv_bytes){(uint8_t *)text, size}, err);
}

static fv_status imagine(const fv_world_options *options, fv_world *stock, fv_world *world,
                         fv_error *err) {
    fv_random random = fv_random_seeded(options->seed, PLAN_STREAM);
    world->seed = (uint32_t)(options->seed ^ options->seed >> 32);
    world->robot.rig = options->rig;
    FV_TRY(options->plan ? fv_map_load(options->plan, &world->plan, options->warning, err)
                         : fv_make_flat(&random, &world->plan, err));
    random = fv_random_seeded(options->seed, STOCK_STREAM);
    FV_TRY(fv_stock(options, &random, stock, err));
    random = fv_random_seeded(options->seed, FURNISH_STREAM);
    fv_status status = fv_furnish(options, stock, &random, world, err);
    if (status != FV_OK && options->plan) fv_error_prefix(err, "%s", options->plan);
    return status;
}

fv_status fv_world_create(const char *folder, const fv_world_options *options, fv_error *err) {
    if (options->warning) options->warning->message[0] = '\0';
    FV_TRY(check_options(options, err));
    FV_TRY(check_folder(folder, err));
    FV_SCOPED(fv_world_free) fv_world stock = {0};
    FV_SCOPED(fv_world_free) fv_world world = fv_world_empty();
    FV_TRY(imagine(options, &stock, &world, err));

    size_t sought = (size_t)options->sought;
    FV_TRY(fv_make_folders(folder, err));
    FV_TRY(
        fv_parallel_try(sought, photograph, &(photo_session){folder, &stock, options->seed}, err));
    FV_TRY(write_sought(folder, &stock, sought, err));
    FV_TRY(fv_world_write(&world, folder, err));
    for (size_t i = 0, told = 0; i < world.thing_count && options->placed; i++) {
        const fv_thing *thing = &world.things[i];
        if (thing->name)
            options->placed(options->context, thing->name, fv_thing_centre(thing), told++ < sought);
    }
    return FV_OK;
}
