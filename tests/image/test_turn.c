#include "base/alloc.h"
#include "base/maths.h"
#include "image/turn.h"
#include "support/check.h"
#include "support/noise.h"

static void assert_turned(const fv_image *stored, fv_turning turning) {
    FV_SCOPED(fv_image_free) fv_image turned = {0};
    assert_ok(fv_turn(stored, turning, &turned, &test_error));
    assert_int_equal(turned.width, turning.transpose ? stored->height : stored->width);
    int size = stored->channels;
    for (int y = 0; y < stored->height; y++)
        for (int x = 0; x < stored->width; x++) {
            int across = turning.mirror_x ? stored->width - 1 - x : x;
            int down = turning.mirror_y ? stored->height - 1 - y : y;
            const uint8_t *got = turning.transpose ? fv_image_row(&turned, across) + size * down
                                                   : fv_image_row(&turned, down) + size * across;
            assert_memory_equal(got, fv_image_row(stored, y) + size * x, (size_t)size);
        }
}

static void each_of_the_eight_moves_every_pixel(void **state) {
    (void)state;
    const int sizes[][2] = {{1, 1}, {2, 1}, {1, 65}, {64, 64}, {131, 66}};
    for (size_t i = 0; i < FV_COUNT(sizes); i++)
        for (int channels = 1; channels <= 3; channels += 2) {
            FV_SCOPED(fv_image_free)
            fv_image stored = test_noise(sizes[i][0], sizes[i][1], channels, 0, 256, i);
            for (int way = 0; way < 8; way++)
                assert_turned(&stored, (fv_turning){way & 1, way & 2, way & 4});
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_of_the_eight_moves_every_pixel)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
