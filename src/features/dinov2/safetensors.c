#include "features/dinov2/safetensors.h"

#include "base/maths.h"

#include <endian.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct {
    json_int_t begin, end;
} extent;

static bool find_extent(const fv_safetensors *tensors, json_t *entry, extent *place) {
    return json_unpack(entry, "{s:[II!]}", "data_offsets", &place->begin, &place->end) == 0 &&
           place->begin >= 0 && place->begin <= place->end && (uint64_t)place->end <= tensors->size;
}

static int compare_extents(const void *first, const void *second) {
    const extent *a = first, *b = second;
    return a->begin != b->begin ? FV_ORDER(a->begin, b->begin) : FV_ORDER(a->end, b->end);
}

/* The format demands that the tensors fill the data, with no gap and no overlap. */
static fv_status check_extents(const fv_safetensors *tensors, fv_error *err) {
    FV_OWNED extent *places = fv_alloc(json_object_size(tensors->header), sizeof *places);
    if (!places) return fv_out_of_memory(err);
    size_t count = 0;
    const char *name;
    json_t *entry;
    json_object_foreach(tensors->header, name, entry) {
        if (strcmp(name, "__metadata__") != 0 && !find_extent(tensors, entry, &places[count++]))
            return fv_fail(err, FV_ERR_FORMAT, "tensor %s does not lie within the file", name);
    }
    qsort(places, count, sizeof *places, compare_extents);
    json_int_t filled = 0;
    size_t joined = 0;
    while (joined < count && places[joined].begin == filled) filled = places[joined++].end;
    if (joined < count || (size_t)filled != tensors->size)
        return fv_fail(err, FV_ERR_FORMAT, "the tensors overlap or leave a gap");
    return FV_OK;
}

fv_status fv_safetensors_open(const fv_bytes *file, fv_safetensors *tensors, fv_error *err) {
    *tensors = (fv_safetensors){0};
    uint64_t length = UINT64_MAX;
    if (file->size >= sizeof length) memcpy(&length, file->data, sizeof length);
    length = le64toh(length);
    if (length > MAX_HEADER_BYTES || sizeof length + length > file->size)
        return fv_fail(err, FV_ERR_FORMAT, "this is not a safetensors file, or it is cut short");
    const uint8_t *text = file->data + sizeof length;
    *tensors = (fv_safetensors){
        .header = json_loadb((const char *)text, length, JSON_REJECT_DUPLICATES, NULL),
        .data = text + length,
        .size = file->size - sizeof length - length};
    fv_status status = json_is_object(tensors->header)
                           ? check_extents(tensors, err)
                           : fv_fail(err, FV_ERR_FORMAT, "the header is not a valid JSON object");
    if (status != FV_OK) fv_safetensors_close(tensors);
    return status;
}

void fv_safetensors_close(fv_safetensors *tensors) {
    json_decref(tensors->header);
    *tensors = (fv_safetensors){0};
}

fv_status fv_safetensors_read(const fv_safetensors *tensors, const char *name, const size_t *shape,
                              float *values, fv_error *err) {
    json_t *entry = json_object_get(tensors->header, name);
    extent place;
    if (!find_extent(tensors, entry, &place))
        return fv_fail(err, FV_ERR_FORMAT, "tensor %s is missing", name);
    const char *type = json_string_value(json_object_get(entry, "dtype"));
    if (!type || strcmp(type, "F32") != 0)
        return fv_fail(err, FV_ERR_FORMAT, "tensor %s does not hold 32-bit floats", name);
    const json_t *sides = json_object_get(entry, "shape");
    size_t rank = 0, bytes = sizeof *values;
    while (shape[rank] && (size_t)json_integer_value(json_array_get(sides, rank)) == shape[rank])
        bytes *= shape[rank++];
    if (shape[rank] || json_array_size(sides) != rank || (size_t)(place.end - place.begin) != bytes)
        return fv_fail(err, FV_ERR_FORMAT, "tensor %s has the wrong shape", name);
    memcpy(values, tensors->data + place.begin, bytes);
    return FV_OK;
}
