/* From the published weights to the packed ones.
 *
 * Plain int8 fails on this network, because a few loud channels set each token's scale. Two exact
 * changes of basis cure that, each undone in the weights. Shifts and gains centre the inputs and
 * even out loudness between them and the weights (SmoothQuant, Xiao et al. 2023, here by root mean
 * square rather than by maximum). A Hadamard matrix then spreads what outliers remain over 128
 * channels (as in QuaRot, Ashkboos et al. 2024). */
#include "base/maths.h"
#include "base/parallel.h"
#include "features/dinov2/calibrate.h"
#include "features/dinov2/safetensors.h"
#include "features/dinov2/token_kernels.h"

#include <float.h>
#include <stdio.h>
#include <string.h>

/* Real pictures differ from the generated ones. So each channel counts as louder by this share of
 * the mean, in case they wake it, and only this share of its mean is taken off. */
static const float LOUDNESS_FLOOR = 1.2f, TRUST_IN_MEANS = 0.5f;

/* The published tensors that make up each linear map. */
static const struct {
    const char *parts[3], *norm_before, *scale_after;
    size_t part_count;
} SOURCES[FV_MAPS_PER_LAYER] = {
    [FV_QKV] = {{"attention.attention.query", "attention.attention.key",
                 "attention.attention.value"},
                "norm1",
                NULL,
                3},
    [FV_PROJECT] = {{"attention.output.dense"}, NULL, "layer_scale1", 1},
    [FV_EXPAND] = {{"mlp.fc1"}, "norm2", NULL, 1},
    [FV_CONTRACT] = {{"mlp.fc2"}, NULL, "layer_scale2", 1},
};

typedef struct {
    const fv_safetensors *tensors;
    const fv_loudness *loudness;
    const fv_model *model;
} packing;

/* One linear map while it is still in floats. */
typedef struct {
    const fv_safetensors *tensors;
    size_t layer, inputs, outputs;
    float *weights; /* The inputs' weights, for each output in turn. */
    float *bias;
} draft;

static fv_status read_field(const draft *map, const char *part, const char *field,
                            const size_t *shape, float *values, fv_error *err) {
    char name[96];
    snprintf(name, sizeof name, "encoder.layer.%zu.%s.%s", map->layer, part, field);
    return fv_safetensors_read(map->tensors, name, shape, values, err);
}

static fv_status fold_norm(const draft *map, const char *norm, fv_error *err) {
    float gain[FV_MODEL_WIDTH], shift[FV_MODEL_WIDTH];
    FV_TRY(read_field(map, norm, "weight", FV_SHAPE(FV_MODEL_WIDTH), gain, err));
    FV_TRY(read_field(map, norm, "bias", FV_SHAPE(FV_MODEL_WIDTH), shift, err));
    for (size_t output = 0; output < map->outputs; output++) {
        float *weights = map->weights + output * FV_MODEL_WIDTH, shifted = 0;
        for (size_t i = 0; i < FV_MODEL_WIDTH; i++) {
            shifted += weights[i] * shift[i];
            weights[i] *= gain[i];
        }
        map->bias[output] += shifted;
    }
    return FV_OK;
}

static fv_status fold_scale(const draft *map, const char *part, fv_error *err) {
    float scale[FV_MODEL_WIDTH];
    FV_TRY(read_field(map, part, "lambda1", FV_SHAPE(FV_MODEL_WIDTH), scale, err));
    for (size_t output = 0; output < FV_MODEL_WIDTH; output++) {
        map->bias[output] *= scale[output];
        for (size_t i = 0; i < map->inputs; i++)
            map->weights[output * map->inputs + i] *= scale[output];
    }
    return FV_OK;
}

