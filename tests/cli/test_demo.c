#include "base/box.h"
#include "jobs/props.h"
#include "support/command.h"

#include <string.h>

enum { SCENES = 3 };

static bool is_found(const json_t *detections, fv_placed_prop placed) {
    for (size_t i = 0; i < json_array_size(detections); i++) {
        const json_t *found = json_array_get(detections, i);
        fv_box box = test_box(json_object_get(found, "box"));
        if (strcmp(test_text(found, "object"), fv_prop_name(placed.prop)) == 0 &&
            fv_box_area(fv_box_intersection(box, (fv_box){placed.x, placed.y, 1, 1})) > 0)
            return true;
    }
    return false;
}

static void the_demo_finds_what_it_planted_and_nothing_else(void **state) {
    (void)state;
    run_fovea(0, "demo", "--json", "--output", "here");
    assert_contains(test_stderr(), "here/found");
    assert_false(test_file_exists("memory.fovea"));
    assert_int_equal(test_line_count(), FV_PROP_COUNT + SCENES);
    for (size_t scene = 0; scene < SCENES; scene++) {
        FV_SCOPED(fv_image_free) fv_image picture = {0};
        fv_placed_prop placed[FV_PROPS_PER_SCENE];
        assert_ok(fv_prop_scene(0, scene, &picture, placed, &test_error));
        const json_t *line = test_line(FV_PROP_COUNT + scene),
                     *detections = test_array(line, "detections");
        assert_true(test_file_exists(test_text(line, "drawing")));
        assert_int_equal(json_array_size(detections), FV_PROPS_PER_SCENE);
        for (size_t i = 0; i < FV_PROPS_PER_SCENE; i++)
            assert_true(is_found(detections, placed[i]));
    }
}

static void the_demo_keeps_out_of_a_folder_that_is_not_its_own(void **state) {
    (void)state;
    test_write_text("mine/teach/mug/1.jpg", "precious");
    run_fovea(1, "demo", "--output", "mine");
    assert_contains(test_stderr(), "new or empty");
    assert_false(test_file_exists("mine/demo.fovea"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(the_demo_finds_what_it_planted_and_nothing_else),
        scratch_test(the_demo_keeps_out_of_a_folder_that_is_not_its_own),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
