/* Each variant of the pursuit's kernels against a plain reference. */
#include "base/alloc.h"
#include "base/maths.h"
#include "base/random.h"
#include "image/sample.h"
#include "pursuit/backdrop_kernels.h"
#include "pursuit/filter_kernels.h"
#include "support/check.h"

#include <complex.h>

static void fill(void *values, size_t bytes, float low, float high) {
    static fv_random random;
    for (size_t i = 0; i < bytes / sizeof(float); i++)
        ((float *)values)[i] = fv_random_uniform(&random, low, high);
}

static double blend_pixels(const fv_image *frame, fv_taps x, fv_taps y, int channel) {
    double sum = 0;
    for (int corner = 0; corner < 4; corner++) {
        const uint8_t *row = fv_image_row(frame, corner / 2 ? y.second : y.first);
        sum += (corner / 2 ? y.weight : 1 - y.weight) * (corner % 2 ? x.weight : 1 - x.weight) *
               (float)row[3 * (corner % 2 ? x.second : x.first) + channel];
    }
    return sum;
}

static void sampling_is_bilinear_and_stays_inside_the_frame(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image frame = {0};
    assert_ok(fv_image_alloc(37, 23, 3, &frame, &test_error));
    for (size_t i = 0; i < 3 * fv_image_area(&frame); i++) frame.pixels[i] = (uint8_t)(i * i / 7);
    float distances[FV_PATCH_SIDE];
    fill(distances, sizeof distances, -60, 60);
    const fv_ray ray = {17.3f, 10.6f, 0.8f, 0.45f, distances};
    static fv_patch patch;
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_patch_kernels_for(isa)->sample(&frame, ray, &patch, (int)isa);
        for (int i = 0; i < FV_PATCH_SIDE * 3; i++) {
            fv_taps x = fv_taps_at(ray.x + 0.5f + ray.dx * distances[i / 3], frame.width);
            fv_taps y = fv_taps_at(ray.y + 0.5f + ray.dy * distances[i / 3], frame.height);
            assert_near(patch.colour[i % 3][isa + 1][i / 3], blend_pixels(&frame, x, y, i % 3),
                        0.01);
        }
    }
}

static double channel_at(const fv_patch *patch, int x, int y, int channel) {
    if (channel >= FV_CHANNEL_RED) return patch->colour[channel - FV_CHANNEL_RED][y + 1][x];
    double complex gradient = 0;
    for (int c = 0; c < 3; c++) {
        double complex own = patch->colour[c][y + 1][x + 1] - patch->colour[c][y + 1][x - 1] +
                             I * (patch->colour[c][y + 2][x] - patch->colour[c][y][x]);
        if (cabs(own) > cabs(gradient)) gradient = own;
    }
    if (channel == FV_CHANNEL_CONTRAST) return cabs(gradient);
    double step = 2 * M_PI / FV_DIRECTIONS;
    return cabs(gradient) * fmax(cos(carg(gradient) - channel * step) - cos(step), 0);
}

static double pool_plainly(const fv_patch *patch, int column, int row, int channel) {
    double sum = 0;
    for (int y = -2; y < 6; y++)
        for (int x = -2; x < 6; x++)
            sum += (4 - fabs(x - 1.5)) * (4 - fabs(y - 1.5)) / 256 *
                   channel_at(patch, 4 * column + x, 4 * row + y, channel);
    return sum;
}

static void pooling_sorts_edges_by_direction(void **state) {
    (void)state;
    static fv_patch patch;
    static fv_cells cells;
    fill(&patch, sizeof patch, 0, 255);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_patch_kernels_for(isa)->pool(&patch, &cells);
        for (int row = 1; row < FV_GRID - 1; row++)
            for (int c = 0, column = 1 + row * 7 % (FV_GRID - 2); c < FV_CHANNELS; c++)
                assert_near(cells.at[row][column][c], pool_plainly(&patch, column, row, c), 0.01);
    }
}

static double complex at(const fv_cell_spectrum *spectrum, int k, int channel) {
    return spectrum->re[k][channel] + I * spectrum->im[k][channel];
}

static void the_transform_is_fouriers_and_inverts(void **state) {
    (void)state;
    static fv_cells cells, back;
    static fv_cell_spectrum spectrum;
    fill(&cells, sizeof cells, -1, 1);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_filter_kernels_for(isa)->transform(&cells, &spectrum);
        for (int k = 0; k < FV_FREQUENCIES; k += 3) {
            int u = k % FV_SPECTRUM_COLUMNS, v = k / FV_SPECTRUM_COLUMNS, c = k % FV_CHANNELS;
            double complex sum = 0;
            for (int y = 0; y < FV_GRID; y++)
                for (int x = 0; x < FV_GRID; x++)
                    sum += cells.at[y][x][c] * cexp(-2 * M_PI * I * (u * x + v * y) / FV_GRID);
            assert_near(cabs(at(&spectrum, k, c) - sum), 0, 1e-3);
        }
        fv_filter_kernels_for(isa)->invert(&spectrum, &back);
        for (size_t i = 0; i < sizeof cells / sizeof(float); i++)
            assert_near(((float *)&back)[i], ((float *)&cells)[i], 1e-5);
    }
}