static fv_status read_map(const draft *map, size_t role, fv_error *err) {
    size_t outputs = map->outputs / SOURCES[role].part_count;
    for (size_t i = 0; i < SOURCES[role].part_count; i++) {
        const char *part = SOURCES[role].parts[i];
        FV_TRY(read_field(map, part, "weight", FV_SHAPE(outputs, map->inputs),
                          map->weights + i * outputs * map->inputs, err));
        FV_TRY(read_field(map, part, "bias", FV_SHAPE(outputs), map->bias + i * outputs, err));
    }
    if (SOURCES[role].norm_before) return fold_norm(map, SOURCES[role].norm_before, err);
    return fold_scale(map, SOURCES[role].scale_after, err);
}

/* Chooses how the inputs will be mixed, and undoes that in the weights and the bias. */
static void change_basis(const draft *map, const fv_moments *moments, fv_isa isa,
                         const fv_linear_map *packed) {
    static const float no_shifts[FV_HIDDEN_WIDTH] = {0};
    float weight_squares[FV_HIDDEN_WIDTH] = {0}, inverse[FV_HIDDEN_WIDTH], mean_loudness = FLT_MIN;
    float centres[FV_HIDDEN_WIDTH], deviations[FV_HIDDEN_WIDTH];
    for (size_t i = 0; i < map->inputs; i++) {
        float mean = moments->sums[i] / moments->count;
        centres[i] = TRUST_IN_MEANS * mean;
        float variance = moments->squares[i] / moments->count - fv_square(mean);
        deviations[i] = sqrtf(FV_MAX(variance, 0) + fv_square(mean - centres[i]));
        mean_loudness += deviations[i] / (float)map->inputs;
    }
    for (size_t output = 0; output < map->outputs; output++)
        for (size_t i = 0; i < map->inputs; i++) {
            float weight = map->weights[output * map->inputs + i];
            weight_squares[i] += fv_square(weight);
            map->bias[output] += weight * centres[i];
        }
    for (size_t i = 0; i < map->inputs; i++) {
        float loudness = deviations[i] / mean_loudness + LOUDNESS_FLOOR;
        packed->gains[i] = sqrtf(sqrtf(weight_squares[i] + FLT_MIN) / loudness);
        packed->shifts[i] = -centres[i] * packed->gains[i];
        inverse[i] = 1 / (packed->gains[i] * FV_MIX_SIZE);
    }
    for (size_t output = 0; output < map->outputs; output++) {
        float *weights = map->weights + output * map->inputs;
        fv_token_kernels_for(isa)->mix(weights, inverse, no_shifts, weights, map->inputs);
    }
}

static fv_status pack_map(void *context, size_t index, fv_error *err) {
    const packing *job = context;
    size_t layer = index / FV_MAPS_PER_LAYER, role = index % FV_MAPS_PER_LAYER;
    const fv_linear_map *packed = &job->model->maps[layer][role];
    size_t inputs = packed->weights.depth, outputs = packed->weights.count;
    FV_OWNED float *weights = fv_alloc(inputs * outputs, sizeof *weights);
    if (!weights) return fv_out_of_memory(err);
    draft map = {job->tensors, layer, inputs, outputs, weights, packed->bias};
    FV_TRY(read_map(&map, role, err));
    fv_isa isa = job->model->kind.isa;
    if (packed->gains) change_basis(&map, &job->loudness->inputs[layer][role], isa, packed);
    for (size_t output = 0; output < outputs; output++)
        fv_product_kernels_for(isa)->set_column(&packed->weights, output,
                                                weights + output * inputs);
    return FV_OK;
}

/* The published weights go channel by channel; pixels have their channels side by side. */
static fv_status pack_patch_map(const fv_safetensors *tensors, const fv_model *model,
                                fv_error *err) {
    enum { PIXELS = FV_MODEL_PATCH * FV_MODEL_PATCH };
    FV_OWNED float *weights = fv_alloc(FV_MODEL_WIDTH * FV_PATCH_VALUES, sizeof *weights);
    if (!weights) return fv_out_of_memory(err);
    FV_TRY(fv_safetensors_read(tensors, "embeddings.patch_embeddings.projection.weight",
                               FV_SHAPE(FV_MODEL_WIDTH, 3, FV_MODEL_PATCH, FV_MODEL_PATCH), weights,
                               err));
    for (size_t output = 0; output < FV_MODEL_WIDTH; output++) {
        float column[FV_PATCH_DEPTH] = {0};
        for (size_t i = 0; i < FV_PATCH_VALUES; i++)
            column[i] = weights[output * FV_PATCH_VALUES + i % 3 * PIXELS + i / 3];
        fv_product_kernels_for(model->kind.isa)
            ->set_column(&model->patch_map.weights, output, column);
    }
    return fv_safetensors_read(tensors, "embeddings.patch_embeddings.projection.bias",
                               FV_SHAPE(FV_MODEL_WIDTH), model->patch_map.bias, err);
}

