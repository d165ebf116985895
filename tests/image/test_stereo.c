#include "base/alloc.h"
#include "base/maths.h"
#include "image/stereo.h"
#include "support/check.h"
#include "support/noise.h"

#include <fovea/runtime.h>

#include <stdlib.h>
#include <string.h>

enum { WIDTH = 150, HEIGHT = 45, PAIRS = (HEIGHT + 1) / 2, RANGE = 71, NONE = UINT8_MAX };

/* ---- The same method, a pixel at a time ---- */

static int grey_at(const fv_image *picture, int x, int y) {
    const uint8_t *at = fv_image_row(picture, FV_CLAMP(y, 0, picture->height - 1)) +
                        FV_CLAMP(x, 0, picture->width - 1) * picture->channels;
    return picture->channels == 1 ? *at : (at[0] + 2 * at[1] + at[2] + 2) / 4;
}

static int slope_at(const fv_image *picture, int x, int y, int down) {
    if (x < 0 || x >= picture->width) return 0;
    int sum = 0;
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++)
            sum +=
                grey_at(picture, x + dx, y + dy) * (down ? dy * (2 - abs(dx)) : dx * (2 - abs(dy)));
    return FV_CLAMP(sum >> down, -FV_STEREO_SLOPE_LIMIT, FV_STEREO_SLOPE_LIMIT);
}

static int mean(int a, int b) {
    return (a + b + 1) / 2;
}

typedef struct {
    int width, count;
    int pairs[3][RANGE][WIDTH + FV_STEREO_RADIUS]; /* The newest first. */
    int paths[RANGE][WIDTH];
} plain_sweep;

static void enter_pair(plain_sweep *sweep, const fv_image *left, const fv_image *right, int top) {
    memmove(sweep->pairs + 1, sweep->pairs, 2 * sizeof *sweep->pairs);
    memset(sweep->pairs, 0, sizeof *sweep->pairs);
    for (int y = top; y < top + 2; y++)
        for (int from = -FV_STEREO_RADIUS; from < sweep->width + FV_STEREO_RADIUS; from++) {
            int across = slope_at(right, from, y, 0), down = slope_at(right, from, y, 1);
            for (int x = FV_MAX(from, 0);
                 x < FV_MIN(from + sweep->count, sweep->width + FV_STEREO_RADIUS); x++) {
                int cost =
                    abs(slope_at(left, x, y, 0) - across) + abs(slope_at(left, x, y, 1) - down);
                sweep->pairs[0][x - from][x] += FV_MIN(cost, FV_STEREO_MAX_COST);
            }
        }
}

static int window_at(const plain_sweep *sweep, int d, int middle) {
    int columns[7];
    for (int i = 0, x = middle - FV_STEREO_RADIUS; i < 7; i++, x++)
        columns[i] = x < 0 ? FV_STEREO_MAX_COST
                           : sweep->pairs[0][d][x] + sweep->pairs[1][d][x] + sweep->pairs[2][d][x];
    return mean(mean(mean(columns[2], columns[4]), columns[3]),
                mean(mean(columns[1], columns[5]), mean(columns[0], columns[6])));
}

static int path_at(const plain_sweep *sweep, int d, int x) {
    return d < 0 || d >= sweep->count || x < d || x >= sweep->width ? NONE : sweep->paths[d][x];
}

/* `slant` is 1 for a pixel of the right picture. */
static int cheapest(const plain_sweep *sweep, int x, int slant) {
    int best = 0;
    for (int d = 1; d < sweep->count; d++)
        if (path_at(sweep, d, x + slant * d) < path_at(sweep, best, x + slant * best)) best = d;
    return best;
}

static int above(const plain_sweep *sweep, int d, int x) {
    return mean(path_at(sweep, d, x - FV_STEREO_FAN), path_at(sweep, d, x + FV_STEREO_FAN));
}

static void extend_paths(plain_sweep *sweep) {
    static int next[RANGE][WIDTH];
    for (int x = 0; x < sweep->width; x++) {
        int before = x - FV_STEREO_FAN, after = x + FV_STEREO_FAN;
        int least = mean(path_at(sweep, cheapest(sweep, before, 0), before),
                         path_at(sweep, cheapest(sweep, after, 0), after));
        for (int d = 0; d < FV_MIN(sweep->count, x + 1); d++) {
            int slanted = FV_MIN(above(sweep, d - 1, x), above(sweep, d + 1, x)) + FV_STEREO_SLANT;
            int way = FV_MIN(above(sweep, d, x), slanted) - least;
            next[d][x] = window_at(sweep, d, x) + FV_CLAMP(way, 0, FV_STEREO_JUMP);
        }
    }
    memcpy(sweep->paths, next, sizeof next);
}

