/* One file of a bag. */
#include "harness.h"

#include "io/bag/bag.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_bag *bag;
    fv_error err;
    if (fv_bag_open(fuzz_file("bag.mcap", data, size), &bag, &err) != FV_OK) return 0;
    const fv_topics *topics = fv_bag_topics(bag);
    for (size_t i = 0; i < topics->count; i++) fv_bag_follow(bag, &topics->items[i]);
    fv_bag_message message;
    while (fv_bag_next(bag, &message, &err) == FV_OK && message.topic)
        fv_free(fv_duplicate(message.bytes.data, message.bytes.size, 1));
    fv_bag_damage(bag, &err);
    fv_bag_close(bag);
    return 0;
}
