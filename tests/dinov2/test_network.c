/* The packed network against DINOv2 written out plainly, on random weights. */
#include "dinov2/random_model.h"
#include "features/dinov2/patches.h"
#include "features/dinov2/safetensors.h"

#include <fovea/runtime.h>

enum { LAYERS = 2, ACROSS = 5, DOWN = 3, PATCHES = ACROSS * DOWN, TOKENS = 9 };

static const uint8_t KEEP[PATCHES] = {0, 1, 1, 0, 0, 255, 1, 0, 1, 0, 0, 1, 1, 0, 1};

static fv_bytes file;
static fv_safetensors tensors;
static fv_model quantised;

static int make_model(void **state) {
    (void)state;
    file = random_model_file(LAYERS);
    fv_network_kind kind = {LAYERS, FV_PRECISION_INT8, fv_isa_best()};
    return fv_safetensors_open(&file, &tensors, NULL) != FV_OK ||
           fv_network_pack(kind, &file, &quantised, NULL) != FV_OK;
}

static int free_model(void **state) {
    (void)state;
    fv_safetensors_close(&tensors);
    fv_bytes_free(&file);
    fv_bytes_free(&quantised.packed);
    return 0;
}

/* A layer below 0 means a tensor outside the layers. */
static const float *tensor(int layer, const char *part, const char *field) {
    char name[96];
    int length = layer < 0 ? 0 : snprintf(name, sizeof name, "encoder.layer.%d.", layer);
    snprintf(name + length, sizeof name - (size_t)length, "%s.%s", part, field);
    const json_t *offsets = json_object_get(json_object_get(tensors.header, name), "data_offsets");
    assert_non_null(offsets);
    return (const float *)(tensors.data + json_integer_value(json_array_get(offsets, 0)));
}

static void linear(int layer, const char *part, const float *from, int inputs, float *to,
                   int outputs) {
    const float *weights = tensor(layer, part, "weight"), *bias = tensor(layer, part, "bias");
    for (int o = 0; o < outputs; o++) {
        double sum = bias[o];
        for (int i = 0; i < inputs; i++) sum += (double)weights[o * inputs + i] * from[i];
        to[o] = (float)sum;
    }
}

static void layer_norm(int layer, const char *part, const float *from, float *to) {
    const float *gain = tensor(layer, part, "weight"), *bias = tensor(layer, part, "bias");
    double mean = 0, variance = 1e-6;
    for (int i = 0; i < W; i++) mean += (double)from[i] / W;
    for (int i = 0; i < W; i++) variance += pow(from[i] - mean, 2) / W;
    for (int i = 0; i < W; i++)
        to[i] = (float)((from[i] - mean) / sqrt(variance)) * gain[i] + bias[i];
}

static void add_scaled(int layer, const char *part, const float *change, float *token) {
    const float *scale = tensor(layer, part, "lambda1");
    for (int i = 0; i < W; i++) token[i] += scale[i] * change[i];
}

static void attend(const float *query, float keys[][W], float values[][W], float *result) {
    for (int head = 0; head < W; head += FV_HEAD_WIDTH) {
        double weights[TOKENS], total = 0;
        for (int t = 0; t < TOKENS; t++) {
            double score = 0;
            for (int i = head; i < head + FV_HEAD_WIDTH; i++)
                score += (double)query[i] * keys[t][i];
            total += weights[t] = exp(score / sqrt(FV_HEAD_WIDTH));
        }
        for (int i = head; i < head + FV_HEAD_WIDTH; i++) {
            result[i] = 0;
            for (int t = 0; t < TOKENS; t++)
                result[i] += (float)(weights[t] / total) * values[t][i];
        }
    }
}

static void plain_layer(int layer, float tokens[][W]) {
    float queries[TOKENS][W], keys[TOKENS][W], values[TOKENS][W], a[W], b[W], hidden[4 * W];
    for (int t = 0; t < TOKENS; t++) {
        layer_norm(layer, "norm1", tokens[t], a);
        linear(layer, "attention.attention.query", a, W, queries[t], W);
        linear(layer, "attention.attention.key", a, W, keys[t], W);
        linear(layer, "attention.attention.value", a, W, values[t], W);
    }
    for (int t = 0; t < TOKENS; t++) {
        attend(queries[t], keys, values, a);
        linear(layer, "attention.output.dense", a, W, b, W);
        add_scaled(layer, "layer_scale1", b, tokens[t]);
        layer_norm(layer, "norm2", tokens[t], a);
        linear(layer, "mlp.fc1", a, W, hidden, 4 * W);
        for (int i = 0; i < 4 * W; i++) hidden[i] *= (float)(1 + erf(hidden[i] / M_SQRT2)) / 2;
        linear(layer, "mlp.fc2", hidden, 4 * W, b, W);
        add_scaled(layer, "layer_scale2", b, tokens[t]);
    }
}

/* Pixels and positions come from the code under test; test_published.c checks those. */
static void plain_network(const fv_image *picture, float tokens[][W]) {
    for (int i = 0; i < W; i++)
        tokens[0][i] = tensor(-1, "embeddings", "cls_token")[i] +
                       tensor(-1, "embeddings", "position_embeddings")[i];
    for (size_t patch = 0, t = 1; patch < PATCHES; patch++) {
        if (!KEEP[patch]) continue;
        float pixels[FV_PATCH_VALUES], planes[FV_PATCH_VALUES], position[W];
        fv_patch_pixels(picture, patch, pixels);
        for (int i = 0; i < FV_PATCH_VALUES; i++)
            planes[i % 3 * (FV_PATCH_VALUES / 3) + i / 3] = pixels[i];
        linear(-1, "embeddings.patch_embeddings.projection", planes, FV_PATCH_VALUES, tokens[t], W);
        fv_patch_position(&quantised, picture, patch, position);
        for (int i = 0; i < W; i++) tokens[t][i] += position[i];
        t++;
    }
    for (int layer = 0; layer < LAYERS; layer++) plain_layer(layer, tokens);
    for (int t = 0; t < TOKENS; t++) layer_norm(-1, "layernorm", tokens[t], tokens[t]);
}

