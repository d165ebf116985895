#include "base/maths.h"
#include "sim/worlds.h"
#include "support/command.h"

#include <fovea/photo.h>

#define ROOM "room: [4, 3]\nrobot: {at: [1, 1]}\n"

static void a_malformed_world_is_named_by_file_and_line(void **state) {
    (void)state;
    static const struct {
        const char *yaml, *message;
    } cases[] = {
        {"robot: {at: [1, 1]}", "world.yaml:1: a world needs either `plan"},
        {"room: [4, 3]\nrobot: {at: [1, 1}\n", "world.yaml:2"},
        {"room: [4, 3]\nrobot:\n  at: [1, 1]\n  raduis: 0.2\n", "world.yaml:4"},
        {"room: [4, 3]\nrobot:\n  at: [1, 1]\n  speed: 30\n", "world.yaml:4"},
        {"room: [4, 3]\nrobot:\n  at: [1, 1]\n  rig: zoom\n", "world.yaml:4: `rig` is \"zoom\""},
        {"room: [4, 3]\nrobot:\n  at: [0.1, 1]\n", "world.yaml:3: the robot does not fit"},
        {"room: [4, 3]\nrobot:\n  at: [9, 1]\n", "world.yaml:3: the robot does not fit"},
        {ROOM "things:\n- {shape: box, size: [2, 2, 1], at: [1, 1]}", "world.yaml:2: the robot"},
        {ROOM "things:\n- {shape: sofa, size: [1, 1, 1], at: [3, 2]}", "world.yaml:4: `shape`"},
        {ROOM "things:\n- {shape: box, at: [3, 2]}", "world.yaml:4"},
        {ROOM "things:\n- {shape: drop, size: [1, 1, 1], at: [3, 2], turn: 30}",
         "world.yaml:4: a drop"},
        {ROOM "things:\n- {mesh: broken.glb, at: [3, 2]}", "world.yaml:4: "},
        {ROOM "walkers:\n- {at: [3, 2]}\n- {at: [1.2, 1]}", "world.yaml:5: this walker"},
    };
    test_write_text("broken.glb", "glTF, but no more");
    fv_sim *sim;
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        test_write_text("world.yaml", cases[i].yaml);
        assert_fails(fv_sim_open("world.yaml", 0, &sim, &test_error), FV_ERR_FORMAT,
                     cases[i].message);
    }
    test_write_text("world.yaml", ROOM "things: [{shape: box, size: [1, 1, 1], at: [400, 2]}]");
    assert_fails(fv_sim_open("world.yaml", 0, &sim, &test_error), FV_ERR_LIMIT,
                 "world.yaml: the world spans 401 by 3 m");
}

static void a_missing_plan_is_named_with_the_line_that_asks_for_it(void **state) {
    (void)state;
    fv_sim *sim;
    test_write_text("a/world.yaml", "robot: {at: [1, 1]}\nplan: gone.yaml");
    assert_int_not_equal(fv_sim_open("a/world.yaml", 0, &sim, &test_error), FV_OK);
    assert_contains(test_error.message, "a/world.yaml:2: a/gone.yaml");
}

static void walls_follow_a_plan_that_is_turned(void **state) {
    (void)state;
    test_write_text("plan.pgm", "P2 4 3 255  254 254 254 0  254 254 254 150  254 254 254 254");
    test_write_text("plan.yaml", "image: plan.pgm\nresolution: 1\norigin: [10, 20, 1.5707963]\n"
                                 "negate: 0\noccupied_thresh: 0.65\nfree_thresh: 0.196\n");
    TEST_WORLD(sim, "plan: plan.yaml\nrobot: {at: [8.5, 21], laser_noise: 0}");
    fv_scan scan = test_wait(sim, 1).scan;
    assert_near(scan.ranges[180], 1.5, 1e-3);
    assert_near(scan.ranges[90], 1, 1e-3);
    assert_near(scan.ranges[270], 2, 1e-3);
}

/* An upright card, 1 m wide, whose picture is red above and blue below. */
static void a_mesh_stands_upright_with_its_texture(void **state) {
    (void)state;
    uint8_t pixels[8 * 3] = {0};
    for (int y = 0; y < 8; y++) pixels[3 * y + (y < 4 ? 0 : 2)] = 255;
    test_write_text("card/card.mtl", "newmtl paint\nmap_Kd paint.png\n");
    assert_ok(fv_photo_write("card/paint.png", &(fv_image){pixels, 1, 8, 3, 3}, &test_error));
    test_write_text("card/card.obj", "mtllib card.mtl\nusemtl paint\n"
                                     "v 5 7 0\nv 6 7 0\nv 6 9 0\nv 5 9 0\n"
                                     "vt 0 0\nvt 1 0\nvt 1 1\nvt 0 1\nf 1/1 2/2 3/3 4/4\n");
    TEST_WORLD(sim, "room: [4, 3]\nrobot: {at: [1, 1], camera_tilt: 0, laser_noise: 0}\n"
                    "things: [{mesh: card/card.obj, at: [3, 1], turn: 90}]");
    assert_near(test_wait(sim, 1).scan.ranges[180], 2, 1e-3);
    fv_image picture = test_capture(sim, FV_CAMERA_MAIN, 8).colour;
    const uint8_t *upper = picture.pixels + 15 * picture.stride + 120;
    const uint8_t *lower = picture.pixels + 45 * picture.stride + 120;
    assert_true(upper[0] > 120 && upper[2] < 30);
    assert_true(lower[2] > 120 && lower[0] < 30);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_malformed_world_is_named_by_file_and_line),
        scratch_test(a_missing_plan_is_named_with_the_line_that_asks_for_it),
        scratch_test(walls_follow_a_plan_that_is_turned),
        scratch_test(a_mesh_stands_upright_with_its_texture),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
