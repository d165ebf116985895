#include "support/check.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

fv_error test_error;

void test_require_ok(fv_status status, const char *file, int line) {
    if (status != FV_OK) fail_msg("%s:%d: status %d: %s", file, line, status, test_error.message);
}

void test_require_failure(fv_status got, fv_status want, const char *words, const char *file,
                          int line) {
    if (got != want || !strstr(test_error.message, words))
        fail_msg("%s:%d: expected status %d with \"%s\", got %d with \"%s\"", file, line, want,
                 words, got, test_error.message);
}

void test_require_near(double got, double want, double tolerance, const char *file, int line) {
    if (!(fabs(got - want) <= tolerance))
        fail_msg("%s:%d: %g is not within %g of %g", file, line, got, tolerance, want);
}

const char *test_data(const char *name) {
    static char path[PATH_MAX];
    const char *root = getenv("FOVEA_DATA");
    snprintf(path, sizeof path, "%s/%s", root ? root : FV_SOURCE_DIR "/../shared/data", name);
    if (access(path, R_OK) != 0) {
        print_message("no data set at %s\n", path);
        skip();
    }
    return path;
}
