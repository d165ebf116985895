#include "terminal.h"
#include "verbs.h"

#include <ctype.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { LONGEST_LINE = 4096, WAIT_MILLISECONDS = 100 };

static struct {
    bool (*should_stop)(void *user);
    bool closed; /* By Ctrl-D. */
    char line[LONGEST_LINE + 1];
} keyboard;

/* A job in the background would be stopped for reading. */
static bool has_keyboard(void) {
    return isatty(STDERR_FILENO) && tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static const char *trimmed(char *line, size_t length) {
    while (length && isspace((unsigned char)line[length - 1])) length--;
    line[length] = '\0';
    return line + strspn(line, " \t");
}

/* The terminal edits the line, and hands it over whole, so reading never has to wait. */
static const char *ask_name(void *user, const char *object, bool wait) {
    if (keyboard.closed || !has_keyboard()) return "";
    struct pollfd input = {STDIN_FILENO, POLLIN, 0};
    do {
        if (keyboard.should_stop(user)) return NULL;
        cli_terminal_ask_name(object);
    } while (poll(&input, 1, wait ? WAIT_MILLISECONDS : 0) <= 0 && wait);
    if (!input.revents) return NULL;
    ssize_t length = read(STDIN_FILENO, keyboard.line, LONGEST_LINE);
    keyboard.closed = length <= 0;
    if (keyboard.closed) return "";
    cli_terminal_answered();
    return trimmed(keyboard.line, (size_t)length);
}

static fv_status run(const cli_call *call, fv_error *err) {
    fv_job job = cli_video_job(call);
    keyboard.should_stop = job.should_stop;
    fv_watch_request request = {.input = call->arguments.items[0],
                                .no_learn = cli_flag(call, "no-learn"),
                                .draw = cli_value(call, "draw"),
                                .ask_name = cli_flag(call, "no-ask") ? NULL : ask_name};
    return fv_job_watch(&job, &request, err);
}

const cli_verb cli_watch = {
    .name = "watch",
    .usage = "INPUT",
    .summary = "Name each thing that is shown, and learn the new ones",
    .details =
        "INPUT is a video, a camera or a stream's URL. Hold something up, turn it, and put it "
        "down. A new object is saved at once as object-N; on a terminal Fovea asks for its "
        "name, and goes on watching. Ctrl-C ends it, and keeps what was learned.",
    .examples = "  fovea watch /dev/video0 --size 1280x720\n"
                "  fovea watch rtsp://camera.local/stream --no-learn --json\n"
                "  fovea watch showing.mp4 --draw seen.mp4",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = {{"no-learn", NULL, "Only name things; leave the memory as it is"},
                {"no-ask", NULL, "Number new objects, even on a terminal"},
                CLI_DRAW_VIDEO_OPTION,
                CLI_VIDEO_OPTIONS},
    .stops_gently = true,
    .run = run,
};
