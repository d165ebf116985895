/* Video through the command: track, learn, recognize, find and attend. */
#include "base/alloc.h"
#include "support/command.h"
#include "support/stage.h"

#include <fovea/fovea.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CLASSIC "--features", "histogram,sift"

enum { FRAMES = STAGE_ACT_FRAMES + STAGE_PAUSE_FRAMES };

static float overlap_with(const json_t *object, stage_tin tin) {
    return fv_box_overlap(test_box(json_object_get(object, "box")), stage_box(tin));
}

static size_t count_frames(const char *path) {
    fv_video *video;
    fv_video_options options = fv_video_defaults();
    assert_ok(fv_video_open(path, &options, &video, &test_error));
    size_t count = fv_video_length(video);
    fv_video_close(video);
    return count;
}

static void track_answers_every_frame_and_draws_them(void **state) {
    (void)state;
    stage_film("shown.mp4", "1");
    run_fovea(0, "track", "shown.mp4", "--json", "--draw", "out/drawn.mp4");
    assert_int_equal(test_line_count(), FRAMES);
    assert_true(json_is_null(json_object_get(test_line(0), "box")));
    assert_near(test_number(test_line(25), "frame"), 25, 0);
    assert_near(overlap_with(test_line(25), stage_act("1", 25).tins[0]), 1, 0.3);
    assert_int_equal(count_frames("out/drawn.mp4"), FRAMES);

    run_fovea(0, "track", "shown.mp4", "--json", "--box", "10,10,40,40", "--seconds", "0.3");
    assert_int_equal(test_line_count(), 5);
    run_fovea(1, "track", "shown.mp4", "--box", "500,10,40,40");
    assert_contains(test_stderr(), "shown.mp4: the box 500,10,40,40 must cover");
    run_fovea(1, "track", "shown.mp4", "--draw", "./shown.mp4");
    assert_contains(test_stderr(), "would replace the input");
    assert_int_equal(count_frames("shown.mp4"), FRAMES);
    run_fovea(2, "track", "shown.mp4", "--size", "640");
}

static void track_holds_a_real_object_that_grows_and_turns(void **state) {
    (void)state;
    run_fovea(0, "track", test_data("pursuit/vase/video.mp4"), "--box", "138,89,45,59", "--json");
    FILE *truth = fopen(test_data("pursuit/vase/boxes.csv"), "r");
    assert_non_null(truth);
    char line[100];
    double total = 0;
    for (size_t row = 0; fgets(line, sizeof line, truth); row++) {
        char *at = strchr(line, ',');
        float sides[4];
        for (int i = 0; i < 4; i++) sides[i] = strtof(at + 1, &at);
        if (row)
            total += fv_box_overlap(test_box(json_object_get(test_line(row - 1), "box")),
                                    (fv_box){sides[0], sides[1], sides[2], sides[3]});
    }
    fclose(truth);
    assert_near(total / (double)test_line_count(), 1, 0.4);
}

static stage standing(int frame) {
    (void)frame;
    return (stage){.tins = {{2, 120, 90, 72, 96, 0, 0.5f, false}}};
}

static void videos_teach_and_are_recognised_among_photos(void **state) {
    (void)state;
    stage_film("red.mp4", "1");
    stage_film("CLIP.MOV", "2");
    stage_film_with("still.mp4", 20, standing);
    stage scene = standing(0);
    assert_ok(fv_photo_write("photo.png", stage_draw(&scene), &test_error));
    run_fovea(0, "learn", "red", "red.mp4", "--json", CLASSIC);
    assert_in_range(test_number(test_line(0), "views"), 7, 10);
    run_fovea(0, "learn", "green", "CLIP.MOV", "photo.png", "--set", "M=4", "--json", CLASSIC);
    assert_near(test_number(test_line(0), "views"), 5, 0);

    run_fovea(0, "recognize", "photo.png", "red.mp4", "still.mp4", "photo.png", "--json", CLASSIC);
    const char *const names[] = {"green", "red", "green", "green"};
    assert_int_equal(test_line_count(), 4);
    for (size_t i = 0; i < 4; i++) assert_string_equal(test_text(test_line(i), "object"), names[i]);
    assert_string_equal(test_text(test_line(1), "input"), "red.mp4");
}

