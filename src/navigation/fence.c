#include "navigation/fence.h"

#include "base/alloc.h"
#include "base/maths.h"
#include "mapping/grid.h"
#include "mapping/pose.h"

/* Each cycle looks at every stretch. */
enum { MOST_STRETCHES = 500000 };
static const double farthest_corner = 1e8;

static bool add_stretch(fv_stretches *outline, fv_point2 from, fv_point2 to) {
    if (!FV_RESERVE(outline->items, outline->capacity, outline->count + 1)) return false;
    outline->items[outline->count++] = (fv_stretch){from, to};
    return true;
}

static double cross(fv_point2 origin, fv_point2 a, fv_point2 b) {
    return (a.x - origin.x) * (b.y - origin.y) - (a.y - origin.y) * (b.x - origin.x);
}

static bool intersect(fv_stretch a, fv_stretch b) {
    return cross(a.from, a.to, b.from) * cross(a.from, a.to, b.to) < 0 &&
           cross(b.from, b.to, a.from) * cross(b.from, b.to, a.to) < 0;
}

static fv_status outline_area(const fv_point2 *corners, size_t count, fv_stretches *outline,
                              fv_error *err) {
    if (!corners || count < 3 || count > FV_MAX_AREA_CORNERS)
        return fv_fail(err, FV_ERR_ARGUMENT, "an area needs from 3 to %d corners, not %zu",
                       FV_MAX_AREA_CORNERS, corners ? count : 0);
    double twice_size = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(fabs(corners[i].x) + fabs(corners[i].y) < farthest_corner))
            return fv_fail(err, FV_ERR_ARGUMENT, "corner %zu of the area is not within %.0f km",
                           i + 1, farthest_corner / 1000);
        if (!add_stretch(outline, corners[i], corners[(i + 1) % count]))
            return fv_out_of_memory(err);
        twice_size += cross(corners[0], outline->items[i].from, outline->items[i].to);
        for (size_t k = 0; k < i; k++)
            if (intersect(outline->items[k], outline->items[i]))
                return fv_fail(err, FV_ERR_ARGUMENT,
                               "the area's sides cross; give its corners in their order round it");
    }
    const double least_size = 0.01;
    if (fabs(twice_size) < 2 * least_size)
        return fv_fail(err, FV_ERR_ARGUMENT, "the area encloses no floor; check its corners");
    return FV_OK;
}

static fv_point2 corner_of(const fv_grid *mask, fv_cell cell) {
    return fv_pose2_to_world(mask->origin,
                             (fv_point2){cell.x * mask->resolution, cell.y * mask->resolution});
}

/* The runs of borders between closed and open cells, on one line of the lattice. */
static bool outline_line(const fv_grid *mask, fv_cell cell, fv_cell along, fv_stretches *outline) {
    fv_cell first = cell;
    bool running = false;
    for (; cell.x <= mask->width && cell.y <= mask->height; cell.x += along.x, cell.y += along.y) {
        fv_cell beside = {cell.x - along.y, cell.y - along.x};
        bool border =
            (fv_grid_at(mask, cell) == FV_OCCUPIED) != (fv_grid_at(mask, beside) == FV_OCCUPIED);
        if (border && !running) first = cell;
        if (running && !border &&
            !add_stretch(outline, corner_of(mask, first), corner_of(mask, cell)))
            return false;
        running = border;
    }
    return true;
}

static fv_status outline_mask(const fv_grid *mask, fv_stretches *outline, fv_error *err) {
    for (int line = 0; line <= FV_MAX(mask->width, mask->height); line++) {
        if (!outline_line(mask, (fv_cell){0, line}, (fv_cell){1, 0}, outline) ||
            !outline_line(mask, (fv_cell){line, 0}, (fv_cell){0, 1}, outline))
            return fv_out_of_memory(err);
        if (outline->count > MOST_STRETCHES)
            return fv_fail(err, FV_ERR_LIMIT,
                           "the keep-out mask has over %d edges; paint it in solid patches",
                           MOST_STRETCHES);
    }
    return FV_OK;
}

