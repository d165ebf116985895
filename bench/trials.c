#include "trials.h"

#include "io/file.h"
#include "mapping/pose.h"
#include "robot/sim/make/lot.h"
#include "robot/sim/simulation.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

fv_status open_world(const places *at, const char *plan, uint64_t seed, int walkers, fv_sim **sim,
                     fv_error *err) {
    static int made;
    FV_OWNED char *folder = fv_format("%s/%d", at->scratch, made++);
    FV_OWNED char *path = folder ? fv_path_join(folder, "world.yaml") : NULL;
    if (!path) return fv_out_of_memory(err);
    fv_world_options options = {
        .seed = seed, .plan = plan, .meshes = plan ? at->meshes : NULL, .walkers = walkers};
    FV_TRY(fv_world_create(folder, &options, err));
    return fv_sim_open(path, 0, sim, err);
}

void close_run(run *one) {
    fv_explorer_destroy(one->explorer);
    fv_pilot_destroy(one->pilot);
    fv_sim_close(one->sim);
}

fv_status map_building(run *one, fv_explore_report *report, fv_error *err) {
    fv_pilot_options pilot_options = fv_pilot_defaults();
    fv_explore_options options = fv_explore_defaults();
    FV_TRY(fv_pilot_create(fv_sim_robot(one->sim), &pilot_options, &one->pilot, err));
    FV_TRY(fv_explorer_create(one->pilot, &one->explorer, err));
    return fv_explore(one->explorer, &options, report, err);
}

fv_status finish_order(fv_pilot *pilot, fv_error *err) {
    while (fv_pilot_status(pilot) == FV_PILOT_BUSY) FV_TRY(fv_pilot_step(pilot, err));
    return FV_OK;
}

fv_status any_place(const fv_sim *sim, fv_random *random, fv_point2 *place, fv_error *err) {
    FV_SCOPED(fv_grid_free) fv_grid reachable = {0};
    FV_OWNED fv_point2 *all = NULL;
    size_t count;
    FV_TRY(fv_scene_reachable(&sim->scene, fv_pose2_position(sim->world.robot.start),
                              FV_SURVEY_RESOLUTION, &reachable, err));
    FV_TRY(fv_free_places(&reachable, &all, &count, err));
    *place = all[fv_random_below(random, count)];
    return FV_OK;
}

fv_status run_errands(run *one, uint64_t seed, int count, int *arrivals, fv_error *err) {
    fv_random random = {seed};
    for (int i = 0; i < count; i++) {
        fv_point2 goal;
        FV_TRY(any_place(one->sim, &random, &goal, err));
        fv_pilot_go(one->pilot, goal, NULL);
        FV_TRY(finish_order(one->pilot, err));
        *arrivals += fv_pilot_status(one->pilot) == FV_PILOT_DONE;
    }
    return FV_OK;
}

static bool is_wanted(char *const *parts, const char *part) {
    for (char *const *named = parts; *named; named++)
        if (strcmp(*named, part) == 0) return true;
    return !*parts;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static fv_status run_wanted(char **argv, const char *scratch, const bench_part *parts, size_t count,
                            fv_error *err) {
    FV_OWNED char *house = fv_path_join(argv[1], "plans/aws-small-house/map.yaml");
    FV_OWNED char *willow = fv_path_join(argv[1], "plans/willow-garage/map.yaml");
    FV_OWNED char *meshes = fv_path_join(argv[1], "meshes");
    if (!house || !willow || !meshes) return fv_out_of_memory(err);
    const places at = {house, willow, meshes, scratch};
    for (size_t i = 0; i < count; i++)
        if (is_wanted(argv + 2, parts[i].name)) FV_TRY(parts[i].run(&at, err));
    return FV_OK;
}

int run_parts(int argc, char **argv, const bench_part *parts, size_t count) {
    char scratch[] = "/tmp/fovea-bench-XXXXXX";
    if (argc < 2 || !mkdtemp(scratch)) {
        fprintf(stderr, "usage: %s DATA", argv[0]);
        for (size_t i = 0; i < count; i++) fprintf(stderr, " [%s]", parts[i].name);
        fputs("\n", stderr);
        return 2;
    }
    setlinebuf(stdout);
    fv_error err;
    fv_status status = run_wanted(argv, scratch, parts, count, &err);
    if (status != FV_OK) fprintf(stderr, "%s\n", err.message);
    nftw(scratch, remove_entry, 4, FTW_DEPTH | FTW_PHYS);
    return status != FV_OK;
}
