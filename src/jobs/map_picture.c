#include "jobs/map_picture.h"

#include "base/maths.h"
#include "image/resize.h"
#include "io/maps/ros_map.h"
#include "io/sketch.h"
#include "mapping/pose.h"

#include <stdio.h>

enum { PATH_COLOUR = 0x1f77d0, START_COLOUR = 0x10a040, END_COLOUR = 0xe03020, INK = 0x202020 };
enum { SHORTEST_SIDE = 800, LONGEST_SIDE = 4096, LARGEST_ZOOM = 8 };

/* In pixels. */
static const float path_width = 1.5f, dot_radius = 6, margin = 12, letter_height = 16,
                   bar_height = 3;

fv_box fv_map_pixel(const fv_grid *map, const fv_image *picture, fv_point2 point) {
    fv_point2 local = fv_pose2_to_local(map->origin, point);
    double per_metre = picture->width / (map->width * map->resolution);
    return (fv_box){.x = (float)(local.x * per_metre),
                    .y = (float)(picture->height - local.y * per_metre)};
}

static void add_path(fv_sketch *sketch, const fv_grid *map, const fv_image *picture,
                     const fv_timed_pose *path, size_t count) {
    fv_box start = fv_map_pixel(map, picture, fv_pose2_position(path[0].pose)), line = start;
    for (size_t i = 1; i < count; i++) {
        fv_box next = fv_map_pixel(map, picture, fv_pose2_position(path[i].pose));
        line.w = next.x - line.x;
        line.h = next.y - line.y;
        if (hypotf(line.w, line.h) < 2 * path_width) continue;
        fv_sketch_add(sketch, (fv_shape){FV_SHAPE_LINE, line, PATH_COLOUR, .stroke = path_width});
        line = next;
    }
    fv_sketch_dot(sketch, start, dot_radius, START_COLOUR);
    fv_sketch_dot(sketch, line, dot_radius, END_COLOUR);
}

static void add_scale(fv_sketch *sketch, const fv_grid *map, const fv_image *picture) {
    double across = map->width * map->resolution, metres = pow(10, floor(log10(across / 2)));
    char label[32];
    snprintf(label, sizeof label, "%g m", metres);
    fv_box bar = {margin, (float)picture->height - margin,
                  (float)(picture->width * metres / across), bar_height};
    fv_box words = {margin, bar.y - letter_height - bar_height, 0, letter_height};
    fv_sketch_add(sketch, (fv_shape){.kind = FV_SHAPE_BOX, .box = bar, .colour = INK});
    fv_sketch_add(sketch, (fv_shape){FV_SHAPE_TEXT, words, INK, .text = label});
}

fv_status fv_map_picture(const fv_grid *map, const fv_timed_pose *path, size_t count,
                         fv_image *picture, fv_error *err) {
    FV_SCOPED(fv_image_free) fv_image cells = {0};
    FV_SCOPED(fv_image_free) fv_image grey = {0};
    FV_SCOPED(fv_image_free) fv_image canvas = {0};
    FV_TRY(fv_map_to_image(map, &cells, err));
    float side = (float)FV_MAX(map->width, map->height);
    float zoom = FV_MIN(FV_MIN(ceilf(SHORTEST_SIDE / side), LARGEST_ZOOM), LONGEST_SIDE / side);
    FV_TRY(fv_resize_by(&cells, zoom, &grey, err));
    FV_TRY(fv_image_alloc(grey.width, grey.height, 3, &canvas, err));
    FV_TRY(fv_paste(&grey, 0, 0, &canvas, err));

    FV_SCOPED(fv_sketch_free) fv_sketch sketch = {0};
    if (count > 0) add_path(&sketch, map, &canvas, path, count);
    add_scale(&sketch, map, &canvas);
    FV_TRY(fv_sketch_paint(&sketch, NULL, &canvas, err));
    *picture = canvas;
    canvas = (fv_image){0};
    return FV_OK;
}