static fv_dinov2_batch describe(const fv_model *model, const fv_dinov2_crop *crops, size_t count) {
    fv_dinov2_batch batch;
    assert_ok(fv_dinov2_describe(model, crops, count, &batch, &test_error));
    assert_int_equal(batch.count, count);
    return batch;
}

static void check_kind(fv_network_kind kind, const fv_image *picture, float want[][W]) {
    fv_model model;
    assert_ok(fv_network_pack(kind, &file, &model, &test_error));
    fv_dinov2_batch batch = describe(&model, &(fv_dinov2_crop){*picture, KEEP}, 1);
    assert_int_equal(batch.crops[0].patch_count, TOKENS - 1);
    bool exact = kind.precision == FV_PRECISION_F32;
    for (int t = 0; t < TOKENS; t++) {
        const float *got = t ? batch.crops[0].patches + (t - 1) * W : batch.crops[0].class_token;
        assert_near(token_cosine(got, want[t]), 1, exact ? 1e-7 : 1e-3);
        for (int i = 0; i < W; i++) assert_near(got[i], want[t][i], exact ? 1e-3 : 0.15);
    }
    fv_dinov2_batch_free(&batch);
    fv_bytes_free(&model.packed);
}

static void every_variant_matches_the_plain_network(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(ACROSS, DOWN);
    float want[TOKENS][W];
    plain_network(&picture, want);
    for (fv_isa isa = 0; isa <= fv_isa_best(); isa++) {
        check_kind((fv_network_kind){LAYERS, FV_PRECISION_F32, isa}, &picture, want);
        check_kind((fv_network_kind){LAYERS, FV_PRECISION_INT8, isa}, &picture, want);
    }
}

static void assert_same_tokens(const fv_dinov2_tokens *a, const fv_dinov2_tokens *b) {
    assert_int_equal(a->patch_count, b->patch_count);
    assert_memory_equal(a->class_token, b->class_token, (1 + a->patch_count) * W * sizeof(float));
}

static void tokens_depend_on_neither_the_batch_nor_the_threads(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(9, 8);
    const fv_dinov2_crop crops[] = {
        {fv_image_window(&picture, (fv_box){3, 5, 70, 42}), KEEP},
        {picture, NULL},
        {fv_image_window(&picture, (fv_box){0, 0, 14, 14}), KEEP}, /* Only a class token is left. */
        {fv_image_window(&picture, (fv_box){20, 0, 14, 98}), NULL},
    };
    fv_set_threads(3);
    fv_dinov2_batch together = describe(&quantised, crops, FV_COUNT(crops));
    assert_int_equal(together.crops[1].patch_count, 72);
    assert_int_equal(together.crops[2].patch_count, 0);
    fv_set_threads(1);
    for (size_t i = 0; i < FV_COUNT(crops); i++) {
        fv_dinov2_batch alone = describe(&quantised, &crops[i], 1);
        assert_same_tokens(&alone.crops[0], &together.crops[i]);
        assert_near(token_cosine(alone.values, alone.values), 1, 1e-9);
        fv_dinov2_batch_free(&alone);
    }
    fv_dinov2_batch_free(&together);
}

static void dropped_patches_have_no_effect(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image picture = drawn_picture(ACROSS, DOWN);
    fv_dinov2_crop crop = {picture, KEEP};
    fv_dinov2_batch before = describe(&quantised, &crop, 1);
    for (int y = 0; y < FV_MODEL_PATCH; y++) memset(fv_image_row(&picture, y), 0, FV_PATCH_ROW);
    fv_dinov2_batch after = describe(&quantised, &crop, 1);
    assert_same_tokens(before.crops, after.crops);
    fv_dinov2_batch_free(&before);
    fv_dinov2_batch_free(&after);
}

static void wrong_pictures_are_refused(void **state) {
    (void)state;
    uint8_t pixel;
    float tokens[W];
    fv_image ragged = {&pixel, 20, 14, 3, 60}, grey = {&pixel, 14, 14, 1, 14};
    fv_image huge = {&pixel, 1400, 2800, 3, 4200};
    assert_fails(fv_model_describe(&quantised, &ragged, tokens, &test_error), FV_ERR_ARGUMENT,
                 "multiples of 14, not 20x14");
    assert_fails(fv_model_describe(&quantised, &grey, tokens, &test_error), FV_ERR_ARGUMENT, "RGB");
    assert_fails(fv_model_describe(&quantised, &huge, tokens, &test_error), FV_ERR_LIMIT,
                 "20000 patches");
    assert_null(describe(&quantised, NULL, 0).values);
}

static void a_missing_layer_is_named(void **state) {
    (void)state;
    fv_model model;
    fv_network_kind kind = {LAYERS + 1, FV_PRECISION_F32, fv_isa_best()};
    assert_fails(fv_network_pack(kind, &file, &model, &test_error), FV_ERR_FORMAT,
                 "encoder.layer.2.attention.attention.query.weight is missing");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_variant_matches_the_plain_network),
        cmocka_unit_test(tokens_depend_on_neither_the_batch_nor_the_threads),
        cmocka_unit_test(dropped_patches_have_no_effect),
        cmocka_unit_test(wrong_pictures_are_refused),
        cmocka_unit_test(a_missing_layer_is_named),
    };
    return cmocka_run_group_tests(tests, make_model, free_model);
}
