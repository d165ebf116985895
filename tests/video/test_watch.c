/* The whole loop of `watch`: from the command, on a terminal, and when it is stopped. */
#include "support/command.h"
#include "support/stage.h"
#include "support/stream.h"

#include <fovea/jobs.h>
#include <fovea/photo.h>

#include <pty.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define CLASSIC "--features", "histogram,sift"

static void assert_event(size_t line, const char *event, const char *object) {
    assert_string_equal(test_text(test_line(line), "event"), event);
    if (object) assert_string_equal(test_text(test_line(line), "object"), object);
    if (!object) assert_true(json_is_null(json_object_get(test_line(line), "object")));
}

/* The names, each followed by a space. */
static void assert_memory_holds(const char *names) {
    run_fovea(0, "list", "--json");
    char listed[200] = "";
    for (size_t i = 0, length = 0; i < test_line_count(); i++)
        length += (size_t)snprintf(listed + length, sizeof listed - length, "%s ",
                                   test_text(test_line(i), "object"));
    assert_string_equal(listed, names);
}

static void new_things_are_numbered_and_known_ones_named(void **state) {
    (void)state;
    stage_film("day.mp4", "1021");
    run_fovea(0, "watch", "day.mp4", "--json", "--draw", "seen.mkv", CLASSIC);
    assert_int_equal(test_line_count(), 3);
    assert_event(0, "learned", "object-1");
    assert_event(1, "learned", "object-2");
    assert_event(2, "recognized", "object-1");
    const json_t *frames = test_array(test_line(1), "frames");
    for (size_t end = 0; end < 2; end++)
        assert_in_range(json_integer_value(json_array_get(frames, end)), 2 * STAGE_ACT_FRAMES,
                        3 * STAGE_ACT_FRAMES);
    assert_true(fv_is_video("seen.mkv"));

    stage_film("next.mp4", "32");
    run_fovea(0, "watch", "next.mp4", "--json", "--no-learn", CLASSIC);
    assert_event(0, "unknown", NULL);
    assert_event(1, "recognized", "object-2");
    run_fovea(0, "watch", "next.mp4", "--json", "--set", "unnamed=2", CLASSIC);
    assert_event(0, "unknown", NULL);
    assert_contains(test_stderr(), "2 objects have no name yet");
    assert_memory_holds("object-1 object-2 ");
}

static void only_a_sure_match_adds_views_and_only_those_it_lacked(void **state) {
    (void)state;
    stage_film("red.mp4", "1");
    stage tilted = {.tins = {{1, 120, 90, 60, 80, 0.7f, 0.5f, false}}};
    assert_ok(fv_photo_write("tilted.png", stage_draw(&tilted), &test_error));
    run_fovea(0, "learn", "red", "tilted.png", CLASSIC);
    const char *const restraints[] = {"sure=1", "gallery=1"};
    for (size_t i = 0; i < 2; i++) {
        run_fovea(0, "watch", "red.mp4", "--json", "--set", restraints[i], CLASSIC);
        assert_event(0, "recognized", "red");
        assert_near(test_number(test_line(0), "views"), 1, 0);
    }
    run_fovea(0, "watch", "red.mp4", "--json", "--set", "sure=0.5", CLASSIC);
    assert_in_range(test_number(test_line(0), "added"), 1, 10);
    run_fovea(0, "watch", "red.mp4", "--json", "--set", "sure=0.5", CLASSIC);
    assert_near(test_number(test_line(0), "added"), 0, 0);
}

static void nothing_shown_is_said_and_a_bad_input_makes_no_memory(void **state) {
    (void)state;
    run_fovea(1, "watch", "absent.mp4");
    assert_false(test_file_exists("memory.fovea"));
    stage_film("hand.mp4", "0");
    run_fovea(0, "watch", "hand.mp4", "--json", CLASSIC);
    assert_int_equal(test_line_count(), 0);
    assert_contains(test_stderr(), "hand.mp4: nothing was shown");
}

static stage pale_tin_under_a_warm_lamp(int frame) {
    stage scene = stage_act("5", frame);
    scene.tins[1] = (stage_tin){5, 25, 25, 24, 24, 0, 0, false};
    scene.warmth = 0.45f;
    return scene;
}

static void a_warm_lamp_does_not_make_a_white_thing_new(void **state) {
    (void)state;
    stage_film("day.mp4", "52");
    run_fovea(0, "watch", "day.mp4", CLASSIC);
    stage_film_with("evening.mp4", STAGE_ACT_FRAMES + STAGE_PAUSE_FRAMES,
                    pale_tin_under_a_warm_lamp);
    run_fovea(0, "recognize", "evening.mp4", "--json", CLASSIC);
    assert_string_equal(test_text(test_line(0), "object"), "object-1");
    run_fovea(0, "watch", "evening.mp4", "--json", CLASSIC);
    assert_event(0, "recognized", "object-1");
}

