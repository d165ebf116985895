#include "base/error.h"
#include "base/maths.h"
#include "image/mask.h"
#include "image/mask_kernels.h"
#include "support/check.h"
#include "support/noise.h"

#include <stdbool.h>

static bool any_near(const fv_image *mask, int x, int y, int radius, uint8_t value) {
    for (int row = FV_MAX(y - radius, 0); row <= FV_MIN(y + radius, mask->height - 1); row++)
        for (int i = FV_MAX(x - radius, 0); i <= FV_MIN(x + radius, mask->width - 1); i++)
            if (fv_image_row(mask, row)[i] == value) return true;
    return false;
}

static void morphology_matches_its_definition(void **state) {
    (void)state;
    const int radii[] = {0, 1, 2, 3, 6, 8, 9, 100};
    for (size_t r = 0; r < FV_COUNT(radii); r++)
        for (int erode = 0; erode < 2; erode++) {
            uint8_t rare = erode ? 0 : 255;
            FV_SCOPED(fv_image_free)
            fv_image before = test_noise(45, 31, 1, 0, 100, r), after = {0};
            for (size_t i = 0; i < fv_image_area(&before); i++)
                before.pixels[i] = before.pixels[i] ? (uint8_t)~rare : rare;
            assert_ok(fv_image_copy(&before, &after, &test_error));
            assert_ok((erode ? fv_mask_erode : fv_mask_dilate)(&after, radii[r], &test_error));
            for (int y = 0; y < after.height; y++)
                for (int x = 0; x < after.width; x++)
                    assert_int_equal(fv_image_row(&after, y)[x],
                                     any_near(&before, x, y, radii[r], rare) ? rare
                                                                             : (uint8_t)~rare);
        }
}

static void check_bits(const fv_mask_kernels *kernels, size_t count, bool inverted, size_t near,
                       size_t far) {
    enum { MOST = 700, GUARD = 7 };
    FV_SCOPED(fv_image_free) fv_image row = test_noise((int)count, 1, 1, 0, 3, count);
    uint8_t bits[MOST / 8 + 2 + FV_BITS_OVERRUN] = {0}, got[MOST + 1];
    got[count] = GUARD;
    kernels->pack(row.pixels, count, inverted, bits);
    kernels->merge(bits, count / 8 + 2, near, far);
    kernels->unpack(bits, count, inverted, got);
    for (size_t i = 0; i < count; i++) {
        bool set = (i + near < count && !row.pixels[i + near] == inverted) ||
                   (i + far < count && !row.pixels[i + far] == inverted);
        assert_int_equal(got[i], set != inverted ? 255 : 0);
    }
    assert_int_equal(got[count], GUARD);
}

static void each_variant_merges_bits(void **state) {
    (void)state;
    const size_t offsets[][2] = {{0, 1}, {7, 8}, {2, 3}, {0, 13}, {0, 64}, {0, 136}};
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++)
        for (size_t count = 1; count < 700; count = count * 2 + count / 16)
            for (size_t i = 0; i < 2 * FV_COUNT(offsets); i++)
                check_bits(fv_mask_kernels_for(isa), count, i % 2, offsets[i / 2][0],
                           offsets[i / 2][1]);
}

enum { WIDTH = 20, HEIGHT = 5 };

/* Digits are the expected labels. */
static const char DRAWING[HEIGHT][WIDTH + 1] = {
    "....................", ".0...0..1..........2", ".0.3.0...1.1.......2",
    ".0...0....1.........", "..000.......4444444.",
};

static void components_join_at_corners_and_from_below(void **state) {
    (void)state;
    uint8_t pixels[HEIGHT][WIDTH + 3] = {{0}};
    fv_image mask = {pixels[0], WIDTH, HEIGHT, 1, sizeof pixels[0]};
    assert_memory_equal((fv_box[]){fv_mask_box(&mask)}, &(fv_box){0}, sizeof(fv_box));
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) pixels[y][x] = DRAWING[y][x] == '.' ? 0 : 255;
    assert_near(fv_box_overlap(fv_mask_box(&mask), (fv_box){1, 1, 19, 4}), 1, 0);

    FV_SCOPED(fv_components_free) fv_components parts = {0};
    assert_ok(fv_mask_components(&mask, &parts, &test_error));
    const fv_component want[] = {{{1, 1, 5, 4}, 9},
                                 {{8, 1, 4, 3}, 4},
                                 {{19, 1, 1, 2}, 2},
                                 {{3, 2, 1, 1}, 1},
                                 {{12, 4, 7, 1}, 7}};
    assert_int_equal(parts.count, FV_COUNT(want));
    assert_memory_equal(parts.items, want, sizeof want);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            assert_int_equal(parts.labels[y * WIDTH + x], pixels[y][x] ? DRAWING[y][x] - '0' : -1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(morphology_matches_its_definition),
        cmocka_unit_test(each_variant_merges_bits),
        cmocka_unit_test(components_join_at_corners_and_from_below),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
