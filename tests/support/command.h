/* Runs the real `fovea` command from a scratch_test. Its memory is memory.fovea in that folder.
 *
 *     run_fovea(0, "list", "--json");
 *     assert_string_equal(test_text(test_line(0), "object"), "mug");
 */
#pragma once

#include "support/scratch.h"

#include <jansson.h>
#include <signal.h>
#include <stdio.h>

/** Asserts the exit status. A first word such as "HOME=x" sets a variable, as in a shell. */
#define run_fovea(status, ...)                                                                     \
    test_run_fovea((status), (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void test_run_fovea(int status, const char *const *words, const char *file, int line);

/** A run in the background. It is killed if the test program ends first. */
typedef struct {
    pid_t pid;
    FILE *out, *errors;
} test_child;

#define start_fovea(...) test_start_fovea((const char *[]){__VA_ARGS__, NULL})
test_child test_start_fovea(const char *const *words);
test_child test_start_program(const char *program, const char *const *words);
/** For a teardown. Accepts a child that is finished, or all zeros. */
void test_kill_child(test_child child);
bool test_child_is_running(test_child child);
/** Whether it has printed these words so far, on stdout or stderr. */
bool test_child_said(test_child child, const char *words);

/** Sends `signal` unless that is 0, waits for the end, and asserts as run_fovea does. */
#define finish_fovea(child, signal, status)                                                        \
    test_finish_fovea((child), (signal), (status), __FILE__, __LINE__)
void test_finish_fovea(test_child child, int signal, int status, const char *file, int line);

/* What the last run printed. All of it lasts until the next run. */

const char *test_stdout(void);
const char *test_stderr(void);

/** These two assert that stdout is JSON Lines and nothing else. */
size_t test_line_count(void);
json_t *test_line(size_t index);

/** The peak of its resident memory, in megabytes. */
long test_peak_megabytes(void);

/** These assert that the field is there, and of that type. */
const char *test_text(const json_t *object, const char *key);
double test_number(const json_t *object, const char *key);
json_t *test_array(const json_t *object, const char *key);

/** From [x, y, w, h]. */
fv_box test_box(const json_t *array);

#define assert_contains(text, words) test_require_words((text), (words), __FILE__, __LINE__)
void test_require_words(const char *text, const char *words, const char *file, int line);
