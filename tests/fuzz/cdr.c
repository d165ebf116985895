/* A ROS 2 message, whose kind the first byte chooses. What is read must survive being written. */
#include "harness.h"

#include "rosmsg/picture.h"
#include "rosmsg/scan.h"
#include "rosmsg/tf.h"

static void use(fv_msg_kind kind, const void *message) {
    fv_error err;
    if (kind == FV_MSG(image) || kind == FV_MSG(compressed_image)) {
        FV_SCOPED(fv_image_free) fv_image picture = {0};
        FV_SCOPED(fv_plane_free) fv_plane depth = {0};
        fv_picture_from_msg(kind, message, &picture, &err);
        fv_depth_from_msg(kind, message, &depth, &err);
    } else if (kind == FV_MSG(laser_scan)) {
        fv_scan scan;
        fv_scan_from_msg(message, (fv_msg_transform){.rotation.w = 1}, &scan, &err);
    } else if (kind == FV_MSG(tf)) {
        fv_tf *tf;
        fv_msg_transform found;
        fuzz_require(fv_tf_create(&tf, &err) == FV_OK);
        fv_tf_add(tf, message, false, &err);
        fv_tf_find(tf, "a", "b", 0, &found);
        fv_tf_destroy(tf);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size == 0) return 0;
    fv_msg_kind kind = (fv_msg_kind)(data[0] % FV_MSG_KINDS);
    FV_OWNED void *message = NULL;
    FV_OWNED void *again = NULL;
    FV_SCOPED(fv_bytes_free) fv_bytes first = {0};
    FV_SCOPED(fv_bytes_free) fv_bytes second = {0};
    fv_error err;
    if (fv_msg_layout_of(kind)->field_count == 0 ||
        fv_msg_decode(kind, data + 1, size - 1, &message, &err) != FV_OK)
        return 0;
    use(kind, message);
    fuzz_require(fv_msg_encode(kind, message, &first, &err) == FV_OK &&
                 fv_msg_decode(kind, first.data, first.size, &again, &err) == FV_OK &&
                 fv_msg_encode(kind, again, &second, &err) == FV_OK && first.size == second.size &&
                 memcmp(first.data, second.data, first.size) == 0);
    return 0;
}