static int match_at(const plain_sweep *sweep, int x, float uniqueness) {
    int best = cheapest(sweep, x, 0), cost = path_at(sweep, best, x);
    int before = path_at(sweep, best - 1, x), after = path_at(sweep, best + 1, x);
    if (x < FV_STEREO_BLIND || after == NONE || abs(cheapest(sweep, x - best, 1) - best) > 1)
        return FV_STEREO_NONE;
    for (int d = -2; d < sweep->count; d++)
        if (abs(d - best) > 1 &&
            path_at(sweep, d, x) < cost + FV_STEREO_LEAST_LEAD + (int)(uniqueness * (float)cost))
            return FV_STEREO_NONE;
    if (best == 0) return 0;
    return best * FV_STEREO_FRACTIONS +
           (before - after) * FV_STEREO_FRACTIONS / 2 / FV_MAX(FV_MAX(before, after) - cost, 1);
}

static bool is_borne_out(int (*matches)[WIDTH], int width, int pairs, int x, int pair) {
    int witnesses = -1;
    for (int i = 0; i < 9; i++) {
        int other_x = x + (i % 3 - 1) * FV_STEREO_WITNESS_GAP, other_pair = pair + (i / 3 - 1) * 3;
        witnesses += other_x >= 0 && other_x < width && other_pair >= 0 && other_pair < pairs &&
                     abs(matches[other_pair][other_x] - matches[pair][x]) <= FV_STEREO_AGREEMENT;
    }
    return matches[pair][x] >= 0 && witnesses >= FV_STEREO_WITNESSES;
}

static void plain_stereo(const fv_image *left, const fv_image *right,
                         const fv_stereo_options *options, float *disparity) {
    enum { FIRST_PAIR = -4 };
    static plain_sweep sweep;
    static int matches[PAIRS][WIDTH];
    int pairs = (left->height + 1) / 2;
    memset(&sweep, 0, sizeof sweep);
    sweep.width = left->width, sweep.count = options->max_disparity + 1;
    for (int i = 0; i < RANGE * WIDTH; i++) sweep.paths[i / WIDTH][i % WIDTH] = NONE;
    for (int pair = FIRST_PAIR; pair < pairs; pair++) {
        enter_pair(&sweep, left, right, 2 * pair + 2);
        extend_paths(&sweep);
        for (int x = 0; x < left->width && pair >= 0; x++)
            matches[pair][x] = match_at(&sweep, x, options->uniqueness);
    }
    for (int y = 0; y < left->height; y++)
        for (int x = 0, pair = y / 2; x < left->width; x++)
            *disparity++ = is_borne_out(matches, left->width, pairs, x, pair)
                               ? (float)matches[pair][x] / FV_STEREO_FRACTIONS
                               : FV_NO_DISPARITY;
}

/* ---- Scenes ---- */

typedef struct {
    fv_image left, right;
    float *disparity;
} pair;

static void pair_free(pair *scene) {
    fv_image_free(&scene->left);
    fv_image_free(&scene->right);
    fv_free(scene->disparity);
}

#define TEST_PAIR(name, ...) FV_SCOPED(pair_free) pair name = wall_pair(__VA_ARGS__)

/* A wall of random dots, of this contrast, at a disparity of `shift`; and the cameras' noise. */
static pair wall_pair(int width, int height, int channels, float shift, int contrast) {
    pair scene = {test_noise(width, height, channels, 100, 5, 1),
                  test_noise(width, height, channels, 100, 5, 2),
                  fv_alloc((size_t)width * (size_t)height, sizeof(float))};
    FV_SCOPED(fv_image_free)
    fv_image wall = test_noise(width + RANGE + 2, height, 1, 0, contrast, 3);
    float part = shift - floorf(shift);
    for (int y = 0; y < height; y++)
        for (int i = 0; i < width * channels; i++) {
            const uint8_t *dot = fv_image_row(&wall, y) + i / channels, *moved = dot + (int)shift;
            fv_image_row(&scene.left, y)[i] += (uint8_t)((dot[0] + dot[1]) / 2);
            fv_image_row(&scene.right, y)[i] +=
                (uint8_t)(((1 - part) * moved[0] + moved[1] + part * moved[2]) / 2);
        }
    return scene;
}

static void add_square(const pair *scene, int left, int top, int side, int shift) {
    int channels = scene->left.channels;
    FV_SCOPED(fv_image_free) fv_image print = test_noise(side, side, channels, 60, 60, 4);
    for (int y = 0; y < side; y++) {
        size_t bytes = (size_t)side * (size_t)channels;
        memcpy(fv_image_row(&scene->left, top + y) + left * channels, fv_image_row(&print, y),
               bytes);
        memcpy(fv_image_row(&scene->right, top + y) + (left - shift) * channels,
               fv_image_row(&print, y), bytes);
    }
}

static void match(const pair *scene) {
    fv_stereo_options options = fv_stereo_defaults();
    assert_ok(
        fv_stereo_disparity(&scene->left, &scene->right, &options, scene->disparity, &test_error));
}

static double share_near(const pair *scene, fv_box box, float value, float tolerance) {
    int count = 0;
    for (int y = (int)box.y; y < (int)(box.y + box.h); y++)
        for (int x = (int)box.x; x < (int)(box.x + box.w); x++)
            count += fabsf(scene->disparity[y * scene->left.width + x] - value) <= tolerance;
    return count / (double)(box.w * box.h);
}

