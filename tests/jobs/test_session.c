/* Jobs on inputs in RAM, sessions, single views and drafts. */
#include "base/box.h"
#include "image/mask.h"
#include "support/command.h"
#include "support/stage.h"
#include "support/studio.h"

#include <fovea/fovea.h>

#include <string.h>

static char last_line[4096];

static void keep_line(void *user, const char *json, const char *text) {
    (void)user, (void)text;
    snprintf(last_line, sizeof last_line, "%s", json);
}

static const fv_job plain_job = {"memory.fovea", "histogram,sift", .on_result = keep_line};

#define ONE(name) ((fv_strings){(const char *[]){name}, 1})

static void teach(fv_job job, const test_thing *thing, int view) {
    FV_SCOPED(fv_image_free) fv_image picture = test_portrait(thing, view, NULL);
    job.held = (fv_inputs){&(fv_input){"portrait", .picture = picture}, 1};
    assert_ok(fv_job_learn(&job, thing->name, ONE("portrait"), (fv_box){0}, &test_error));
}

static void held_bytes_and_pixels_answer_as_the_file_does(void **state) {
    (void)state;
    teach(plain_job, &test_cereal, 0);
    FV_SCOPED(fv_image_free) fv_image scene = test_portrait(&test_cereal, 1, NULL);
    assert_ok(fv_photo_write("scene.png", &scene, &test_error));
    FV_SCOPED(fv_bytes_free) fv_bytes file = test_read_file("scene.png");
    fv_find_request request = {.inputs = ONE("scene.png")};
    assert_ok(fv_job_find(&plain_job, &request, &test_error));
    FV_OWNED char *expected = fv_duplicate_text(last_line);
    assert_contains(expected, test_cereal.name);
    remove("scene.png");

    const fv_input forms[] = {{"scene.png", .data = file.data, .size = file.size},
                              {"scene.png", .picture = scene}};
    for (size_t i = 0; i < 2; i++) {
        fv_job job = plain_job;
        job.held = (fv_inputs){&forms[i], 1};
        assert_ok(fv_job_find(&job, &request, &test_error));
        assert_string_equal(last_line, expected);
    }
}

static void a_job_that_holds_inputs_opens_no_path(void **state) {
    (void)state;
    test_copy_file(TEST_PHOTO("plain.jpg"), "card.jpg");
    fv_job job = plain_job;
    job.held = (fv_inputs){&(fv_input){"other", .data = "x", .size = 1}, 1};
    assert_fails(fv_job_learn(&job, "card", ONE("card.jpg"), (fv_box){0}, &test_error),
                 FV_ERR_FORMAT, "card.jpg: the file is empty");
}

static void a_session_keeps_its_recognizer_until_something_changes(void **state) {
    (void)state;
    fv_job job = plain_job;
    assert_ok(fv_session_create(&job.session, &test_error));
    teach(job, &test_cereal, 0);
    fv_recognizer *first, *again, *renewed, *stricter;
    assert_ok(fv_job_recognizer(&job, &first, &test_error));
    assert_ok(fv_job_recognizer(&job, &again, &test_error));
    assert_ptr_equal(first, again);
    assert_ok(fv_job_rename(&plain_job, test_cereal.name, "oats", &test_error));
    assert_ok(fv_job_recognizer(&job, &renewed, &test_error));
    job.settings = ONE("threshold=1");
    assert_ok(fv_job_recognizer(&job, &stricter, &test_error));
    fv_session_destroy(job.session);

    FV_SCOPED(fv_image_free) fv_image picture = test_portrait(&test_cereal, 1, NULL);
    fv_recognizer *all[] = {first, again, renewed, stricter};
    const char *names[] = {test_cereal.name, test_cereal.name, "oats", "unknown"};
    for (size_t i = 0; i < 4; i++) {
        fv_answer answer;
        assert_ok(fv_recognize(all[i], &picture, 1, &answer, &test_error));
        assert_string_equal(answer.object ? answer.object : "unknown", names[i]);
        fv_recognizer_destroy(all[i]);
    }
}

