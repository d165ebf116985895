#include "base/maths.h"
#include "base/number.h"
#include "io/file.h"
#include "io/maps/lines.h"
#include "mapping/pose.h"
#include "support/command.h"
#include "support/laser.h"

#include <fovea/jobs.h>
#include <fovea/map_file.h>
#include <fovea/photo.h>

#include <stdio.h>

enum { MOST_POSES = 14000, COLUMNS = 8 };

/* Writes a drive around the ring so many times over, as a looped recording would be. */
static test_drive write_log(const char *path, int times) {
    FV_SCOPED(fv_grid_free) fv_grid plan = test_ring_plan();
    test_rig rig = test_hobby_rig();
    rig.stride = 0.25;
    test_drive drive = test_ring_drive(&plan, rig);
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    for (size_t i = 0; i < drive.count * (size_t)times; i++) {
        const test_reading *at = &drive.items[i % drive.count];
        fprintf(file, "ROBOTLASER1 0 %f 6.28 %.9f %f 0.02 0 %zu", at->scan.angle_min,
                at->scan.angle_step, rig.range, at->scan.count);
        for (size_t beam = 0; beam < at->scan.count; beam++)
            fprintf(file, " %.3f", FV_MIN(at->ranges[beam], rig.range));
        fputs(" 0", file);
        for (int twice = 0; twice < 2; twice++)
            fprintf(file, " %f %f %f", at->odometry.x, at->odometry.y, at->odometry.yaw);
        fprintf(file, " 0 0 0 0 0 %f host 0\n", at->scan.time);
    }
    assert_int_equal(fclose(file), 0);
    return drive;
}

/* Trajectories and relations both have eight numbers a line. */
static size_t read_table(const char *path, double (*rows)[COLUMNS]) {
    FV_SCOPED(fv_lines_close) fv_lines lines = {0};
    assert_ok(fv_lines_open(path, &lines, &test_error));
    for (size_t count = 0;; count++) {
        assert_ok(fv_lines_next(&lines, &test_error));
        if (lines.count == 0) return count;
        assert_true(lines.count == COLUMNS && count < MOST_POSES);
        for (int i = 0; i < COLUMNS; i++)
            assert_true(fv_parse_number(lines.words[i], &rows[count][i]));
    }
}

static double trajectory[MOST_POSES][COLUMNS];

static fv_pose2 pose_at(size_t row) {
    const double *tum = trajectory[row];
    return (fv_pose2){tum[1], tum[2], 2 * atan2(tum[6], tum[7])};
}

static void assert_follows(const char *path, const test_drive *drive, size_t times) {
    assert_int_equal(read_table(path, trajectory), drive->count * times);
    for (size_t i = 0; i < drive->count * times; i++) {
        const test_reading *at = &drive->items[i % drive->count];
        assert_near(trajectory[i][0], at->scan.time, 1e-6);
        assert_true(fv_pose2_near(pose_at(i), at->truth, 0.1, 0.02));
    }
}

static void maps_a_log_and_then_localises_in_the_map(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = write_log("ring.clf", 1);
    run_fovea(0, "map", "ring.clf", "--output", "new/ring.yaml", "--json");
    assert_near(test_number(test_line(0), "scans"), (double)drive.count, 0);
    assert_true(test_number(test_line(0), "seconds") >= 0);
    assert_string_equal(test_stderr(), "");
    assert_follows(test_text(test_line(0), "trajectory"), &drive, 1);

    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_map_load("new/ring.yaml", &map, NULL, &test_error));
    assert_int_equal(fv_grid_occupancy(&map, (fv_point2){14.4, 5}), FV_FREE);
    FV_SCOPED(fv_photo_free) fv_photo photo = {0};
    assert_ok(fv_photo_read("new/ring.path.png", 0, &photo, &test_error));
    double zoom = photo.picture.width / (map.width * map.resolution);
    int x = (int)((1.5 - map.origin.x) * zoom),
        y = photo.picture.height - (int)((1.4 - map.origin.y) * zoom);
    const uint8_t *start = photo.picture.pixels + (size_t)y * photo.picture.stride + 3 * (size_t)x;
    assert_true(start[1] > 2 * start[0] && start[1] > 2 * start[2]);

    run_fovea(0, "map", "ring.clf", "--map", "new/ring.yaml", "--trajectory", "found.tum",
              "--json");
    assert_true(json_is_true(json_object_get(test_line(0), "sure")));
    assert_follows("found.tum", &drive, 1);
    run_fovea(0, "map", "ring.clf", "--map", "new/ring.yaml", "--start", "2,1,0.3", "--json");
    assert_near(test_number(test_line(0), "sure_scans"), (double)drive.count, 0);
}

static void a_clock_that_jumps_back_is_warned_of(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = write_log("looped.clf", 2);
    run_fovea(0, "map", "looped.clf", "--output", "m.yaml", "--set", "resolution=0.1", "--method",
              "paper");
    assert_contains(test_stderr(), "looped.clf: the clock jumps back");
    assert_follows("m.tum", &drive, 2);
    FV_SCOPED(fv_grid_free) fv_grid map = {0};
    assert_ok(fv_map_load("m.yaml", &map, NULL, &test_error));
    assert_near(map.resolution, 0.1, 0);
}

