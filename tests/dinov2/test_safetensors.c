#include "base/maths.h"
#include "features/dinov2/safetensors.h"
#include "support/check.h"

#include <string.h>

static const float VALUES[2] = {1.5f, -2};

/* Single quotes stand for double ones. The block is exact, so that ASan sees any overrun. */
static fv_bytes file_with(const char *header) {
    uint64_t length = strlen(header);
    fv_bytes file = {.size = sizeof length + length + sizeof VALUES};
    file.data = fv_alloc(file.size, 1);
    memcpy(file.data, &length, sizeof length);
    for (size_t i = 0; i < length; i++)
        file.data[sizeof length + i] = header[i] == '\'' ? '"' : (uint8_t)header[i];
    memcpy(file.data + sizeof length + length, VALUES, sizeof VALUES);
    return file;
}

static fv_status read_pair(const fv_bytes *file, float *values) {
    FV_SCOPED(fv_safetensors_close) fv_safetensors tensors = {0};
    FV_TRY(fv_safetensors_open(file, &tensors, &test_error));
    return fv_safetensors_read(&tensors, "a", FV_SHAPE(1, 2), values, &test_error);
}

static const char GOOD[] =
    "{'__metadata__':{}, 'a':{'dtype':'F32','shape':[1,2],'data_offsets':[0,8]}}";

static void a_tensor_is_read_at_any_alignment(void **state) {
    (void)state;
    FV_SCOPED(fv_bytes_free) fv_bytes file = file_with(GOOD);
    assert_int_not_equal(file.size % sizeof(float), 0);
    float values[2];
    assert_ok(read_pair(&file, values));
    assert_memory_equal(values, VALUES, sizeof VALUES);
}

static void a_file_cut_anywhere_is_refused(void **state) {
    (void)state;
    FV_SCOPED(fv_bytes_free) fv_bytes file = file_with(GOOD);
    float values[2];
    for (size_t size = 0; size < file.size; size++) {
        FV_SCOPED(fv_bytes_free) fv_bytes cut = {fv_duplicate(file.data, size, 1), size};
        assert_int_equal(read_pair(&cut, values), FV_ERR_FORMAT);
    }
    memset(file.data, UINT8_MAX, sizeof(uint64_t));
    assert_fails(read_pair(&file, values), FV_ERR_FORMAT, "not a safetensors file");
}

static void wrong_headers_are_refused(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"[]", "JSON object"},
        {"{'a':", "JSON object"},
        {"{'a':{'data_offsets':[0,8]},'a':{'data_offsets':[0,8]}}", "JSON object"},
        {"{'a':3}", "within the file"},
        {"{'a':{'data_offsets':[0,12]}}", "within the file"},
        {"{'a':{'data_offsets':[-4,8]}}", "within the file"},
        {"{'a':{'data_offsets':[8,0]}}", "within the file"},
        {"{'a':{'data_offsets':[0,8,8]}}", "within the file"},
        {"{'a':{'data_offsets':[0,4]}}", "gap"},
        {"{'a':{'data_offsets':[0,8]},'b':{'data_offsets':[4,8]}}", "overlap"},
        {"{'b':{'data_offsets':[0,8]}}", "a is missing"},
        {"{'a':{'dtype':'F16','shape':[1,2],'data_offsets':[0,8]}}", "32-bit floats"},
        {"{'a':{'dtype':'F32','shape':[2,1],'data_offsets':[0,8]}}", "wrong shape"},
        {"{'a':{'dtype':'F32','shape':[1,2,1],'data_offsets':[0,8]}}", "wrong shape"},
        {"{'a':{'dtype':'F32','shape':[1,2],'data_offsets':[4,8]},'b':{'data_offsets':[0,4]}}",
         "wrong shape"},
    };
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        FV_SCOPED(fv_bytes_free) fv_bytes file = file_with(cases[i][0]);
        float values[2];
        assert_fails(read_pair(&file, values), FV_ERR_FORMAT, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_tensor_is_read_at_any_alignment),
        cmocka_unit_test(a_file_cut_anywhere_is_refused),
        cmocka_unit_test(wrong_headers_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