static void a_finder_follows_and_sees_a_rename(void **state) {
    (void)state;
    fv_job job = plain_job;
    assert_ok(fv_session_create(&job.session, &test_error));
    teach(job, &test_cereal, 0);
    FV_SCOPED(fv_image_free) fv_image frame = test_portrait(&test_cereal, 1, NULL);
    const fv_find_request request = {0};
    fv_finder *finder;
    assert_ok(fv_finder_create(&request, &finder, &test_error));
    for (int i = 0; i < 2; i++)
        assert_ok(fv_finder_step(finder, &job, "live", &frame, &test_error));
    assert_contains(last_line, test_cereal.name);
    assert_contains(last_line, "\"searched\": false");
    assert_ok(fv_job_rename(&job, test_cereal.name, "oats", &test_error));
    assert_ok(fv_finder_step(finder, &job, "live", &frame, &test_error));
    assert_contains(last_line, "\"frame\": 2, \"detections\": [{\"object\": \"oats\"");
    fv_finder_destroy(finder);
    fv_session_destroy(job.session);
}

static void a_view_is_forgotten_by_its_id_and_comes_back(void **state) {
    (void)state;
    for (int view = 0; view < 2; view++) teach(plain_job, &test_tea, view);
    fv_memory *memory;
    FV_SCOPED(fv_view_ids_free) fv_view_ids before = {0};
    FV_SCOPED(fv_view_ids_free) fv_view_ids after = {0};
    assert_ok(fv_job_open_memory(&plain_job, FV_MEMORY_EXISTING, &memory, &test_error));
    assert_ok(fv_memory_list_views(memory, test_tea.name, &before, &test_error));
    assert_ok(fv_job_forget_view(&plain_job, test_tea.name, before.items[0], &test_error));
    assert_fails(fv_memory_forget_view(memory, test_tea.name, before.items[0], &test_error),
                 FV_ERR_NOT_FOUND, "no view with the id");
    assert_ok(fv_job_forget_view(&plain_job, test_tea.name, before.items[1], &test_error));
    assert_contains(last_line, "\"views\": 0");
    assert_ok(fv_job_undo(&plain_job, &test_error));
    assert_ok(fv_memory_list_views(memory, test_tea.name, &after, &test_error));
    assert_int_equal(after.count, 1);
    assert_int_equal(after.items[0], before.items[1]);
    fv_memory_close(memory);
}

static bool is_stopped(void *user) {
    (void)user;
    return true;
}

static void a_change_that_is_stopped_is_not_made(void **state) {
    (void)state;
    teach(plain_job, &test_cereal, 0);
    fv_job job = plain_job;
    job.should_stop = is_stopped;
    job.discard_if_stopped = true;
    assert_fails(fv_job_forget(&job, ONE(test_cereal.name), true, &test_error), FV_ERR_IO,
                 "stopped");
    assert_fails(fv_job_undo(&job, &test_error), FV_ERR_IO, "stopped");
    assert_ok(fv_job_list(&plain_job, &test_error));
    assert_contains(last_line, test_cereal.name);
    assert_ok(fv_job_undo(&plain_job, &test_error));
}

static void a_lesson_shows_its_mask(void **state) {
    (void)state;
    fv_box truth;
    FV_SCOPED(fv_image_free) fv_image photo = test_portrait(&test_tea, 0, &truth);
    FV_SCOPED(fv_image_free) fv_image picture = {0};
    FV_SCOPED(fv_image_free) fv_image mask = {0};
    fv_recognition_options options;
    fv_lesson *lesson;
    assert_ok(fv_job_recognition_options(&plain_job, &options, &test_error));
    assert_ok(
        fv_lesson_create(&(fv_example){.picture = &photo}, 1, &options, &lesson, &test_error));
    assert_fails(fv_lesson_view(lesson, 1, &picture, &mask, &test_error), FV_ERR_NOT_FOUND,
                 "has 1");
    assert_ok(fv_lesson_view(lesson, 0, &picture, &mask, &test_error));
    assert_near(fv_mask_box(&mask).w, truth.w, 6);
    fv_lesson_destroy(lesson);
}