fv_status fv_fence_create(const fv_pilot_options *options, fv_fence *fence, fv_error *err) {
    if (options->area_corners)
        FV_TRY(outline_area(options->area, options->area_corners, &fence->outlines[FV_FENCE_AREA],
                            err));
    if (!options->keep_out) return FV_OK;
    FV_TRY(fv_grid_check(options->keep_out, err));
    FV_TRY(fv_grid_crop(options->keep_out, &fence->mask, err));
    return outline_mask(&fence->mask, &fence->outlines[FV_FENCE_MASK], err);
}

void fv_fence_free(fv_fence *fence) {
    for (int part = 0; part < FV_FENCE_PARTS; part++) fv_free(fence->outlines[part].items);
    fv_grid_free(&fence->mask);
    *fence = (fv_fence){0};
}

bool fv_fence_allows(const fv_fence *fence, fv_fence_part part, fv_point2 point) {
    const fv_stretches *outline = &fence->outlines[part];
    if (outline->count == 0) return true;
    if (part == FV_FENCE_MASK) return fv_grid_occupancy(&fence->mask, point) != FV_OCCUPIED;
    bool inside = false;
    for (size_t i = 0; i < outline->count; i++) {
        fv_point2 a = outline->items[i].from, b = outline->items[i].to;
        if ((a.y > point.y) != (b.y > point.y))
            inside ^= point.x < a.x + (point.y - a.y) / (b.y - a.y) * (b.x - a.x);
    }
    return inside;
}

/* A point as seen from a stretch's start. */
typedef struct {
    double length, along, aside;
} foot;

static foot foot_of(fv_stretch stretch, fv_point2 point) {
    double length = fv_point2_distance(stretch.from, stretch.to);
    if (length == 0) return (foot){.aside = fv_point2_distance(stretch.from, point)};
    double dot = (point.x - stretch.from.x) * (stretch.to.x - stretch.from.x) +
                 (point.y - stretch.from.y) * (stretch.to.y - stretch.from.y);
    return (foot){length, dot / length, cross(stretch.from, stretch.to, point) / length};
}

double fv_fence_clearance(const fv_fence *fence, fv_fence_part part, fv_point2 point) {
    const fv_stretches *outline = &fence->outlines[part];
    double square = INFINITY;
    for (size_t i = 0; i < outline->count; i++) {
        foot at = foot_of(outline->items[i], point);
        double past = at.along - FV_CLAMP(at.along, 0, at.length);
        square = FV_MIN(square, past * past + at.aside * at.aside);
    }
    return fv_fence_allows(fence, part, point) ? sqrt(square) : -sqrt(square);
}

bool fv_fence_trace(const fv_fence *fence, fv_fence_part part, fv_point2 centre, double reach,
                    double spacing, fv_point_list *points) {
    const fv_stretches *outline = &fence->outlines[part];
    for (size_t i = 0; i < outline->count; i++) {
        fv_stretch stretch = outline->items[i];
        foot at = foot_of(stretch, centre);
        if (fabs(at.aside) > reach || at.length == 0) continue;
        double half = sqrt(reach * reach - at.aside * at.aside);
        double first = fmax(at.along - half, 0), last = fmin(at.along + half, at.length);
        if (first > last) continue;
        size_t steps = (size_t)((last - first) / spacing) + 1;
        for (size_t k = 0; k <= steps; k++) {
            double share = (first + (last - first) * (double)k / (double)steps) / at.length;
            fv_point2 point = {stretch.from.x + share * (stretch.to.x - stretch.from.x),
                               stretch.from.y + share * (stretch.to.y - stretch.from.y)};
            if (!fv_point_list_add(points, point)) return false;
        }
    }
    return true;
}
