#include "robot/sim/outline.h"

#include "base/alloc.h"

enum { DIRECTIONS = 32 };
static const double bin_side = 0.4;

/* A convex hull, as the farthest point in each of many directions. That is exact for a box, and
 * within half a percent of the radius for anything round. */
typedef struct {
    float x[DIRECTIONS], y[DIRECTIONS], extent[DIRECTIONS];
    fv_point3 farthest[DIRECTIONS];
} hull;

static void extend(hull *shape, fv_point3 point) {
    for (int i = 0; i < DIRECTIONS; i++) {
        float extent = shape->x[i] * point.x + shape->y[i] * point.y;
        if (extent <= shape->extent[i]) continue;
        shape->extent[i] = extent;
        shape->farthest[i] = point;
    }
}

static void extend_by_edge(hull *shape, fv_point3 from, fv_point3 to, float bottom, float top) {
    if (from.z >= bottom && from.z <= top) extend(shape, from);
    const float levels[] = {bottom, top};
    for (size_t i = 0; i < FV_COUNT(levels); i++)
        if ((from.z < levels[i]) != (to.z < levels[i]))
            extend(shape, fv_advance3(from, fv_subtract3(to, from),
                                      (levels[i] - from.z) / (to.z - from.z)));
}

static bool add_hull(fv_outline *outline, const hull *shape) {
    if (isinf(shape->extent[0])) return true;
    size_t first = outline->count;
    for (int i = 0; i < DIRECTIONS; i++) {
        fv_point3 from = shape->farthest[i], to = shape->farthest[(i + 1) % DIRECTIONS];
        if (from.x == to.x && from.y == to.y) continue;
        if (!FV_RESERVE(outline->segments, outline->capacity, outline->count + 1)) return false;
        outline->segments[outline->count++] = (fv_segment){{from.x, from.y}, {to.x, to.y}};
        outline->low = (fv_point2){fmin(outline->low.x, from.x), fmin(outline->low.y, from.y)};
        outline->high = (fv_point2){fmax(outline->high.x, from.x), fmax(outline->high.y, from.y)};
    }
    if (outline->count == first + 2) outline->count--; /* A wall, there and back. */
    return true;
}

typedef struct {
    int left, right, near, far;
} bin_range;

static int bin_of(double offset, int count) {
    return (int)FV_CLAMP(offset / bin_side, 0, count - 1);
}

static bin_range bins_between(const fv_outline *outline, fv_point2 a, fv_point2 b) {
    return (bin_range){bin_of(FV_MIN(a.x, b.x) - outline->low.x, outline->columns),
                       bin_of(FV_MAX(a.x, b.x) - outline->low.x, outline->columns),
                       bin_of(FV_MIN(a.y, b.y) - outline->low.y, outline->rows),
                       bin_of(FV_MAX(a.y, b.y) - outline->low.y, outline->rows)};
}

/* Without entries it counts each bin's segments; with them it files the segments from the ends. */
static void visit_bins(fv_outline *outline) {
    for (uint32_t i = 0; i < outline->count; i++) {
        bin_range bins = bins_between(outline, outline->segments[i].from, outline->segments[i].to);
        for (int y = bins.near; y <= bins.far; y++)
            for (int x = bins.left; x <= bins.right; x++) {
                uint32_t *start = &outline->starts[y * outline->columns + x];
                if (outline->entries)
                    outline->entries[--*start] = i;
                else
                    ++*start;
            }
    }
}

static fv_status sort_into_bins(fv_outline *outline, fv_error *err) {
    const double widest = 200;
    double width = fmax(outline->high.x - outline->low.x, 0);
    double height = fmax(outline->high.y - outline->low.y, 0);
    if (width > widest || height > widest)
        return fv_fail(err, FV_ERR_LIMIT, "the world spans %.0f by %.0f m; the limit is %.0f m",
                       width, height, widest);
    outline->columns = (int)(width / bin_side) + 1;
    outline->rows = (int)(height / bin_side) + 1;
    size_t bins = (size_t)outline->columns * (size_t)outline->rows;
    outline->starts = fv_alloc_zero(bins + 1, sizeof *outline->starts);
    if (!outline->starts) return fv_out_of_memory(err);
    visit_bins(outline);
    for (size_t i = 0; i < bins; i++) outline->starts[i + 1] += outline->starts[i];
    outline->entries = fv_alloc(outline->starts[bins], sizeof *outline->entries);
    if (!outline->entries) return fv_out_of_memory(err);
    visit_bins(outline);
    return FV_OK;
}

fv_status fv_outline_create(const fv_solid *solid, float bottom, float top, fv_outline *outline,
                            fv_error *err) {
    *outline = (fv_outline){.low = {INFINITY, INFINITY}, .high = {-INFINITY, -INFINITY}};
    hull empty = {0};
    for (int i = 0; i < DIRECTIONS; i++) {
        float angle = 2 * FV_PI * ((float)i + 0.5f) / DIRECTIONS; /* Not square to any wall. */
        empty.x[i] = cosf(angle);
        empty.y[i] = sinf(angle);
        empty.extent[i] = -INFINITY;
    }
    for (size_t i = 0; i < solid->piece_count; i++) {
        hull shape = empty;
        for (size_t t = solid->pieces[i].first; t < solid->pieces[i].end; t++) {
            const uint32_t *corners = solid->triangles[t].corners;
            for (int k = 0; k < 3; k++)
                extend_by_edge(&shape, solid->points[corners[k]],
                               solid->points[corners[(k + 1) % 3]], bottom, top);
        }
        if (!add_hull(outline, &shape)) return fv_out_of_memory(err);
    }
    return sort_into_bins(outline, err);
}

void fv_outline_free(fv_outline *outline) {
    fv_free(outline->segments);
    fv_free(outline->starts);
    fv_free(outline->entries);
    *outline = (fv_outline){0};
}

static fv_point2 nearest_on(const fv_segment *segment, fv_point2 point) {
    double dx = segment->to.x - segment->from.x, dy = segment->to.y - segment->from.y;
    double share =
        ((point.x - segment->from.x) * dx + (point.y - segment->from.y) * dy) / (dx * dx + dy * dy);
    share = FV_CLAMP(share, 0, 1);
    return (fv_point2){segment->from.x + share * dx, segment->from.y + share * dy};
}

double fv_outline_distance(const fv_outline *outline, fv_point2 point, double reach,
                           fv_point2 *nearest) {
    bin_range bins = bins_between(outline, (fv_point2){point.x - reach, point.y - reach},
                                  (fv_point2){point.x + reach, point.y + reach});
    double least = INFINITY;
    fv_point2 best = point;
    for (int y = bins.near; y <= bins.far; y++) {
        const uint32_t *starts = outline->starts + y * outline->columns;
        for (uint32_t i = starts[bins.left]; i < starts[bins.right + 1]; i++) {
            fv_point2 on = nearest_on(&outline->segments[outline->entries[i]], point);
            double square =
                (on.x - point.x) * (on.x - point.x) + (on.y - point.y) * (on.y - point.y);
            if (square >= least) continue;
            least = square;
            best = on;
        }
    }
    if (least >= reach * reach) return reach;
    if (nearest) *nearest = best;
    return sqrt(least);
}