static stage turntable(int frame) {
    return (stage){.tins = {{3, 120, 90, 72, 96, 0, (float)frame / 30, false}}};
}

static void a_turntable_teaches_but_does_not_catch_a_watchers_eye(void **state) {
    (void)state;
    stage_film_with("turning.mp4", 36, turntable);
    run_fovea(0, "learn", "blue", "turning.mp4", "--json", CLASSIC);
    assert_in_range(test_number(test_line(0), "views"), 7, 10);
    fv_box box = test_box(json_array_get(test_array(test_line(0), "boxes"), 0));
    assert_near(fv_box_overlap(box, stage_box(turntable(0).tins[0])), 1, 0.25);
    run_fovea(0, "watch", "turning.mp4", "--json", CLASSIC);
    assert_int_equal(test_line_count(), 0);
}

static void a_video_that_shows_nothing_teaches_nothing(void **state) {
    (void)state;
    stage_film("hand.mp4", "0");
    run_fovea(1, "learn", "thing", "hand.mp4", "--json", CLASSIC);
    assert_contains(test_text(test_line(0), "error"), "hand.mp4: nothing was shown");
    assert_false(test_file_exists("memory.fovea"));
}

static void a_cut_off_video_is_used_as_far_as_it_goes(void **state) {
    (void)state;
    stage_film("whole.mkv", "12");
    test_copy_cut_short("whole.mkv", "cut.mkv");
    run_fovea(1, "learn", "red", "cut.mkv", "--json", CLASSIC);
    assert_string_equal(test_text(test_line(0), "object"), "red");
    assert_contains(test_text(test_line(1), "error"), "cut.mkv: the video is cut off");
    run_fovea(1, "track", "cut.mkv", "--json");
    assert_in_range(test_line_count(), STAGE_ACT_FRAMES, 2 * STAGE_ACT_FRAMES);
    assert_string_equal(test_text(test_line(test_line_count() - 1), "input"), "cut.mkv");
}

/* Two tins of one kind change sides, and then the upper one is hidden for a while. */
static stage twins(int frame) {
    float travel = 5 * fminf((float)frame, 24);
    stage scene = {.tins = {{1, 60 + travel, 45, 48, 64, 0, 0.5f, false},
                            {1, 180 - travel, 135, 48, 64, 0, 0.5f, false}}};
    if (frame >= 26 && frame < 36) scene.screen = (fv_box){140, 0, 100, 90};
    return scene;
}

static void find_keeps_each_instances_id(void **state) {
    (void)state;
    stage_film("red.mp4", "1");
    stage_film_with("twins.mp4", 48, twins);
    run_fovea(0, "learn", "red", "red.mp4", CLASSIC);
    run_fovea(0, "find", "twins.mp4", "--json", "--draw", "out", CLASSIC);
    assert_int_equal(test_line_count(), 48);
    double ids[2] = {0};
    int searches = 0;
    for (int frame = 0; frame < 48; frame++) {
        const json_t *found = test_array(test_line((size_t)frame), "detections");
        searches += json_is_true(json_object_get(test_line((size_t)frame), "searched"));
        if (frame < 26 || frame > 45) assert_int_equal(json_array_size(found), 2);
        if (frame >= 26 && frame < 36) assert_int_equal(json_array_size(found), 1);
        for (size_t i = 0; i < json_array_size(found); i++) {
            const json_t *one = json_array_get(found, i);
            int tin = overlap_with(one, twins(frame).tins[1]) > 0;
            if (frame == 0) ids[tin] = test_number(one, "id");
            assert_near(test_number(one, "id"), ids[tin], 0);
            assert_near(overlap_with(one, twins(frame).tins[tin]), 1, 0.4);
        }
    }
    assert_near(ids[0] + ids[1], 3, 0);
    assert_in_range(searches, 5, 12);
    assert_int_equal(count_frames("out/twins.find.mp4"), 48);
}

