#include "base/maths.h"
#include "io/maps/carmen.h"
#include "io/maps/lines.h"
#include "support/scratch.h"

#include <string.h>
#include <zlib.h>

#define POSES " 1.5 2 0 1 2 0 "
#define FLASER "FLASER 5 1.25 81.83 0 nan 2e0" POSES "976052857.337530 host 0.1\n"
#define ROBOTLASER "ROBOTLASER1 0 2.0 4.0 -1.0 5.6 0.01 1 3 1 5.6 3 2 77 78" POSES "0 0 0 0"

typedef struct {
    fv_scan scan; /* the last one */
    float ranges[8];
    fv_pose2 odometry;
    size_t count;
} reading;

static fv_status read_file(const char *path, reading *last) {
    *last = (reading){0};
    FV_SCOPED(fv_carmen_close) fv_carmen *log = NULL;
    FV_TRY(fv_carmen_open(path, &log, &test_error));
    for (bool got;; last->count++) {
        FV_TRY(fv_carmen_next(log, &last->scan, &last->odometry, &got, &test_error));
        if (!got) return FV_OK;
        memcpy(last->ranges, last->scan.ranges, last->scan.count * sizeof(float));
    }
}

static fv_status read_text(const char *text, reading *last) {
    test_write_text("a.clf", text);
    return read_file("a.clf", last);
}

static void reads_flaser_however_the_text_was_saved(void **state) {
    (void)state;
    reading last;
    assert_ok(read_text("\xEF\xBB\xBF" FLASER "# note\r\n\r\nODOM 0 0 0 0 0 0 1 host 1\r\n"
                        " FLASER\t5  1.25 81.83 0 nan 2e0" POSES "976052857.337530 host 0.1 ",
                        &last));
    assert_int_equal(last.count, 2);
    assert_near(last.scan.time, 976052857.337530, 0);
    assert_near(last.scan.angle_min, -M_PI / 2, 1e-6);
    assert_near(last.scan.angle_step, M_PI / 4, 1e-6);
    assert_near(last.scan.mount.x, 0.5, 1e-9);
    assert_near(last.odometry.x, 1, 1e-9);
    assert_true(last.ranges[0] == 1.25f && last.ranges[1] == INFINITY && last.ranges[2] == 0 &&
                isnan(last.ranges[3]) && last.ranges[4] == 2);
}

static void parameters_set_the_sweep_the_range_and_the_mount(void **state) {
    (void)state;
    reading last;
    assert_ok(read_text("PARAM laser_front_laser_resolution 60 1 host 1\n"
                        "PARAM robot_front_laser_max 1.5 1 host 1\n" FLASER,
                        &last));
    assert_near(last.scan.angle_min, -2 * M_PI / 3, 1e-6);
    assert_true(isinf(last.ranges[4]));
    /* A corrected log: the laser's pose has left the odometry behind. */
    assert_ok(read_text("PARAM robot_frontlaser_offset -0.04\nFLASER 2 1 1 9 0 0 0 0 0 1 host 1\n",
                        &last));
    assert_near(last.odometry.x, 9.04, 1e-9);
    assert_near(last.scan.angle_step, M_PI / 2, 1e-6);
}

static void reads_robotlaser_and_not_its_flaser_twin(void **state) {
    (void)state;
    reading last;
    assert_ok(read_text(ROBOTLASER " 1e6 7.5 host 1\n" FLASER ROBOTLASER " 8.5 host 2\n", &last));
    assert_int_equal(last.count, 2);
    assert_int_equal(last.scan.count, 3);
    assert_near(last.scan.time, 8.5, 0);
    assert_near(last.scan.angle_min, 2, 0);
    assert_near(last.scan.angle_step, -1, 0);
    assert_true(isinf(last.ranges[1]) && last.ranges[2] == 3);
}

static void reads_gzip_by_content_and_notices_a_cut(void **state) {
    (void)state;
    gzFile file = gzopen("log", "wb");
    for (int i = 0; i < 500; i++) gzprintf(file, "FLASER 1 %d" POSES "%d host 0\n", i % 70, i);
    assert_int_equal(gzclose(file), Z_OK);
    reading last;
    assert_ok(read_file("log", &last));
    assert_int_equal(last.count, 500);
    test_copy_cut_short("log", "cut");
    assert_fails(read_file("cut", &last), FV_ERR_FORMAT, "cut short");
}

static void a_malformed_line_is_named(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {FLASER "FLASER 5 1 2", "a.clf:2: FLASER with 5 beams should have 16 fields, not 4"},
        {"\n\nFLASER 1 1,5" POSES "1 host 1",
         "a.clf:3: field 3 of FLASER should be a range, not '1,5'"},
        {"FLASER -1", "a.clf:1: field 2"},
        {"FLASER 99999999 1", "up to 65536"},
        {"FLASER", "a.clf:1: FLASER ends after 1"},
        {"FLASER 1 1 nan 0 0 0 0 0 1 host 1", "field 4"},
        {"FLASER 1 1" POSES "noon host 1", "'noon'"},
        {"ROBOTLASER1 0 0 1 0 5 0 0 1 1", "angle between beams"},
        {"PARAM robot_front_laser_max far", "a.clf:1: field 3 of PARAM"},
        {"ODOM 0 0 0\n", "a.clf: no scans"},
        {"", "a.clf: no scans"}};
    reading last;
    for (size_t i = 0; i < FV_COUNT(cases); i++)
        assert_fails(read_text(cases[i][0], &last), FV_ERR_FORMAT, cases[i][1]);
}

static void what_is_no_log_is_refused(void **state) {
    (void)state;
    reading last;
    test_write_file("binary", "a\nb\0c\n", 6);
    assert_fails(read_file("binary", &last), FV_ERR_FORMAT, "binary:2: this is not UTF-8 text");
    assert_fails(read_text("# log\rFLASER 1 2 0 0 0 0 0 0 1 host 1\r", &last), FV_ERR_FORMAT,
                 ":1: a line ends in a carriage return alone");
    static char endless[FV_MAX_LINE_BYTES];
    memset(endless, 'x', sizeof endless);
    test_write_file("long", endless, sizeof endless);
    assert_fails(read_file("long", &last), FV_ERR_FORMAT, "long:1: the line is over");
    assert_fails(read_file("absent", &last), FV_ERR_NOT_FOUND, "absent");
    assert_fails(read_file(".", &last), FV_ERR_IO, "directory");
}

static void endless_blank_lines_are_refused_but_a_long_log_is_not(void **state) {
    (void)state;
    static char blanks[FV_MAX_IDLE_LINES - 1];
    memset(blanks, '\n', sizeof blanks);
    gzFile file = gzopen("log", "wb1");
    for (int i = 0; i < 3; i++) {
        gzwrite(file, blanks, sizeof blanks);
        gzputs(file, i < 2 ? FLASER : "\n\n");
    }
    assert_int_equal(gzclose(file), Z_OK);
    reading last;
    assert_fails(read_file("log", &last), FV_ERR_LIMIT, "log:6000001: over 2000000 lines");
    assert_int_equal(last.count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(reads_flaser_however_the_text_was_saved),
        scratch_test(parameters_set_the_sweep_the_range_and_the_mount),
        scratch_test(reads_robotlaser_and_not_its_flaser_twin),
        scratch_test(reads_gzip_by_content_and_notices_a_cut),
        scratch_test(a_malformed_line_is_named),
        scratch_test(what_is_no_log_is_refused),
        scratch_test(endless_blank_lines_are_refused_but_a_long_log_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
