#include "base/error.h"
#include "support/check.h"

static void messages_hide_passwords(void **state) {
    (void)state;
    fv_error err;
    fv_error_set(&err, "no answer from http://camera:81/a@b");
    fv_error_prefix(&err, "%s", "rtsp://admin:p@ss@camera:554/live");
    assert_string_equal(err.message,
                        "rtsp://admin:****@camera:554/live: no answer from http://camera:81/a@b");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(messages_hide_passwords)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
