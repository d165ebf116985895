/* The functions that read what a stranger sends. */
#include "base/maths.h"
#include "plain/address.h"
#include "plain/guard.h"
#include "plain/query.h"
#include "plain/upload.h"
#include "support/scratch.h"

#include <string.h>

#define TYPE "multipart/form-data; charset=utf-8; boundary=\"edge\""
#define PART(name, content)                                                                        \
    "--edge\r\nContent-Disposition: form-data; name=\"file\"; filename=\"" name                    \
    "\"\r\n\r\n" content "\r\n"

static const char body[] = "preamble\r\n" PART("a; b.jpg", "one\0--edge") PART("a; b.jpg", "")
    PART("", "\r\nthree\r\n") "--edge--";

static void parts_become_files_with_distinct_names(void **state) {
    (void)state;
    FV_SCOPED(web_upload_free) web_upload upload = {0};
    assert_ok(web_upload_parse(TYPE, body, sizeof body - 1, &upload, &test_error));
    const fv_input expected[] = {{"a; b.jpg", "one\0--edge", .size = 10},
                                 {"a; b.jpg (2)", "", .size = 0},
                                 {"upload", "\r\nthree\r\n", .size = 9}};
    assert_int_equal(upload.held.count, FV_COUNT(expected));
    for (size_t i = 0; i < FV_COUNT(expected); i++) {
        assert_string_equal(upload.names.items[i], expected[i].name);
        assert_int_equal(upload.held.items[i].size, expected[i].size);
        assert_memory_equal(upload.held.items[i].data, expected[i].data, expected[i].size);
    }
}

/* The copy has no byte to spare, so that a sanitizer sees any read past its end. */
static fv_status parse_copy(const char *text, size_t size) {
    FV_OWNED char *copy = fv_duplicate(text, size, 1);
    web_upload upload;
    fv_status status = web_upload_parse(TYPE, copy, size, &upload, &test_error);
    for (size_t i = 0; i < upload.held.count; i++) {
        const fv_input *file = &upload.held.items[i];
        assert_true(file->size <= size - (size_t)((const char *)file->data - copy));
    }
    web_upload_free(&upload);
    return status;
}

static void a_body_that_is_cut_short_is_refused(void **state) {
    (void)state;
    for (size_t size = 0; size < sizeof body - 1; size++)
        assert_int_equal(parse_copy(body, size), FV_ERR_ARGUMENT);
}

static void a_damaged_body_gives_files_inside_it_or_none(void **state) {
    (void)state;
    for (size_t at = 0; at < sizeof body - 1; at++)
        for (const char *byte = "\r\n\"-"; byte[0]; byte++) {
            char damaged[sizeof body];
            memcpy(damaged, body, sizeof body);
            damaged[at] = *byte;
            assert_in_range(parse_copy(damaged, sizeof body - 1), FV_OK, FV_ERR_ARGUMENT);
        }
}

static void too_many_files_are_refused(void **state) {
    (void)state;
    static const char part[] = PART("a", "b");
    static char many[(WEB_MAX_FILES + 2) * sizeof part];
    char *end = many;
    for (int i = 0; i <= WEB_MAX_FILES; i++) end = stpcpy(end, part);
    end = stpcpy(end, "--edge--");
    assert_fails(parse_copy(many, (size_t)(end - many)), FV_ERR_LIMIT, "400 files");
}

static fv_status read_box(const char *text, fv_box *box) {
    web_query query = {0};
    assert_ok(web_query_add(&query, "object box", "box", text, strlen(text), &test_error));
    return web_query_box(&query, box, &test_error);
}

