#include "base/maths.h"
#include "io/yaml/yaml.h"
#include "support/scratch.h"

#include <stdio.h>

#define BYTES(literal)                                                                             \
    { (uint8_t *)(literal), sizeof(literal) - 1 }

static fv_status read_speed(const char *path, double *speed) {
    FV_SCOPED(fv_yaml_close) fv_yaml *file = NULL;
    fv_yaml_node root;
    FV_TRY(fv_yaml_open(path, &file, &root, &test_error));
    return fv_yaml_number(fv_yaml_get(root, "v"), 0, 9, speed, &test_error);
}

static void a_file_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    const fv_bytes texts[] = {BYTES("a: b\nv: 1.5\n"),
                              BYTES("\uFEFFv: 1.5\r\na: b\r\n"),
                              BYTES("a: b\rv: 1.5"),
                              BYTES("---\n# note\nv:\t'1.5' \t\n\n...\n"),
                              BYTES("a: &speed 15e-1\nv: *speed"),
                              BYTES("\xFF\xFEv\0:\0 \0\x31\0.\0\x35\0")};
    for (size_t i = 0; i < FV_COUNT(texts); i++) {
        double speed = 0;
        test_write_file("a.yaml", texts[i].data, texts[i].size);
        assert_ok(read_speed("a.yaml", &speed));
        assert_near(speed, 1.5, 0);
    }
}

static void a_slip_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"a:\n\tv: 1\n", "indent with spaces, not tabs"},
        {"a:\n  b: 1\n\tv: 1\n", "indent with spaces, not tabs"},
        {"a:\u00A0b\nv: 1\n", "each colon needs a plain space"},
        {"```yaml\nv: 1\n```\n", "remove the backticks"},
        {"a: \"C:\\maps\"\n", "write a path with /"},
        {"a: [1, 2\nv: 1\n", "brackets and quotes"},
        {"v: 1,5\n", "a.yaml:1: 'v' should be a number from 0 to 9, not '1,5'"},
        {"a: caf\xE9\nv: 1\n", "save it as UTF-8"}};
    for (size_t i = 0; i < FV_COUNT(cases); i++) {
        test_write_text("a.yaml", cases[i][0]);
        assert_fails(read_speed("a.yaml", &(double){0}), FV_ERR_FORMAT, cases[i][1]);
    }
}

/* `before` and `after` stand round each item's number, unless `after` is NULL. */
static fv_status read_repeats(const char *start, const char *before, const char *after, int count) {
    FILE *file = fopen("a.yaml", "w");
    assert_non_null(file);
    fputs(start, file);
    for (int i = 0; i < count; i++) {
        fputs(before, file);
        if (after) fprintf(file, "%d%s", i, after);
    }
    fclose(file);
    return read_speed("a.yaml", &(double){0});
}

static void what_would_take_long_is_refused(void **state) {
    (void)state;
    assert_ok(read_repeats("v: 1\na:\n", "- &a", " 0\n", 1000));
    assert_ok(read_repeats("v: 1\na:\n", "- ", NULL, 60));
    assert_fails(read_repeats("v: 1\na:\n", "- &a", " 0\n", 2000), FV_ERR_LIMIT, "1024 anchors");
    assert_fails(read_repeats("", "%TAG !a", "! b\n", 2000), FV_ERR_LIMIT, "a.yaml: a YAML file");
    assert_fails(read_repeats("a: ", "[", NULL, 2000), FV_ERR_LIMIT, "nested 64 deep");
    assert_fails(read_repeats("a:\n", "- ", NULL, 2000), FV_ERR_LIMIT, "nested 64 deep");
    assert_fails(read_repeats("a: [", "0,", NULL, 600000), FV_ERR_LIMIT, "1000000 tokens");
    assert_fails(read_repeats("", "key", ": 0\n", 300), FV_ERR_FORMAT, "may hold 256 keys");
}

/* Expanded, this would have 2^99 values. */
static void aliases_are_not_expanded(void **state) {
    (void)state;
    FILE *file = fopen("a.yaml", "w");
    assert_non_null(file);
    fputs("v: &a0 2\n", file);
    for (int i = 0; i < 99; i++) fprintf(file, "k%d: &a%d [*a%d, *a%d]\n", i, i + 1, i, i);
    fclose(file);
    double speed = 0;
    assert_ok(read_speed("a.yaml", &speed));
    assert_near(speed, 2, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(a_file_reads_the_same_however_it_was_saved),
        scratch_test(a_slip_is_named),
        scratch_test(what_would_take_long_is_refused),
        scratch_test(aliases_are_not_expanded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
