/* Reading and writing video: files as people have them, and streams that break. */
#include "base/maths.h"
#include "image/image.h"
#include "support/scratch.h"
#include "support/stage.h"
#include "support/stream.h"

#include <fovea/runtime.h>

#include <arpa/inet.h>
#include <stdio.h>
#include <string.h>

enum { FRAMES = 30 };

static stage sliding(int frame) {
    return (stage){.tins = {{1, 40 + 4 * (float)frame, 50, 48, 64, 0, 0, false}}};
}

static stage dark(int frame) {
    return (stage){.dimming = 0.9f, .pan = (float)frame};
}

static fv_video *open_video(const char *source) {
    fv_video *video;
    fv_video_options options = fv_video_defaults();
    assert_ok(fv_video_open(source, &options, &video, &test_error));
    return video;
}

static const fv_video_frame *next_frame(fv_video *video) {
    const fv_video_frame *frame;
    assert_ok(fv_video_read(video, &frame, &test_error));
    assert_non_null(frame);
    return frame;
}

static fv_status read_to_end(fv_video *video, int *count) {
    const fv_video_frame *frame;
    fv_status status;
    for (*count = 0; (status = fv_video_read(video, &frame, &test_error)) == FV_OK && frame;)
        ++*count;
    fv_video_close(video);
    return status;
}

static void what_is_written_is_read_back_whatever_its_name(void **state) {
    (void)state;
    const char *const formats[] = {"a.mp4", "a.MOV", "a.mkv", "a.avi", "a.ts"};
    const char *const names[] = {"IMG.JPG", "concat:b|c", "%d.png", "vidéo", "-"};
    for (size_t i = 0; i < FV_COUNT(formats); i++) {
        stage_film_with(formats[i], 8, sliding);
        test_copy_file(formats[i], names[i]);
        assert_true(fv_is_video(names[i]));
        fv_video *video = open_video(names[i]);
        assert_false(fv_video_is_live(video));
        assert_near(fv_video_fps(video), STAGE_FPS, 0.01);
        for (int index = 0; index < 6; index++) {
            const fv_video_frame *frame = next_frame(video);
            stage scene = sliding(index);
            assert_int_equal(frame->index, index);
            assert_near(frame->time, (double)index / STAGE_FPS, 0.002);
            assert_near(test_picture_difference(&frame->picture, stage_draw(&scene)), 0, 4.5);
        }
        int rest;
        assert_ok(read_to_end(video, &rest));
        assert_int_equal(rest, 2);
    }
    assert_false(fv_is_video(TEST_PHOTO("upright.png")));
    assert_false(fv_is_video("."));
}

static void reading_ahead_changes_no_frame_and_can_be_cut_short(void **state) {
    (void)state;
    stage_film_with("a.mp4", FRAMES, sliding);
    fv_set_threads(1);
    fv_video *in_step = open_video("a.mp4");
    fv_set_threads(2);
    fv_video *ahead = open_video("a.mp4");
    fv_set_threads(0);
    for (int i = 0; i < FRAMES / 2; i++) {
        const fv_video_frame *got = next_frame(ahead), *want = next_frame(in_step);
        assert_int_equal(got->index, want->index);
        assert_near(got->time, want->time, 0);
        assert_near(test_picture_difference(&got->picture, &want->picture), 0, 0);
    }
    fv_video_close(ahead);
    fv_video_close(in_step);
}

