/* The real weights. These tests skip when the model cannot be had. */
#include "dinov2/random_model.h"
#include "image/resize.h"

#include <fovea/photo.h>

enum { TOKEN_STEP = 8, VALUE_STEP = 48, SIDE = 6, PATCHES = SIDE * SIDE };

/* Every 48th value of every 8th token that transformers' Dinov2Model gives for drawn_picture(6, 4).
 * reference() in bench/network.py makes the same call. */
static const float PUBLISHED[][W / VALUE_STEP] = {
    {-0.845f, 3.206f, 0.539f, 0.632f, -2.006f, 1.301f, -9.245f, -0.734f},
    {-2.249f, 1.855f, -0.332f, 0.147f, 0.354f, 1.265f, -4.089f, -1.593f},
    {-1.172f, 2.749f, 0.790f, -0.454f, 1.065f, -0.925f, -1.261f, -0.025f},
    {-1.280f, 3.256f, 0.523f, -1.640f, 1.019f, -1.388f, 2.204f, -0.255f}};

static fv_model *models[2];

static const fv_model *published_model(fv_precision precision) {
    if (models[precision]) return models[precision];
    fv_model_options options = {.precision = precision};
    fv_status status = fv_model_open_default(&options, &models[precision], &test_error);
    if (status == FV_ERR_IO) {
        print_message("%s\n", test_error.message);
        skip();
    }
    assert_ok(status);
    return models[precision];
}

static int destroy_models(void **state) {
    (void)state;
    fv_model_destroy(models[FV_PRECISION_INT8]);
    fv_model_destroy(models[FV_PRECISION_F32]);
    return 0;
}

static void floats_give_the_tokens_of_transformers(void **state) {
    (void)state;
    const fv_model *model = published_model(FV_PRECISION_F32);
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(6, 4);
    float tokens[1 + 6 * 4][W];
    assert_ok(fv_model_describe(model, &picture, (float *)tokens, &test_error));
    for (size_t t = 0; t < FV_COUNT(PUBLISHED); t++)
        for (size_t i = 0; i < FV_COUNT(PUBLISHED[0]); i++)
            assert_near(tokens[t * TOKEN_STEP][i * VALUE_STEP], PUBLISHED[t][i], 0.03);
}

/* Compares the class tokens, and the sums of the patch tokens. */
static void check_bytes_against_floats(const fv_image *picture) {
    float tokens[2][1 + PATCHES][W];
    for (fv_precision p = FV_PRECISION_INT8; p <= FV_PRECISION_F32; p++) {
        assert_ok(fv_model_describe(models[p], picture, (float *)tokens[p], &test_error));
        for (size_t t = 2; t <= PATCHES; t++)
            for (size_t i = 0; i < W; i++) tokens[p][1][i] += tokens[p][t][i];
    }
    for (size_t t = 0; t < 2; t++) assert_near(token_cosine(tokens[0][t], tokens[1][t]), 1, 0.01);
}

static void bytes_stay_close_on_a_drawing_and_on_black(void **state) {
    (void)state;
    published_model(FV_PRECISION_INT8);
    published_model(FV_PRECISION_F32);
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(SIDE, SIDE);
    check_bytes_against_floats(&picture);
    memset(picture.pixels, 0, picture.stride * (size_t)picture.height);
    check_bytes_against_floats(&picture);
}

static void bytes_stay_close_on_real_photos(void **state) {
    (void)state;
    published_model(FV_PRECISION_INT8);
    published_model(FV_PRECISION_F32);
    static const char *const names[] = {"affine/graf/img1.jpg",
                                        "objects/coil100/teach/obj001/obj1__0.png"};
    for (size_t i = 0; i < FV_COUNT(names); i++) {
        fv_photo photo;
        assert_ok(fv_photo_read(test_data(names[i]), 0, &photo, &test_error));
        FV_SCOPED(fv_image_free) fv_image small = {0};
        assert_ok(fv_resize(&photo.picture, SIDE * FV_MODEL_PATCH, SIDE * FV_MODEL_PATCH, &small,
                            &test_error));
        fv_photo_free(&photo);
        check_bytes_against_floats(&small);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(floats_give_the_tokens_of_transformers),
        cmocka_unit_test(bytes_stay_close_on_a_drawing_and_on_black),
        cmocka_unit_test(bytes_stay_close_on_real_photos),
    };
    return cmocka_run_group_tests(tests, NULL, destroy_models);
}
