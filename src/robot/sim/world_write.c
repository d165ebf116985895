#include "robot/sim/world.h"

#include "base/maths.h"
#include "base/number.h"
#include "io/file.h"
#include "io/yaml/yaml.h"

#include <fovea/map_file.h>

#include <stdio.h>
#include <stdlib.h>

static bool write_text(FILE *out, const char *key, const char *text) {
    if (!text) return true;
    FV_OWNED char *quoted = fv_yaml_quote(text);
    return quoted && fprintf(out, "%s: %s, ", key, quoted) > 0;
}

static double degrees(double yaw) {
    return remainder(yaw / FV_DEGREE, 360);
}

static bool write_thing(FILE *out, const fv_thing *thing) {
    fputs("  - {", out);
    if (!write_text(out, "name", thing->name) || !write_text(out, "mesh", thing->mesh))
        return false;
    if (!thing->mesh)
        fprintf(out, "shape: %s, size: [%.3f, %.3f, %.3f], colour: [%d, %d, %d], ",
                fv_form_names[thing->shape], thing->size.x, thing->size.y, thing->size.z,
                fv_round(255 * thing->colour.x), fv_round(255 * thing->colour.y),
                fv_round(255 * thing->colour.z));
    if (thing->print) fprintf(out, "print: %u, ", thing->print);
    fprintf(out, "at: [%.3f, %.3f], turn: %.1f", thing->pose.x, thing->pose.y,
            degrees(thing->pose.yaw));
    if (thing->above > 0) fprintf(out, ", above: %.3f", thing->above);
    return fputs("}\n", out) >= 0;
}

static bool write_world(FILE *out, const fv_world *world) {
    FV_USE_DECIMAL_POINT;
    const fv_robot_plan *robot = &world->robot;
    fprintf(out,
            "# A world for Fovea's simulator, in metres and degrees: see docs/simulator.md.\n"
            "seed: %u\nplan: plan.yaml\nrobot:\n  at: [%.3f, %.3f]\n  turn: %.1f\n  rig: %s\n",
            world->seed, robot->start.x, robot->start.y, degrees(robot->start.yaw),
            fv_rig_names[robot->rig]);
    if (world->walker_count) fputs("walkers:\n", out);
    for (size_t i = 0; i < world->walker_count; i++)
        fprintf(out, "  - {at: [%.3f, %.3f], speed: %.2f}\n", world->walkers[i].start.x,
                world->walkers[i].start.y, world->walkers[i].speed);
    if (world->thing_count) fputs("things:\n", out);
    for (size_t i = 0; i < world->thing_count; i++)
        if (!write_thing(out, &world->things[i])) return false;
    return !ferror(out);
}

fv_status fv_world_write(const fv_world *world, const char *folder, fv_error *err) {
    FV_OWNED char *plan_path = fv_path_join(folder, "plan.yaml");
    FV_OWNED char *path = fv_path_join(folder, "world.yaml");
    if (!plan_path || !path) return fv_out_of_memory(err);
    FV_TRY(fv_map_save(plan_path, &world->plan, err));

    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    if (!out) return fv_out_of_memory(err);
    bool whole = write_world(out, world);
    whole &= fclose(out) == 0;
    fv_status status = whole ? fv_file_write(path, &(fv_bytes){(uint8_t *)text, size}, err)
                             : fv_out_of_memory(err);
    free(text);
    return status;
}
