/* A CARMEN log, and SLAM on its first scans. */
#include "harness.h"

#include "io/maps/carmen.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    enum { MAPPED_SCANS = 4 };
    FV_SCOPED(fv_carmen_close) fv_carmen *log = NULL;
    if (fv_carmen_open(fuzz_file("log", data, size), &log, NULL) != FV_OK) return 0;
    fv_slam_options options = {.resolution = 0.5, .max_range = 10, .particles = 1};
    fv_slam *slam;
    fuzz_require(fv_slam_create(&options, &slam, NULL) == FV_OK);
    fv_scan scan;
    fv_pose2 odometry;
    const fv_grid *map;
    bool got, mapping = true;
    while (fv_carmen_next(log, &scan, &odometry, &got, NULL) == FV_OK && got)
        mapping = mapping && fv_slam_scan_count(slam) < MAPPED_SCANS &&
                  fv_slam_add_scan(slam, &scan, odometry, NULL) == FV_OK &&
                  fv_slam_map(slam, &map, NULL) == FV_OK;
    fv_slam_destroy(slam);
    return 0;
}