static void each_variant_matches_the_plain_method(void **state) {
    (void)state;
    static const struct {
        int width, height, channels, range;
        float shift;
    } cases[] = {{WIDTH, HEIGHT, 1, RANGE, 5.4f}, {127, 14, 3, 34, 31.5f}, {64, 16, 1, 3, 0},
                 {33, 13, 3, RANGE, 2},           {1, 1, 3, 9, 1},         {13, 2, 1, 9, 1}};
    static float want[WIDTH * HEIGHT];
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        TEST_PAIR(scene, cases[i].width, cases[i].height, cases[i].channels, cases[i].shift, 14);
        if (i == 0) add_square(&scene, 100, 10, 20, 66);
        fv_stereo_options options = {.max_disparity = cases[i].range - 1, .uniqueness = 0.25f};
        plain_stereo(&scene.left, &scene.right, &options, want);
        for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
            assert_ok(fv_stereo_match(fv_stereo_kernels_for(isa), &scene.left, &scene.right,
                                      &options, scene.disparity, &test_error));
            assert_memory_equal(scene.disparity, want, fv_image_area(&scene.left) * sizeof *want);
        }
    }
}

static void disparities_are_finer_than_a_pixel(void **state) {
    (void)state;
    const float shifts[] = {0, 7, 20.5f, 41.25f};
    for (size_t i = 0; i < FV_COUNT(shifts); i++) {
        TEST_PAIR(scene, WIDTH, 60, 3, shifts[i], 40);
        match(&scene);
        assert_true(share_near(&scene, (fv_box){50, 0, 96, 60}, shifts[i], 0.25f) > 0.9);
    }
}

static void a_small_thing_survives_and_what_it_hides_is_not_guessed(void **state) {
    (void)state;
    TEST_PAIR(scene, WIDTH, 80, 3, 6, 40);
    add_square(&scene, 100, 30, 12, 40);
    match(&scene);
    assert_true(share_near(&scene, (fv_box){101, 32, 10, 10}, 40, 0.5f) > 0.8);
    assert_true(share_near(&scene, (fv_box){69, 34, 6, 8}, FV_NO_DISPARITY, 0) > 0.8);
}

static void noise_alone_gives_almost_no_matches(void **state) {
    (void)state;
    TEST_PAIR(scene, 320, 240, 1, 9, 1);
    match(&scene);
    assert_true(share_near(&scene, (fv_box){0, 0, 320, 240}, FV_NO_DISPARITY, 0) > 0.97);
}

static void threads_change_nothing(void **state) {
    (void)state;
    TEST_PAIR(one, 101, 301, 3, 12.3f, 12);
    TEST_PAIR(many, 101, 301, 3, 12.3f, 12);
    fv_set_threads(1);
    match(&one);
    fv_set_threads(5);
    match(&many);
    assert_memory_equal(one.disparity, many.disparity, fv_image_area(&one.left) * sizeof(float));
}

static void depth_follows_from_the_mounts_and_centres(void **state) {
    (void)state;
    TEST_PAIR(scene, WIDTH, 40, 3, 25, 40);
    fv_shot left = {WIDTH,          40,
                    scene.left,     .focal = 200,
                    .centre_x = 75, .mount = {.x.y = -1, .y.z = -1, .z.x = 1}};
    fv_shot right = left;
    right.colour = scene.right, right.mount.origin.y = -0.1f, right.centre_x = 70;
    fv_stereo_options options = fv_stereo_defaults();
    assert_ok(fv_stereo_depth(&left, &right, &options, scene.disparity, &test_error));
    assert_true(share_near(&scene, (fv_box){30, 0, 110, 40}, 1, 0.02f) > 0.95);
    assert_true(share_near(&scene, (fv_box){0, 0, 20, 40}, 0, 0) > 0.99);
    assert_fails(fv_stereo_depth(&right, &left, &options, scene.disparity, &test_error),
                 FV_ERR_ARGUMENT, "-0.1 m to the right");
}

static void bad_arguments_are_refused(void **state) {
    (void)state;
    TEST_PAIR(scene, 20, 20, 1, 0, 1);
    fv_stereo_options options = fv_stereo_defaults();
    fv_image narrow = fv_image_window(&scene.right, (fv_box){0, 0, 19, 20});
    assert_fails(fv_stereo_disparity(&scene.left, &narrow, &options, scene.disparity, &test_error),
                 FV_ERR_ARGUMENT, "19x20");
    options.max_disparity = FV_MAX_DISPARITY + 1;
    assert_fails(
        fv_stereo_disparity(&scene.left, &scene.right, &options, scene.disparity, &test_error),
        FV_ERR_ARGUMENT, "max_disparity");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variant_matches_the_plain_method),
        cmocka_unit_test(disparities_are_finer_than_a_pixel),
        cmocka_unit_test(a_small_thing_survives_and_what_it_hides_is_not_guessed),
        cmocka_unit_test(noise_alone_gives_almost_no_matches),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(depth_follows_from_the_mounts_and_centres),
        cmocka_unit_test(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
