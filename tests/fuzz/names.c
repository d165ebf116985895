/* A search's list of names. */
#include "harness.h"

#include "jobs/search/names.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_bytes text = fuzz_bytes(data, size);
    FV_SCOPED(fv_name_list_free) fv_name_list list = {0};
    fv_error err;
    if (fv_name_list_parse(&text, &list, &err) != FV_OK) return 0;
    for (size_t i = 0; i < list.count; i++)
        fuzz_require(fv_name_check(list.items[i], NULL) == FV_OK);
    fv_object taught[] = {{"mug", 1}, {"茶碗", 1}};
    fv_name_list_check(&list, &(fv_objects){taught, 2}, &err);
    return 0;
}
