#include "support/command.h"

#include <linux/capability.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_WORDS = 64, CANNOT_START = 127, SIGNALLED = 128 };

static struct {
    char *out, *errors;
    json_t *lines;
    struct rusage usage;
} last;

static _Noreturn void become(const char *program, const char *const *words, FILE *out,
                             FILE *errors) {
    setenv("FOVEA_MEMORY", "memory.fovea", 1);
    setenv("FOVEA_FEATURES", "histogram,sift", 1); /* So that only tests of the model need it. */
    for (; *words && strchr(*words, '=') && **words != '-'; words++) putenv((char *)*words);
    const char *argv[MAX_WORDS] = {program};
    for (size_t i = 0; words[i] && i + 2 < MAX_WORDS; i++) argv[i + 1] = words[i];
    /* Root then obeys file permissions, like any user. */
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    dup2(fileno(out), STDOUT_FILENO);
    dup2(fileno(errors), STDERR_FILENO);
    execv(argv[0], (char *const *)argv);
    _exit(CANNOT_START);
}

static char *read_so_far(FILE *file) {
    struct stat about;
    assert_int_equal(fstat(fileno(file), &about), 0);
    char *text = fv_alloc_zero((size_t)about.st_size + 1, 1);
    assert_int_equal(pread(fileno(file), text, (size_t)about.st_size, 0), about.st_size);
    return text;
}

static void read_and_close(FILE *file, char **text) {
    fv_free(*text);
    *text = read_so_far(file);
    fclose(file);
}

test_child test_start_program(const char *program, const char *const *words) {
    test_child child = {0, tmpfile(), tmpfile()};
    assert_true(child.out && child.errors);
    child.pid = fork();
    if (child.pid == 0) become(program, words, child.out, child.errors);
    assert_true(child.pid > 0);
    return child;
}

test_child test_start_fovea(const char *const *words) {
    return test_start_program(FV_COMMAND, words);
}

void test_kill_child(test_child child) {
    if (!child.pid || !test_child_is_running(child)) return;
    kill(child.pid, SIGKILL);
    waitpid(child.pid, NULL, 0);
    fclose(child.out);
    fclose(child.errors);
}

bool test_child_is_running(test_child child) {
    siginfo_t ending = {0};
    return waitid(P_PID, (id_t)child.pid, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 &&
           !ending.si_pid;
}

bool test_child_said(test_child child, const char *words) {
    FV_OWNED char *out = read_so_far(child.out), *errors = read_so_far(child.errors);
    return strstr(out, words) || strstr(errors, words);
}

void test_run_fovea(int status, const char *const *words, const char *file, int line) {
    test_finish_fovea(test_start_fovea(words), 0, status, file, line);
}

void test_finish_fovea(test_child child, int signal, int status, const char *file, int line) {
    if (signal) kill(child.pid, signal);
    int ending;
    assert_int_equal(wait4(child.pid, &ending, 0, &last.usage), child.pid);
    read_and_close(child.out, &last.out);
    read_and_close(child.errors, &last.errors);
    json_decref(last.lines);
    last.lines = NULL;
    int got = WIFEXITED(ending) ? WEXITSTATUS(ending) : SIGNALLED + WTERMSIG(ending);
    /* A sanitizer's exit status looks like an ordinary failure. */
    if (got != status || strstr(last.errors, "Sanitizer") || strstr(last.errors, "runtime error"))
        fail_msg("%s:%d: fovea exited with %d, expected %d:\n%s", file, line, got, status,
                 last.errors);
}

const char *test_stdout(void) {
    return last.out;
}

const char *test_stderr(void) {
    return last.errors;
}

size_t test_line_count(void) {
    if (last.lines) return json_array_size(last.lines);
    last.lines = json_array();
    for (const char *at = last.out; *at; at += strcspn(at, "\n") + 1) {
        size_t length = strcspn(at, "\n");
        json_t *line = json_loadb(at, length, 0, NULL);
        if (!json_is_object(line) || !at[length]) fail_msg("not a line of JSON: %s", at);
        json_array_append_new(last.lines, line);
    }
    return json_array_size(last.lines);
}

json_t *test_line(size_t index) {
    if (index >= test_line_count()) fail_msg("there is no line %zu in:\n%s", index, last.out);
    return json_array_get(last.lines, index);
}

long test_peak_megabytes(void) {
    return last.usage.ru_maxrss / 1024;
}

const char *test_text(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    if (!text) fail_msg("\"%s\" is not text in:\n%s", key, last.out);
    return text;
}

double test_number(const json_t *object, const char *key) {
    const json_t *number = json_object_get(object, key);
    if (!json_is_number(number)) fail_msg("\"%s\" is not a number in:\n%s", key, last.out);
    return json_number_value(number);
}

json_t *test_array(const json_t *object, const char *key) {
    json_t *array = json_object_get(object, key);
    if (!json_is_array(array)) fail_msg("\"%s\" is not an array in:\n%s", key, last.out);
    return array;
}

fv_box test_box(const json_t *array) {
    float sides[4];
    assert_int_equal(json_array_size(array), 4);
    for (size_t i = 0; i < 4; i++) sides[i] = (float)json_number_value(json_array_get(array, i));
    return (fv_box){sides[0], sides[1], sides[2], sides[3]};
}

void test_require_words(const char *text, const char *words, const char *file, int line) {
    if (!strstr(text, words)) fail_msg("%s:%d: \"%s\" is not in:\n%s", file, line, words, text);
}
