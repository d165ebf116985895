#include "attention/barrier.h"
#include "base/alloc.h"
#include "support/check.h"

enum { WIDTH = 9, HEIGHT = 7 };

static void what_a_wall_encloses_is_as_far_as_the_wall_is_high(void **state) {
    (void)state;
    float values[3][HEIGHT][WIDTH] = {0};
    for (int y = 1; y < HEIGHT - 1; y++)
        for (int x = 2; x < WIDTH - 2; x++) {
            bool wall = y == 1 || y == HEIGHT - 2 || x == 2 || x == WIDTH - 3;
            values[1][y][x] = wall ? 30 : 0;
            values[2][y][x] = wall ? -40 : 0;
        }
    fv_plane lab[3];
    for (int c = 0; c < 3; c++) lab[c] = (fv_plane){&values[c][0][0], WIDTH, HEIGHT};
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    assert_ok(fv_barrier_map(lab, &map, &test_error));
    for (int x = 0; x < WIDTH; x++)
        assert_near(fv_plane_row(&map, 3)[x], x >= 2 && x < WIDTH - 2 ? 50 : 0, 1e-4);
}

static void a_single_row_is_all_border(void **state) {
    (void)state;
    fv_plane row = {(float[]){1, 90, 3}, 3, 1};
    FV_SCOPED(fv_plane_free) fv_plane map = {0};
    assert_ok(fv_barrier_map((fv_plane[]){row, row, row}, &map, &test_error));
    assert_near(map.values[1], 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_a_wall_encloses_is_as_far_as_the_wall_is_high),
        cmocka_unit_test(a_single_row_is_all_border),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
