#include "base/number.h"
#include "io/file.h"

#include <fovea/map_file.h>

#include <math.h>
#include <stdio.h>

/* With no room, it only measures the line. */
static size_t print_pose(const fv_timed_pose *at, char *line, size_t room) {
    return (size_t)snprintf(line, room, "%.6f %.6f %.6f 0 0 0 %.9f %.9f\n", at->time, at->pose.x,
                            at->pose.y, sin(at->pose.yaw / 2), cos(at->pose.yaw / 2));
}

fv_status fv_trajectory_save(const char *path, const fv_timed_pose *poses, size_t count,
                             fv_error *err) {
    FV_USE_DECIMAL_POINT;
    size_t size = 0;
    for (size_t i = 0; i < count; i++) size += print_pose(&poses[i], NULL, 0);
    FV_OWNED char *text = fv_alloc(size + 1, 1);
    if (!text) return fv_out_of_memory(err);
    for (size_t i = 0, used = 0; i < count; i++)
        used += print_pose(&poses[i], text + used, size + 1 - used);
    return fv_file_write(path, &(fv_bytes){(uint8_t *)text, size}, err);
}
