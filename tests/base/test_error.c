#include "base/error.h"
#include "base/maths.h"
#include "support/check.h"

static void messages_hide_passwords(void **state) {
    (void)state;
    fv_error err;
    fv_error_set(&err, "no answer from http://camera:81/a");
    fv_error_prefix(&err, "%s", "rtsp://admin:p@ss@camera:554/live");
    assert_string_equal(err.message,
                        "rtsp://admin:***@camera:554/live: no answer from http://camera:81/a");
}

static void a_password_is_hidden_however_it_was_typed(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"rtsp://u:a/b c#d@cam/x: no", "rtsp://u:***@cam/x: no"},
        {"rtsp://me@home:12345@cam:554", "rtsp://me@home:***@cam:554"},
        {"rtsp://u:p@ss/word@cam/x: no", "rtsp://u:***@cam/x: no"},
        {"rtsp://u:123/x@cam", "rtsp://u:***@cam"},
        {"https://token@cam/a@b", "https://***@cam/a@b"},
        {"rtsp://u:@cam", "rtsp://u:@cam"},
        {"\"rtsp://u:cut-sho", "\"rtsp://u:***"},
        {"http://cam/v?user=u&Password=secret&n=1: no", "http://cam/v?user=u&Password=***&n=1: no"},
        {"http://u:p@cam?pwd=&token=abcdef: pass=1", "http://u:*@cam?pwd=&token=***: pass=1"},
        {"http://cam/v?loginuse=a&loginpas=b1234&api_key=cdef",
         "http://cam/v?loginuse=a&loginpas=***&api_key=***"},
        {"http://keystone/passage?n=1", "http://keystone/passage?n=1"},
        {"u:secret@cam.local/x: no", "u:***@cam.local/x: no"},
        {"rtsp:/u:secret@cam/x", "rtsp:/u:***@cam/x"},
        {"sim:/a@b/w.yaml, \"12:30@2x.png\"", "sim:/a@b/w.yaml, \"12:30@2x.png\""},
        {"http://cam: ask a@b", "http://cam: ask a@b"},
        {"http://cam:80, frame 3: a@b", "http://cam:80, frame 3: a@b"},
        {"http://[::1]:80/a@b ://", "http://[::1]:80/a@b ://"}};
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        fv_error err;
        fv_error_set(&err, "%s", cases[i][0]);
        assert_string_equal(err.message, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(messages_hide_passwords),
                                       cmocka_unit_test(a_password_is_hidden_however_it_was_typed)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