static void a_draft_teaches_the_corrected_mask(void **state) {
    (void)state;
    FV_SCOPED(fv_image_free) fv_image photo = test_backdrop(480, 320, TEST_TABLE, 0);
    test_put(&test_cereal, (fv_placement){.x = 240, .y = 160, .scale = 1}, &photo);
    fv_box ball = test_put(&test_ball, (fv_placement){.x = 70, .y = 80, .scale = 0.5f}, &photo);
    fv_job job = plain_job;
    job.held = (fv_inputs){&(fv_input){"photo", .picture = photo}, 1};
    fv_draft *draft;
    assert_ok(fv_draft_create(&job, &draft, &test_error));
    assert_fails(fv_draft_teach(draft, &job, "ball", &test_error), FV_ERR_ARGUMENT, "no view yet");
    for (int i = 0; i < 2; i++) assert_ok(fv_draft_add(draft, &job, ONE("photo"), &test_error));
    assert_ok(fv_draft_remove(draft, 1, &test_error));
    const fv_draft_view *view = fv_draft_views(draft).items;
    assert_true(fv_box_overlap(view->box, ball) < 0.2);
    assert_fails(fv_draft_correct(draft, 2, (fv_box){900, 0, 9, 9}, &test_error), FV_ERR_ARGUMENT,
                 "outside");
    assert_ok(fv_draft_correct(draft, 2, fv_box_pad(ball, 4), &test_error));
    assert_true(fv_box_overlap(view->box, ball) > 0.8);
    assert_ok(fv_draft_teach(draft, &job, "ball", &test_error));
    json_t *result = json_loads(last_line, 0, NULL);
    assert_true(fv_box_overlap(test_box(json_array_get(test_array(result, "boxes"), 0)), ball) >
                0.8);
    json_decref(result);
    assert_int_equal(fv_draft_views(draft).count, 0);
    fv_draft_destroy(draft);
}

static void a_draft_shows_the_mask_of_what_is_held_up(void **state) {
    (void)state;
    fv_draft *draft;
    assert_ok(fv_draft_create(&plain_job, &draft, &test_error));
    int outlined = 0;
    for (int i = 0; i < STAGE_ACT_FRAMES; i++) {
        stage scene = stage_act("1", i);
        fv_video_frame frame = {*stage_draw(&scene), i, (double)i / STAGE_FPS};
        fv_draft_glimpse glimpse;
        assert_ok(fv_draft_watch(draft, &frame, (fv_box){0}, &glimpse, &test_error));
        FV_SCOPED(fv_image_free) fv_image mask = glimpse.preview.mask;
        outlined +=
            mask.pixels && fv_box_overlap(fv_box_between(fv_mask_box(&mask), &mask, &frame.picture),
                                          stage_box(scene.tins[0])) > 0.6;
    }
    assert_ok(fv_draft_pause(draft, &test_error));
    assert_in_range(outlined, 10, STAGE_SHOWING_FRAMES);
    assert_in_range(fv_draft_views(draft).count, 3, 10);
    fv_draft_destroy(draft);
}

static void a_draft_keeps_its_views_when_the_camera_is_turned(void **state) {
    (void)state;
    fv_draft *draft;
    assert_ok(fv_draft_create(&plain_job, &draft, &test_error));
    fv_draft_glimpse glimpse = {0};
    fv_video_frame frame = {0};
    for (int i = 0; i < STAGE_ACT_FRAMES && glimpse.preview.views < 3; i++) {
        stage scene = stage_act("1", i);
        frame = (fv_video_frame){*stage_draw(&scene), i, (double)i / STAGE_FPS};
        assert_ok(fv_draft_watch(draft, &frame, (fv_box){0}, &glimpse, &test_error));
        fv_image_free(&glimpse.preview.mask);
    }
    assert_int_equal(fv_draft_views(draft).count, 0);
    size_t promised = glimpse.preview.views;
    assert_in_range(promised, 3, 10);
    frame.picture.width /= 2;
    assert_ok(fv_draft_watch(draft, &frame, (fv_box){0}, &glimpse, &test_error));
    assert_null(glimpse.preview.mask.pixels);
    assert_int_equal(fv_draft_views(draft).count, promised);
    fv_draft_destroy(draft);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(held_bytes_and_pixels_answer_as_the_file_does),
        scratch_test(a_job_that_holds_inputs_opens_no_path),
        scratch_test(a_session_keeps_its_recognizer_until_something_changes),
        scratch_test(a_finder_follows_and_sees_a_rename),
        scratch_test(a_view_is_forgotten_by_its_id_and_comes_back),
        scratch_test(a_change_that_is_stopped_is_not_made),
        scratch_test(a_lesson_shows_its_mask),
        scratch_test(a_draft_teaches_the_corrected_mask),
        scratch_test(a_draft_shows_the_mask_of_what_is_held_up),
        scratch_test(a_draft_keeps_its_views_when_the_camera_is_turned),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