/* Before a red box, the brown toy comes close to the colour of skin. */
static void a_brown_thing_does_not_turn_into_a_hand(void **state) {
    (void)state;
    run_fovea(0, "watch", test_data("pursuit/lemming/video.mp4"), "--json", CLASSIC);
    assert_memory_holds("object-1 ");
}

static void count_frames(void *frames, size_t done, size_t total) {
    (void)total;
    *(size_t *)frames = done;
}

static bool stop_in_mid_showing(void *frames) {
    return *(size_t *)frames >= STAGE_ACT_FRAMES - 6;
}

static void a_stop_keeps_even_the_showing_under_way(void **state) {
    (void)state;
    stage_film("day.mp4", "12");
    size_t frames = 0;
    fv_job job = {.memory = "memory.fovea",
                  .features = "histogram,sift",
                  .on_progress = count_frames,
                  .should_stop = stop_in_mid_showing,
                  .user = &frames};
    assert_ok(fv_job_watch(&job, &(fv_watch_request){.input = "day.mp4"}, &test_error));
    assert_memory_holds("object-1 ");
}

typedef struct {
    int keys;
    pid_t process;
    char screen[1 << 16];
    size_t length, seen;
} terminal;

static void start_on_terminal(terminal *session, const char *input) {
    session->process = forkpty(&session->keys, NULL, NULL, NULL);
    assert_true(session->process >= 0);
    if (session->process) return;
    setenv("NO_COLOR", "1", 1);
    execl(FV_COMMAND, "fovea", "watch", input, "-m", "memory.fovea", CLASSIC, NULL);
    _exit(1);
}

static void await_words(terminal *session, const char *words) {
    const char *found;
    while (!(found = strstr(session->screen + session->seen, words))) {
        ssize_t count = read(session->keys, session->screen + session->length,
                             sizeof session->screen - session->length - 1);
        if (count <= 0) fail_msg("\"%s\" never came in:\n%s", words, session->screen);
        session->length += (size_t)count;
    }
    session->seen = (size_t)(found - session->screen) + strlen(words);
}

static void type(const terminal *session, const char *text) {
    assert_int_equal(write(session->keys, text, strlen(text)), strlen(text));
}

static void await_success(const terminal *session) {
    int ending;
    assert_int_equal(waitpid(session->process, &ending, 0), session->process);
    assert_int_equal(ending, 0);
    close(session->keys);
}

static void a_terminal_is_asked_for_names_while_the_watching_goes_on(void **state) {
    (void)state;
    stage_film("day.mp4", "1234");
    static terminal session;
    start_on_terminal(&session, "day.mp4");
    await_words(&session, "Name for object-1");
    await_words(&session, "learned object-4");
    type(&session, "bad\tname\n");
    await_words(&session, "warning");
    type(&session, "  thé vert \n\nthé vert\n");
    await_words(&session, "object-3 is now part of thé vert");
    await_words(&session, "Name for object-4");
    type(&session, "\003");
    await_success(&session);
    assert_memory_holds("object-2 object-4 thé vert ");
}

static void ctrl_c_ends_the_wait_for_a_broken_stream(void **state) {
    (void)state;
    stage_film("clip.ts", "0");
    FV_SCOPED(fv_bytes_free) fv_bytes clip = test_read_file("clip.ts");
    test_stream stream;
    test_stream_start(&stream, &clip, 1);
    static terminal session;
    start_on_terminal(&session, stream.url);
    await_words(&session, "watching http://127.0.0.1");
    test_stream_finish(&stream);
    type(&session, "\003");
    await_success(&session);
    test_stream_close(&stream);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(new_things_are_numbered_and_known_ones_named),
        scratch_test(only_a_sure_match_adds_views_and_only_those_it_lacked),
        scratch_test(nothing_shown_is_said_and_a_bad_input_makes_no_memory),
        scratch_test(a_warm_lamp_does_not_make_a_white_thing_new),
        scratch_test(a_brown_thing_does_not_turn_into_a_hand),
        scratch_test(a_stop_keeps_even_the_showing_under_way),
        scratch_test(a_terminal_is_asked_for_names_while_the_watching_goes_on),
        scratch_test(ctrl_c_ends_the_wait_for_a_broken_stream),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
