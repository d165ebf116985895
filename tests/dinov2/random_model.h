/* A model.safetensors of random weights, with fewer layers than the real one, and helpers to run
 * a model on a drawn picture. */
#pragma once

#include "base/maths.h"
#include "base/random.h"
#include "features/dinov2/network.h"
#include "image/image.h"
#include "support/check.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>

enum {
    W = FV_MODEL_WIDTH,
    HEADER_ROOM = 16384, /* The format lets spaces pad the header. */
    DATA_START = sizeof(uint64_t) + HEADER_ROOM,
};

typedef struct {
    const char *name;
    float mean, spread;
    int shape[4];
} tensor_recipe;

static const tensor_recipe OUTER_TENSORS[] = {
    {"embeddings.cls_token", 0, 1, {1, 1, W}},
    {"embeddings.position_embeddings", 0, 1, {1, 1370, W}},
    {"embeddings.patch_embeddings.projection.weight", 0, 0.05f, {W, 3, 14, 14}},
    {"embeddings.patch_embeddings.projection.bias", 0, 0.5f, {W}},
    {"layernorm.weight", 1, 0.5f, {W}},
    {"layernorm.bias", 0, 0.2f, {W}},
};

static const tensor_recipe LAYER_TENSORS[] = {
    {"norm1.weight", 1, 0.5f, {W}},
    {"norm1.bias", 0, 0.2f, {W}},
    {"attention.attention.query.weight", 0, 0.1f, {W, W}},
    {"attention.attention.query.bias", 0, 0.2f, {W}},
    {"attention.attention.key.weight", 0, 0.1f, {W, W}},
    {"attention.attention.key.bias", 0, 0.2f, {W}},
    {"attention.attention.value.weight", 0, 0.1f, {W, W}},
    {"attention.attention.value.bias", 0, 0.2f, {W}},
    {"attention.output.dense.weight", 0, 0.1f, {W, W}},
    {"attention.output.dense.bias", 0, 0.2f, {W}},
    {"layer_scale1.lambda1", 1, 0.5f, {W}},
    {"norm2.weight", 1, 0.5f, {W}},
    {"norm2.bias", 0, 0.2f, {W}},
    {"mlp.fc1.weight", 0, 0.1f, {4 * W, W}},
    {"mlp.fc1.bias", 0, 0.2f, {4 * W}},
    {"mlp.fc2.weight", 0, 0.05f, {W, 4 * W}},
    {"mlp.fc2.bias", 0, 0.2f, {W}},
    {"layer_scale2.lambda1", 1, 0.5f, {W}},
};

static inline void append_tensor(const char *name, const tensor_recipe *recipe, json_t *header,
                                 fv_bytes *file) {
    json_t *shape = json_array();
    size_t count = 1, begin = file->size - DATA_START;
    for (size_t i = 0; i < FV_COUNT(recipe->shape) && recipe->shape[i]; i++) {
        json_array_append_new(shape, json_integer(recipe->shape[i]));
        count *= (size_t)recipe->shape[i];
    }
    float *values = (float *)(file->data + file->size);
    fv_random random = fv_random_seeded(1, begin);
    for (size_t i = 0; i < count; i++)
        values[i] = recipe->mean + fv_random_uniform(&random, -recipe->spread, recipe->spread);
    file->size += count * sizeof *values;
    json_object_set_new(header, name,
                        json_pack("{s:s, s:o, s:[II]}", "dtype", "F32", "shape", shape,
                                  "data_offsets", (json_int_t)begin,
                                  (json_int_t)(file->size - DATA_START)));
}

static inline fv_bytes random_model_file(size_t layers) {
    enum { MOST_BYTES_PER_LAYER = 8 << 20 };
    fv_bytes file = {fv_alloc(1 + layers, MOST_BYTES_PER_LAYER), DATA_START};
    assert_non_null(file.data);
    json_t *header = json_object();
    for (size_t i = 0; i < FV_COUNT(OUTER_TENSORS); i++)
        append_tensor(OUTER_TENSORS[i].name, &OUTER_TENSORS[i], header, &file);
    for (size_t layer = 0; layer < layers; layer++)
        for (size_t i = 0; i < FV_COUNT(LAYER_TENSORS); i++) {
            char name[96];
            snprintf(name, sizeof name, "encoder.layer.%zu.%s", layer, LAYER_TENSORS[i].name);
            append_tensor(name, &LAYER_TENSORS[i], header, &file);
        }
    memcpy(file.data, &(uint64_t){HEADER_ROOM}, sizeof(uint64_t));
    char *text = memset(file.data + sizeof(uint64_t), ' ', HEADER_ROOM);
    assert_in_range(json_dumpb(header, text, HEADER_ROOM, 0), 1, HEADER_ROOM);
    json_decref(header);
    return file;
}

/** Ramps, stripes and a disc. Its size is in patches. */
static inline fv_image drawn_picture(int across, int down) {
    fv_image picture;
    assert_ok(
        fv_image_create(across * FV_MODEL_PATCH, down * FV_MODEL_PATCH, 3, &picture, &test_error));
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++) {
            uint8_t *pixel = fv_image_row(&picture, y) + 3 * x;
            pixel[0] = (uint8_t)(2 * x + y);
            pixel[1] = (x - 40) * (x - 40) + (y - 30) * (y - 30) < 500 ? 220 : 60;
            pixel[2] = (x + 2 * y) / 9 % 2 ? 180 : 90;
        }
    return picture;
}

static inline double token_cosine(const float *a, const float *b) {
    double ab = 0, aa = 0, bb = 0;
    for (size_t i = 0; i < W; i++) {
        ab += (double)a[i] * b[i];
        aa += (double)a[i] * a[i];
        bb += (double)b[i] * b[i];
    }
    return ab / sqrt(aa * bb);
}
