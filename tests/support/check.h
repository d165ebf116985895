/* What every test includes: cmocka, and an assertion that prints Fovea's own message. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include <fovea/status.h>

/** Pass `&test_error` to the call under assert_ok, and a failure shows its message. */
extern fv_error test_error;

#define assert_ok(call) test_require_ok((call), __FILE__, __LINE__)
void test_require_ok(fv_status status, const char *file, int line);

/** The call fails with `status`, and the message in `test_error` contains `words`. */
#define assert_fails(call, status, words)                                                          \
    test_require_failure((call), (status), (words), __FILE__, __LINE__)
void test_require_failure(fv_status got, fv_status want, const char *words, const char *file,
                          int line);

#define assert_near(got, want, tolerance)                                                          \
    test_require_near((got), (want), (tolerance), __FILE__, __LINE__)
void test_require_near(double got, double want, double tolerance, const char *file, int line);

/** The path of `name` among the public data sets, valid until the next call. They are looked for
 *  in $FOVEA_DATA, else in ../shared/data. Skips the running test if it is absent. */
const char *test_data(const char *name);
