#include "mapping/correlate.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/correlate_kernels.h"

enum { MOST_POINTS = 160, FULL_SCORE = UINT16_MAX / MOST_POINTS };

#define CELL 0.125f
/* Farther points would need finer turns. */
#define RADIUS 12.0f
#define TURN_STEP (1.5f * CELL / RADIUS)
#define BLUR_RADIUS (2 * CELL)
#define PEAK_SEPARATION 0.5f
/* Cells of the field on each side of the window. */
#define MARGIN ((int)(RADIUS / CELL) + 1)

/* The window's positions, in cells, and a field of nearness to the map that surrounds them. */
typedef struct {
    int columns, rows, stride; /* of the positions */
    double left, bottom;       /* of position (0, 0) */
    int field_width, field_height;
    uint16_t *field, *best, *best_turn;
} search;

static void search_free(search *all) {
    fv_free(all->field);
    fv_free(all->best);
    fv_free(all->best_turn);
}

static fv_status search_create(fv_pose_window window, search *all, fv_error *err) {
    int half_columns = (int)ceil(window.half_width / CELL);
    int half_rows = (int)ceil(window.half_height / CELL);
    *all = (search){.columns = 2 * half_columns + 1,
                    .rows = 2 * half_rows + 1,
                    .left = window.centre.x - half_columns * (double)CELL,
                    .bottom = window.centre.y - half_rows * (double)CELL};
    all->stride = (int)fv_divide_up((size_t)all->columns, FV_CORRELATE_BLOCK) * FV_CORRELATE_BLOCK;
    all->field_width = all->stride + 2 * MARGIN;
    all->field_height = all->rows + 2 * MARGIN;
    size_t positions = (size_t)all->stride * (size_t)all->rows;
    all->field =
        fv_alloc_zero((size_t)all->field_width * (size_t)all->field_height, sizeof *all->field);
    all->best = fv_alloc_zero(positions, sizeof *all->best);
    all->best_turn = fv_alloc_zero(positions, sizeof *all->best_turn);
    return all->field && all->best && all->best_turn ? FV_OK : fv_out_of_memory(err);
}

static void stamp(search *all, const fv_surfel *surfel) {
    const int reach = (int)(BLUR_RADIUS / CELL);
    float x = (float)(surfel->x - all->left) / CELL + (float)MARGIN;
    float y = (float)(surfel->y - all->bottom) / CELL + (float)MARGIN;
    if (!(x > reach && y > reach && x < (float)(all->field_width - reach - 1) &&
          y < (float)(all->field_height - reach - 1)))
        return;
    for (int row = (int)y - reach + 1; row <= (int)y + reach; row++)
        for (int column = (int)x - reach + 1; column <= (int)x + reach; column++) {
            float gap = fv_square((float)column - x) + fv_square((float)row - y);
            float nearness = FV_MAX(1 - gap * fv_square(CELL / BLUR_RADIUS), 0);
            uint16_t *cell = &all->field[row * all->field_width + column];
            *cell = FV_MAX(*cell, (uint16_t)(FULL_SCORE * nearness * nearness));
        }
}

static bool in_radius(const fv_surfel *surfel) {
    return fv_square(surfel->x) + fv_square(surfel->y) < RADIUS * RADIUS;
}

/* An even choice among the points within the radius. */
static size_t choose_points(const fv_cloud *cloud, fv_surfel *chosen) {
    size_t near = 0, seen = 0, count = 0;
    for (size_t i = 0; i < cloud->count; i++) near += in_radius(&cloud->items[i]);
    for (size_t i = 0; i < cloud->count; i++)
        if (in_radius(&cloud->items[i]) && ++seen * MOST_POINTS > count * near)
            chosen[count++] = cloud->items[i];
    return count;
}

static void try_turn(search *all, const fv_surfel *points, size_t count, double yaw, int turn) {
    int32_t offsets[MOST_POINTS];
    fv_rigid turned = fv_rigid_of((fv_pose2){.yaw = yaw});
    for (size_t i = 0; i < count; i++) {
        fv_surfel at = fv_rigid_place(turned, points[i]);
        offsets[i] =
            (fv_round(at.y / CELL) + MARGIN) * all->field_width + fv_round(at.x / CELL) + MARGIN;
    }
    const fv_correlate_kernels *kernels = FV_KERNELS(fv_correlate_kernels);
    for (int row = 0; row < all->rows; row++)
        kernels->row(all->field + row * all->field_width, offsets, count, (size_t)all->stride,
                     (uint16_t)turn, all->best + row * all->stride,
                     all->best_turn + row * all->stride);
}

/* Finds the best position that is left, and clears the scores around it. */
static bool take_peak(search *all, double first_yaw, fv_pose2 *pose) {
    int peak = 0;
    for (int row = 0; row < all->rows; row++)
        for (int at = row * all->stride; at < row * all->stride + all->columns; at++)
            if (all->best[at] > all->best[peak]) peak = at;
    if (all->best[peak] == 0) return false;
    int x = peak % all->stride, y = peak / all->stride, reach = (int)(PEAK_SEPARATION / CELL);
    *pose = (fv_pose2){all->left + x * (double)CELL, all->bottom + y * (double)CELL,
                       fv_wrap_yaw(first_yaw + all->best_turn[peak] * (double)TURN_STEP)};
    for (int row = FV_MAX(y - reach, 0); row <= FV_MIN(y + reach, all->rows - 1); row++)
        for (int column = FV_MAX(x - reach, 0); column <= FV_MIN(x + reach, all->columns - 1);
             column++)
            all->best[row * all->stride + column] = 0;
    return true;
}

fv_status fv_correlate(const fv_cloud *map, const fv_cloud *cloud, fv_pose_window window,
                       fv_pose2 *poses, size_t *count, fv_error *err) {
    FV_SCOPED(search_free) search all = {0};
    FV_TRY(search_create(window, &all, err));
    for (size_t i = 0; i < map->count; i++) stamp(&all, &map->items[i]);

    fv_surfel points[MOST_POINTS];
    size_t point_count = choose_points(cloud, points);
    int half_turns = (int)ceil(window.half_turn / TURN_STEP);
    double first_yaw = window.centre.yaw - half_turns * (double)TURN_STEP;
    for (int turn = 0; turn <= 2 * half_turns; turn++)
        try_turn(&all, points, point_count, first_yaw + turn * (double)TURN_STEP, turn);

    size_t found = 0;
    while (found < *count && take_peak(&all, first_yaw, &poses[found])) found++;
    *count = found;
    return FV_OK;
}
