/* The objects of a new world: mesh files from a folder, or generated ones. */
#include "robot/sim/make/stages.h"

#include "robot/sim/mesh_file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OTHER_MESHES = 24, OTHER_GENERATED = 12 };

static const struct {
    const char *name;
    fv_form shape;
    fv_point3 size;
    bool printed;
} kinds[] = {{"cereal", FV_FORM_BOX, {0.19f, 0.065f, 0.27f}, true},
             {"can", FV_FORM_CAN, {0.095f, 0.095f, 0.14f}, true},
             {"shoe", FV_FORM_SHOE, {0.27f, 0.1f, 0.1f}, false},
             {"bottle", FV_FORM_BOTTLE, {0.085f, 0.085f, 0.26f}, true},
             {"carton", FV_FORM_BOX, {0.12f, 0.09f, 0.17f}, true},
             {"ball", FV_FORM_BALL, {0.14f, 0.14f, 0.14f}, false},
             {"book", FV_FORM_BOX, {0.15f, 0.04f, 0.22f}, true},
             {"cup", FV_FORM_CUP, {0.125f, 0.09f, 0.105f}, false},
             {"bowl", FV_FORM_BOWL, {0.18f, 0.18f, 0.075f}, false}};

static const struct {
    const char *name;
    fv_point3 value;
} colours[] = {{"red", {0.82f, 0.12f, 0.11f}},    {"orange", {0.96f, 0.5f, 0.08f}},
               {"yellow", {0.95f, 0.86f, 0.14f}}, {"green", {0.16f, 0.62f, 0.2f}},
               {"teal", {0.08f, 0.66f, 0.68f}},   {"blue", {0.13f, 0.27f, 0.8f}},
               {"purple", {0.48f, 0.18f, 0.68f}}, {"pink", {0.96f, 0.46f, 0.7f}}};

_Static_assert(FV_COUNT(kinds) * FV_COUNT(colours) >= FV_SIM_MAX_SOUGHT + OTHER_GENERATED,
               "each object needs a name of its own");

static void shuffle(size_t *order, size_t count, fv_random *random) {
    for (size_t i = 0; i < count; i++) {
        size_t other = fv_random_below(random, i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
}

/* The counts of kinds and of colours share no factor, so no pair comes twice. */
static fv_status generate(size_t count, fv_random *random, fv_world *stock, fv_error *err) {
    size_t kind_order[FV_COUNT(kinds)], colour_order[FV_COUNT(colours)];
    shuffle(kind_order, FV_COUNT(kinds), random);
    shuffle(colour_order, FV_COUNT(colours), random);
    for (size_t i = 0; i < count; i++) {
        size_t kind = kind_order[i % FV_COUNT(kinds)], colour = colour_order[i % FV_COUNT(colours)];
        char name[64];
        snprintf(name, sizeof name, "%s_%s", colours[colour].name, kinds[kind].name);
        fv_thing thing = {
            .shape = kinds[kind].shape, .colour = colours[colour].value, .name = name};
        thing.size = fv_scale3(kinds[kind].size, fv_random_uniform(random, 0.88f, 1.12f));
        if (kinds[kind].printed) thing.print = 1 + (uint32_t)fv_random_below(random, 999999);
        FV_TRY(fv_world_add(stock, thing, err));
    }
    return FV_OK;
}

static fv_status add_mesh(const char *path, fv_world *stock, fv_error *err) {
    const float smallest = 0.01f, largest = 2;
    char whole_path[PATH_MAX];
    if (!realpath(path, whole_path)) return fv_file_failure(path, "find it", err);
    fv_thing thing = {.shape = FV_FORM_MESH, .mesh = whole_path, .z_up = fv_mesh_is_z_up(path)};
    FV_TRY(fv_mesh_file_size(path, &thing.size, err));
    float longest = fmaxf(thing.size.x, fmaxf(thing.size.y, thing.size.z));
    if (longest < smallest || longest > largest)
        return fv_fail(err, FV_ERR_LIMIT,
                       "%s: it is %g m long, but an object must be from %g to %g m; save it in "
                       "metres",
                       path, longest, smallest, largest);
    const char *file = fv_path_name(path);
    FV_OWNED char *name = fv_format("%.*s", fv_path_stem_length(file), file);
    if (!name) return fv_out_of_memory(err);
    thing.name = name;
    return fv_world_add(stock, thing, err);
}

/* One object saved in two formats counts once. */
static bool is_stocked(const fv_world *stock, const char *path) {
    const char *file = fv_path_name(path);
    size_t length = (size_t)fv_path_stem_length(file);
    for (size_t i = 0; i < stock->thing_count; i++)
        if (strncmp(stock->things[i].name, file, length) == 0 && !stock->things[i].name[length])
            return true;
    return false;
}

fv_status fv_stock(const fv_world_options *options, fv_random *random, fv_world *stock,
                   fv_error *err) {
    size_t sought = (size_t)options->sought;
    if (!options->meshes) return generate(sought + OTHER_GENERATED, random, stock, err);

    FV_SCOPED(fv_paths_free) fv_paths files = {0};
    FV_TRY(fv_mesh_files_list(options->meshes, &files, err));
    FV_OWNED size_t *order = fv_alloc(files.count, sizeof *order);
    if (!order) return fv_out_of_memory(err);
    shuffle(order, files.count, random);
    for (size_t i = 0; i < files.count && stock->thing_count < sought + MAX_OTHER_MESHES; i++)
        if (!is_stocked(stock, files.items[order[i]]))
            FV_TRY(add_mesh(files.items[order[i]], stock, err));
    if (stock->thing_count < FV_MAX(sought, 1))
        return fv_fail(err, FV_ERR_NOT_FOUND,
                       "%s: it holds %zu meshes, but %zu objects are to be sought; add files such "
                       "as .glb or .obj, or seek fewer",
                       options->meshes, stock->thing_count, sought);
    return FV_OK;
}