static void ten_bits_give_the_colours_of_eight(void **state) {
    (void)state;
    enum { SIDE = 16, AREA = SIDE * SIDE, SAMPLES = AREA * 3 / 2 };
    fv_video *videos[2];
    const fv_image *pictures[2];
    for (int deep = 0; deep < 2; deep++) {
        const char *name = deep ? "deep.y4m" : "plain.y4m";
        char file[4 * SAMPLES];
        int size = sprintf(file, "YUV4MPEG2 W16 H16 F25:1 C420%s\nFRAME\n", deep ? "p10" : "");
        for (int i = 0; i < SAMPLES; i++) {
            int sample = (60 + i * 7 % 130) << (2 * deep);
            file[size++] = (char)sample;
            if (deep) file[size++] = (char)(sample >> 8);
        }
        test_write_file(name, file, (size_t)size);
        videos[deep] = open_video(name);
        pictures[deep] = &next_frame(videos[deep])->picture;
    }
    assert_near(test_picture_difference(pictures[0], pictures[1]), 0, 0);
    for (int deep = 0; deep < 2; deep++) fv_video_close(videos[deep]);
}

/* Sets the matrix in an MP4's track header, as a phone does. */
static void tag_turn(const char *from, const char *to, int quarter_turns) {
    enum { MATRIX_OFFSET = 44, ONE = 1 << 16 };
    const int32_t cosine = (int32_t[]){ONE, 0, -ONE, 0}[quarter_turns];
    const int32_t sine = (int32_t[]){0, ONE, 0, -ONE}[quarter_turns];
    const uint32_t matrix[] = {htonl((uint32_t)cosine), htonl((uint32_t)sine), 0,
                               htonl((uint32_t)-sine), htonl((uint32_t)cosine)};
    FV_SCOPED(fv_bytes_free) fv_bytes bytes = test_read_file(from);
    uint8_t *header = memmem(bytes.data, bytes.size, "tkhd", 4);
    memcpy(header + MATRIX_OFFSET, matrix, sizeof matrix);
    test_write_file(to, bytes.data, bytes.size);
}

static void turn_clockwise(fv_image *picture) {
    fv_image turned;
    assert_ok(fv_image_create(picture->height, picture->width, 3, &turned, &test_error));
    for (int y = 0; y < turned.height; y++)
        for (int x = 0; x < turned.width; x++)
            memcpy(fv_image_row(&turned, y) + 3 * x,
                   fv_image_row(picture, picture->height - 1 - x) + 3 * y, 3);
    fv_image_free(picture);
    *picture = turned;
}

static void phone_video_comes_out_upright(void **state) {
    (void)state;
    stage_film_with("stored.mp4", 2, sliding);
    fv_video *video = open_video("stored.mp4");
    FV_SCOPED(fv_image_free) fv_image upright = {0};
    assert_ok(fv_image_copy(&next_frame(video)->picture, &upright, &test_error));
    fv_video_close(video);
    for (int turns = 1; turns < 4; turns++) {
        tag_turn("stored.mp4", "phone.mp4", turns);
        turn_clockwise(&upright);
        video = open_video("phone.mp4");
        assert_near(test_picture_difference(&next_frame(video)->picture, &upright), 0, 0);
        fv_video_close(video);
    }
}

static stage panning(int frame) {
    return (stage){.pan = (float)(frame * frame)};
}

static void a_cut_off_video_gives_its_frames_and_then_an_error(void **state) {
    (void)state;
    const char *const formats[] = {"whole.mkv", "whole.avi"};
    for (size_t i = 0; i < FV_COUNT(formats); i++) {
        stage_film_with(formats[i], FRAMES, panning);
        test_copy_cut_short(formats[i], "cut");
        int count;
        assert_fails(read_to_end(open_video("cut"), &count), FV_ERR_FORMAT,
                     "cut: the video is cut off");
        assert_in_range(count, FRAMES / 3, FRAMES - 2);
    }
}

