#include "image/image.h"
#include "robot/sim/shade_kernels.h"
#include "sim/worlds.h"

#include <fovea/runtime.h>

/* A green ball, 0.2 m across, at the cameras' height and 2 m ahead of them. */
#define BALL                                                                                       \
    "things: [{shape: ball, size: [0.2, 0.2, 0.2], colour: [0, 255, 0], at: [3, 2], above: "       \
    "0.9}]\n"
#define ROOM_WITH(robot) "room: [6, 4]\n" BALL "robot: {at: [1, 2], camera_tilt: 0, " robot "}\n"

static void the_laser_measures_with_noise_and_knows_its_limits(void **state) {
    (void)state;
    TEST_WORLD(sim, "room: [20, 4]\nrobot: {at: [1, 0.3], laser_min_range: 0.4}");
    double sum = 0, squares = 0;
    for (int i = 0; i < 400; i++) {
        fv_scan scan = test_wait(sim, 1).scan;
        assert_true(scan.ranges[180] == INFINITY && scan.ranges[90] == -INFINITY);
        sum += scan.ranges[270] - 3.7;
        squares += pow(scan.ranges[270] - 3.7, 2);
    }
    assert_near(sum / 400, 0, 0.004);
    assert_near(sqrt(squares / 400), 0.02, 0.003);
}

typedef struct {
    double x, y, width;
} blob;

static blob find_ball(fv_sim *sim, fv_camera camera) {
    fv_shot shot = test_capture(sim, camera, 2);
    blob ball = {0};
    double count = 0;
    for (int y = 0; y < shot.height; y++)
        for (int x = 0; x < shot.width; x++) {
            const uint8_t *pixel = fv_image_row(&shot.colour, y) + 3 * x;
            if (pixel[1] < 2 * pixel[0] + 10) continue;
            ball.x += x + 0.5 - shot.centre_x;
            ball.y += y + 0.5 - shot.centre_y;
            count++;
        }
    /* As tangents of angles. */
    return (blob){ball.x / count / shot.focal, ball.y / count / shot.focal,
                  2 * sqrt(count / M_PI) / shot.focal};
}

static void the_cameras_agree_with_their_geometry(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM_WITH(""));
    fv_shot depth = test_capture(sim, FV_CAMERA_DEPTH, 1);
    assert_int_equal(depth.width, 640);
    assert_int_equal(depth.height, 480);
    assert_near(depth.focal, 320 / tan(M_PI / 6), 0.01);
    assert_near(depth.mount.origin.y, 0.06, 1e-6);
    assert_near(depth.depth[240 * 640 + 337], 1.9, 0.03);
    assert_near(find_ball(sim, FV_CAMERA_MAIN).x, 0.06 / 2, 0.001);
    assert_near(find_ball(sim, FV_CAMERA_RIGHT).x, -0.06 / 2, 0.001);

    assert_ok(fv_sim_robot(sim)->aim(sim, (fv_head){0.02f, 0, 4}, &test_error));
    test_wait(sim, 15);
    assert_near(test_capture(sim, FV_CAMERA_ZOOM, 8).focal, 4 * depth.focal / 8, 0.01);
    blob zoomed = find_ball(sim, FV_CAMERA_ZOOM);
    assert_near(zoomed.x, 0.02, 0.001);
    assert_near(zoomed.y, 0.07 / 2, 0.001);
    assert_near(zoomed.width, 0.1, 0.002);
}

static void a_head_that_is_mounted_off_does_not_say_so(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM_WITH("head_error: {pan: 3, shift: [0, 0, 0.02]}"));
    assert_near(test_capture(sim, FV_CAMERA_MAIN, 8).mount.z.x, 1, 1e-6);
    blob ball = find_ball(sim, FV_CAMERA_MAIN);
    assert_near(ball.x, 0.03 + tan(3 * M_PI / 180), 0.001);
    assert_near(ball.y, 0.01, 0.001);
}

static void a_fixed_rig_has_one_camera_and_no_head(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM_WITH("rig: Fixed"));
    const fv_robot *robot = fv_sim_robot(sim);
    fv_shot shot;
    assert_near(find_ball(sim, FV_CAMERA_MAIN).x, 0, 0.001);
    for (fv_camera camera = FV_CAMERA_RIGHT; camera <= FV_CAMERA_DEPTH; camera++)
        assert_int_equal(robot->capture(sim, camera, 1, &shot, NULL), FV_ERR_UNSUPPORTED);
    assert_fails(robot->aim(sim, (fv_head){0}, &test_error), FV_ERR_UNSUPPORTED, "fixed");
}

static double floor_brightness(const char *yaml) {
    TEST_WORLD(sim, yaml);
    fv_shot shot = test_capture(sim, FV_CAMERA_MAIN, 8);
    double sum = 0;
    for (size_t i = 0; i < 3 * fv_image_area(&shot.colour); i++) sum += shot.colour.pixels[i];
    return sum;
}

