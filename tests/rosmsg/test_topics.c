#include "rosmsg/topics.h"
#include "support/check.h"

#include <string.h>

static fv_topics topics;

static void offer(fv_msg_kind kind, const char *names) {
    FV_OWNED char *list = fv_duplicate_text(names);
    for (char *name = strtok(list, " "); name; name = strtok(NULL, " "))
        assert_ok(fv_topics_add(&topics, name, fv_msg_name(kind), &test_error));
}

static int forget(void **state) {
    (void)state;
    fv_topics_free(&topics);
    return 0;
}

static const char *chosen(const char *named, fv_role lead, fv_role role) {
    fv_topic_choice choice = {0};
    if (named) assert_ok(fv_topics_assign(&topics, named, &choice, &test_error));
    fv_topics_choose(&topics, lead, &choice);
    return choice.of[role] ? choice.of[role]->name : "none";
}

static void a_realsense_gives_compressed_colour_and_aligned_depth(void **state) {
    (void)state;
    offer(FV_MSG(image),
          "/cam/infra1/image_rect_raw /cam/depth/image_rect_raw /cam/color/image_raw "
          "/cam/aligned_depth_to_color/image_raw /fovea/cam/color/annotated");
    offer(FV_MSG(compressed_image),
          "/cam/color/image_raw/compressedDepth /cam/color/image_raw/compressed "
          "/cam/color/image_raw/zstd /cam/aligned_depth_to_color/image_raw/compressed "
          "/cam/aligned_depth_to_color/image_raw/compressedDepth");
    offer(FV_MSG(camera_info),
          "/cam/depth/camera_info /cam/color/camera_info /cam/aligned_depth_to_color/camera_info");
    assert_string_equal(chosen(NULL, FV_ROLE_IMAGE, FV_ROLE_IMAGE),
                        "/cam/color/image_raw/compressed");
    assert_string_equal(chosen(NULL, FV_ROLE_IMAGE, FV_ROLE_IMAGE_INFO), "/cam/color/camera_info");
    assert_string_equal(chosen(NULL, FV_ROLE_IMAGE, FV_ROLE_DEPTH),
                        "/cam/aligned_depth_to_color/image_raw/compressedDepth");
    assert_string_equal(chosen(NULL, FV_ROLE_IMAGE, FV_ROLE_DEPTH_INFO),
                        "/cam/aligned_depth_to_color/camera_info");
    assert_string_equal(chosen("cam/color/image_raw", FV_ROLE_IMAGE, FV_ROLE_IMAGE),
                        "/cam/color/image_raw");
}

static void each_camera_keeps_to_its_own_depth(void **state) {
    (void)state;
    offer(FV_MSG(image), "/oakd/rgb/preview/image_raw /oakd/stereo/image_raw /rgbd/image "
                         "/rgbd/depth_image /depth_camera/image_raw /depth_camera/depth/image_raw");
    offer(FV_MSG(compressed_image), "/rear/image_raw/compressed");
    assert_string_equal(chosen(NULL, FV_ROLE_IMAGE, FV_ROLE_DEPTH), "/rgbd/depth_image");
    assert_string_equal(chosen("/oakd/rgb/preview/image_raw", FV_ROLE_IMAGE, FV_ROLE_DEPTH),
                        "/oakd/stereo/image_raw");
    assert_string_equal(chosen("/depth_camera/image_raw", FV_ROLE_IMAGE, FV_ROLE_DEPTH),
                        "/depth_camera/depth/image_raw");
    assert_string_equal(chosen("/rear/image_raw", FV_ROLE_IMAGE, FV_ROLE_DEPTH), "none");
    assert_int_equal(fv_topic_camera_length("/rear/image_raw/compressed"), strlen("/rear"));
}

static void each_robot_keeps_to_its_own_odometry_and_tf(void **state) {
    (void)state;
    offer(FV_MSG(laser_scan), "/two/scan /one/scan_raw /one/scan");
    offer(FV_MSG(odometry), "/one/odom /two/wheel/odometry /two/odom");
    offer(FV_MSG(tf), "/tf /two/tf /tf_static");
    assert_string_equal(chosen(NULL, FV_ROLE_SCAN, FV_ROLE_SCAN), "/one/scan");
    assert_string_equal(chosen(NULL, FV_ROLE_SCAN, FV_ROLE_TF), "/tf");
    assert_string_equal(chosen("/two/scan", FV_ROLE_SCAN, FV_ROLE_ODOMETRY), "/two/odom");
    assert_string_equal(chosen("/two/scan", FV_ROLE_SCAN, FV_ROLE_TF), "/two/tf");
    assert_string_equal(chosen("/two/scan", FV_ROLE_SCAN, FV_ROLE_TF_STATIC), "/tf_static");
}

static void a_long_list_is_cut_between_topics(void **state) {
    (void)state;
    offer(FV_MSG(laser_scan), "/a /b /c /d /e /f");
    char text[70];
    fv_topics_describe(&topics, text, sizeof text);
    assert_string_equal(text, "/a (LaserScan), /b (LaserScan) and 4 more");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(a_realsense_gives_compressed_colour_and_aligned_depth, forget),
        cmocka_unit_test_teardown(each_camera_keeps_to_its_own_depth, forget),
        cmocka_unit_test_teardown(each_robot_keeps_to_its_own_odometry_and_tf, forget),
        cmocka_unit_test_teardown(a_long_list_is_cut_between_topics, forget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