static void note_progress(void *done_so_far, size_t done, size_t total) {
    assert_true(done <= total);
    *(size_t *)done_so_far = done;
}

static bool after_thirty(void *done_so_far) {
    return *(size_t *)done_so_far >= 30;
}

static void stopping_early_saves_what_there_is(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = write_log("ring.clf", 1);
    size_t done = 0;
    fv_job job = {.on_progress = note_progress, .should_stop = after_thirty, .user = &done};
    assert_ok(
        fv_job_map(&job, &(fv_map_request){.input = "ring.clf", .output = "m.yaml"}, &test_error));
    assert_follows("m.tum", &(test_drive){.items = drive.items, .count = 30}, 1);

    run_fovea(0, "map", "ring.clf", "--output", "m.yaml");
    done = 0;
    assert_fails(
        fv_job_map(&job, &(fv_map_request){.input = "ring.clf", .output = "m.yaml"}, &test_error),
        FV_ERR_EXISTS, "earlier map");
    assert_follows("m.tum", &drive, 1);
}

static void seconds_end_a_log_early(void **state) {
    (void)state;
    FV_SCOPED(test_drive_free) test_drive drive = write_log("ring.clf", 1);
    const size_t wanted = 10;
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%f",
             (drive.items[wanted - 2].scan.time + drive.items[wanted - 1].scan.time) / 2 -
                 drive.items[0].scan.time);
    run_fovea(0, "map", "ring.clf", "--output", "m.yaml", "--seconds", seconds);
    assert_int_equal(read_table("m.tum", trajectory), wanted);
    assert_string_equal(test_stderr(), "");
}

static void a_slip_loses_no_file(void **state) {
    (void)state;
    test_write_text("bad.clf", "# log\nFLASER 3 1 2\n");
    test_write_text("m.yaml", "{image: m.pgm, resolution: 1, origin: [0, 0, 0]}");
    test_copy_file("m.yaml", "copy");
    run_fovea(1, "map", "bad.clf", "--output", "m.yaml", "--json");
    assert_contains(test_text(test_line(0), "error"), "bad.clf:2: ");
    assert_true(test_files_equal("m.yaml", "copy"));
    run_fovea(1, "map", "bad.clf", "--output", "m.yaml", "--trajectory", "./bad.clf");
    assert_contains(test_stderr(), "choose another name");

    uint8_t greys[] = {0, 254, 254, 0};
    assert_ok(fv_photo_write("office.png", &(fv_image){greys, 4, 1, 1, 4}, &test_error));
    test_write_text("office.yaml", "{image: office.png, resolution: 1, origin: [0, 0, 0]}");
    run_fovea(1, "map", "bad.clf", "--map", "office.yaml", "--picture", "office.png");
    assert_contains(test_stderr(), "office.png: this call reads or writes that file already");

    run_fovea(2, "map", "bad.clf");
    run_fovea(2, "map", "bad.clf", "--output", "m.pgm");
    run_fovea(2, "map", "bad.clf", "--output", "m.yaml", "--picture", "m.svg");
    run_fovea(2, "map", "bad.clf", "--output", "m.yaml", "--start", "0,0,0");
    run_fovea(2, "map", "bad.clf", "--map", "m.yaml", "--start", "0,0");
}

static fv_pose2 pose_stamped(double time, size_t count) {
    size_t row = 0;
    while (row < count && fabs(trajectory[row][0] - time) > 5e-5) row++;
    assert_true(row < count);
    return pose_at(row);
}

/* The mean error of the checked relative poses of Kuemmerle et al. (2009). */
static void assert_accuracy(const char *set, double metres, double degrees) {
    static double relations[MOST_POSES][COLUMNS];
    const char *folder = test_data(set);
    FV_OWNED char *log = fv_path_join(folder, "raw.clf.gz");
    FV_OWNED char *checked = fv_path_join(folder, "relations.txt");
    run_fovea(0, "map", log, "--output", "m.yaml");
    size_t poses = read_table("m.tum", trajectory), count = read_table(checked, relations);
    double moved = 0, turned = 0;
    for (size_t i = 0; i < count; i++) {
        const double *row = relations[i];
        fv_pose2 seen = fv_pose2_between(pose_stamped(row[0], poses), pose_stamped(row[1], poses));
        fv_pose2 error = fv_pose2_between((fv_pose2){row[2], row[3], row[7]}, seen);
        moved += hypot(error.x, error.y);
        turned += fabs(error.yaw) * 180 / M_PI;
    }
    assert_near(moved / (double)count, 0, metres);
    assert_near(turned / (double)count, 0, degrees);
}

static void real_logs_are_mapped_accurately(void **state) {
    (void)state;
    assert_accuracy("laser/intel", 0.015, 0.25);
    assert_accuracy("laser/fr079", 0.035, 0.45);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_test(maps_a_log_and_then_localises_in_the_map),
        scratch_test(a_clock_that_jumps_back_is_warned_of),
        scratch_test(stopping_early_saves_what_there_is),
        scratch_test(seconds_end_a_log_early),
        scratch_test(a_slip_loses_no_file),
        scratch_test(real_logs_are_mapped_accurately),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