static void products_blends_and_fits_are_right(void **state) {
    (void)state;
    static fv_cell_spectrum sample, start, product, mixed, fitted;
    float label[FV_FREQUENCIES];
    const float stiffness = 3;
    fill(&sample, sizeof sample, -1, 1);
    fill(&start, sizeof start, -1, 1);
    fill(label, sizeof label, 0, 4);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fitted = start;
        fv_filter_kernels_for(isa)->correlate(&start, &sample, &product);
        fv_filter_kernels_for(isa)->blend(&start, 0.25f, &sample, -2, &mixed);
        fv_filter_kernels_for(isa)->fit(&sample, label, stiffness, &fitted);
        for (int k = 0; k < FV_FREQUENCIES; k++) {
            double complex miss = label[k];
            for (int c = 0; c < FV_CHANNELS; c++)
                miss -= conj(at(&sample, k, c)) * at(&fitted, k, c);
            for (int c = 0; c < FV_CHANNELS; c++) {
                double complex x = at(&sample, k, c), q = at(&start, k, c);
                assert_near(cabs(at(&product, k, c) - conj(q) * x), 0, 1e-5);
                assert_near(cabs(at(&mixed, k, c) - (q / 4 - 2 * x)), 0, 1e-5);
                /* At the minimum, the gradient is 0. */
                assert_near(cabs(stiffness * (at(&fitted, k, c) - q) - x * miss), 0, 1e-4);
            }
        }
    }
}

static void the_backdrop_tells_things_from_shadow_and_exposure(void **state) {
    (void)state;
    const float behind[3] = {200, 100, 60};
    const fv_backdrop_step step = {{0.5f, 0.5f, 0.5f}, 16, 0.1f};
    static const struct {
        float now[3], settled[3], still, kept;
        uint8_t flags;
        float background;
    } cases[] = {
        {{100, 50, 30}, {200, 100, 60}, 1, 0, 0, 100},
        {{60, 30, 18}, {200, 100, 60}, 1, 0, FV_PIXEL_SHADOW | FV_PIXEL_MOVING, 100},
        {{20, 90, 30}, {200, 100, 60}, 1, 0, FV_PIXEL_FOREGROUND | FV_PIXEL_MOVING, 100},
        {{20, 90, 30}, {40, 180, 60}, 0.5f, 0, FV_PIXEL_FOREGROUND, 100},
        {{20, 90, 30}, {40, 180, 60}, 2, 0, 0, 20},
        {{20, 90, 30}, {40, 180, 60}, 2, 1, FV_PIXEL_FOREGROUND, 100},
        {{110, 50, 30}, {200, 100, 60}, 1, 0, 0, 101},
    };
    enum { GROUPS = 3, PIXELS = GROUPS * FV_BACKDROP_GROUP };
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_backdrop_group groups[GROUPS] = {0};
        for (size_t i = 0; i < PIXELS; i++) {
            fv_backdrop_group *group = &groups[i / FV_BACKDROP_GROUP];
            size_t lane = i % FV_BACKDROP_GROUP, k = i % FV_COUNT(cases);
            for (int c = 0; c < 3; c++) {
                group->now[c][lane] = cases[k].now[c];
                group->settled[c][lane] = cases[k].settled[c];
                group->background[c][lane] = behind[c];
            }
            group->still[lane] = cases[k].still;
            group->kept[lane] = cases[k].kept;
            group->proven[lane] = 1.5f;
        }
        uint8_t flags[PIXELS];
        fv_backdrop_kernels_for(isa)->advance(groups, GROUPS, step, flags);
        for (size_t i = 0; i < PIXELS; i++) {
            assert_int_equal(flags[i], cases[i % FV_COUNT(cases)].flags);
            assert_near(groups[i / FV_BACKDROP_GROUP].background[0][i % FV_BACKDROP_GROUP],
                        cases[i % FV_COUNT(cases)].background, 1e-3);
        }
    }
}

static void a_row_is_dealt_into_the_backdrops_groups(void **state) {
    (void)state;
    enum { WIDTH = 2 * FV_BACKDROP_GROUP + 5 };
    uint8_t pixels[3 * WIDTH];
    for (size_t i = 0; i < sizeof pixels; i++) pixels[i] = (uint8_t)(255 - i);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        fv_backdrop_group groups[3] = {0};
        fv_backdrop_kernels_for(isa)->load(pixels, WIDTH, 9.5f, 20, groups);
        for (int x = 0; x < WIDTH; x++) {
            const fv_backdrop_group *group = &groups[x / FV_BACKDROP_GROUP];
            for (int c = 0; c < 3; c++)
                assert_near(group->now[c][x % FV_BACKDROP_GROUP], pixels[3 * x + c], 0);
            assert_near(group->kept[x % FV_BACKDROP_GROUP], x >= 10 && x < 20, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sampling_is_bilinear_and_stays_inside_the_frame),
        cmocka_unit_test(pooling_sorts_edges_by_direction),
        cmocka_unit_test(the_transform_is_fouriers_and_inverts),
        cmocka_unit_test(products_blends_and_fits_are_right),
        cmocka_unit_test(the_backdrop_tells_things_from_shadow_and_exposure),
        cmocka_unit_test(a_row_is_dealt_into_the_backdrops_groups),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
