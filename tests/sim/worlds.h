/* Small worlds that tests write out. Each needs a scratch_test. */
#pragma once

#include "support/scratch.h"

#include <fovea/sim.h>

#include <math.h>

/** Under sanitizers a whole search takes some fifteen times as long, so only a few run there. */
static inline void test_skip_if_sanitized(void) {
#ifdef __SANITIZE_ADDRESS__
    skip();
#endif
}

static inline fv_sim *test_world(const char *yaml) {
    fv_sim *sim;
    test_write_text("world.yaml", yaml);
    assert_ok(fv_sim_open("world.yaml", 0, &sim, &test_error));
    return sim;
}

static inline void test_close_world(fv_sim **sim) {
    fv_sim_close(*sim);
}

#define TEST_WORLD(name, yaml) FV_SCOPED(test_close_world) fv_sim *(name) = test_world(yaml)

static inline fv_robot_state test_wait(fv_sim *sim, int cycles) {
    fv_robot_state state = {0};
    for (int i = 0; i < cycles; i++) assert_ok(fv_sim_robot(sim)->sense(sim, &state, &test_error));
    return state;
}

static inline fv_robot_state test_drive(fv_sim *sim, float forward, float turn, int cycles) {
    assert_ok(fv_sim_robot(sim)->drive(sim, (fv_velocity){forward, turn}, &test_error));
    return test_wait(sim, cycles);
}

static inline fv_shot test_capture(fv_sim *sim, fv_camera camera, int shrink) {
    fv_shot shot;
    assert_ok(fv_sim_robot(sim)->capture(sim, camera, shrink, &shot, &test_error));
    return shot;
}