static void a_board_out_of_sight_casts_its_shadow_into_view(void **state) {
    (void)state;
#define LOOKING_DOWN "room: [3, 3]\nrobot: {at: [0.6, 1.5], camera_tilt: -60}\n"
    double lit = floor_brightness(LOOKING_DOWN);
    double shaded = floor_brightness(
        LOOKING_DOWN "things: [{shape: box, size: [2.9, 2.9, 0.02], at: [1.5, 1.5], above: 1.5}]");
    assert_near(shaded / lit, 0.75, 0.1);
}

static fv_image film(int threads) {
    fv_set_threads(threads);
    TEST_WORLD(sim, ROOM_WITH("camera_width: 203") "walkers: [{at: [4, 2.5]}]");
    test_drive(sim, 0.2f, 0.1f, 20);
    fv_image picture;
    fv_shot shot = test_capture(sim, FV_CAMERA_MAIN, 1);
    assert_ok(fv_image_copy(&shot.colour, &picture, &test_error));
    return picture;
}

static void a_run_repeats_exactly_on_any_number_of_threads(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image first = film(1);
    FV_SCOPED(fv_image_free) fv_image second = film(5);
    assert_near(test_picture_difference(&first, &second), 0, 0);
}

static void pixels_have_noise(void **state) {
    (void)state;
    TEST_WORLD(sim, ROOM_WITH(""));
    FV_SCOPED(fv_image_free) fv_image first = {0};
    fv_shot shot = test_capture(sim, FV_CAMERA_MAIN, 8);
    assert_ok(fv_image_copy(&shot.colour, &first, &test_error));
    test_wait(sim, 1);
    shot = test_capture(sim, FV_CAMERA_MAIN, 8);
    assert_near(test_picture_difference(&first, &shot.colour), 2 * 2 / sqrt(M_PI), 0.15);
}

static fv_point3 scatter(fv_random *random, fv_points *points, size_t i) {
    points->x[i] = fv_random_uniform(random, -2, 2);
    points->y[i] = fv_random_uniform(random, -2, 2);
    points->z[i] = fv_random_uniform(random, -2, 2);
    return (fv_point3){points->x[i], points->y[i], points->z[i]};
}

static void each_lighting_kernel_matches_the_formula(void **state) {
    (void)state;
    enum { COUNT = 77 };
    const fv_lamp lamp = {{0.3f, -0.2f, 2.2f}, 2.5f, {0.9f, 0.8f, 0.7f}};
    for (fv_isa isa = FV_ISA_BASELINE; isa <= fv_isa_best(); isa++) {
        fv_random random = {1};
        fv_spots spots = {0};
        float red[COUNT], highlight[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            fv_point3 to_lamp = fv_subtract3(lamp.position, scatter(&random, &spots.place, i));
            fv_point3 normal = fv_unit3(scatter(&random, &spots.normal, i));
            fv_point3 sight = fv_unit3(scatter(&random, &spots.sight, i));
            spots.gloss[i] = 0.5f;
            float strength = fmaxf(1 - fv_square(hypotf(to_lamp.x, to_lamp.y) / lamp.reach), 0) /
                             (1 + fv_square(fv_length3(to_lamp) / FV_LAMP_HALF_DISTANCE));
            float facing = fmaxf(fv_dot3(normal, fv_unit3(to_lamp)), 0);
            float mirror = fv_dot3(normal, fv_unit3(fv_subtract3(fv_unit3(to_lamp), sight)));
            red[i] = 0.4f * (1 + FV_AMBIENT_ALONG_X * normal.x +
                             FV_AMBIENT_ALONG_Z * normal.z * normal.z) +
                     0.9f * strength * facing;
            highlight[i] = facing > 0 ? 0.8f * 0.5f * strength * powf(fmaxf(mirror, 0), 32) : 0;
        }
        const fv_shade_kernels *kernels = fv_shade_kernels_for(isa);
        fv_light light;
        fv_beam beam;
        kernels->begin(&spots, COUNT, (fv_point3){0.4f, 0, 0}, &light);
        kernels->shine(&spots, COUNT, &lamp, &beam);
        kernels->gather(&beam, COUNT, lamp.power, &light);
        for (size_t i = 0; i < COUNT; i++) {
            assert_near(light.diffuse.x[i], red[i], 1e-5);
            assert_near(light.highlight[i], highlight[i], 1e-5);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_laser_measures_with_noise_and_knows_its_limits),
        scratch_test(the_cameras_agree_with_their_geometry),
        scratch_test(a_head_that_is_mounted_off_does_not_say_so),
        scratch_test(a_fixed_rig_has_one_camera_and_no_head),
        scratch_test(a_board_out_of_sight_casts_its_shadow_into_view),
        scratch_test(a_run_repeats_exactly_on_any_number_of_threads),
        scratch_test(pixels_have_noise),
        cmocka_unit_test(each_lighting_kernel_matches_the_formula),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