static void boxes_and_paths_are_read_strictly(void **state) {
    (void)state;
    fv_box box;
    assert_ok(read_box("-1,2.5,3,4", &box));
    assert_memory_equal(&box, (&(fv_box){-1, 2.5f, 3, 4}), sizeof box);
    const char *bad[] = {"", "1,2,3", "1,2,3,4,", "1,2,0,4", "nan,2,3,4", "1,2,1e39,4", "1,,3,4"};
    for (size_t i = 0; i < FV_COUNT(bad); i++)
        assert_fails(read_box(bad[i], &box), FV_ERR_ARGUMENT, "X,Y,W,H");

    int64_t ids[WEB_MAX_IDS];
    assert_true(web_path_matches("/a/{x}/b/{y}", "/a/12/b/3", ids));
    assert_true(ids[0] == 12 && ids[1] == 3);
    const char *others[] = {"", "/a/", "/a/-1", "/a/1/", "/a/1x", "/a/99999999999999999999"};
    for (size_t i = 0; i < FV_COUNT(others); i++)
        assert_false(web_path_matches("/a/{x}", others[i], ids));
}

static void only_loopback_counts_as_private(void **state) {
    (void)state;
    const struct {
        const char *text;
        bool loopback;
    } cases[] = {{NULL, true},        {"80", true},          {":80", true},
                 {"localhost", true}, {"127.1.2.3:1", true}, {"[::1]:80", true},
                 {"0.0.0.0", false},  {"[::]:80", false},    {"192.0.2.1:80", false}};
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        web_address address;
        assert_ok(web_address_parse(cases[i].text, &address, &test_error));
        assert_int_equal(web_address_is_loopback(&address), cases[i].loopback);
    }
}

static void the_guard_judges_host_site_and_token(void **state) {
    (void)state;
    const web_policy local = {0}, open = {"secret", {(const char *[]){"robot"}, 1}, true, "pass"};
    const struct {
        const web_policy *policy;
        web_visitor visitor;
        web_verdict verdict;
    } cases[] = {
        {&local, {"LOCALHOST:1", .origin = "http://localhost:1"}, WEB_ADMITTED},
        {&local, {"[::1]", .fetch_site = "same-origin"}, WEB_ADMITTED},
        {&local, {.host = NULL}, WEB_FOREIGN_HOST},
        {&local, {.host = ""}, WEB_FOREIGN_HOST},
        {&local, {.host = "localhost.example"}, WEB_FOREIGN_HOST},
        {&local, {.host = "127.0.0.1.example"}, WEB_FOREIGN_HOST},
        {&local, {.host = "localhost:1@example"}, WEB_FOREIGN_HOST},
        {&local, {.host = "0.0.0.0"}, WEB_FOREIGN_HOST},
        {&local, {"localhost:1", .origin = "http://localhost:12"}, WEB_FOREIGN_SITE},
        {&local, {"localhost", .fetch_site = "same-site"}, WEB_FOREIGN_SITE},
        {&open, {"192.0.2.1:1", .tokens = {"stale", "secret"}}, WEB_ADMITTED},
        {&open, {"192.0.2.1:1", .pass = "pass"}, WEB_ADMITTED},
        {&open, {"robot", "https://robot", .tokens = {"secret"}}, WEB_ADMITTED},
        {&open, {"robot", "http://robot", .tokens = {"secret"}}, WEB_FOREIGN_SITE},
        {&open, {"other", .tokens = {"secret"}}, WEB_FOREIGN_HOST},
        {&open, {"localhost", .tokens = {"secre", "secrets"}, .pass = ""}, WEB_NO_TOKEN},
    };
    for (size_t i = 0; i < FV_COUNT(cases); i++)
        assert_int_equal(web_guard(cases[i].policy, &cases[i].visitor), cases[i].verdict);
    assert_fails(web_token_check("short", &test_error), FV_ERR_ARGUMENT, "16");
    assert_fails(web_token_check("long enough; but not plain", &test_error), FV_ERR_ARGUMENT, "16");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(parts_become_files_with_distinct_names),
        cmocka_unit_test(a_body_that_is_cut_short_is_refused),
        cmocka_unit_test(a_damaged_body_gives_files_inside_it_or_none),
        cmocka_unit_test(too_many_files_are_refused),
        cmocka_unit_test(boxes_and_paths_are_read_strictly),
        cmocka_unit_test(only_loopback_counts_as_private),
        cmocka_unit_test(the_guard_judges_host_site_and_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