/* The tin is there in the first two frames only. */
static stage vanishing(int frame) {
    return frame < 2 ? standing(0) : (stage){0};
}

static float best_region(size_t frame) {
    const json_t *regions = test_array(test_line(frame), "regions");
    float best = 0;
    for (size_t i = 0; i < json_array_size(regions); i++)
        best = fmaxf(best, overlap_with(json_array_get(regions, i), standing(0).tins[0]) *
                               (float)test_number(json_array_get(regions, i), "score"));
    return best;
}

static void attend_pools_the_last_five_frames(void **state) {
    (void)state;
    stage_film_with("brief.mp4", 8, vanishing);
    run_fovea(0, "attend", "brief.mp4", "--json", "--set", "s=1");
    float alone = best_region(2);
    run_fovea(0, "attend", "brief.mp4", "--json");
    assert_int_equal(test_line_count(), 8);
    assert_true(best_region(1) > best_region(3) && best_region(3) > alone + 0.05f);
    assert_near(best_region(7), alone, 0.05);
}

static void frames_that_are_attended_together_get_their_own_answers(void **state) {
    (void)state;
    stage_film_with("brief.mp4", 19, vanishing);
    run_fovea(0, "attend", "brief.mp4", "--json", "--threads", "1");
    FV_OWNED char *in_turn = fv_duplicate_text(test_stdout());
    run_fovea(0, "attend", "brief.mp4", "--json", "--threads", "3");
    assert_string_equal(test_stdout(), in_turn);
    run_fovea(0, "attend", "brief.mp4", "--threads", "3", "--draw", "drawn");
    assert_int_equal(count_frames("drawn/brief.attend.mp4"), 19);
}

static void count_result(void *count, const char *json, const char *text) {
    (void)json, (void)text;
    ++*(int *)count;
}

static bool stop_once_at_three(void *count) {
    if (*(int *)count != 3) return false;
    *(int *)count = 100;
    return true;
}

static void one_call_to_stop_is_enough(void **state) {
    (void)state;
    stage_film_with("brief.mp4", 19, vanishing);
    int count = 0;
    fv_job job = {.on_result = count_result, .should_stop = stop_once_at_three, .user = &count};
    fv_set_threads(2);
    assert_ok(
        fv_job_attend(&job, (fv_strings){(const char *[]){"brief.mp4"}, 1}, NULL, &test_error));
    assert_int_equal(count, 100);
}

static void only_video_loads_ffmpeg_and_no_file_loads_its_devices(void **state) {
    (void)state;
    stage_film_with("still.mp4", 1, standing);
    run_fovea(0, "LD_DEBUG=files", "attend", TEST_PHOTO("upright.png"));
    assert_null(strstr(test_stderr(), "libavformat"));
    run_fovea(0, "LD_DEBUG=files", "attend", "still.mp4");
    assert_contains(test_stderr(), "libavformat");
    assert_null(strstr(test_stderr(), "libavdevice"));
}

static void no_library_is_taken_from_the_working_folder(void **state) {
    (void)state;
    stage_film_with("still.mp4", 1, standing);
    run_fovea(0, "LD_DEBUG=libs", "attend", "still.mp4");
    assert_contains(test_stderr(), "trying file=/");
    assert_null(strstr(test_stderr(), "trying file=lib"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(track_answers_every_frame_and_draws_them),
        scratch_test(track_holds_a_real_object_that_grows_and_turns),
        scratch_test(videos_teach_and_are_recognised_among_photos),
        scratch_test(a_turntable_teaches_but_does_not_catch_a_watchers_eye),
        scratch_test(a_video_that_shows_nothing_teaches_nothing),
        scratch_test(a_cut_off_video_is_used_as_far_as_it_goes),
        scratch_test(find_keeps_each_instances_id),
        scratch_test(attend_pools_the_last_five_frames),
        scratch_test(frames_that_are_attended_together_get_their_own_answers),
        scratch_test(one_call_to_stop_is_enough),
        scratch_test(only_video_loads_ffmpeg_and_no_file_loads_its_devices),
        scratch_test(no_library_is_taken_from_the_working_folder),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
