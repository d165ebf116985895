/* ROS 2 messages, each after a byte that chooses its kind. They are used as a robot's would be, and
 * what is read must survive being written. */
#include "harness.h"

#include "rosmsg/lens.h"
#include "rosmsg/picture.h"
#include "rosmsg/scans.h"

static void use_picture(fv_msg_kind kind, const void *message) {
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_plane_free) fv_plane depth = {0};
    fv_error err;
    fv_picture_from_msg(kind, message, &picture, &err);
    fv_depth_from_msg(kind, message, &depth, &err);
}

static void use_lens(const fv_msg_camera_info *info, bool rectified) {
    enum { WIDTH = 8, HEIGHT = 6 };
    uint8_t pixels[HEIGHT * WIDTH] = {0};
    fv_image picture = {
        .pixels = pixels, .width = WIDTH, .height = HEIGHT, .channels = 1, .stride = WIDTH};
    FV_SCOPED(fv_image_free) fv_image straight = {0};
    fv_lens lens;
    fv_error err;
    float x, y;
    if (fv_lens_from_msg(info, WIDTH, HEIGHT, rectified, &lens, &err) != FV_OK) return;
    fv_lens_project(&lens, fv_lens_ray(&lens, 1, 1), &x, &y);
    fv_lens_undistort(&lens, &picture, &straight, &err);
}

static void require_round_trip(fv_msg_kind kind, const void *message) {
    FV_OWNED void *again = NULL;
    FV_SCOPED(fv_bytes_free) fv_bytes first = {0};
    FV_SCOPED(fv_bytes_free) fv_bytes second = {0};
    fuzz_require(fv_msg_encode(kind, message, &first, NULL) == FV_OK &&
                 fv_msg_decode(kind, first.data, first.size, &again, NULL) == FV_OK &&
                 fv_msg_encode(kind, again, &second, NULL) == FV_OK && first.size == second.size &&
                 memcmp(first.data, second.data, first.size) == 0);
}

static void receive(fv_bytes piece, fv_tf *tf, fv_scans *scans) {
    fv_msg_kind kind = (fv_msg_kind)(piece.data[0] % FV_MSG_KINDS);
    bool variant = piece.data[0] / FV_MSG_KINDS % 2;
    FV_OWNED uint8_t *alone = fv_duplicate(piece.data + 1, piece.size - 1, 1);
    FV_OWNED void *message = NULL;
    fv_error err;
    if (fv_msg_layout_of(kind)->field_count == 0 ||
        fv_msg_decode(kind, alone, piece.size - 1, &message, &err) != FV_OK)
        return;
    require_round_trip(kind, message);
    if (kind == FV_MSG(image) || kind == FV_MSG(compressed_image)) use_picture(kind, message);
    if (kind == FV_MSG(camera_info)) use_lens(message, variant);
    if (kind == FV_MSG(tf)) fv_tf_add(tf, message, variant, &err);
    if (kind == FV_MSG(odometry)) fv_tf_add_odometry(tf, message, &err);
    if (kind != FV_MSG(laser_scan)) return;
    fv_scans_add(scans, tf, message, &err);
    message = NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    fv_tf *tf;
    FV_SCOPED(fv_scans_free) fv_scans scans = {0};
    fv_placed_scan placed;
    fuzz_require(fv_tf_create(&tf, NULL) == FV_OK);
    for (fv_bytes rest = fuzz_bytes(data, size), piece; fuzz_next_piece(&rest, &piece);) {
        if (piece.size) receive(piece, tf, &scans);
        while (fv_scans_next(&scans, tf, rest.size == 0, &placed)) continue;
    }
    fv_tf_destroy(tf);
    return 0;
}
