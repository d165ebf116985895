/* Where each part of the network lies in the packed weights. */
#include "features/dinov2/network.h"

typedef struct {
    uint8_t *packed; /* NULL when only measuring. */
    size_t used;
    const fv_product_kernels *kernels;
} cursor;

static void *take_cells(cursor *at, size_t count) {
    void *cells = at->packed ? at->packed + at->used : NULL;
    at->used += count * sizeof(uint32_t);
    return cells;
}

static fv_linear_map take_map(cursor *at, fv_number_format format, size_t inputs, size_t outputs) {
    fv_linear_map map = {.weights = {.format = format, .count = outputs, .depth = inputs}};
    if (format == FV_BYTES) {
        map.gains = take_cells(at, inputs);
        map.shifts = take_cells(at, inputs);
    }
    map.bias = take_cells(at, outputs);
    map.weights.scales = take_cells(at, outputs);
    map.weights.cells = take_cells(at, outputs * at->kernels->column_cells(format, inputs));
    return map;
}

void fv_network_attach(fv_network_kind kind, uint8_t *packed, fv_model *model) {
    cursor at = {packed, FV_PACKED_HEADER, fv_product_kernels_for(kind.isa)};
    bool exact = kind.precision == FV_PRECISION_F32;
    fv_number_format fine = exact ? FV_FLOATS : at.kernels->fine_format;
    *model = (fv_model){.kind = kind};
    model->class_token = take_cells(&at, FV_MODEL_WIDTH);
    model->positions = take_cells(&at, FV_POSITION_SIDE * FV_POSITION_SIDE * FV_MODEL_WIDTH);
    model->patch_map = take_map(&at, fine, FV_PATCH_DEPTH, FV_MODEL_WIDTH);
    for (size_t layer = 0; layer < kind.layers; layer++) {
        fv_number_format format = exact ? fine : FV_BYTES;
        /* In bytes, two maps of the first layer would nearly double the error on plain pictures. */
        fv_number_format sensitive = layer == 0 ? fine : format;
        fv_linear_map *maps = model->maps[layer];
        maps[FV_QKV] = take_map(&at, sensitive, FV_MODEL_WIDTH, FV_QKV_WIDTH);
        maps[FV_PROJECT] = take_map(&at, format, FV_MODEL_WIDTH, FV_MODEL_WIDTH);
        maps[FV_EXPAND] = take_map(&at, format, FV_MODEL_WIDTH, FV_HIDDEN_WIDTH);
        maps[FV_CONTRACT] = take_map(&at, sensitive, FV_HIDDEN_WIDTH, FV_MODEL_WIDTH);
    }
    model->final_gain = take_cells(&at, FV_MODEL_WIDTH);
    model->final_bias = take_cells(&at, FV_MODEL_WIDTH);
    model->packed.data = packed;
    model->packed.size = at.used;
}

size_t fv_network_packed_size(fv_network_kind kind) {
    fv_model model;
    fv_network_attach(kind, NULL, &model);
    return model.packed.size;
}
