/* What the benchmarks of the simulated robot share. */
#pragma once

#include "base/alloc.h"
#include "base/random.h"

#include <fovea/navigation.h>
#include <fovea/sim.h>

#include <time.h>

typedef struct {
    const char *house, *willow, *meshes, *scratch;
} places;

typedef struct {
    const char *name;
    fv_status (*run)(const places *at, fv_error *err);
} bench_part;

/** The whole of main: `PROGRAM DATA [PART]...`, where no part means all. */
int run_parts(int argc, char **argv, const bench_part *parts, size_t count);

double seconds(clockid_t clock);

/** Furnishes `plan`, or with NULL a generated flat. */
fv_status open_world(const places *at, const char *plan, uint64_t seed, int walkers, fv_sim **sim,
                     fv_error *err);

typedef struct {
    fv_sim *sim;
    fv_pilot *pilot;
    fv_explorer *explorer;
} run;

void close_run(run *one);

/** Makes the pilot and the explorer, and explores to the end. */
fv_status map_building(run *one, fv_explore_report *report, fv_error *err);
fv_status finish_order(fv_pilot *pilot, fv_error *err);

/** One where the robot truly fits. */
fv_status any_place(const fv_sim *sim, fv_random *random, fv_point2 *place, fv_error *err);
/** Sends it to so many of those, and adds to `arrivals`. */
fv_status run_errands(run *one, uint64_t seed, int count, int *arrivals, fv_error *err);