static void what_is_no_video_is_refused_by_name(void **state) {
    (void)state;
    stage_film_with("whole.mp4", FRAMES, sliding);
    stage_film_with("whole.ts", 2, sliding);
    test_copy_cut_short("whole.mp4", "cut.mp4");
    test_write_text("empty.mp4", "");
    test_write_text("notes.txt",
                    "Some words, which FFmpeg would show as a film if asked by name.\n");
    test_write_text("list.mp4", "ffconcat version 1.0\nfile whole.ts\n");
    static const struct {
        const char *name, *words;
        fv_status status;
    } cases[] = {{"cut.mp4", "cut off before its index", FV_ERR_FORMAT},
                 {"empty.mp4", "empty.mp4: the file is empty", FV_ERR_FORMAT},
                 {"notes.txt", "notes.txt: not a photo or video", FV_ERR_FORMAT},
                 {"list.mp4", "list.mp4: not a photo or video", FV_ERR_FORMAT},
                 {"absent.mp4", "absent.mp4: No such file", FV_ERR_NOT_FOUND},
                 {"/dev/null", "not a camera", FV_ERR_FORMAT},
                 {".", "a folder", FV_ERR_FORMAT}};
    fv_video *video;
    fv_video_options options = fv_video_defaults();
    for (size_t i = 0; i < FV_COUNT(cases); i++)
        assert_fails(fv_video_open(cases[i].name, &options, &video, &test_error), cases[i].status,
                     cases[i].words);
    fv_video_writer *writer;
    assert_fails(fv_video_writer_create("a.txt", 30, &writer, &test_error), FV_ERR_ARGUMENT,
                 ".mp4");
}

static fv_bytes make_clip(stage (*direct)(int frame)) {
    stage_film_with("clip.ts", FRAMES, direct);
    return test_read_file("clip.ts");
}

static void a_stream_gives_its_newest_frame_and_is_taken_up_after_a_break(void **state) {
    (void)state;
    FV_SCOPED(fv_bytes_free) fv_bytes first = make_clip(dark), second = make_clip(sliding);
    const fv_bytes clips[] = {first, second};
    test_stream stream;
    test_stream_start(&stream, clips, FV_COUNT(clips));
    fv_video *video = open_video(stream.url);
    assert_true(fv_video_is_live(video));
    /* The second clip is asked for only once all of the first has come, and nobody has read it. */
    test_stream_finish(&stream);
    const fv_video_frame *frame = next_frame(video);
    assert_true(frame->index >= FRAMES - 1);
    while (frame->index < 2 * FRAMES - 1) frame = next_frame(video);
    stage last = sliding(FRAMES - 1);
    assert_near(test_picture_difference(&frame->picture, stage_draw(&last)), 0, 4.5);
    fv_video_close(video);
    test_stream_close(&stream);
}

static bool is_set(void *flag) {
    return *(bool *)flag;
}

static void a_stream_that_stays_broken_is_an_error_unless_told_to_stop(void **state) {
    (void)state;
    FV_SCOPED(fv_bytes_free) fv_bytes clip = make_clip(dark);
    for (int stopping = 0; stopping < 2; stopping++) {
        test_stream stream;
        test_stream_start(&stream, &clip, 1);
        bool stop = false;
        fv_video_options options = {
            .reconnect = stopping ? 1000 : 0.3f, .should_stop = is_set, .context = &stop};
        fv_video *video;
        assert_ok(fv_video_open(stream.url, &options, &video, &test_error));
        test_stream_finish(&stream);
        stop = stopping;
        int count;
        fv_status status = read_to_end(video, &count);
        if (stopping) assert_ok(status);
        if (!stopping) assert_fails(status, FV_ERR_IO, "did not come back in 0.3 seconds");
        stop = false;
        assert_fails(fv_video_open(stream.url, &options, &video, &test_error), FV_ERR_IO,
                     "refused");
        test_stream_close(&stream);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(what_is_written_is_read_back_whatever_its_name),
        scratch_test(reading_ahead_changes_no_frame_and_can_be_cut_short),
        scratch_test(ten_bits_give_the_colours_of_eight),
        scratch_test(phone_video_comes_out_upright),
        scratch_test(a_cut_off_video_gives_its_frames_and_then_an_error),
        scratch_test(what_is_no_video_is_refused_by_name),
        scratch_test(a_stream_gives_its_newest_frame_and_is_taken_up_after_a_break),
        scratch_test(a_stream_that_stays_broken_is_an_error_unless_told_to_stop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