static fv_status pack_positions(const fv_safetensors *tensors, const fv_model *model,
                                fv_error *err) {
    enum { PLACES = FV_POSITION_SIDE * FV_POSITION_SIDE };
    FV_OWNED float *positions = fv_alloc((1 + PLACES) * FV_MODEL_WIDTH, sizeof *positions);
    if (!positions) return fv_out_of_memory(err);
    FV_TRY(fv_safetensors_read(tensors, "embeddings.position_embeddings",
                               FV_SHAPE(1, 1 + PLACES, FV_MODEL_WIDTH), positions, err));
    FV_TRY(fv_safetensors_read(tensors, "embeddings.cls_token", FV_SHAPE(1, 1, FV_MODEL_WIDTH),
                               model->class_token, err));
    for (size_t i = 0; i < FV_MODEL_WIDTH; i++) model->class_token[i] += positions[i];
    memcpy(model->positions, positions + FV_MODEL_WIDTH, PLACES * FV_MODEL_WIDTH * sizeof(float));
    return FV_OK;
}

static fv_status fill(packing *job, fv_error *err) {
    const fv_model *model = job->model;
    FV_TRY(pack_positions(job->tensors, model, err));
    FV_TRY(pack_patch_map(job->tensors, model, err));
    FV_TRY(fv_parallel_try(model->kind.layers * FV_MAPS_PER_LAYER, pack_map, job, err));
    FV_TRY(fv_safetensors_read(job->tensors, "layernorm.weight", FV_SHAPE(FV_MODEL_WIDTH),
                               model->final_gain, err));
    return fv_safetensors_read(job->tensors, "layernorm.bias", FV_SHAPE(FV_MODEL_WIDTH),
                               model->final_bias, err);
}

static fv_status pack(fv_network_kind kind, const fv_safetensors *tensors,
                      const fv_loudness *loudness, fv_model *model, fv_error *err) {
    uint8_t *packed = fv_alloc(fv_network_packed_size(kind), 1);
    if (!packed) return fv_out_of_memory(err);
    memset(packed, 0, FV_PACKED_HEADER);
    fv_network_attach(kind, packed, model);
    fv_status status = fill(&(packing){tensors, loudness, model}, err);
    if (status != FV_OK) fv_bytes_free(&model->packed);
    return status;
}

static fv_status measure_loudness(fv_network_kind kind, const fv_safetensors *tensors,
                                  fv_loudness *loudness, fv_error *err) {
    fv_model exact;
    kind.precision = FV_PRECISION_F32;
    FV_TRY(pack(kind, tensors, loudness, &exact, err));
    fv_status status = fv_dinov2_calibrate(&exact, loudness, err);
    fv_bytes_free(&exact.packed);
    return status;
}

fv_status fv_network_pack(fv_network_kind kind, const fv_bytes *file, fv_model *model,
                          fv_error *err) {
    FV_SCOPED(fv_safetensors_close) fv_safetensors tensors = {0};
    FV_TRY(fv_safetensors_open(file, &tensors, err));
    FV_OWNED fv_loudness *loudness = fv_alloc_zero(1, sizeof *loudness);
    if (!loudness) return fv_out_of_memory(err);
    if (kind.precision == FV_PRECISION_INT8)
        FV_TRY(measure_loudness(kind, &tensors, loudness, err));
    return pack(kind, &tensors, loudness, model, err);
}
