#include "terminal.h"

#include <ctype.h>
#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { BAR_CELLS = 24 };

/* Also how long a job runs before a bar first shows. */
static const double seconds_between_bars = 0.1;

static struct {
    const cli_call *call;
    bool decorated, bar_shown, prompt_shown;
    double started, bar_time;
    bool outlives_reader; /* So that `| head` leaves files whole, and a showing saved. */
    int write_error;
    fv_error last_failure;
    atomic_bool interrupted;
} terminal;

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void clear_bar(void) {
    if (terminal.bar_shown) fputs("\r\033[K", stderr);
    if (terminal.prompt_shown) putc('\n', stderr);
    terminal.bar_shown = terminal.prompt_shown = false;
    fflush(stderr);
}

/* A file's name may hold control characters, which a terminal would obey. */
static void print_line(FILE *out, const char *text) {
    for (; *text; text++) putc(iscntrl((unsigned char)*text) && *text != '\n' ? '?' : *text, out);
    putc('\n', out);
}

static void flush_results(void) {
    if (fflush(stdout) != 0 || (ferror(stdout) && !terminal.write_error))
        terminal.write_error = errno;
    if (terminal.write_error == EPIPE && terminal.outlives_reader) terminal.interrupted = true;
}

static void print_result(void *user, const char *json, const char *text) {
    (void)user;
    clear_bar();
    if (terminal.call->json)
        puts(json);
    else if (*text)
        print_line(stdout, text);
    if (!terminal.call->verb->answers_at_once) flush_results();
}

static void print_message(void *user, fv_severity severity, const char *text) {
    static const struct {
        const char *word, *colour;
    } kinds[] = {[FV_WARNING] = {"warning", "33"}, [FV_FAILURE] = {"error", "31"}};
    (void)user;
    if (terminal.call->quiet && severity != FV_FAILURE) return;
    if (severity == FV_FAILURE)
        snprintf(terminal.last_failure.message, sizeof(fv_error), "%s", text);
    clear_bar();
    if (severity != FV_NOTE && terminal.decorated)
        fprintf(stderr, "fovea: \033[1;%sm%s:\033[0m ", kinds[severity].colour,
                kinds[severity].word);
    else if (severity != FV_NOTE)
        fprintf(stderr, "fovea: %s: ", kinds[severity].word);
    print_line(stderr, text);
}

static void print_progress(void *user, size_t done, size_t total) {
    (void)user;
    double time = now(), elapsed = time - terminal.started;
    if (terminal.prompt_shown || elapsed < seconds_between_bars ||
        (terminal.bar_shown && time - terminal.bar_time < seconds_between_bars))
        return;
    fprintf(stderr, "\r%s ", terminal.call->verb->name);
    if (done && done <= total) {
        putc('[', stderr);
        for (size_t cell = 0; cell < BAR_CELLS; cell++)
            putc(cell < done * BAR_CELLS / total ? '#' : '-', stderr);
        fprintf(stderr, "] %zu/%zu, %.0f s left", done, total,
                elapsed * (double)(total - done) / (double)done);
    } else {
        fprintf(stderr, "%zu, %.0f s", done, elapsed);
    }
    fputs("\033[K", stderr);
    fflush(stderr);
    terminal.bar_shown = true;
    terminal.bar_time = time;
}

void cli_terminal_ask_name(const char *object) {
    if (terminal.prompt_shown) return;
    clear_bar();
    fprintf(stderr, "Name for %s (Enter keeps it): ", object);
    fflush(stderr);
    terminal.prompt_shown = true;
}

void cli_terminal_answered(void) {
    terminal.prompt_shown = false;
}

static bool stops_gently(const cli_call *call) {
    for (size_t i = 0; call->verb->takes_video && i < call->arguments.count; i++)
        if (fv_is_video(call->arguments.items[i])) return true;
    return call->verb->stops_gently;
}

static void note_interrupt(int number) {
    (void)number;
    terminal.interrupted = true;
}

static bool was_interrupted(void *user) {
    (void)user;
    return terminal.interrupted;
}

static bool moves_a_robot(const cli_call *call) {
    for (const cli_option *option = call->verb->options;
         option < call->verb->options + CLI_MAX_OPTIONS && option->name; option++)
        if (strcmp(option->name, "robot") == 0) return true;
    return false;
}

/* A second signal ends the program as usual, but not before the base has had time to stop. */
static void note_ending(int number) {
    static _Atomic double first;
    const double stopping_seconds = 1;
    if (!terminal.interrupted) {
        first = now();
        terminal.interrupted = true;
    } else if (now() - first > stopping_seconds) {
        signal(number, SIG_DFL);
        raise(number);
    }
}

/* Under nohup, a closed terminal is no ending. */
static void catch_unless_ignored(int number, const struct sigaction *action) {
    struct sigaction before;
    sigaction(number, NULL, &before);
    if (before.sa_handler != SIG_IGN) sigaction(number, action, NULL);
}

/* A closed terminal, a broken pipe or Ctrl-Z must not leave a base driving. */
static void catch_every_ending(void) {
    static const int endings[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE, SIGTSTP};
    const struct sigaction gently = {.sa_handler = note_ending, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        catch_unless_ignored(endings[i], &gently);
}

void cli_terminal_attach(cli_call *call) {
    const char *no_colour = getenv("NO_COLOR"), *kind = getenv("TERM");
    terminal.call = call;
    terminal.decorated =
        isatty(STDERR_FILENO) && !(no_colour && *no_colour) && !(kind && strcmp(kind, "dumb") == 0);
    terminal.started = now();
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    call->job.on_result = print_result;
    call->job.on_message = print_message;
    if (terminal.decorated && !call->quiet) call->job.on_progress = print_progress;
    bool gentle = stops_gently(call);
    if (gentle ? !moves_a_robot(call) : call->verb->finishes_unread)
        terminal.outlives_reader = signal(SIGPIPE, SIG_IGN) == SIG_DFL;
    if (!gentle) return;
    call->job.should_stop = was_interrupted;
    const struct sigaction once = {.sa_handler = note_interrupt,
                                   .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    /* A terminal that closes sends this twice: once itself, and once through its shell. */
    catch_unless_ignored(SIGHUP,
                         &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART});
    if (moves_a_robot(call)) catch_every_ending();
}

int cli_terminal_finish(fv_status status, const fv_error *err) {
    clear_bar();
    flush_results();
    fv_error shown = *err;
    fv_hide_passwords(shown.message);
    if (status != FV_OK && strcmp(shown.message, terminal.last_failure.message) != 0)
        print_message(NULL, FV_FAILURE, shown.message);
    if (terminal.write_error == EPIPE && terminal.outlives_reader) {
        signal(SIGPIPE, SIG_DFL);
        raise(SIGPIPE);
    }
    if (terminal.write_error)
        fprintf(stderr, "fovea: cannot write the results: %s\n", strerror(terminal.write_error));
    return status == FV_OK && !terminal.write_error ? EXIT_SUCCESS : EXIT_FAILURE;
}
